//! PDDR, and its pages about the state of a link and why it is down.

use core::fmt;

use super::{MlnxModuleInfo, MlnxPortNumbering};
use crate::declare::*;

/// PDDR: one page of what the firmware knows about a link.
#[deku_layout(bytes = 8, name = "pddr")]
pub struct MlnxPddr {
    #[deku(bits = 6)]
    pub reserved_0: u8,
    /// Which part of the optics is meant. 0 is the module.
    #[deku(bits = 2)]
    pub module_kind: u8,
    /// The low 8 bits of the port's number.
    #[layout(summary = "port")]
    pub local_port: u8,
    /// Which of its numbers that is.
    #[deku(bits = 2)]
    pub numbering: MlnxPortNumbering,
    /// The upper bits of the number.
    #[deku(bits = 2)]
    #[layout(summary = "high bits", nonzero)]
    pub local_port_high: u8,
    /// The plane, or 0 for the whole port.
    #[deku(bits = 4)]
    #[layout(summary = "plane", nonzero)]
    pub plane: u8,
    /// Which stage of the link is meant. 0 is the network port.
    #[deku(bits = 4)]
    pub port_type: u8,
    #[deku(bits = 5)]
    pub reserved_3: u8,
    /// The unit of a module's light levels: 0 for dBm, 1 for µW.
    #[deku(bits = 2)]
    pub power_unit: u8,
    #[deku(bits = 21)]
    pub reserved_4: u32,
    /// The page.
    #[layout(summary = "")]
    pub page: MlnxDiagnosisPage,
    /// Its contents.
    #[deku(read_all)]
    #[layout(holds = PAGES)]
    pub page_data: Vec<u8>,
}

const PAGES: Choice = Choice::layouts(
    &[
        MlnxLinkOperation::TABLE,
        MlnxTroubleshooting::TABLE,
        MlnxModuleInfo::TABLE,
        MlnxLinkDown::TABLE,
    ],
    |register| match register.get(MlnxPddr::PAGE)? {
        MlnxDiagnosisPage::Operation => Some(MlnxLinkOperation::TABLE),
        MlnxDiagnosisPage::Troubleshooting => Some(MlnxTroubleshooting::TABLE),
        MlnxDiagnosisPage::Module => Some(MlnxModuleInfo::TABLE),
        MlnxDiagnosisPage::LinkDown => Some(MlnxLinkDown::TABLE),
        _ => None,
    },
);

codes! {
    /// A page of PDDR.
    pub enum MlnxDiagnosisPage: u8 {
        /// How the link runs.
        Operation = 0 => "operation",
        /// What keeps it from running.
        Troubleshooting = 1 => "troubleshooting",
        /// The physical layer's inner state.
        Phy = 2 => "PHY",
        /// The cable or transceiver.
        Module = 3 => "module",
        /// Why the link last fell.
        LinkDown = 6 => "link down",
        /// How it last came up.
        LinkUp = 8 => "link up",
        /// The module's alarms.
        ModuleFlags = 9 => "module flags",
        /// The other end.
        Partner = 11 => "partner",
    }
}

/// How a link runs.
#[deku_layout(bytes = 32, name = "operation")]
pub struct MlnxLinkOperation {
    pub reserved_0: u8,
    /// 1 for InfiniBand, 4 for Ethernet, 8 for NVLink.
    #[deku(bits = 4)]
    pub protocol: u8,
    /// How the two ends agreed. 4 is InfiniBand's standard way.
    #[deku(bits = 4)]
    pub negotiation: u8,
    pub reserved_2: u16,
    /// The state of the physical layer.
    #[layout(summary = "", nonzero)]
    pub state: MlnxPhyState,
    /// The state of Ethernet's negotiation.
    pub ethernet_state: u8,
    /// The state of InfiniBand's training.
    pub infiniband_state: u8,
    pub reserved_7: u8,
    /// The modes that the physical layer may use. InfiniBand has widths in the upper half and
    /// speeds in the lower.
    #[layout(hex)]
    pub modes_enabled: u32,
    /// Those that the device asks for.
    #[layout(hex)]
    pub modes_requested: u32,
    /// Those that the cable has.
    #[layout(hex)]
    pub modes_of_cable: u32,
    /// The one in use.
    #[layout(hex)]
    pub mode_active: u32,
    #[deku(bits = 20)]
    pub reserved_24: u32,
    /// The kind of loopback, or 0 for none.
    #[deku(bits = 12)]
    #[layout(summary = "loopback", nonzero)]
    pub loopback: u16,
    /// The error correction in use, or 0 for none.
    pub fec_active: u16,
    /// The one that was asked for.
    pub fec_requested: u16,
}

