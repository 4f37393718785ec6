//! Subnet administration: the records of class 0x03.

mod congestion;
mod fabric;
mod membership;
mod node;
mod path;
mod tables;
mod virtual_fabric;

pub use congestion::*;
pub use fabric::*;
pub use membership::*;
pub use node::*;
pub use path::*;
pub use tables::*;
pub use virtual_fabric::*;

use super::common::OpaSaClassPortInfo;
use crate::declare::*;
use crate::ib::sa::{PathRecord, ServiceAssociationRecord};

registry! {
    OpaSubnAdm;
    0x0001 => OpaSaClassPortInfo.named("ClassPortInfo");
    0x0011 => OpaNodeRecord;
    0x0012 => OpaPortInfoRecord;
    0x0013 => OpaScToScMappingTableRecord.named("SCtoSCMappingTableRecord");
    0x0014 => OpaSwitchInfoRecord;
    0x0015 => OpaLinearForwardingTableRecord;
    0x0017 => OpaMulticastForwardingTableRecord;
    0x0018 => OpaSmInfoRecord.named("SMInfoRecord");
    0x0019 => "LinkSpeedWidthPairsRecord";
    0x0020 => OpaLinkRecord;
    0x0031 => OpaServiceRecord;
    0x0033 => OpaPKeyTableRecord;
    0x0035 => "PathRecord".layout::<PathRecord>();
    0x0036 => OpaVlArbitrationTableRecord.named("VLArbitrationTableRecord");
    0x0038 => OpaMcMemberRecord.named("MCMemberRecord");
    0x0039 => OpaTraceRecord.request::<PathRecord>();
    0x003a => OpaMultiPathGidRecord.named("MultiPathGIDRecord");
    0x003b => "ServiceAssociationRecord".layout::<ServiceAssociationRecord>();
    0x0080 => OpaSlToScMappingTableRecord.named("SLtoSCMappingTableRecord");
    0x0081 => OpaScToSlMappingTableRecord.named("SCtoSLMappingTableRecord");
    // The SMP attributes have these three in the opposite order.
    0x0082 => "SCtoVLntMappingTableRecord".layout::<OpaScToVlMappingTableRecord>();
    0x0083 => "SCtoVLtMappingTableRecord".layout::<OpaScToVlMappingTableRecord>();
    0x0084 => "SCtoVLrMappingTableRecord".layout::<OpaScToVlMappingTableRecord>();
    0x0085 => OpaPortGroupForwardingTableRecord;
    0x0086 => OpaMultiPathGuidRecord.named("MultiPathGUIDRecord");
    0x0087 => OpaMultiPathLidRecord.named("MultiPathLIDRecord");
    0x0088 => OpaCableInfoRecord;
    0x0089 => OpaVfInfoRecord.named("VFInfoRecord");
    0x008a => "PortStateInfoRecord";
    0x008b => OpaPortGroupTableRecord;
    0x008c => OpaBufferControlTableRecord;
    0x008d => OpaFabricInfoRecord;
    0x0090 => OpaQuarantinedNodeRecord;
    0x0091 => OpaCongestionInfoRecord;
    0x0092 => OpaSwitchCongestionSettingRecord;
    0x0093 => OpaSwitchPortCongestionSettingRecord;
    0x0094 => OpaHfiCongestionSettingRecord.named("HFICongestionSettingRecord");
    0x0095 => OpaHfiCongestionControlTableRecord.named("HFICongestionControlTableRecord");
    0x009b => OpaDeviceGroupMemberRecord;
    0x009c => OpaDeviceGroupNameRecord;
    0x009d => OpaDeviceTreeMemberRecord;
    0x00a3 => OpaSwitchCostRecord;
    0x00f3 => OpaInformInfoRecord;
}
