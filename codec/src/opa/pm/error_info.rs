//! ErrorInfo: the details of one error of each kind, kept until a Set clears them.

use super::error_codes::*;
use crate::declare::*;

/// Asks for, or clears, the error details of several ports.
#[deku_layout(bytes = 40, name = "opa_error_info")]
pub struct OpaErrorInfoRequest {
    /// The ports.
    #[layout(summary = "ports")]
    pub port_select_mask: PortMask<32>,
    /// Kinds of error that a Set clears.
    pub error_info_select_mask: OpaErrorInfoSelection,
    pub reserved_36: u32,
}

/// The error details of several ports.
#[deku_layout(bytes = 40)]
pub struct OpaErrorInfo {
    /// The ports.
    pub port_select_mask: PortMask<32>,
    /// Kinds of error that a Set clears.
    pub error_info_select_mask: OpaErrorInfoSelection,
    pub reserved_36: u32,
    /// Details of each selected port, lowest first.
    #[deku(count = "port_select_mask.count_ones()")]
    #[layout(summary = "")]
    pub ports: Vec<OpaPortErrorInfo>,
}

/// The error details of one port.
#[deku_layout(bytes = 72)]
pub struct OpaPortErrorInfo {
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    pub reserved_1: Bytes<7>,
    /// A packet received with an error.
    #[layout(summary = "")]
    pub rcv: OpaRcvErrorInfo,
    /// An overrun of the receive buffer.
    #[layout(summary = "")]
    pub buffer_overrun: OpaBufferOverrunInfo,
    /// A packet not allowed out.
    #[layout(summary = "")]
    pub xmit_constraint: OpaXmitConstraintErrorInfo,
    /// A packet not allowed in.
    #[layout(summary = "")]
    pub rcv_constraint: OpaRcvConstraintErrorInfo,
    /// A packet that the switch could not forward.
    #[layout(summary = "")]
    pub switch_relay: OpaSwitchRelayErrorInfo,
    /// An error inside the device.
    #[layout(summary = "")]
    pub uncorrectable: OpaUncorrectableErrorInfo,
    /// A disagreement between the two ends.
    #[layout(summary = "")]
    pub fm_config: OpaConfigErrorInfo,
    pub reserved_68: u32,
}

/// A packet received with an error.
#[deku_layout(bytes = 24)]
pub struct OpaRcvErrorInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "rcv error", nonzero)]
    pub status: bool,
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// What was wrong.
    #[deku(bits = 4)]
    pub error_code: OpaRcvError,
    /// The packet's first flit, or the bad VL marker.
    pub flit1: Bytes<8>,
    /// The packet's second flit. After a bad VL marker, the top bit is the marker's 65th.
    pub flit2: Bytes<8>,
    /// The 65th bit of the first flit.
    #[deku(bits = 1)]
    pub flit1_bit: bool,
    /// The 65th bit of the second flit.
    #[deku(bits = 1)]
    pub flit2_bit: bool,
    #[deku(bits = 6)]
    pub reserved_17: u8,
    pub reserved_18: Bytes<6>,
}

/// An overrun of the receive buffer.
#[deku_layout(bytes = 8)]
pub struct OpaBufferOverrunInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "buffer overrun", nonzero)]
    pub status: bool,
    /// SC that overran.
    #[deku(bits = 5)]
    pub sc: u8,
    #[deku(bits = 2)]
    pub reserved_0: u8,
    pub reserved_1: Bytes<7>,
}

/// A packet not allowed out.
#[deku_layout(bytes = 8)]
pub struct OpaXmitConstraintErrorInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "xmit constraint error", nonzero)]
    pub status: bool,
    #[deku(bits = 15)]
    pub reserved_0: u16,
    /// The packet's P_Key.
    pub p_key: PKey,
    /// The packet's source LID.
    pub slid: OpaLid,
}

/// A packet not allowed in.
#[deku_layout(bytes = 8)]
pub struct OpaRcvConstraintErrorInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "rcv constraint error", nonzero)]
    pub status: bool,
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// Why the port refused it.
    #[deku(bits = 4)]
    pub error_code: OpaConstraintError,
    pub reserved_1: u8,
    /// The packet's P_Key.
    pub p_key: PKey,
    /// The packet's source LID.
    pub slid: OpaLid,
}

/// A packet that a switch could not forward.
#[deku_layout(bytes = 8)]
pub struct OpaSwitchRelayErrorInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "relay error", nonzero)]
    pub status: bool,
    /// The packet's routing control.
    #[deku(bits = 3)]
    pub rc: u8,
    /// Why it was not forwarded.
    #[deku(bits = 4)]
    pub error_code: OpaRelayError,
    /// The packet's source LID.
    #[deku(bits = 24)]
    pub slid: OpaLid,
    /// Details, whose layout depends on the error code.
    #[layout(holds = RELAY_DETAILS)]
    pub details: Bytes<4>,
}

const RELAY_DETAILS: Choice =
    Choice::layouts(&[OpaBadDlidRange::TABLE, OpaBadEgress::TABLE, OpaBadScToSc::TABLE], |info| {
        if !info.get(OpaSwitchRelayErrorInfo::STATUS)? {
            return None;
        }
        match info.get(OpaSwitchRelayErrorInfo::ERROR_CODE)? {
            OpaRelayError::BadDlidRange => Some(OpaBadDlidRange::TABLE),
            OpaRelayError::BadEgress => Some(OpaBadEgress::TABLE),
            OpaRelayError::BadScToSc => Some(OpaBadScToSc::TABLE),
            _ => None,
        }
    });

/// A packet whose destination was outside the forwarding table.
#[deku_layout(bytes = 4)]
pub struct OpaBadDlidRange {
    /// Its SC.
    pub sc: u8,
    /// Its destination LID.
    #[deku(bits = 24)]
    pub dlid: OpaLid,
}

/// A packet for which the forwarding table gave an unusable port.
#[deku_layout(bytes = 4)]
pub struct OpaBadEgress {
    /// The port.
    pub egress_port: u8,
    /// The packet's destination LID.
    #[deku(bits = 24)]
    pub dlid: OpaLid,
}

/// A packet for which the SC-to-SC map gave an unusable SC.
#[deku_layout(bytes = 4)]
pub struct OpaBadScToSc {
    /// The port that it was bound for.
    pub egress_port: u8,
    /// The SC.
    pub sc: u8,
    pub reserved_2: u16,
}

/// An error inside a device.
#[deku_layout(bytes = 2)]
pub struct OpaUncorrectableErrorInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "uncorrectable error", nonzero)]
    pub status: bool,
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// What was damaged.
    #[deku(bits = 4)]
    pub error_code: OpaUncorrectableError,
    pub reserved_1: u8,
}

/// A disagreement between the two ends of a link.
#[deku_layout(bytes = 2)]
pub struct OpaConfigErrorInfo {
    /// An error is recorded.
    #[deku(bits = 1)]
    #[layout(summary = "config error", nonzero)]
    pub status: bool,
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// How they disagreed.
    #[deku(bits = 4)]
    pub error_code: OpaConfigError,
    /// The distance for codes 0 to 2 and 8, the VL for 3 to 5, the flit's top byte for 6 and the SC
    /// for 7.
    pub detail: u8,
}
