//! How switches and routers forward packets and share out their links.

mod adaptive_info;
mod adaptive_tables;
pub(super) mod arbiter_records;
mod arbiters;
mod hashing;
mod notifications;
mod planes;
mod private_tables;
mod qos;
mod routers;

pub use adaptive_info::*;
pub use adaptive_tables::*;
pub use arbiter_records::*;
pub use arbiters::*;
pub use hashing::*;
pub use notifications::*;
pub use planes::*;
pub use private_tables::*;
pub use qos::*;
pub use routers::*;

use crate::declare::*;
use crate::ib::common::PortModifier;

registry! {
    Subn;
    0x0050 => EnhQosArbiterInfo.named("EnhQoSArbiterInfo");
    0x0051 => EnhPortVlArbiter.named("EnhPortVLArbiter").modifier::<EnhPortVlArbiterModifier>();
    0x0052 => EnhSlArbiter.named("EnhSLArbiter").modifier::<PortModifier>();
    0x0053 => "VPortEnhQoSArbiterInfo";
    0x0054 => "VPortEnhSLArbiter";
    0xff10 => MlnxPrivateLftInfo.named("MlnxPrivateLFTInfo");
    0xff11 => MlnxPrivateLftDef.named("MlnxPrivateLFTDef");
    0xff12 => MlnxPrivateLftMap.named("MlnxPrivateLFTMap");
    0xff14 => MlnxPortSlToPrivateLftMap.named("MlnxPortSLToPrivateLFTMap");
    0xff1a => "MlnxMulticastPrivateLFTInfo";
    0xff1b => "MlnxMulticastPrivateLFTDef";
    0xff1c => "MlnxMulticastPrivateLFTMap";
    0xff20 => MlnxAdaptiveRoutingInfo;
    0xff21 => MlnxArGroupTable.named("MlnxARGroupTable");
    0xff22 => "MlnxARLinearForwardingTable";
    0xff23 => MlnxArLinearForwardingTableSx.named("MlnxARLinearForwardingTableSX");
    0xff24 => MlnxHbfConfig.named("MlnxHBFConfig");
    0xff25 => MlnxWhbfConfig.named("MlnxWHBFConfig");
    0xff26 => MlnxLftSplit.named("MlnxLFTSplit");
    0xff27 => MlnxNvlHbfConfig.named("MlnxNVLHBFConfig");
    0xff54 => MlnxEndPortPlaneFilterConfig;
    0xff61 => MlnxPfrnConfig.named("MlnxPFRNConfig");
    0xff82 => MlnxQosConfigSl.named("MlnxQosConfigSL");
    0xff85 => MlnxQosConfigVl.named("MlnxQosConfigVL");
    0xff87 => MlnxContainAndDrainInfo;
    0xff88 => MlnxContainAndDrainPortState;
    0xff89 => MlnxAnycastLidInfo.named("MlnxAnycastLIDInfo");
    0xff8a => MlnxRailFilterConfig;
    0xff8b => "MlnxEntryPlaneFilterConfig";
    0xffb8 => MlnxRnGenStringTable.named("MlnxRNGenStringTable");
    0xffb9 => MlnxRnRcvString.named("MlnxRNRcvString");
    0xffba => MlnxRnSubGroupDirectionTable.named("MlnxRNSubGroupDirectionTable");
    0xffbc => MlnxRnXmitPortMask.named("MlnxRNXmitPortMask");
    0xffbd => MlnxArGroupTableCopy.named("MlnxARGroupTableCopy");
    0xffbe => MlnxRnGenBySubGroupPriority.named("MlnxRNGenBySubGroupPriority");
    0xffd0 => MlnxRouterInfo;
    0xffd1 => MlnxNextHopTable;
    0xffd2 => MlnxAdjacentSubnetsTable.named("MlnxAdjacentSiteLocalSubnetsTable");
    0xffd5 => MlnxAdjacentRouterLidInfo.named("MlnxAdjacentRouterLIDInfo");
    0xffd6 => MlnxRouterLidTable.named("MlnxRouterLIDTable");
    0xffd7 => MlnxArGroupToRouterLidTable.named("MlnxARGroupToRouterLIDTable");
}
