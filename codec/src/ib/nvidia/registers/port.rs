//! The registers for a port's state and speed.

use crate::declare::*;
use crate::ib::smp::{PortPhysicalState, PortState};

/// PAOS: whether a port is meant to be up, and whether it is.
#[deku_layout(bytes = 16, name = "paos")]
pub struct MlnxPaos {
    /// The partition of the switch.
    pub swid: u8,
    /// The low 8 bits of the device's own number for the port.
    #[layout(summary = "port")]
    pub local_port: u8,
    #[deku(bits = 2)]
    pub reserved_2: u8,
    /// Its upper bits.
    #[deku(bits = 2)]
    #[layout(summary = "high bits", nonzero)]
    pub local_port_high: u8,
    /// The state that the port should have.
    #[deku(bits = 4)]
    #[layout(summary = "set", nonzero)]
    pub admin_status: MlnxAdminStatus,
    /// The plane, or 0 for the whole port.
    #[deku(bits = 4)]
    #[layout(summary = "plane", nonzero)]
    pub plane: u8,
    /// The state that it has.
    #[deku(bits = 4)]
    #[layout(summary = "is", nonzero)]
    pub oper_status: MlnxOperStatus,
    /// A write changes `admin_status`.
    #[deku(bits = 1)]
    pub sets_admin_status: bool,
    /// A write changes `events`.
    #[deku(bits = 1)]
    pub sets_events: bool,
    /// A write changes `logical_events`.
    #[deku(bits = 1)]
    pub sets_logical_events: bool,
    /// A write changes `physical_events`.
    #[deku(bits = 1)]
    pub sets_physical_events: bool,
    #[deku(bits = 4)]
    pub reserved_4: u8,
    /// A bit for each logical state that raises an event.
    #[deku(bits = 4)]
    #[layout(hex)]
    pub logical_events: u8,
    #[deku(bits = 1)]
    pub reserved_5: u8,
    /// The logical state, or 0 if it is not given.
    #[deku(bits = 3)]
    pub logical_state: PortState,
    /// A bit for each physical state that raises an event.
    #[deku(bits = 4)]
    #[layout(hex)]
    pub physical_events: u8,
    #[deku(bits = 2)]
    pub reserved_6: u8,
    /// The port has a sleep state.
    #[deku(bits = 1)]
    pub can_sleep: bool,
    /// Takes the link down by force.
    #[deku(bits = 1)]
    pub force_down: bool,
    /// The physical state, or 0 if it is not given.
    #[deku(bits = 4)]
    pub physical_state: PortPhysicalState,
    #[deku(bits = 2)]
    pub reserved_7: u8,
    /// Whether a change raises an event: 0 never, 1 always, 2 once.
    #[deku(bits = 2)]
    pub events: u8,
    #[deku(bits = 13)]
    pub reserved_8: u16,
    /// The state that it had before.
    #[deku(bits = 3)]
    pub last_oper_status: MlnxOperStatus,
    pub reserved_10: Bytes<6>,
}

codes! {
    /// The state that a port should have.
    pub enum MlnxAdminStatus: u8 {
        /// Up.
        Up = 1 => "up",
        /// Down, as configured.
        Down = 2 => "down",
        /// Up until the link first falls.
        UpOnce = 3 => "up once",
        /// Down, as the system decided.
        Disabled = 4 => "disabled by the system",
        /// Asleep.
        Sleep = 6 => "asleep",
    }
}

codes! {
    /// The state that a port has.
    pub enum MlnxOperStatus: u8 {
        /// Up.
        Up = 1 => "up",
        /// Down.
        Down = 2 => "down",
        /// Down, because the port failed.
        Failed = 4 => "failed",
    }
}

