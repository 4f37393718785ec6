//! How switches and routers forward packets and share out their links.

mod adaptive_info;

pub use adaptive_info::*;

use crate::declare::*;

registry! {
    Subn;
    0xff10 => "MlnxPrivateLFTInfo";
    0xff11 => "MlnxPrivateLFTDef";
    0xff12 => "MlnxPrivateLFTMap";
    0xff14 => "MlnxPortSLToPrivateLFTMap";
    0xff20 => MlnxAdaptiveRoutingInfo;
    0xff21 => "MlnxARGroupTable";
    0xff22 => "MlnxARLinearForwardingTable";
    0xff23 => "MlnxARLinearForwardingTableSX";
    0xff82 => "MlnxQosConfigSL";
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