codes! {
    /// The state of a port's physical layer.
    pub enum MlnxPhyState: u8 {
        /// It is off.
        Disabled = 0 => "disabled",
        /// It is being turned on.
        Opening = 1 => "opening",
        /// It looks for the other end.
        Polling = 2 => "polling",
        /// The link works.
        Active = 3 => "active",
        /// It is being turned off.
        Closing = 4 => "closing",
        /// The physical link is up.
        Up = 5 => "physically up",
        /// It waits to be polled.
        Sleep = 6 => "asleep",
        /// It does not listen.
        ReceiverOff = 7 => "receiver off",
        /// It waits for a signal.
        SignalDetect = 8 => "detecting a signal",
        /// It looks for a receiver.
        ReceiverDetect = 9 => "detecting a receiver",
        /// It falls in step with the other end.
        Synchronizing = 10 => "synchronising",
        /// It agrees a mode.
        Negotiating = 11 => "negotiating",
        /// It tunes its lanes.
        Training = 12 => "training",
    }
}

/// What keeps a link from running.
#[deku_layout(bytes = 196, min_bytes = 8, name = "troubleshooting")]
pub struct MlnxTroubleshooting {
    pub reserved_0: u16,
    /// The set of codes. Only 0 is known.
    pub group: u16,
    pub reserved_4: u16,
    /// The firmware's finding.
    #[layout(summary = "status", nonzero, numbered, means = trouble_in_words)]
    pub status: u16,
    pub reserved_8: u32,
    /// The same as a sentence, as far as every carrier of class 0x0a has room for it.
    #[layout(summary = "", nonzero)]
    pub message: Text<184>,
}

fn trouble_in_words(status: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    out.write_str(match status {
        0 => "no fault",
        1 => "closed by a command",
        2..=4 | 38 | 39 | 69 => "negotiation failed",
        5..=8 | 62..=66 => "training failed",
        9..=13 => "the two ends do not match",
        14 => "the other end reports a fault",
        15 | 17 | 42 | 48 | 49 | 52 => "poor signal",
        16 | 24..=32 => "the cable is for another protocol",
        18 | 19 | 22 | 23 | 50 | 55 => "internal error",
        34 | 35 => "reduced speed",
        57 => "no signal",
        70 => "too many bit errors",
        128 => "still looking",
        1023 => "not known",
        1024 => "cable unplugged",
        1026 => "the module's bus is stuck",
        1027 => "the module's memory is bad or unsupported",
        1029 => "unsupported cable",
        1030 => "the module overheated",
        1031 => "short circuit in the cable",
        1032 | 1035 | 1040 => "not enough power",
        1033 => "forced down by management",
        1034 => "module disabled by a command",
        1042 | 1047 | 1048 => "fault in the module",
        1050..=1053 => "the module did not boot",
        1054 => "module forced to low power",
        _ => "",
    })
}

