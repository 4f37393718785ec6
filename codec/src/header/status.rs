//! The status of a response.

use crate::ParseError;
use crate::declare::*;
use crate::layout::Meaning;
use core::{fmt, ops::BitOr, str::FromStr};

number! {
    /// The outcome of a request: busy and redirect bits, a code, and a byte that the class defines.
    ///
    /// ```
    /// use mad_codec::{ClassStatus, Protocol, SaStatus, Status, StatusCode};
    ///
    /// assert_eq!(Status(0x1c).code(), StatusCode::InvalidValue);
    /// let status = Status::from(SaStatus::NoRecords);
    /// assert_eq!(status, Status(0x0300));
    /// assert_eq!(status.class_status(Protocol::SubnAdm), ClassStatus::Sa(SaStatus::NoRecords));
    /// assert_eq!(status.in_words(Some(Protocol::SubnAdm)).to_string(), "no records");
    /// ```
    pub struct Status(u16): Hex, meaning(Meaning::Status);
}

codes! {
    /// The part of a status that all classes share.
    pub enum StatusCode: u8 {
        /// No field is at fault.
        Success = 0 => "success",
        /// The base version, class or class version is not supported.
        BadVersion = 1 => "unsupported class or version",
        /// The method is not supported.
        UnsupportedMethod = 2 => "unsupported method",
        /// The method is not supported for this attribute.
        UnsupportedAttribute = 3 => "unsupported method for this attribute",
        /// A field of the attribute, or the modifier, has a value that is not allowed.
        InvalidValue = 7 => "invalid value in attribute or modifier",
    }
}

codes! {
    /// The subnet administrator's part of a status.
    pub enum SaStatus: u8 {
        /// The SA lacks the resources.
        NoResources = 1 => "no resources",
        /// The request is not valid.
        RequestInvalid = 2 => "request invalid",
        /// No record matches.
        NoRecords = 3 => "no records",
        /// Several records match a Get.
        TooManyRecords = 4 => "too many records",
        /// A GID in the request is not valid.
        InvalidGid = 5 => "invalid GID",
        /// The ComponentMask lacks fields that the request needs.
        InsufficientComponents = 6 => "insufficient components",
        /// The request is not permitted.
        Denied = 7 => "request denied",
        /// The SA suggests another priority.
        PrioritySuggested = 8 => "priority suggested",
    }
}

codes! {
    /// Device management's part of a status.
    pub enum DmStatus: u8 {
        /// The I/O controller does not respond.
        NoIocResponse = 0x01 => "I/O controller not responding",
        /// The controller has no service entries.
        NoServiceEntries = 0x02 => "no service entries",
        /// The controller failed.
        GeneralFailure = 0x80 => "general failure",
    }
}

codes! {
    /// The Omni-Path performance agent's part of a status.
    pub enum OpaPmStatus: u8 {
        /// The response would not fit a MAD.
        RequestTooLarge = 1 => "response too large",
        /// The modifier's block count does not match the port mask.
        BlockCountMismatch = 2 => "block count does not match port mask",
        /// The operation failed.
        OperationFailed = 3 => "operation failed",
    }
}

codes! {
    /// The Omni-Path performance administrator's part of a status.
    pub enum OpaPaStatus: u8 {
        /// The performance engine is not available.
        Unavailable = 0x0a => "engine unavailable",
        /// No group has this name.
        NoGroup = 0x0b => "no such group",
        /// The port was not found.
        NoPort = 0x0c => "no such port",
        /// No virtual fabric has this name.
        NoVirtualFabric = 0x0d => "no such virtual fabric",
        /// A parameter is not valid.
        InvalidParameter = 0x0e => "invalid parameter",
        /// The image was not found.
        NoImage = 0x0f => "no such image",
        /// The port has no counter data.
        NoData = 0x10 => "no counter data",
        /// The port's counter data is bad.
        BadData = 0x11 => "bad counter data",
    }
}

/// The high byte of a status, as its class defines it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClassStatus {
    /// The byte is zero.
    None,
    /// From a subnet administrator. Omni-Path's PA gives these too.
    Sa(SaStatus),
    /// From a device management agent.
    Dm(DmStatus),
    /// From an Omni-Path performance agent.
    OpaPm(OpaPmStatus),
    /// From an Omni-Path performance administrator.
    OpaPa(OpaPaStatus),
    /// From a class with no names for it.
    Other(Unassigned<u8>),
}

impl Status {
    /// The request succeeded.
    pub const SUCCESS: Self = Self(0);
    /// The agent is busy, and dropped the request.
    pub const BUSY: Self = Self(1);
    /// The request should go to the address in the ClassPortInfo that this response carries.
    pub const REDIRECT: Self = Self(2);

    const RESERVED: u16 = 0x00e0;

    /// Whether no bit is set.
    pub const fn is_success(self) -> bool {
        self.0 == 0
    }

    /// Whether the busy bit is set.
    pub const fn is_busy(self) -> bool {
        self.0 & Self::BUSY.0 != 0
    }

    /// Whether the redirect bit is set.
    pub const fn is_redirect(self) -> bool {
        self.0 & Self::REDIRECT.0 != 0
    }

