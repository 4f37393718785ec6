//! Which set of headers and attributes a MAD uses.

use crate::{MadHeader, MgmtClass, Oui};
use core::fmt;

/// A set of headers and attributes. The class alone does not name one: class 0x32 is Omni-Path's
/// performance administration or OpenIB's ping, depending on the base version and the OUI.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// Vendor class 0x09, taken to be NVIDIA's reductions over NVLink.
    NvLink,
    /// Vendor class 0x0b, taken to be NVIDIA's SHARP, which aggregates data in switches.
    Sharp,
    /// Vendor class 0x0c, taken to be NVIDIA's messages between neighbouring nodes.
    NodeToNode,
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
    /// Any other class, those from 0x0d to 0x0f included.
    Other(u8),
}

/// What identifies a protocol on the wire, and its name.
#[derive(Clone, Copy)]
struct Identity {
    name: &'static str,
    base_version: u8,
    class: u8,
    class_version: u8,
    oui: Option<Oui>,
}

const fn ib(name: &'static str, class: u8, class_version: u8) -> Identity {
    Identity { name, base_version: MadHeader::IB_VERSION, class, class_version, oui: None }
}

const fn openib(name: &'static str, class: u8) -> Identity {
    Identity { oui: Some(Oui::OPENIB), ..ib(name, class, 1) }
}

const fn opa(name: &'static str, class: u8) -> Identity {
    Identity { base_version: MadHeader::OPA_VERSION, ..ib(name, class, 0x80) }
}

/// Declares each protocol's identity once, for look-ups in both directions.
macro_rules! known {
    ($($protocol:ident => $identity:expr,)*) => {
        pub(crate) const KNOWN: &[Protocol] = &[$(Protocol::$protocol),*];
        const IDENTITIES: &[Identity] = &[$($identity),*];

        impl Protocol {
            /// Its place in [`KNOWN`].
            #[inline]
            pub(crate) const fn position(self) -> Option<usize> {
                enum Position { $($protocol),* }
                match self {
                    $(Self::$protocol => Some(Position::$protocol as usize),)*
                    Self::Vendor(..) | Self::Other(_) => None,
                }
            }
        }
    };
}

known! {
    Subn => ib("Subn", 0x01, 1),
    SubnAdm => ib("SubnAdm", 0x03, 2),
    Perf => ib("Perf", 0x04, 1),
    CommMgt => ib("CM", 0x07, 2),
    Congestion => ib("CC", 0x21, 2),
    DevMgt => ib("DevMgt", 0x06, 1),
    Baseboard => ib("BM", 0x05, 1),
    Snmp => ib("Snmp", 0x08, 1),
    DevAdm => ib("DevAdm", 0x10, 1),
    BootMgt => ib("BootMgt", 0x11, 1),
    Bis => ib("Bis", 0x12, 1),
    Mellanox => ib("Mellanox", 0x0a, 1),
    NvLink => ib("NVLink", 0x09, 1),
    Sharp => ib("SHARP", 0x0b, 1),
    NodeToNode => ib("NodeToNode", 0x0c, 1),
    OpenIbPing => openib("Ping", 0x32),
    OpenIbSysstat => openib("Sysstat", 0x33),
    OpaSubn => opa("OpaSubn", 0x01),
    OpaSubnAdm => opa("OpaSubnAdm", 0x03),
    OpaPerf => opa("OpaPerf", 0x04),
    OpaPerfAdm => opa("OpaPerfAdm", 0x32),
}

/// Each class's place in [`KNOWN`]: row 0 for InfiniBand's base version, and row 1 for Omni-Path's.
/// Omni-Path's protocols come last in `KNOWN`, so in row 1 they overwrite InfiniBand's of the same
/// class, and its other classes stay.
static BY_CLASS: [[Option<u8>; 256]; 2] = {
    let (mut by_class, mut position) = ([[None; 256]; 2], 0);
    while position < KNOWN.len() {
        let Identity { base_version, class, .. } = IDENTITIES[position];
        if base_version == MadHeader::IB_VERSION {
            by_class[0][class as usize] = Some(position as u8);
        }
        by_class[1][class as usize] = Some(position as u8);
        position += 1;
    }
    by_class
};

impl Protocol {
    /// The protocol of a MAD. The OUI counts only in the second vendor range.
    #[inline]
    pub fn of(base_version: u8, class: MgmtClass, oui: Oui) -> Self {
        let code = u8::from(if class == MgmtClass::SubnDirected { MgmtClass::Subn } else { class });
        let position =
            BY_CLASS[usize::from(base_version == MadHeader::OPA_VERSION)][usize::from(code)];
        match position.map(usize::from) {
            Some(position) if IDENTITIES[position].oui.is_none_or(|own| own == oui) => {
                KNOWN[position]
            }
            _ if class.is_vendor_with_oui() => Self::Vendor(code, oui),
            _ => Self::Other(code),
        }
    }

    /// Every protocol that has a variant of its own, InfiniBand's first.
    pub fn known() -> impl Iterator<Item = Self> {
        KNOWN.iter().copied()
    }

    /// A short name, such as `SubnAdm`.
    #[inline]
    pub fn name(self) -> &'static str {
        self.identity().name
    }

    /// The base version that its MADs have.
    pub fn base_version(self) -> u8 {
        self.identity().base_version
    }

    /// Its class. Subnet management has two, and this gives the one that is routed by LID.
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

    /// Panics unless [`of`](Self::of) can give it. An attribute of any other would never be found.
    pub(crate) const fn assert_is_real(self) {
        match self {
            Self::Vendor(0x32 | 0x33, Oui::OPENIB) => {
                panic!("these classes of OpenIB's are `OpenIbPing` and `OpenIbSysstat`")
            }
            Self::Vendor(0x30..=0x4f, oui) => assert!(oui.0 >> 24 == 0, "an OUI has 24 bits"),
            Self::Vendor(..) => panic!("only the classes from 0x30 to 0x4f have an OUI"),
            Self::Other(0x30..=0x4f) => panic!("a class from 0x30 to 0x4f is `Protocol::Vendor`"),
            Self::Other(class) => assert!(
                class != 0x81 && BY_CLASS[0][class as usize].is_none(),
                "this class has a variant of `Protocol` to itself, such as `Mellanox` for 0x0a"
            ),
            _ => {}
        }
    }

    #[inline]
    fn identity(self) -> Identity {
        match self {
            Self::Vendor(class, oui) => Identity { oui: Some(oui), ..ib("Vendor", class, 1) },
            Self::Other(class) if MgmtClass::from(class).is_vendor_without_oui() => {
                ib("Vendor", class, 1)
            }
            Self::Other(class) => ib("Class", class, 1),
            _ => IDENTITIES[self.position().unwrap_or_default()],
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
