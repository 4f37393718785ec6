//! Subnet management: the attributes of classes 0x01 and 0x81.

mod aggregate;
mod cable;
mod forwarding;
mod hfi_congestion;
mod link_reasons;
mod modifiers;
mod node;
mod port_codes;
mod port_info;
mod port_state;
mod qos;
mod switch_congestion;
mod switch_info;

pub use aggregate::*;
pub use cable::*;
pub use forwarding::*;
pub use hfi_congestion::*;
pub use link_reasons::*;
pub use modifiers::*;
pub use node::*;
pub use port_codes::*;
pub use port_info::*;
pub use port_state::*;
pub use qos::*;
pub use switch_congestion::*;
pub use switch_info::*;

use crate::declare::*;
use crate::ib::smp::SmInfoModifier;

/// Ports or blocks in the data. A modifier that leaves the count out still brings one.
fn count(modifier: u32) -> usize {
    (modifier >> 24).max(1) as usize
}

fn members(modifier: u32) -> usize {
    (modifier & 0xff) as usize
}

registry! {
    OpaSubn;
    0x0010 => OpaNodeDescription;
    0x0011 => OpaNodeInfo;
    0x0012 => OpaSwitchInfo;
    0x0015 => OpaPortInfo.modifier::<OpaPortInfoModifier>().blocks(count);
    0x0016 => OpaPartitionTable.modifier::<OpaPartitionTableModifier>().blocks(count);
    0x0017 => OpaSlToScMappingTable.named("SLtoSCMappingTable");
    0x0018 => OpaVlArbitrationTable
        .named("VLArbitrationTable")
        .modifier::<OpaVlArbitrationModifier>()
        .blocks(count);
    0x0019 => OpaLinearForwardingTable.modifier::<OpaForwardingModifier>().blocks(count);
    0x001b => OpaMulticastForwardingTable.modifier::<OpaMulticastModifier>().blocks(count);
    0x0020 => OpaSmInfo.named("SMInfo").modifier::<SmInfoModifier>();
    0x0031 => OpaLedInfo.named("LEDInfo").modifier::<OpaPortsModifier>().blocks(count);
    0x0032 => OpaCableInfo.modifier::<OpaCableInfoModifier>();
    0x0080 => OpaAggregate.modifier::<OpaAggregateModifier>().blocks(members);
    0x0081 => OpaScToScMappingTable
        .named("SCtoSCMappingTable")
        .modifier::<OpaScToScModifier>()
        .blocks(count);
    0x0082 => OpaScToSlMappingTable.named("SCtoSLMappingTable");
    0x0083 => "SCtoVLrMappingTable"
        .layout::<OpaScToVlMappingTable>()
        .modifier::<OpaScToVlModifier>()
        .blocks(count);
    0x0084 => "SCtoVLtMappingTable"
        .layout::<OpaScToVlMappingTable>()
        .modifier::<OpaScToVlModifier>()
        .blocks(count);
    0x0085 => "SCtoVLntMappingTable"
        .layout::<OpaScToVlMappingTable>()
        .modifier::<OpaScToVlModifier>()
        .blocks(count);
    0x0087 => OpaPortStateInfo.modifier::<OpaPortInfoModifier>().blocks(count);
    0x0088 => OpaPortGroupForwardingTable.modifier::<OpaForwardingModifier>().blocks(count);
    0x0089 => OpaPortGroupTable.modifier::<OpaPortGroupModifier>().blocks(count);
    0x008a => OpaBufferControlTable.modifier::<OpaPortsModifier>().blocks(count);
    0x008b => OpaCongestionInfo;
    0x008c => OpaSwitchCongestionLog;
    0x008d => OpaSwitchCongestionSetting;
    0x008e => OpaSwitchPortCongestionSetting.modifier::<OpaPortsModifier>();
    0x008f => OpaHfiCongestionLog.named("HFICongestionLog");
    0x0090 => OpaHfiCongestionSetting.named("HFICongestionSetting");
    0x0091 => OpaHfiCongestionControlTable
        .named("HFICongestionControlTable")
        .modifier::<OpaBlocksModifier>();
    0x0094 => OpaScToScMultiSet
        .named("SCtoSCMultiSet")
        .modifier::<OpaCountModifier>()
        .blocks(count);
}
