//! What a port of NVIDIA's has beyond PortInfo.

use crate::declare::*;

/// A port's health and role, and the speed FDR10, which PortInfo shows as QDR.
#[deku_layout(
    bytes = 64,
    retired(name = "reserved_0", bits = 24),
    retired(name = "reserved_4", bits = 24),
    retired(name = "reserved_8", bits = 24),
    retired(name = "reserved_16", bytes = 48)
)]
pub struct MlnxExtendedPortInfo {
    /// The advanced modes of retransmission and error correction are enabled.
    #[deku(bits = 1)]
    pub advanced_modes: bool,
    /// The SHARP aggregation node is enabled.
    #[deku(bits = 1)]
    pub sharp_enabled: bool,
    /// Router LIDs are enabled.
    #[deku(bits = 1)]
    pub router_lid_enabled: bool,
    /// The port is recovering its link, or has done so since this was cleared.
    #[deku(bits = 1)]
    #[layout(summary = "recovered", nonzero)]
    pub port_recovered: bool,
    #[deku(bits = 20)]
    pub reserved_0_rest: u32,
    /// Which changes of state are enabled. 0x02 is that of `admin_state`.
    #[layout(hex)]
    pub state_change_enable: u8,
    #[deku(bits = 5)]
    pub reserved_4_rest: u8,
    /// The next field is in force.
    #[deku(bits = 1)]
    pub bandwidth_utilization_enabled: bool,
    /// Utilization of the link's bandwidth.
    #[deku(bits = 10)]
    pub bandwidth_utilization: u16,
    /// Why the port counts as unhealthy.
    #[layout(summary = "health", nonzero)]
    pub unhealthy_reason: MlnxUnhealthyReason,
    /// Speeds that the port is capable of.
    pub link_speed_supported: MlnxSpeeds,
    #[deku(bits = 17)]
    pub reserved_8_rest: u32,
    /// Least value of `bandwidth_utilization`.
    #[deku(bits = 7)]
    pub min_bandwidth_utilization: u8,
    /// Speeds that the link may train to.
    pub link_speed_enabled: MlnxSpeeds,
    #[deku(bits = 24)]
    pub reserved_12: u32,
    /// Speed of the link, if it is one of these.
    #[layout(summary = "", nonzero)]
    pub link_speed_active: MlnxSpeeds,
    #[deku(bits = 12)]
    pub reserved_16_rest: u16,
    /// The state that NMX, NVLink's manager, has given the port.
    #[deku(bits = 3)]
    pub admin_state: MlnxAdminState,
    #[deku(bits = 1)]
    pub reserved_17: u8,
    /// Optional features.
    pub capability_mask: MlnxPortCapabilities,
    pub reserved_20: Bytes<24>,
    /// The port is for the fabric's management network.
    #[deku(bits = 1)]
    pub is_management_port: bool,
    /// It is a data port that is set up as one.
    #[deku(bits = 1)]
    pub acts_as_management_port: bool,
    /// QosConfigVL may be used on it.
    #[deku(bits = 1)]
    pub qos_config_vl_enabled: bool,
    /// It is a trunk port, and no access port.
    #[deku(bits = 1)]
    pub is_trunk: bool,
    #[deku(bits = 20)]
    pub reserved_44: u32,
    /// The next field applies.
    #[deku(bits = 1)]
    pub is_special_port: bool,
    #[deku(bits = 3)]
    pub reserved_47: u8,
    /// What is behind the port, if that is no host.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub special_port_type: MlnxSpecialPort,
    pub reserved_48: u32,
    /// A bit for each service level with adaptive timeouts.
    #[layout(hex)]
    pub adaptive_timeout_sl_mask: u16,
    /// A bit for each service level whose packets may arrive out of order.
    #[layout(hex)]
    pub out_of_order_sl_mask: u16,
    pub reserved_56: Bytes<8>,
}

flags! {
    /// Mellanox's own speeds of a lane.
    pub struct MlnxSpeeds: u8 {
        /// 10 Gb/s with the encoding of FDR.
        FDR10 = 0,
    }
}

flags! {
    /// Optional features of a port of NVIDIA's.
    pub struct MlnxPortCapabilities: u16 {
        /// It can have two M_Keys.
        DUAL_M_KEY = 9 => "DualMKey",
    }
}

codes! {
    /// Why a port counts as unhealthy.
    pub enum MlnxUnhealthyReason: u8 {
        /// The port does not say.
        NotSupported = 0 => "not reported",
        /// It is healthy.
        Healthy = 1 => "good",
        /// It went without credits too often.
        CreditWatchdog = 2 => "credit watchdog",
        /// It was taken out to enforce symmetry.
        Symmetry = 3 => "symmetry enforced",
        /// It had too many bit errors before correction.
        RawBer = 4 => "raw BER",
        /// It had too many after correction.
        EffectiveBer = 5 => "effective BER",
        /// It had too many symbol errors.
        SymbolBer = 6 => "symbol BER",
        /// Its traffic is being contained and drained.
        ContainAndDrain = 8 => "contain and drain",
    }
}

codes! {
    /// The state that NVLink's manager has given a port.
    pub enum MlnxAdminState: u8 {
        /// None.
        NotApplicable = 0 => "none",
        /// In service.
        Up = 1,
        /// Out of service.
        Down = 2,
        /// Under test.
        Diagnostics = 3,
    }
}

codes! {
    /// What is behind a port that is no host's.
    pub enum MlnxSpecialPort: u8 {
        /// SHARP's part of a switch.
        AggregationNode = 1 => "aggregation node",
        /// A router.
        Router = 2 => "router",
        /// A gateway to Ethernet.
        EthernetGateway = 3 => "Ethernet gateway",
    }
}