/// PTYS: the speeds and widths that a port has, may use and uses.
#[deku_layout(bytes = 68, min_bytes = 8, name = "ptys")]
pub struct MlnxPtys {
    #[deku(bits = 1)]
    pub reserved_0: u8,
    /// The port does not negotiate.
    #[deku(bits = 1)]
    pub negotiation_off: bool,
    /// Negotiation can be turned off.
    #[deku(bits = 1)]
    pub negotiation_optional: bool,
    #[deku(bits = 5)]
    pub reserved_0_3: u8,
    /// The low 8 bits of the device's own number for the port.
    #[layout(summary = "port")]
    pub local_port: u8,
    #[deku(bits = 2)]
    pub reserved_2: u8,
    /// Its upper bits.
    #[deku(bits = 2)]
    #[layout(summary = "high bits", nonzero)]
    pub local_port_high: u8,
    /// Which stage of the link is meant. 0 is the network port.
    #[deku(bits = 4)]
    pub port_type: u8,
    /// The plane, or 0 for the whole port.
    #[deku(bits = 4)]
    #[layout(summary = "plane", nonzero)]
    pub plane: u8,
    /// The port may send.
    #[deku(bits = 1)]
    pub may_transmit: bool,
    /// The protocols whose fields are meant.
    #[deku(bits = 3)]
    pub protocols: MlnxLinkProtocols,
    /// 1 if negotiation worked, 2 if it failed. With none, 3 if the link is up and 4 if not.
    #[deku(bits = 4)]
    pub negotiation_status: u8,
    /// The port's highest rate, in Gb/s.
    #[deku(bits = 12)]
    pub max_rate: u16,
    /// Its rate now, in units of 100 Mb/s.
    pub rate: u16,
    /// The newer Ethernet modes that it has.
    #[layout(hex)]
    pub ethernet_extended_supported: u32,
    /// The older ones.
    #[layout(hex)]
    pub ethernet_supported: u32,
    /// The widths that it has.
    pub width_supported: MlnxRegisterWidths,
    /// The speeds that it has.
    pub speed_supported: MlnxRegisterSpeeds,
    /// The newer Ethernet modes that it may use.
    #[layout(hex)]
    pub ethernet_extended_enabled: u32,
    /// The older ones.
    #[layout(hex)]
    pub ethernet_enabled: u32,
    /// The widths that it may use.
    pub width_enabled: MlnxRegisterWidths,
    /// The speeds that it may use.
    pub speed_enabled: MlnxRegisterSpeeds,
    /// The newer Ethernet mode in use.
    #[layout(hex)]
    pub ethernet_extended_active: u32,
    /// The older one.
    #[layout(hex)]
    pub ethernet_active: u32,
    /// The width in use.
    #[layout(summary = "", nonzero)]
    pub width_active: MlnxRegisterWidths,
    /// The speed in use.
    #[layout(summary = "", nonzero)]
    pub speed_active: MlnxRegisterSpeeds,
    pub reserved_44: u8,
    /// The rate of one lane.
    #[deku(bits = 20)]
    pub lane_rate: u32,
    /// The kind of connector.
    #[deku(bits = 4)]
    pub connector_type: u8,
    pub reserved_48: Bytes<8>,
    /// A bit for each pair of speed and width that it has.
    #[layout(hex)]
    pub extended_supported: u32,
    /// The pairs that it may use.
    #[layout(hex)]
    pub extended_enabled: u32,
    /// The pair in use.
    #[layout(hex)]
    pub extended_active: u32,
}

flags! {
    /// Protocols that a port can speak.
    pub struct MlnxLinkProtocols: u8 {
        /// InfiniBand.
        INFINIBAND = 0 => "InfiniBand",
        /// NVLink.
        NVLINK = 1 => "NVLink",
        /// Ethernet.
        ETHERNET = 2 => "Ethernet",
    }
}

flags! {
    /// Widths of a link, as registers number them.
    pub struct MlnxRegisterWidths: u16 {
        /// One lane.
        X1 = 0 => "1X",
        /// Two lanes.
        X2 = 1 => "2X",
        /// Four lanes.
        X4 = 2 => "4X",
    }
}

flags! {
    /// Speeds of a lane, as registers number them.
    pub struct MlnxRegisterSpeeds: u16 {
        /// Single data rate.
        SDR = 0,
        /// Double data rate.
        DDR = 1,
        /// Quad data rate.
        QDR = 2,
        /// Mellanox's step between QDR and FDR.
        FDR10 = 3,
        /// Fourteen data rate.
        FDR = 4,
        /// Enhanced data rate.
        EDR = 5,
        /// High data rate.
        HDR = 6,
        /// The generation after HDR.
        NDR = 7,
        /// The generation after NDR.
        XDR = 8,
    }
}

codes! {
    /// Which of its numbers a port is given by.
    pub enum MlnxPortNumbering: u8 {
        /// The device's own.
        Local = 0 => "local",
        /// The one that the subnet manager uses.
        InfiniBand = 1 => "InfiniBand",
    }
}
