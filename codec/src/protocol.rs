//! Which set of headers and attributes a MAD uses.

use crate::{MadHeader, MgmtClass, Oui};
use core::fmt;

/// A set of headers and attributes. The class alone does not name one: class 0x32 is Omni-Path's
/// performance administration or OpenIB's ping, depending on the base version and the OUI.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Protocol {
    /// Subnet management, by LID or directed route.
    Subn,
    /// Subnet administration.
    SubnAdm,
    /// Performance management.
    Perf,
    /// Baseboard management.
    Baseboard,
    /// Device management.
    DevMgt,
    /// Communication management.
    CommMgt,
    /// SNMP tunnelling.
    Snmp,
    /// Congestion control.
    Congestion,
    /// Device administration.
    DevAdm,
    /// Boot management.
    BootMgt,
    /// The boot information service.
    Bis,
    /// Vendor class 0x0a. It has no OUI, and is taken to be Mellanox's.
    Mellanox,
    /// What ibping sends.
    OpenIbPing,
    /// What ibsysstat sends.
    OpenIbSysstat,
    /// Omni-Path's subnet management.
    OpaSubn,
    /// Omni-Path's subnet administration.
    OpaSubnAdm,
    /// Omni-Path's performance management.
    OpaPerf,
    /// Omni-Path's performance administration.
    OpaPerfAdm,
    /// Another class from 0x30 to 0x4f, with its vendor.
    Vendor(u8, Oui),
    /// Any other class, those from 0x09 to 0x0f included.
    Other(u8),
}

/// What identifies a protocol on the wire, and its name.
struct Identity {
    protocol: Protocol,
    name: &'static str,
    base_version: u8,
    class: u8,
    class_version: u8,
    oui: Option<Oui>,
}

const fn ib(protocol: Protocol, name: &'static str, class: u8, class_version: u8) -> Identity {
    Identity {
        protocol,
        name,
        base_version: MadHeader::IB_VERSION,
        class,
        class_version,
        oui: None,
    }
}

const fn openib(protocol: Protocol, name: &'static str, class: u8) -> Identity {
    Identity { oui: Some(Oui::OPENIB), ..ib(protocol, name, class, 1) }
}

const fn opa(protocol: Protocol, name: &'static str, class: u8) -> Identity {
    Identity { base_version: MadHeader::OPA_VERSION, ..ib(protocol, name, class, 0x80) }
}

/// Omni-Path's come first, since its base version with another class has InfiniBand's layouts.
static KNOWN: [Identity; 18] = [
    opa(Protocol::OpaSubn, "OpaSubn", 0x01),
    opa(Protocol::OpaSubnAdm, "OpaSubnAdm", 0x03),
    opa(Protocol::OpaPerf, "OpaPerf", 0x04),
    opa(Protocol::OpaPerfAdm, "OpaPerfAdm", 0x32),
    ib(Protocol::Subn, "Subn", 0x01, 1),
    ib(Protocol::SubnAdm, "SubnAdm", 0x03, 2),
    ib(Protocol::Perf, "Perf", 0x04, 1),
    ib(Protocol::CommMgt, "CM", 0x07, 2),
    ib(Protocol::Baseboard, "BM", 0x05, 1),
    ib(Protocol::DevMgt, "DevMgt", 0x06, 1),
    ib(Protocol::Snmp, "Snmp", 0x08, 1),
    ib(Protocol::Mellanox, "Mellanox", 0x0a, 1),
    ib(Protocol::DevAdm, "DevAdm", 0x10, 1),
    ib(Protocol::BootMgt, "BootMgt", 0x11, 1),
    ib(Protocol::Bis, "Bis", 0x12, 1),
    ib(Protocol::Congestion, "CC", 0x21, 2),
    openib(Protocol::OpenIbPing, "Ping", 0x32),
    openib(Protocol::OpenIbSysstat, "Sysstat", 0x33),
];

impl Protocol {
    /// The protocol of a MAD. The OUI counts only in the second vendor range.
    #[inline]
    pub fn of(base_version: u8, class: MgmtClass, oui: Oui) -> Self {
        let code = u8::from(if class == MgmtClass::SubnDirected { MgmtClass::Subn } else { class });
        let known = KNOWN.iter().find(|known| {
            known.class == code
                && (known.base_version == MadHeader::IB_VERSION
                    || known.base_version == base_version)
                && known.oui.is_none_or(|own| own == oui)
        });
        match known {
            Some(known) => known.protocol,
            None if class.is_vendor_with_oui() => Self::Vendor(code, oui),
            None => Self::Other(code),
        }
    }

    /// Every protocol that has a variant of its own.
    pub fn known() -> impl Iterator<Item = Self> {
        KNOWN.iter().map(|known| known.protocol)
    }

    /// A short name, such as `SubnAdm`.
    pub fn name(self) -> &'static str {
        self.identity().name
    }

    /// The base version that its MADs have.
    pub fn base_version(self) -> u8 {
        self.identity().base_version
    }

    /// Its class. That of subnet management is the one routed by LID.
    pub fn class(self) -> MgmtClass {
        self.identity().class.into()
    }

    /// The class version in use.
    pub fn class_version(self) -> u8 {
        self.identity().class_version
    }

    /// The OUI in its vendor header, if it has one.
    pub fn oui(self) -> Option<Oui> {
        self.identity().oui
    }

    /// Whether it is one of Omni-Path's own.
    pub const fn is_omni_path(self) -> bool {
        matches!(self, Self::OpaSubn | Self::OpaSubnAdm | Self::OpaPerf | Self::OpaPerfAdm)
    }

    /// Whether it has the SA's header, and its attributes are records.
    pub const fn has_records(self) -> bool {
        matches!(self, Self::SubnAdm | Self::OpaSubnAdm | Self::OpaPerfAdm)
    }

    #[inline]
    fn identity(self) -> Identity {
        match (self, KNOWN.iter().find(|known| known.protocol == self)) {
            (_, Some(known)) => Identity { ..*known },
            (Self::Vendor(class, oui), _) => {
                Identity { oui: Some(oui), ..ib(self, "Vendor", class, 1) }
            }
            (Self::Other(class), _) if MgmtClass::from(class).is_vendor_without_oui() => {
                ib(self, "Vendor", class, 1)
            }
            (Self::Other(class), _) => ib(self, "Class", class, 1),
            _ => ib(self, "Class", 0, 1),
        }
    }
}

/// The name, with the class where that is all that tells protocols apart: `Vendor30`.
impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vendor(class, _) | Self::Other(class) => write!(f, "{}{class:02x}", self.name()),
            _ => f.pad(self.name()),
        }
    }
}
