//! Routing notifications, by which switches tell each other of congestion (ARN) and faults (FRN).

use crate::declare::*;

/// The directions of 64 subgroups of ports.
#[deku_layout(bytes = 64)]
pub struct MlnxRnSubGroupDirectionTable {
    /// Direction of each subgroup in the block.
    #[layout(summary = "directions", index = "entry", unused = 0)]
    pub directions: [u8; 64],
}

/// A block of the strings that a switch puts in its notifications.
#[deku_layout(bytes = 64)]
pub struct MlnxRnGenStringTable {
    /// The strings, which are numbers.
    #[layout(hex, summary = "strings", index = "entry", unused = 0)]
    pub strings: [u16; 32],
}

/// What a switch does with the notifications that it receives, for 16 strings.
#[deku_layout(bytes = 64)]
pub struct MlnxRnRcvString {
    /// The rule for each string in the block.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [MlnxRnRule; 16],
}

/// What a switch does with notifications that have one string.
#[deku_layout(bytes = 4)]
pub struct MlnxRnRule {
    /// String with which it passes them on.
    #[layout(hex)]
    pub new_string: u16,
    /// Private forwarding table that it uses for them.
    #[layout(summary = "table", nonzero)]
    pub private_lft: u8,
    /// What it does.
    #[layout(summary = "")]
    pub decision: MlnxRnDecision,
}

codes! {
    /// What becomes of a notification.
    pub enum MlnxRnDecision: u8 {
        /// It is dropped.
        Discard = 0 => "discard",
        /// The switch acts on an ARN.
        ConsumeArn = 1 => "consume ARN",
        /// The switch acts on either kind.
        ConsumeArnFrn = 2 => "consume ARN and FRN",
        /// It goes on to other switches.
        PassOn = 3 => "pass on",
    }
}

/// The notifications that a switch makes, by the priority of a subgroup.
#[deku_layout(bytes = 64)]
pub struct MlnxRnGenBySubGroupPriority {
    /// The kinds for each priority.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub priorities: [MlnxRnKinds; 16],
}

flags! {
    /// Kinds of notification.
    pub struct MlnxRnKinds: u32 {
        /// For adaptive routing.
        ARN = 0,
        /// For fault routing.
        FRN = 1,
    }
}

/// The notifications that may leave by each of 128 ports.
#[deku_layout(bytes = 64)]
pub struct MlnxRnXmitPortMask {
    /// What each may send. Which port of a pair has the upper half of their byte is not public.
    #[deku(bits = 4)]
    #[layout(summary = "", index = "entry", unused = 0)]
    pub ports: [MlnxRnSending; 128],
}

flags! {
    /// The notifications that a port may send.
    pub struct MlnxRnSending: u8 {
        /// The switch's own, for adaptive routing.
        ARN = 0,
        /// The switch's own, for fault routing.
        FRN = 1,
        /// Those of other switches.
        PASS_ON = 2,
    }
}

/// The settings of pFRN, a further kind of notification for fault routing.
#[deku_layout(bytes = 60)]
pub struct MlnxPfrnConfig {
    #[deku(bits = 31)]
    pub reserved_0: u32,
    /// The switch has the field `policy`.
    #[deku(bits = 1)]
    pub policy_supported: bool,
    pub reserved_4: u32,
    /// Service level of the notifications.
    #[deku(bits = 4)]
    #[layout(summary = "SL")]
    pub sl: u8,
    #[deku(bits = 24)]
    pub reserved_8: u32,
    /// The subgroups for which they are sent.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    pub policy: MlnxPfrnPolicy,
    #[deku(bits = 5)]
    pub reserved_12: u8,
    /// Most seconds between two clearings of a mask.
    #[deku(bits = 11)]
    pub mask_force_clear_timeout: u16,
    #[deku(bits = 5)]
    pub reserved_14: u8,
    /// Time from a subgroup's latest notification until its mask is cleared.
    #[deku(bits = 11)]
    pub mask_clear_timeout: u16,
    pub reserved_16: Bytes<44>,
}

codes! {
    /// The subgroups for which a switch sends pFRN.
    pub enum MlnxPfrnPolicy: u8 {
        /// Subgroup 0.
        Tree = 0 => "tree",
        /// Subgroups 0 and 1.
        Dfp = 1 => "DFP",
    }
}
