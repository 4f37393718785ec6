//! What nodes, ports and virtual ports say of themselves.

mod capabilities;
mod extended_port_info;
mod general_info;
mod node;
mod recovery;
mod switch_ports;
mod virtual_ports;

pub use capabilities::*;
pub use extended_port_info::*;
pub use general_info::*;
pub use node::*;
pub use recovery::*;
pub use switch_ports::*;
pub use virtual_ports::*;

use crate::declare::*;
use crate::ib::common::PortModifier;

registry! {
    Subn;
    0x001e => HierarchyInfo.modifier::<HierarchyModifier>();
    0x0034 => SwitchPortStateTable.modifier::<SwitchPortStateModifier>();
    0xff17 => MlnxSmpGeneralInfo.named("MlnxGeneralInfo").modifier::<MlnxGeneralInfoModifier>();
    0xff18 => MlnxChassisInfo;
    0xff71 => MlnxCreditWatchdogConfig;
    0xff72 => MlnxBerConfig.named("MlnxBERConfig").modifier::<MlnxBerModifier>();
    0xff73 => MlnxProfilesConfig;
    0xff8e => MlnxFabricManagerInfo;
    0xff90 => MlnxExtendedPortInfo.modifier::<PortModifier>();
    0xff91 => MlnxExtendedNodeInfo;
    0xff92 => MlnxExtendedSwitchInfo;
    0xff93 => "MlnxNVLinkFECMode";
    0xffb0 => MlnxVirtualizationInfo;
    0xffb1 => MlnxVPortInfo;
    0xffb2 => MlnxVNodeInfo;
    0xffb3 => MlnxVPortState;
    0xffb4 => "MlnxVNodeDescription";
    0xffb5 => "MlnxVPortGUIDInfo";
    0xffb6 => "MlnxVPortPKeyTable";
    0xffda => MlnxPortRecoveryPolicyConfig;
}
