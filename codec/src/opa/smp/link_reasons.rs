//! Why a link is down, or up but not in use.

use crate::declare::*;

codes! {
    /// Why a port is offline or disabled.
    pub enum OpaOfflineReason: u8 {
        /// No reason given.
        None = 0,
        /// The port is not wired to anything.
        Disconnected = 1,
        /// No cable is plugged in.
        LocalMediaNotInstalled = 2,
        /// The module at the far end of an internal link is absent.
        NotInstalled = 3,
        /// Chassis management has taken the port offline.
        ChassisConfig = 4,
        /// A cable is plugged in, but its far end is not seen.
        EndToEndNotInstalled = 6,
        /// The port would draw too much power.
        PowerPolicy = 8,
        /// No enabled speed can be reached.
        LinkSpeedPolicy = 9,
        /// No enabled width can be reached.
        LinkWidthPolicy = 10,
        /// Disabled through the switch's own management.
        SwitchManagement = 12,
        /// Disabled by an SMP.
        SmaDisabled = 13,
        /// Offline for a moment, to keep in step with the neighbour.
        Transient = 15,
    }
}

codes! {
    /// Why a port is still in the Init state.
    pub enum OpaLinkInitReason: u8 {
        /// No reason given or, in a Set, no change.
        None = 0,
        /// The link has just come up.
        LinkUp = 1,
        /// The SM ignores the link because it keeps going down.
        Flapping = 2,
        /// The SM does not allow the link's width or speed.
        OutsidePolicy = 8,
        /// The SM has quarantined the neighbour.
        Quarantined = 9,
        /// The link lacks something that the SM needs, such as a large enough MTU.
        InsufficientCapability = 10,
    }
}

codes! {
    /// Why a link last went down. Up to 32, an error for which the port's error action is set.
    pub enum OpaLinkDownReason: u8 {
        /// No reason given.
        None = 0,
        /// Receive error 0.
        RcvError0 = 1,
        /// A packet's length field was wrong.
        BadPacketLength = 2,
        /// A packet was too long.
        PacketTooLong = 3,
        /// A packet was too short.
        PacketTooShort = 4,
        /// A packet had an illegal source LID.
        BadSlid = 5 => "BadSLID",
        /// A packet had an illegal destination LID.
        BadDlid = 6 => "BadDLID",
        /// A packet had an illegal format.
        BadL2 = 7,
        /// A packet had an illegal SC.
        BadSc = 8 => "BadSC",
        /// Receive error 8.
        RcvError8 = 9,
        /// A body or tail flit came without a head.
        BadMidTail = 10,
        /// Receive error 10.
        RcvError10 = 11,
        /// A preemption was illegal.
        PreemptError = 12,
        /// A packet on VL 15 was preempted.
        PreemptVl15 = 13 => "PreemptVL15",
        /// A VL marker was illegal.
        BadVlMarker = 14 => "BadVLMarker",
        /// Receive error 14.
        RcvError14 = 15,
        /// Receive error 15.
        RcvError15 = 16,
        /// Head flits were wrongly spaced.
        BadHeadDistance = 17,
        /// Tail flits were wrongly spaced.
        BadTailDistance = 18,
        /// Control flits were wrongly spaced.
        BadControlDistance = 19,
        /// A credit return was illegal.
        BadCreditAck = 20,
        /// A VL marker was not supported.
        UnsupportedVlMarker = 21 => "UnsupportedVLMarker",
        /// A preemption broke the port's settings.
        BadPreempt = 22,
        /// A control flit was illegal.
        BadControlFlit = 23,
        /// Multicast went over its limit.
        ExceedMulticastLimit = 24,
        /// Receive error 24.
        RcvError24 = 25,
        /// Receive error 25.
        RcvError25 = 26,
        /// Receive error 26.
        RcvError26 = 27,
        /// Receive error 27.
        RcvError27 = 28,
        /// Receive error 28.
        RcvError28 = 29,
        /// Receive error 29.
        RcvError29 = 30,
        /// Receive error 30.
        RcvError30 = 31,
        /// The receive buffer overran.
        ExcessiveBufferOverrun = 32,
        /// This end took the link down, for none of the other reasons.
        LocalUnknown = 33,
        /// The device restarted.
        Reboot = 35,
        /// The other end took the link down without saying why.
        NeighborUnknown = 36,
        /// The fabric manager restarted the link.
        FmBounce = 39 => "FMBounce",
        /// The link's speed was not allowed.
        SpeedPolicy = 40,
        /// The link fell to a width that is not allowed.
        WidthPolicy = 41,
        /// The port is not wired to anything.
        Disconnected = 49,
        /// The cable was pulled out.
        LocalMediaNotInstalled = 50,
        /// The module at the far end of an internal link was removed.
        NotInstalled = 51,
        /// Chassis management took the port offline.
        ChassisConfig = 52,
        /// The cable's far end was lost.
        EndToEndNotInstalled = 54,
        /// The port would draw too much power.
        PowerPolicy = 56,
        /// No enabled speed could be reached.
        LinkSpeedPolicy = 57,
        /// No enabled width could be reached.
        LinkWidthPolicy = 58,
        /// Disabled through the switch's own management.
        SwitchManagement = 60,
        /// Disabled by an SMP.
        SmaDisabled = 61,
        /// Offline for a moment, to keep in step with the neighbour.
        Transient = 63,
    }
}

flags! {
    /// Errors on which a port restarts its link.
    pub struct OpaPortErrorActions: u32 {
        /// A packet's length field is wrong.
        BAD_PACKET_LENGTH = 1 => "BadPacketLength",
        /// A packet is too long.
        PACKET_TOO_LONG = 2 => "PacketTooLong",
        /// A packet is too short.
        PACKET_TOO_SHORT = 3 => "PacketTooShort",
        /// A packet has an illegal source LID.
        BAD_SLID = 4 => "BadSLID",
        /// A packet has an illegal destination LID.
        BAD_DLID = 5 => "BadDLID",
        /// A packet has an illegal format.
        BAD_L2 = 6 => "BadL2",
        /// A packet has an illegal SC.
        BAD_SC = 7 => "BadSC",
        /// A body or tail flit comes without a head.
        BAD_MID_TAIL = 9 => "BadMidTail",
        /// A preemption is illegal.
        PREEMPT_ERROR = 11 => "PreemptError",
        /// A packet on VL 15 is preempted.
        PREEMPT_VL15 = 12 => "PreemptVL15",
        /// A VL marker is illegal.
        BAD_VL_MARKER = 13 => "BadVLMarker",
        /// Head flits are wrongly spaced.
        BAD_HEAD_DISTANCE = 16 => "BadHeadDistance",
        /// Tail flits are wrongly spaced.
        BAD_TAIL_DISTANCE = 17 => "BadTailDistance",
        /// Control flits are wrongly spaced.
        BAD_CONTROL_DISTANCE = 18 => "BadControlDistance",
        /// A credit return is illegal.
        BAD_CREDIT_ACK = 19 => "BadCreditAck",
        /// A VL marker is not supported.
        UNSUPPORTED_VL_MARKER = 20 => "UnsupportedVLMarker",
        /// A preemption breaks the port's settings.
        BAD_PREEMPT = 21 => "BadPreempt",
        /// A control flit is illegal.
        BAD_CONTROL_FLIT = 22 => "BadControlFlit",
        /// Multicast goes over its limit.
        EXCEED_MULTICAST_LIMIT = 23 => "ExceedMulticastLimit",
        /// The receive buffer overruns.
        EXCESSIVE_BUFFER_OVERRUN = 31 => "ExcessiveBufferOverrun",
    }
}