    /// The code that all classes share.
    pub fn code(self) -> StatusCode {
        (self.0 as u8 >> 2 & 7).into()
    }

    /// The part that `protocol` defines.
    pub fn class_status(self, protocol: Protocol) -> ClassStatus {
        let [byte, _] = self.0.to_be_bytes();
        match (protocol, OpaPaStatus::from(byte)) {
            _ if byte == 0 => ClassStatus::None,
            (Protocol::SubnAdm | Protocol::OpaSubnAdm, _)
            | (Protocol::OpaPerfAdm, OpaPaStatus::Other(_)) => ClassStatus::Sa(byte.into()),
            (Protocol::OpaPerfAdm, status) => ClassStatus::OpaPa(status),
            (Protocol::DevMgt, _) => ClassStatus::Dm(byte.into()),
            (Protocol::OpaPerf, _) => ClassStatus::OpaPm(byte.into()),
            _ => ClassStatus::Other(Unassigned(byte)),
        }
    }

    /// Each part of the status in words. Without a protocol, the class's part is a number.
    pub fn in_words(self, protocol: Option<Protocol>) -> impl fmt::Display {
        Words(self, self.class_status(protocol.unwrap_or(Protocol::Other(0))))
    }

    /// The status that one name stands for.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name.trim() {
            name if name.starts_with(|first: char| first.is_ascii_digit()) => None,
            name if name.eq_ignore_ascii_case("busy") => Some(Self::BUSY),
            name if name.eq_ignore_ascii_case("redirect") => Some(Self::REDIRECT),
            name => (name.parse::<StatusCode>().map(Self::from))
                .or_else(|_| name.parse::<ClassStatus>().map(Self::from))
                .ok(),
        }
    }
}

struct Words(Status, ClassStatus);

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(status, class) = *self;
        let mut separator = "";
        let mut part = |text: fmt::Arguments<'_>| {
            write!(f, "{}{text}", core::mem::replace(&mut separator, ", "))
        };
        if status.is_busy() {
            part(format_args!("busy"))?;
        }
        if status.is_redirect() {
            part(format_args!("redirect"))?;
        }
        match status.code() {
            StatusCode::Success if !status.is_success() => {}
            StatusCode::Other(code) => part(format_args!("reserved code {}", code.0))?,
            code => part(format_args!("{code}"))?,
        }
        if class != ClassStatus::None {
            part(format_args!("{class}"))?;
        }
        if status.0 & Status::RESERVED != 0 {
            part(format_args!("reserved bits set"))?;
        }
        Ok(())
    }
}

impl From<ClassStatus> for u8 {
    fn from(status: ClassStatus) -> Self {
        match status {
            ClassStatus::None => 0,
            ClassStatus::Sa(status) => status.into(),
            ClassStatus::Dm(status) => status.into(),
            ClassStatus::OpaPm(status) => status.into(),
            ClassStatus::OpaPa(status) => status.into(),
            ClassStatus::Other(status) => status.0,
        }
    }
}

impl fmt::Display for ClassStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Sa(SaStatus::Other(code))
            | Self::Dm(DmStatus::Other(code))
            | Self::OpaPm(OpaPmStatus::Other(code))
            | Self::OpaPa(OpaPaStatus::Other(code))
            | Self::Other(code) => write!(f, "class status {}", code.0),
            Self::Sa(status) => status.fmt(f),
            Self::Dm(status) => status.fmt(f),
            Self::OpaPm(status) => status.fmt(f),
            Self::OpaPa(status) => status.fmt(f),
        }
    }
}

impl FromStr for ClassStatus {
    type Err = ParseError;

    /// A name says which class it is of. A number does not, and gives `Other`.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number =
            crate::layout::Number::decimal(8).parse(text.trim_start_matches("class status"));
        match number {
            Ok(0) => Ok(Self::None),
            Ok(code) => Ok(Self::Other(Unassigned(code as u8))),
            Err(_) if text.eq_ignore_ascii_case("none") => Ok(Self::None),
            Err(_) => (text.parse().map(Self::Sa))
                .or_else(|_| text.parse().map(Self::Dm))
                .or_else(|_| text.parse().map(Self::OpaPm))
                .or_else(|_| text.parse().map(Self::OpaPa)),
        }
    }
}

impl From<StatusCode> for Status {
    /// A code that is too wide for its three bits becomes `InvalidValue`, so that it stays a failure.
    fn from(code: StatusCode) -> Self {
        Self(u16::from(u8::from(code).min(StatusCode::InvalidValue.into())) << 2)
    }
}

/// Joins the parts of a status, such as `Status::BUSY | SaStatus::NoResources`.
impl<T: Into<Self>> BitOr<T> for Status {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

macro_rules! class_statuses {
    ($($class:ty),*) => {$(
        impl From<$class> for Status {
            fn from(status: $class) -> Self {
                Self(u16::from_be_bytes([status.into(), 0]))
            }
        }
    )*};
}
class_statuses!(ClassStatus, SaStatus, DmStatus, OpaPmStatus, OpaPaStatus);
