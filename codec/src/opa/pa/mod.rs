//! Performance administration: the records of class 0x32.
//!
//! The performance manager keeps the counters of each sweep as an image, and sums them over groups
//! of ports and over virtual fabrics (VFs).

mod config;
mod counters;
mod focus;
mod group;
mod image;
mod statistics;
mod virtual_fabric;

pub use config::*;
pub use counters::*;
pub use focus::*;
pub use group::*;
pub use image::*;
pub use statistics::*;
pub use virtual_fabric::*;

use super::common::OpaPaClassPortInfo;
use crate::declare::*;

registry! {
    OpaPerfAdm;
    0x0001 => OpaPaClassPortInfo.named("ClassPortInfo");
    0x00a0 => OpaGroupList;
    0x00a1 => OpaGroupInfo.request::<OpaGroupRequest>();
    0x00a2 => OpaGroupConfig.request::<OpaGroupRequest>();
    0x00a3 => OpaPortCounters.request::<OpaPortCountersRequest>();
    0x00a4 => OpaClearPortCounters;
    0x00a5 => OpaClearAllPortCounters;
    0x00a6 => OpaPmConfig.named("PMConfig");
    0x00a7 => "FreezeImage".layout::<OpaImageId>();
    0x00a8 => "ReleaseImage".layout::<OpaImageId>();
    0x00a9 => "RenewImage".layout::<OpaImageId>();
    0x00aa => OpaFocusPorts.request::<OpaFocusPortsRequest>();
    0x00ab => OpaImageInfo.request::<OpaImageId>();
    0x00ac => OpaMoveFreezeFrame;
    0x00ad => OpaVfList.named("VFList");
    0x00ae => OpaVfInfo.named("VFInfo").request::<OpaVfRequest>();
    0x00af => "VFConfig".layout::<OpaGroupConfig>().request::<OpaVfRequest>();
    0x00b0 => OpaVfPortCounters.named("VFPortCounters").request::<OpaVfPortCountersRequest>();
    0x00b1 => OpaClearVfPortCounters.named("ClearVFPortCounters");
    0x00b2 => "VFFocusPorts".layout::<OpaFocusPorts>().request::<OpaVfFocusPortsRequest>();
    0x00b4 => OpaFocusPortsMultiSelect.request::<OpaFocusPortsMultiSelectRequest>();
    0x00b5 => OpaGroupNodeInfo.request::<OpaGroupNodeInfoRequest>();
    0x00b6 => OpaGroupLinkInfo.request::<OpaGroupLinkInfoRequest>();
    0x00b7 => OpaGroupList2.request::<OpaImageId>();
    0x00b8 => OpaVfList2.named("VFList2").request::<OpaImageId>();
}
