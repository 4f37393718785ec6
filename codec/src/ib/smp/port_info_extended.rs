//! Link settings for which PortInfo has no room.

use crate::declare::*;

/// Forward error correction (FEC) of a port.
#[deku_layout(bytes = 64)]
pub struct PortInfoExtended {
    /// Which of the later fields the port has.
    pub capability_mask: ExtendedCapabilities,
    /// Correction in use on the link.
    #[layout(summary = "FEC")]
    pub fec_mode_active: FecMode,
    /// Modes that the port is capable of at FDR.
    #[layout(hex)]
    pub fdr_fec_mode_supported: u16,
    /// Modes that the link may use at FDR.
    #[layout(hex)]
    pub fdr_fec_mode_enabled: u16,
    /// Modes that the port is capable of at EDR.
    #[layout(hex)]
    pub edr_fec_mode_supported: u16,
    /// Modes that the link may use at EDR.
    #[layout(hex)]
    pub edr_fec_mode_enabled: u16,
    /// Modes that the port is capable of at HDR.
    #[layout(hex)]
    pub hdr_fec_mode_supported: u16,
    /// Modes that the link may use at HDR.
    #[layout(hex)]
    pub hdr_fec_mode_enabled: u16,
    /// Modes that the port is capable of at NDR.
    #[layout(hex)]
    pub ndr_fec_mode_supported: u16,
    /// Modes that the link may use at NDR.
    #[layout(hex)]
    pub ndr_fec_mode_enabled: u16,
    pub reserved_22: Bytes<42>,
}

flags! {
    /// What a port has of PortInfoExtended.
    pub struct ExtendedCapabilities: u32 {
        /// Has the FEC fields.
        FEC_MODE = 0 => "IsFECModeSupported",
    }
}

codes! {
    /// Forward error correction on a link.
    pub enum FecMode: u16 {
        /// No correction.
        Off = 0 => "none",
        /// Fire code.
        FireCode = 1 => "Fire code",
        /// Reed-Solomon.
        ReedSolomon = 2 => "RS",
        /// Reed-Solomon with shorter blocks.
        LowLatencyReedSolomon = 3 => "low-latency RS",
        /// The second Reed-Solomon code.
        ReedSolomon2 = 4 => "RS2",
    }
}

/// Which widths go with which speeds on a set of ports.
#[deku_layout(bytes = 36)]
pub struct LinkSpeedWidthPairsTable {
    /// How many such tables the node has.
    pub num_tables: u8,
    /// Ports to which this one applies.
    #[layout(summary = "ports")]
    pub port_mask: PortMask<32>,
    /// Widths at 2.5 Gb/s.
    #[layout(hex)]
    pub speed_2_5: u8,
    /// Widths at 5 Gb/s.
    #[layout(hex)]
    pub speed_5: u8,
    /// Widths at 10 Gb/s.
    #[layout(hex)]
    pub speed_10: u8,
}
