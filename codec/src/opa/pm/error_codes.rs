//! The kinds of error that ErrorInfo reports.

use crate::declare::*;

flags! {
    /// Kinds of error whose details a port keeps.
    pub struct OpaErrorInfoSelection: u32 {
        /// Configuration errors.
        FM_CONFIG = 25 => "FMConfig",
        /// Errors inside the device.
        UNCORRECTABLE = 26 => "Uncorrectable",
        /// Packets not forwarded.
        SWITCH_RELAY = 27 => "SwitchRelay",
        /// Packets not allowed in.
        RCV_CONSTRAINT = 28 => "RcvConstraint",
        /// Packets not allowed out.
        XMIT_CONSTRAINT = 29 => "XmitConstraint",
        /// Buffer overruns.
        BUFFER_OVERRUN = 30 => "BufferOverrun",
        /// Packets received with errors.
        RCV = 31 => "Rcv",
    }
}

codes! {
    /// What was wrong with a received packet.
    pub enum OpaRcvError: u8 {
        /// Its length field was wrong.
        BadPacketLength = 1,
        /// It was too long.
        PacketTooLong = 2,
        /// It was too short.
        PacketTooShort = 3,
        /// Its source LID was illegal.
        BadSlid = 4 => "BadSLID",
        /// Its destination LID was illegal.
        BadDlid = 5 => "BadDLID",
        /// Its format was illegal.
        BadL2 = 6,
        /// Its SC was illegal.
        BadSc = 7 => "BadSC",
        /// It had no head flit.
        Headless = 9,
        /// A preemption was illegal.
        PreemptError = 11,
        /// A packet on VL 15 was preempted.
        PreemptVl15 = 12 => "PreemptVL15",
        /// A VL marker was illegal.
        BadVlMarker = 13 => "BadVLMarker",
    }
}

codes! {
    /// Why a port refused a packet.
    pub enum OpaConstraintError: u8 {
        /// Its P_Key was not allowed.
        PKeyViolation = 1,
        /// Its source LID was not the neighbour's.
        BadSlidRange = 2 => "BadSLIDRange",
        /// Its P_Key failed the check at the switch's port 0.
        SwitchPort0PKey = 3,
    }
}

codes! {
    /// Why a switch could not forward a packet.
    pub enum OpaRelayError: u8 {
        /// Its destination LID was outside the forwarding table.
        BadDlidRange = 0 => "BadDLIDRange",
        /// The table gave an unusable port.
        BadEgress = 2,
        /// The SC-to-SC map gave an unusable SC.
        BadScToSc = 3 => "BadSCtoSC",
    }
}

codes! {
    /// What an error inside a device damaged.
    pub enum OpaUncorrectableError: u8 {
        /// A head flit.
        BadHead = 0,
        /// A body flit.
        BadBody = 1,
        /// A tail flit.
        BadTail = 2,
        /// A link command.
        BadLinkCommand = 3,
        /// The device's own state.
        InternalError = 4,
    }
}

codes! {
    /// How the two ends of a link disagreed.
    pub enum OpaConfigError: u8 {
        /// Head flits were wrongly spaced.
        BadHeadDistance = 0,
        /// Tail flits were wrongly spaced.
        BadTailDistance = 1,
        /// Control flits were wrongly spaced.
        BadControlDistance = 2,
        /// A credit return was illegal.
        BadCreditAck = 3,
        /// A VL marker was not supported.
        UnsupportedVlMarker = 4 => "UnsupportedVLMarker",
        /// A preemption broke the port's settings.
        BadPreempt = 5,
        /// A control flit was illegal.
        BadControlFlit = 6,
        /// Multicast went over its limit.
        ExceedMulticastLimit = 7,
        /// VL markers were wrongly spaced.
        BadMarkerDistance = 8,
    }
}
