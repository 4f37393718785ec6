//! The capability masks of ClassPortInfo, whose bits each class names for itself.

use core::fmt;

use crate::declare::*;
use crate::layout::{Meaning, Scope, write_flags};

number! {
    /// Capabilities of a class's agent or manager. The class defines the high byte.
    pub struct ClassCapabilities(u16): Hex, meaning(Meaning::InScope(first_mask));
}

number! {
    /// Further capabilities, 27 bits that the class defines.
    pub struct ClassCapabilities2(u32): Hex, meaning(Meaning::InScope(second_mask));
}

/// Names of consecutive bits.
type Names = &'static [&'static str];

fn first_mask(mask: u64, scope: &Scope, out: &mut dyn fmt::Write) -> fmt::Result {
    const LOW_BYTE: Names = &["Traps", "Notice", "CapabilityMask2"];
    let high_byte: Names = match scope.protocol {
        Some(Protocol::SubnAdm) => &[
            "OptionalRecords",
            "UDMulticast",
            "MultiPath",
            "Reinit",
            "GIDScopedMultiPath",
            "PortInfoCapMaskMatch",
            "LinkSpeedWidthPairsRecord",
            "PAServices",
        ],
        Some(Protocol::Perf) => &[
            "AllPortSelect",
            "ExtendedWidth",
            "ExtendedWidthNoIETF",
            "SamplesOnly",
            "PortXmitWait",
            "InhibitLimitedPKeyMulticastConstraintErrors",
            "RSFECCounters",
            "QP1Dropped",
        ],
        Some(Protocol::Baseboard) => &["IBML", "BKeyNVRAM"],
        Some(Protocol::Congestion) => &["EnhancedPort0"],
        _ => &[],
    };
    write_flags(from_bit(0, LOW_BYTE).chain(from_bit(8, high_byte)), mask, out)
}

fn second_mask(mask: u64, scope: &Scope, out: &mut dyn fmt::Write) -> fmt::Result {
    let names: Names = match scope.protocol {
        Some(Protocol::SubnAdm) => &[
            "UnpathRepath",
            "QoS",
            "ReversePathPKeyMemberBit",
            "MulticastTop",
            "HierarchyInfo",
            "AdditionalGUIDs",
            "FullPortInfoRecord",
            "ExtendedSpeeds",
            "MulticastServiceRecord",
            "CableInfoRecord",
            "PortInfoCapMask2Match",
            "PortInfoExtendedRecord",
        ],
        Some(Protocol::Perf) => &["PMKey", "AdditionalPortCountersExtended"],
        _ => &[],
    };
    write_flags(from_bit(0, names), mask, out)
}

fn from_bit(first: u32, names: Names) -> impl Iterator<Item = (u64, &'static str)> {
    (first..).zip(names).map(|(bit, name)| (1 << bit, *name))
}
