//! Subnet administration: the records that anyone may ask the subnet manager for.
//!
//! A query's ComponentMask has a bit for each field, in order, reserved ones included.

mod forwarding;
mod multicast;
mod path;
mod port_tables;
mod service;
mod topology;

pub use forwarding::*;
pub use multicast::*;
pub use path::*;
pub use port_tables::*;
pub use service::*;
pub use topology::*;

use crate::declare::*;

registry! {
    SubnAdm;
    0x0011 => NodeRecord;
    0x0012 => PortInfoRecord.modifier::<PortInfoRecordModifier>();
    0x0013 => SlToVlMappingTableRecord.named("SLtoVLMappingTableRecord");
    0x0014 => SwitchInfoRecord;
    0x0015 => LinearForwardingTableRecord;
    0x0016 => RandomForwardingTableRecord;
    0x0017 => MulticastForwardingTableRecord;
    0x0018 => SmInfoRecord.named("SMInfoRecord");
    0x0019 => "LinkSpeedWidthPairsTableRecord";
    0x0020 => LinkRecord;
    0x0030 => GuidInfoRecord.named("GUIDInfoRecord");
    0x0031 => ServiceRecord;
    0x0033 => PKeyTableRecord;
    0x0035 => PathRecord;
    0x0036 => VlArbitrationTableRecord.named("VLArbitrationTableRecord");
    0x0038 => McMemberRecord.named("MCMemberRecord");
    0x0039 => TraceRecord;
    0x003a => MultiPathRecord;
    0x003b => ServiceAssociationRecord;
    0x003c => "HierarchyInfoRecord";
    0x003d => "CableInfoRecord";
    0x003e => PortInfoExtendedRecord;
    0x00f3 => InformInfoRecord;
}
