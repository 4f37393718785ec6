//! What a field gives away when a capture is shown or shared.

use super::{Format, Kind};

/// Why the value of a field is not for everyone's eyes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sensitivity {
    /// A key or a password.
    Key,
    /// A GUID, or a number that is made from one.
    Guid,
    /// A service ID. Some protocols, such as SRP, use a GUID as one.
    ServiceId,
    /// A subnet prefix, which is the upper half of a GID.
    Prefix,
    /// A GID. It may hold a GUID, an IP address or a MAC address.
    Gid,
    /// An IP address of 32 or 128 bits.
    Ip,
    /// A name, or other free text.
    Name,
    /// Data that may hold anything.
    Opaque,
}

impl Kind {
    /// What a value of this type gives away. A layout leaves that to its fields.
    pub const fn sensitivity(&self) -> Option<Sensitivity> {
        match self {
            Self::Number(number) => number.sensitivity,
            Self::Bytes(format) => format.sensitivity(),
            Self::Struct(_) => None,
        }
    }
}

impl Format {
    /// What bytes of this format give away.
    pub const fn sensitivity(self) -> Option<Sensitivity> {
        match self {
            Self::Hex => Some(Sensitivity::Opaque),
            Self::Key => Some(Sensitivity::Key),
            Self::Gid => Some(Sensitivity::Gid),
            Self::Ip => Some(Sensitivity::Ip),
            Self::Text => Some(Sensitivity::Name),
            Self::Route | Self::PortMask => None,
        }
    }
}
