//! Statistics over a set of ports.

use crate::declare::*;
use crate::opa::words;

/// How busy a set of ports was.
#[deku_layout(bytes = 88)]
pub struct OpaUtilization {
    /// Megabytes a second on all the ports.
    pub total_mbps: u64,
    /// Thousands of packets a second on all the ports.
    pub total_kpps: u64,
    /// Megabytes a second on the average port.
    pub avg_mbps: u32,
    /// Megabytes a second on the least busy port.
    pub min_mbps: u32,
    /// Megabytes a second on the busiest port.
    pub max_mbps: u32,
    /// Buckets in use.
    pub num_bw_buckets: u32,
    /// Ports in each tenth of the range of utilisation.
    pub bw_buckets: [u32; 10],
    /// Thousands of packets a second on the average port.
    pub avg_kpps: u32,
    /// Thousands of packets a second on the least busy port.
    pub min_kpps: u32,
    /// Thousands of packets a second on the busiest port.
    pub max_kpps: u32,
    /// Ports that did not answer.
    pub pma_no_resp_ports: u16,
    /// Ports whose place in the topology is not fully known.
    pub topo_incomp_ports: u16,
}

/// A number for each category of trouble.
#[deku_layout(bytes = 24)]
pub struct OpaCategories {
    /// Link integrity errors.
    pub integrity: u32,
    /// Congestion.
    pub congestion: u32,
    /// Congestion on VL 15.
    pub sma_congestion: u32,
    /// Idle flits within packets.
    pub bubble: u32,
    /// Constraint errors.
    pub security: u32,
    /// Relay errors.
    pub routing: u32,
}

/// How much trouble a set of ports had.
#[deku_layout(bytes = 160)]
pub struct OpaCategoryStatistics {
    /// The worst port's value in each category.
    pub maximums: OpaCategories,
    /// Highest utilisation, in tenths of a percent.
    #[layout(means = words::tenths_of_percent)]
    pub max_utilization: u16,
    /// Highest share of packets discarded, in tenths of a percent.
    #[layout(means = words::tenths_of_percent)]
    pub max_discards: u16,
    pub reserved_28: Bytes<12>,
    /// Ports in each quarter of the way to the threshold, and then those over it.
    pub buckets: [OpaCategories; 5],
}