/// Why a link last fell. A bit error rate is its coefficient × 10^−magnitude.
#[deku_layout(bytes = 56, min_bytes = 16, name = "link_down")]
pub struct MlnxLinkDown {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// 1 if the fall was meant, 2 if not, 0 if that is not known.
    #[deku(bits = 4)]
    pub intent: u8,
    /// The end that caused it.
    #[deku(bits = 4)]
    #[layout(summary = "by", nonzero)]
    pub blame: MlnxLinkEnd,
    pub reserved_4: u8,
    /// Why the last recovery that failed began.
    #[layout(means = reason_in_words)]
    pub recovery_reason: u8,
    pub reserved_6: u8,
    /// This end's reason.
    #[layout(summary = "here:", nonzero, means = reason_in_words)]
    pub local_reason: u8,
    #[deku(bits = 24)]
    pub reserved_8: u32,
    /// The other end's.
    #[layout(summary = "there:", nonzero, means = reason_in_words)]
    pub remote_reason: u8,
    #[deku(bits = 24)]
    pub reserved_12: u32,
    /// This end's reason, or the other's plus 100.
    pub overall_reason: u8,
    #[deku(bits = 4)]
    pub reserved_16: u8,
    /// Coefficient of the last rate before correction.
    #[deku(bits = 4)]
    pub last_raw_ber_coefficient: u8,
    /// Its magnitude.
    pub last_raw_ber_magnitude: u8,
    /// Windows with too many symbol errors.
    pub symbol_ber_alarms: u16,
    #[deku(bits = 4)]
    pub reserved_20: u8,
    /// Coefficient of the lowest rate before correction.
    #[deku(bits = 4)]
    pub min_raw_ber_coefficient: u8,
    /// Its magnitude.
    pub min_raw_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_22: u8,
    /// Coefficient of the highest.
    #[deku(bits = 4)]
    pub max_raw_ber_coefficient: u8,
    /// Its magnitude.
    pub max_raw_ber_magnitude: u8,
    /// Windows with too many errors after correction.
    pub effective_ber_alarms: u16,
    /// Windows with too many before it.
    pub raw_ber_alarms: u16,
    /// Milliseconds that it took to disable the link.
    pub time_to_disable: u32,
    /// Milliseconds until the receiver was off.
    pub time_to_signal_loss: u32,
    #[deku(bits = 4)]
    pub reserved_36: u8,
    /// Coefficient of the last rate after correction.
    #[deku(bits = 4)]
    pub last_effective_ber_coefficient: u8,
    /// Its magnitude.
    pub last_effective_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_38: u8,
    /// Coefficient of the lowest.
    #[deku(bits = 4)]
    pub min_effective_ber_coefficient: u8,
    /// Its magnitude.
    pub min_effective_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_40: u8,
    /// Coefficient of the highest rate of symbol errors.
    #[deku(bits = 4)]
    pub max_symbol_ber_coefficient: u8,
    /// Its magnitude.
    pub max_symbol_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_42: u8,
    /// Coefficient of the highest rate after correction.
    #[deku(bits = 4)]
    pub max_effective_ber_coefficient: u8,
    /// Its magnitude.
    pub max_effective_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_44: u8,
    /// Coefficient of the last rate of symbol errors.
    #[deku(bits = 4)]
    pub last_symbol_ber_coefficient: u8,
    /// Its magnitude.
    pub last_symbol_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_46: u8,
    /// Coefficient of the lowest.
    #[deku(bits = 4)]
    pub min_symbol_ber_coefficient: u8,
    /// Its magnitude.
    pub min_symbol_ber_magnitude: u8,
    pub reserved_48: u32,
    /// The state of the coding layer when the link fell.
    #[layout(hex)]
    pub coding_state: u32,
}

codes! {
    /// An end of a link.
    pub enum MlnxLinkEnd: u8 {
        /// It is not known which.
        Unknown = 0 => "unknown",
        /// The port that answers.
        Local = 1 => "this end",
        /// Its peer.
        Remote = 2 => "the other end",
    }
}

fn reason_in_words(reason: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    out.write_str(match reason {
        0 => "none",
        1 => "unknown",
        2 => "too many bit errors",
        3 => "block lock lost",
        4 => "lane alignment lost",
        5 => "error correction lost step",
        6 => "clock lock lost",
        7 => "a queue overflowed",
        8 => "false skip",
        9 => "too many minor errors",
        10 => "retransmission timed out",
        11 => "heartbeat errors",
        12 => "credit watchdog",
        13 => "link integrity threshold",
        14 => "buffer overrun",
        15 => "out-of-band command",
        16 => "out-of-band command, with many bit errors",
        17 => "in-band command",
        18 => "in-band command, with many bit errors",
        20 => "the other end reported a fault",
        21 => "the other end began to train",
        22 => "management command",
        23 => "cable unplugged",
        24 => "cable cannot be read",
        25 => "cable overheated",
        26 => "fault in the current",
        27 => "not enough power",
        28 => "fast recovery, for raw bit errors",
        29 => "fast recovery, for errors after correction",
        30 => "fast recovery, for symbol errors",
        31 => "fast recovery, for the credit watchdog",
        32 => "the other end went to sleep",
        33 => "the other end was disabled",
        34 => "the other end was disabled and locked",
        35 => "the other end overheated",
        36 => "the other end was forced down",
        37 => "the other end was reset",
        38 => "reset",
        39 => "fast recovery, for retransmissions",
        40 => "forced down by the hardware",
        43 => "too many recoveries",
        44 | 61 | 62 => "containment",
        45 => "too much bandwidth lost",
        47 => "too many symbol errors",
        60 => "the module reset or lost power",
        _ => "",
    })
}
