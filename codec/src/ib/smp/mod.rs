//! Subnet management: what a subnet manager reads from and writes to each node.

mod capabilities;
mod forwarding;
mod link;
mod node;
mod port_info;
mod port_info_extended;
mod port_tables;
mod sm_info;
mod speed;
mod switch_info;

pub use capabilities::*;
pub use forwarding::*;
pub use link::*;
pub use node::*;
pub use port_info::*;
pub use port_info_extended::*;
pub use port_tables::*;
pub use sm_info::*;
pub use speed::*;
pub use switch_info::*;

#[cfg(feature = "vendor")]
pub use super::nvidia::{
    MlnxAdaptiveRoutingInfo, MlnxExtendedPortInfo, MlnxSpeeds, MlnxTransports,
};

use super::common::{BlockModifier, PortModifier};
use crate::declare::*;

registry! {
    Subn;
    0x0010 => NodeDescription;
    0x0011 => NodeInfo;
    0x0012 => SwitchInfo;
    0x0014 => GuidInfo.named("GUIDInfo").modifier::<BlockModifier>();
    0x0015 => PortInfo.modifier::<PortInfoModifier>();
    0x0016 => PKeyTable.modifier::<PKeyTableModifier>();
    0x0017 => SlToVlMappingTable.named("SLtoVLMappingTable").modifier::<SlToVlModifier>()
        .layout::<MaskedSlToVlMappingTable>();
    0x0018 => VlArbitrationTable.named("VLArbitrationTable").modifier::<VlArbitrationModifier>();
    0x0019 => LinearForwardingTable.modifier::<BlockModifier>();
    0x001a => RandomForwardingTable.modifier::<BlockModifier>();
    0x001b => MulticastForwardingTable.modifier::<MulticastModifier>();
    0x001c => LinkSpeedWidthPairsTable;
    0x001d => "VendorSpecificMadsTable";
    0x0020 => SmInfo.named("SMInfo").modifier::<SmInfoModifier>();
    0x0030 => VendorDiag;
    0x0031 => LedInfo;
    0x0032 => "CableInfo";
    0x0033 => PortInfoExtended.modifier::<PortModifier>();
}
