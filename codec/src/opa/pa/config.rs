//! The performance manager's configuration.

use super::OpaCategories;
use crate::declare::*;

flags! {
    /// What the performance manager reads and clears.
    pub struct OpaPmFlags: u32 {
        /// Reads the counters of VLs.
        VL_COUNTERS = 0 => "VLCounters",
        /// Reads the counters of HFIs.
        HFI_COUNTERS = 1 => "HFICounters",
        /// Clears traffic counters.
        CLEAR_DATA_COUNTERS = 2 => "ClearDataCounters",
        /// Clears 64-bit error counters.
        CLEAR_64_BIT_COUNTERS = 3 => "Clear64BitCounters",
        /// Clears 32-bit error counters.
        CLEAR_32_BIT_COUNTERS = 4 => "Clear32BitCounters",
        /// Clears 8-bit error counters.
        CLEAR_8_BIT_COUNTERS = 5 => "Clear8BitCounters",
        /// Reads and clears ErrorInfo.
        ERROR_INFO = 6 => "ErrorInfo",
    }
}

/// Weights of the counters that make up the congestion category.
#[deku_layout(bytes = 8)]
pub struct OpaCongestionWeights {
    /// Weight of time waiting to send.
    pub port_xmit_wait: u8,
    /// Weight of packets discarded for congestion.
    pub sw_port_congestion: u8,
    /// Weight of packets received with FECN.
    pub port_rcv_fecn: u8,
    /// Weight of packets received with BECN.
    pub port_rcv_becn: u8,
    /// Weight of time congested.
    pub port_xmit_time_cong: u8,
    /// Weight of packets marked with FECN.
    pub port_mark_fecn: u8,
    pub reserved_6: u16,
}

/// Weights of the counters that make up the integrity category.
#[deku_layout(bytes = 16)]
pub struct OpaIntegrityWeights {
    /// Weight of repeated link transfers.
    pub local_link_integrity_errors: u8,
    /// Weight of packets received with errors.
    pub port_rcv_errors: u8,
    /// Weight of buffer overruns.
    pub excessive_buffer_overrun_errors: u8,
    /// Weight of link recoveries.
    pub link_error_recovery_counter: u8,
    /// Weight of links going down.
    pub link_downed_counter: u8,
    /// Weight of errors inside the device.
    pub uncorrectable_errors: u8,
    /// Weight of configuration errors.
    pub fm_config_errors: u8,
    /// Weight of poor link quality.
    pub link_quality_indicator: u8,
    /// Weight of failed lanes.
    pub link_width_downgrade: u8,
    pub reserved_9: Bytes<7>,
}

/// The performance manager's configuration.
#[deku_layout(bytes = 104)]
pub struct OpaPmConfig {
    /// Seconds between sweeps.
    #[layout(summary = "sweep interval")]
    pub sweep_interval: u32,
    /// Most clients at once.
    pub max_clients: u32,
    /// Images kept.
    pub size_history: u32,
    /// Images that can be frozen.
    pub size_freeze: u32,
    /// Seconds for which an image stays frozen.
    pub lease: u32,
    /// What is read and cleared.
    pub pm_flags: OpaPmFlags,
    /// How congestion is scored.
    pub congestion_weights: OpaCongestionWeights,
    /// Score in each category above which a port is reported.
    pub category_thresholds: OpaCategories,
    /// How integrity is scored.
    pub integrity_weights: OpaIntegrityWeights,
    /// Bytes of memory in use.
    pub memory_footprint: u64,
    /// Times that a request is sent.
    pub max_attempts: u32,
    /// Milliseconds to wait for an answer.
    pub resp_timeout: u32,
    /// Milliseconds to wait at least.
    pub min_resp_timeout: u32,
    /// Nodes asked at once.
    pub max_parallel_nodes: u32,
    /// Requests outstanding to one node.
    pub pma_batch_size: u32,
    /// Eighths of its range at which an error counter is cleared.
    pub error_clear: u8,
    #[deku(bits = 24)]
    pub reserved_101: u32,
}
