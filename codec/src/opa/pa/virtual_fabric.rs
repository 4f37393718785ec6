//! Statistics and counters of virtual fabrics.

use super::{OpaCategoryStatistics, OpaCounterFlags, OpaImageId, OpaUtilization};
use crate::declare::*;
use crate::opa::common::OpaRate;
use crate::opa::words;

/// A virtual fabric.
#[deku_layout(bytes = 64)]
pub struct OpaVfList {
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
}

/// A virtual fabric in a given image.
#[deku_layout(bytes = 80)]
pub struct OpaVfList2 {
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    /// The image.
    pub image_id: OpaImageId,
}

/// Asks for a virtual fabric's statistics or its ports.
#[deku_layout(bytes = 88)]
pub struct OpaVfRequest {
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    pub reserved_64: u64,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
}

/// Statistics of a virtual fabric.
#[deku_layout(bytes = 346)]
pub struct OpaVfInfo {
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    pub reserved_64: u64,
    /// The image.
    pub image_id: OpaImageId,
    /// Its ports.
    #[layout(summary = "ports")]
    pub num_ports: u32,
    /// Its traffic.
    pub internal_utilization: OpaUtilization,
    /// Its trouble.
    pub internal_categories: OpaCategoryStatistics,
    /// Rate of its fastest link.
    pub max_internal_rate: OpaRate,
    /// Rate of its slowest link.
    pub min_internal_rate: OpaRate,
    /// Megabytes a second that its fastest link can carry.
    pub max_internal_mbps: u32,
}

/// Asks for a virtual fabric's counters on one port.
#[deku_layout(bytes = 112, name = "opa_vf_port_counters")]
pub struct OpaVfPortCountersRequest {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// Which counters these are.
    #[layout(summary = "", nonzero)]
    pub flags: OpaCounterFlags,
    pub reserved_12: Bytes<12>,
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    pub reserved_88: u64,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
}

/// A virtual fabric's counters on one port, summed over its VLs.
///
/// The discards have 8 bytes, but Intel's code swaps them as a 16-bit number, so a little-endian
/// host sends their low 16 bits first and then zeros.
#[deku_layout(bytes = 224)]
pub struct OpaVfPortCounters {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// Which counters these are.
    #[layout(summary = "", nonzero)]
    pub flags: OpaCounterFlags,
    pub reserved_12: Bytes<12>,
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    pub reserved_88: u64,
    /// The image.
    pub image_id: OpaImageId,
    /// Flits of 8 bytes sent.
    #[layout(means = words::flits)]
    pub xmit_data: u64,
    /// Flits of 8 bytes received.
    #[layout(means = words::flits)]
    pub rcv_data: u64,
    /// Packets sent.
    pub xmit_pkts: u64,
    /// Packets received.
    pub rcv_pkts: u64,
    /// Packets discarded.
    #[layout(error_counter)]
    pub xmit_discards: u16,
    pub reserved_146: Bytes<6>,
    /// Packets that a switch discarded because of congestion.
    pub sw_congestion: u64,
    /// Flit times in which there was data that could not be sent.
    pub xmit_wait: u64,
    /// Packets received with FECN.
    pub rcv_fecn: u64,
    /// Packets received with BECN.
    pub rcv_becn: u64,
    /// Flit times of congestion.
    pub xmit_time_cong: u64,
    /// Flit times lost although a packet could have been sent.
    pub xmit_wasted_bw: u64,
    /// Flit times spent waiting for the rest of a packet.
    pub xmit_wait_data: u64,
    /// Flit times in which a packet being received had a gap.
    pub rcv_bubble: u64,
    /// Packets marked with FECN.
    pub mark_fecn: u64,
}

flags! {
    /// Counters of a virtual fabric.
    pub struct OpaVfCounterSelection: u32 {
        /// Packets marked with FECN.
        MARK_FECN = 18 => "MarkFECN",
        /// Gaps in received packets.
        RCV_BUBBLE = 19 => "RcvBubble",
        /// Time waiting for data.
        XMIT_WAIT_DATA = 20 => "XmitWaitData",
        /// Wasted bandwidth.
        XMIT_WASTED_BW = 21 => "XmitWastedBW",
        /// Time congested.
        XMIT_TIME_CONG = 22 => "XmitTimeCong",
        /// Packets received with BECN.
        RCV_BECN = 23 => "RcvBECN",
        /// Packets received with FECN.
        RCV_FECN = 24 => "RcvFECN",
        /// Time waiting to send.
        XMIT_WAIT = 25 => "XmitWait",
        /// Packets discarded for congestion.
        SW_CONGESTION = 26 => "SwCongestion",
        /// Packets discarded.
        XMIT_DISCARDS = 27 => "XmitDiscards",
        /// Packets received.
        RCV_PKTS = 28 => "RcvPkts",
        /// Packets sent.
        XMIT_PKTS = 29 => "XmitPkts",
        /// Data received.
        RCV_DATA = 30 => "RcvData",
        /// Data sent.
        XMIT_DATA = 31 => "XmitData",
    }
}

/// Sets a virtual fabric's running totals on one port to zero.
#[deku_layout(bytes = 96)]
pub struct OpaClearVfPortCounters {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    pub reserved_8: u64,
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    pub reserved_80: u64,
    /// The counters.
    pub counter_select_mask: OpaVfCounterSelection,
    pub reserved_92: u32,
}
