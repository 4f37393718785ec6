//! What nodes, ports and virtual ports say of themselves.

mod extended_port_info;

pub use extended_port_info::*;

use crate::declare::*;
use crate::ib::common::PortModifier;

registry! {
    Subn;
    0x001e => "HierarchyInfo";
    0x0034 => "SwitchPortStateTable";
    0xff17 => "MlnxGeneralInfo";
    0xff90 => MlnxExtendedPortInfo.modifier::<PortModifier>();
    0xff91 => "MlnxExtendedSwitchInfo";
    0xffb0 => "MlnxVirtualizationInfo";
    0xffb1 => "MlnxVPortInfo";
    0xffb2 => "MlnxVNodeInfo";
    0xffb3 => "MlnxVPortState";
    0xffb4 => "MlnxVNodeDescription";
    0xffb6 => "MlnxVPortPKeyTable";
}
