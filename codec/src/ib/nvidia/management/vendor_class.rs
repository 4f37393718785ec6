//! Mellanox's class 0x0a: registers and counters of its adapters and switches.

use super::config_space::is_mode_0;
use super::{MlnxConfigSpaceWords, MlnxGeneralInfo, MlnxVendorKeyInfo};
use crate::declare::*;
use crate::ib::common::PortModifier;
use crate::ib::nvidia::{MlnxRegisterAccess, MlnxRegisterBlock, MlnxRegisterModifier};

registry! {
    Mellanox;
    0x000f => MlnxVendorKeyInfo.named("VSKeyInfo");
    0x0012 => "SoftwareReset";
    0x0017 => MlnxGeneralInfo.named("GeneralInfo");
    0x0018 => "MirroringInfo";
    0x001a => "MirroringAgent";
    0x001c => "MirroringGlobalTrigger";
    0x001d => "CongestionMirroring";
    0x0050 => MlnxConfigSpaceAccess.named("ConfigSpaceAccess").modifier::<MlnxConfigSpaceModifier>()
        .variant::<MlnxConfigSpaceWords>(is_mode_0);
    0x0051 => MlnxRegisterBlock.named("RegisterAccess").modifier::<MlnxRegisterModifier>().query();
    0x0053 => "SwitchNetworkInfo";
    0x0060 => "PortRcvDataVL";
    0x0061 => "PortXmitDataVL";
    0x0062 => "PortRcvPktVL";
    0x0063 => "PortXmitPktVL";
    0x0068 => "PortLLRStatistics";
    0x0073 => "PortRcvDataVLExtended";
    0x0074 => "PortXmitDataVLExtended";
    0x0075 => "PortRcvPktVLExtended";
    0x0076 => "PortXmitPktVLExtended";
    0x0077 => "PortXmitWaitVLExtended";
    0x0078 => "DiagnosticCounters";
    0x007a => "PortRoutingDecisionCounters";
    0x007b => "CreditWatchdogTimeoutCounters";
    0x007c => "FastRecoveryCounters";
    0x007e => "PortVLXmitTimeCongExtended";
    0x007f => "PortGeneralCounters";
    0x0080 => "PortRecoveryPolicyCounters";
    0x0082 => "PortRNCounters";
    0x0090 => MlnxCounterGroupInfo.named("CounterGroupInfo").modifier::<PortModifier>();
    0x0091 => MlnxConfigCounterGroup.named("ConfigCounterGroup").modifier::<PortModifier>();
    0x00b5 => "HistogramInfo";
    0x00b6 => "HistogramBufferControl";
    0x00b7 => "HistogramBufferData";
    0x00b8 => "HistogramPortsControl";
    0x00b9 => "HistogramPortsData";
    0xff52 => "RegisterAccessTLV".layout::<MlnxRegisterAccess>().query();
}

/// Reads or writes words of a device's configuration space.
///
/// This is the form for mode 2. Mode 0 has [`MlnxConfigSpaceWords`].
#[deku_layout(bytes = 216)]
pub struct MlnxConfigSpaceAccess {
    /// The words, as many as the modifier counts.
    #[layout(unused = 0, sensitive = Opaque)]
    pub records: [MlnxConfigRecord; 18],
}

/// One word of configuration space.
#[deku_layout(bytes = 12)]
pub struct MlnxConfigRecord {
    /// Its address.
    #[layout(hex)]
    pub address: u32,
    /// Its value.
    #[layout(hex)]
    pub data: u32,
    /// The bits of it that count.
    #[layout(hex)]
    pub mask: u32,
}

/// Says which words of configuration space are meant.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct MlnxConfigSpaceModifier {
    /// In mode 0, bits 16 to 23 of the first address.
    #[layout(hex)]
    pub address_high: u8,
    /// 0 for consecutive words, 2 for records that have an address each.
    #[deku(bits = 2)]
    #[layout(summary = "mode")]
    pub mode: u8,
    /// Words or records.
    #[deku(bits = 6)]
    #[layout(summary = "count")]
    pub count: u8,
    /// In mode 0, the low 16 bits of the first address.
    #[layout(hex)]
    pub address_low: u16,
}

/// The sets of counters that a port can be told to keep.
#[deku_layout(bytes = 12)]
pub struct MlnxCounterGroupInfo {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Groups that the port has.
    #[layout(summary = "groups")]
    pub num_counter_groups: u8,
    /// A bit for each set that a group can count.
    #[layout(hex, index = "group")]
    pub group_masks: [u32; 2],
}

/// Chooses the sets of counters that a port keeps.
#[deku_layout(bytes = 12)]
pub struct MlnxConfigCounterGroup {
    pub reserved_0: u32,
    /// The choice for each group.
    #[layout(summary = "sets", index = "group")]
    pub groups: [MlnxGroupSelect; 2],
}

/// The set of counters that one group keeps.
#[deku_layout(bytes = 4)]
pub struct MlnxGroupSelect {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Number of the set.
    #[layout(summary = "")]
    pub group_select: u8,
}
