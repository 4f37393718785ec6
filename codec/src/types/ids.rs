//! Addresses and keys that are integers.

use crate::number;
use core::fmt;

number! {
    /// A local identifier: a port's address within an InfiniBand subnet.
    pub struct Lid(u16): Decimal, means(|lid, out| permissive(lid == Lid::PERMISSIVE.0.into(), out));
}

impl Lid {
    /// Any port accepts it, also before it has a LID. Directed routes use it.
    pub const PERMISSIVE: Self = Self(u16::MAX);
}

number! {
    /// A local identifier of Omni-Path, 32 bits wide.
    pub struct OpaLid(u32): Decimal, means(|lid, out| permissive(lid == OpaLid::PERMISSIVE.0.into(), out));
}

impl OpaLid {
    /// Any port accepts it, also before it has a LID. Directed routes use it.
    pub const PERMISSIVE: Self = Self(u32::MAX);
}

fn permissive(is_permissive: bool, out: &mut dyn fmt::Write) -> fmt::Result {
    out.write_str(if is_permissive { "permissive" } else { "" })
}

number! {
    /// A globally unique identifier of a node, port or system. As text it is always in hex.
    ///
    /// ```
    /// for text in ["0x2c90300001234", "0002c90300001234", "0002:c903:0000:1234"] {
    ///     assert_eq!(text.parse(), Ok(mad_codec::Guid(0x0002_c903_0000_1234)));
    /// }
    /// ```
    pub struct Guid(u64): Hex, sensitive(Guid);
}

number! {
    /// A partition key.
    pub struct PKey(u16): Hex, is_key(true);
}

impl PKey {
    /// Full membership of the default partition.
    pub const DEFAULT: Self = Self(0xffff);

    /// Whether this is full membership, rather than limited.
    pub const fn is_full_member(self) -> bool {
        self.0 & 0x8000 != 0
    }

    /// The partition, without the membership bit.
    pub const fn partition(self) -> u16 {
        self.0 & 0x7fff
    }
}

number! {
    /// A queue key.
    pub struct QKey(u32): Hex, is_key(true);
}

impl QKey {
    /// The key of QP1, which every class but subnet management uses.
    pub const GENERAL_SERVICES: Self = Self(0x8001_0000);
}

number! {
    /// A queue pair number, 24 bits wide.
    pub struct Qpn(u32): Hex;
}

number! {
    /// A management key: an M_Key, SM_Key, B_Key or CC_Key. `Debug` hides it, and `Display` does not.
    pub struct Key(u64): Hex, sensitive(Key);
}
