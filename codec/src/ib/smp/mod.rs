//! Subnet management: what a subnet manager reads from and writes to each node.

mod adaptive_routing;
mod capabilities;
mod forwarding;
mod link;
mod node;
mod port_info;
mod port_info_extended;
mod port_tables;
mod sm_info;
mod switch_info;

pub use adaptive_routing::*;
pub use capabilities::*;
pub use forwarding::*;
pub use link::*;
pub use node::*;
pub use port_info::*;
pub use port_info_extended::*;
pub use port_tables::*;
pub use sm_info::*;
pub use switch_info::*;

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
    0x0017 => SlToVlMappingTable.named("SLtoVLMappingTable").modifier::<SlToVlModifier>();
    0x0018 => VlArbitrationTable.named("VLArbitrationTable").modifier::<VlArbitrationModifier>();
    0x0019 => LinearForwardingTable.modifier::<BlockModifier>();
    0x001a => RandomForwardingTable.modifier::<BlockModifier>();
    0x001b => MulticastForwardingTable.modifier::<MulticastModifier>();
    0x001c => LinkSpeedWidthPairsTable;
    0x001d => "VendorSpecificMadsTable";
    0x001e => "HierarchyInfo";
    0x0020 => SmInfo.named("SMInfo").modifier::<SmInfoModifier>();
    0x0030 => VendorDiag;
    0x0031 => LedInfo;
    0x0032 => "CableInfo";
    0x0033 => PortInfoExtended.modifier::<PortModifier>();
    0x0034 => "SwitchPortStateTable";

    // Any vendor may use IDs from 0xff00, and an SMP does not say whose it is. These are Mellanox's.
    0xff10 => "MlnxPrivateLFTInfo";
    0xff11 => "MlnxPrivateLFTDef";
    0xff12 => "MlnxPrivateLFTMap";
    0xff14 => "MlnxPortSLToPrivateLFTMap";
    0xff17 => "MlnxGeneralInfo";
    0xff20 => MlnxAdaptiveRoutingInfo;
    0xff21 => "MlnxARGroupTable";
    0xff22 => "MlnxARLinearForwardingTable";
    0xff23 => "MlnxARLinearForwardingTableSX";
    0xff40 => "MlnxTemperatureSensing";
    0xff50 => "MlnxConfigSpaceAccess";
    0xff52 => "MlnxRegisterAccess";
    0xff82 => "MlnxQosConfigSL";
    0xff90 => MlnxExtendedPortInfo.modifier::<PortModifier>();
    0xff91 => "MlnxExtendedSwitchInfo";
    0xffb0 => "MlnxVirtualizationInfo";
    0xffb1 => "MlnxVPortInfo";
    0xffb2 => "MlnxVNodeInfo";
    0xffb3 => "MlnxVPortState";
    0xffb4 => "MlnxVNodeDescription";
    0xffb6 => "MlnxVPortPKeyTable";
    0xffb8 => "MlnxRNGenStringTable";
    0xffb9 => "MlnxRNRcvString";
    0xffba => "MlnxRNSubGroupDirectionTable";
    0xffbc => "MlnxRNXmitPortMask";
    0xffbd => "MlnxARGroupTableCopy";
    0xffbe => "MlnxRNGenBySubGroupPriority";
    0xffd0 => "MlnxRouterInfo";
    0xffd1 => "MlnxNextHopTable";
    0xffd2 => "MlnxAdjacentSiteLocalSubnetsTable";
}
