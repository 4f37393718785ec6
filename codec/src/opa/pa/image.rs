//! Images: the results of one sweep of the counters.

use crate::declare::*;
use crate::ib::smp::SmState;
use crate::opa::words;

/// Names an image.
#[deku_layout(bytes = 16)]
pub struct OpaImageId {
    /// The PA's handle for an image. 0 is the latest, and all ones goes by the time.
    #[layout(summary = "image", nonzero, hex)]
    pub image_number: u64,
    /// Sweeps after that image, as a signed number.
    #[layout(summary = "offset", nonzero, means = words::signed)]
    pub image_offset: u32,
    /// Time of the image in seconds since 1970, or a signed offset in seconds.
    pub image_time: u32,
}

/// Releases one frozen image and freezes another.
#[deku_layout(bytes = 32)]
pub struct OpaMoveFreezeFrame {
    /// The image to release.
    pub old_image_id: OpaImageId,
    /// The image to freeze.
    #[layout(summary = "")]
    pub new_image_id: OpaImageId,
}

/// A subnet manager at the time of a sweep.
#[deku_layout(bytes = 80)]
pub struct OpaImageSm {
    /// LID of its port.
    pub lid: OpaLid,
    /// Its priority.
    #[deku(bits = 4)]
    pub priority: u8,
    /// Its state.
    #[deku(bits = 4)]
    pub sm_state: SmState,
    /// Number of its port.
    pub port_number: u8,
    pub reserved_6: u16,
    /// GUID of its port.
    pub port_guid: Guid,
    /// Name of its node.
    pub description: Text<64>,
}

/// What one sweep found.
#[deku_layout(bytes = 232)]
pub struct OpaImageInfo {
    /// The image.
    pub image_id: OpaImageId,
    /// Start of the sweep, in seconds since 1970.
    pub sweep_start: u64,
    /// Length of the sweep in microseconds.
    pub sweep_duration: u32,
    /// HFI ports.
    #[layout(summary = "HFI ports")]
    pub num_hfi_ports: u16,
    pub reserved_30: u32,
    /// Switches.
    #[layout(summary = "switches")]
    pub num_switch_nodes: u16,
    /// Switch ports.
    pub num_switch_ports: u32,
    /// Links.
    #[layout(summary = "links")]
    pub num_links: u32,
    /// Subnet managers.
    pub num_sms: u32,
    /// Nodes that did not answer.
    #[layout(summary = "silent nodes", nonzero)]
    pub num_no_resp_nodes: u32,
    /// Ports that did not answer.
    pub num_no_resp_ports: u32,
    /// Nodes that were not asked.
    pub num_skipped_nodes: u32,
    /// Ports that were not asked.
    pub num_skipped_ports: u32,
    /// Ports whose counters something else had cleared.
    pub num_unexpected_clear_ports: u32,
    /// Seconds that the image covers.
    pub image_interval: u32,
    /// The first two subnet managers.
    #[layout(unused = 0)]
    pub sms: [OpaImageSm; 2],
}
