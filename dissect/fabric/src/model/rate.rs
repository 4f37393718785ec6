//! The width and speed of a link.

use std::fmt;

use mad_codec::ib::smp::{ExtendedSpeeds, ExtendedSpeeds2, LinkSpeeds, LinkWidths, MlnxSpeeds};
use mad_codec::opa::common::{OpaLinkSpeeds, OpaLinkWidths};

/// The width and speed of a link, shown as in `4xEDR`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rate {
    /// How many lanes are active.
    pub lanes: u8,
    pub(super) speed: Speed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Speed {
    Base(LinkSpeeds),
    Extended(ExtendedSpeeds),
    Extended2(ExtendedSpeeds2),
    Fdr10,
    OmniPath(OpaLinkSpeeds),
}

impl Rate {
    /// The speed of each lane, such as `EDR` or `25G`.
    pub fn speed(self) -> impl fmt::Display {
        self.speed
    }

    /// An active link has exactly one width and one speed.
    pub(super) fn new(lanes: Option<u8>, speed: Speed) -> Option<Self> {
        let bits = match speed {
            Speed::Base(speeds) => speeds.0.into(),
            Speed::Extended(speeds) => speeds.0.into(),
            Speed::Extended2(speeds) => speeds.0.into(),
            Speed::OmniPath(speeds) => speeds.0,
            Speed::Fdr10 => 1,
        };
        u16::is_power_of_two(bits).then_some(Self { lanes: lanes?, speed })
    }

    /// PortInfo gives FDR10 as QDR.
    pub(super) fn with_fdr10(self, active: bool) -> Self {
        let is_fdr10 = active && self.speed == Speed::Base(LinkSpeeds::QDR);
        if is_fdr10 { Self { speed: Speed::Fdr10, ..self } } else { self }
    }
}

pub(super) fn lanes(width: LinkWidths) -> Option<u8> {
    match width {
        LinkWidths::X1 => Some(1),
        LinkWidths::X2 => Some(2),
        LinkWidths::X4 => Some(4),
        LinkWidths::X8 => Some(8),
        LinkWidths::X12 => Some(12),
        _ => None,
    }
}

pub(super) fn opa_lanes(width: OpaLinkWidths) -> Option<u8> {
    match width {
        OpaLinkWidths::X1 => Some(1),
        OpaLinkWidths::X2 => Some(2),
        OpaLinkWidths::X3 => Some(3),
        OpaLinkWidths::X4 => Some(4),
        _ => None,
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Base(speed) => speed.fmt(f),
            Self::Extended(speed) => speed.fmt(f),
            Self::Extended2(speed) => speed.fmt(f),
            Self::Fdr10 => MlnxSpeeds::FDR10.fmt(f),
            Self::OmniPath(speed) => speed.fmt(f),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.lanes, self.speed)
    }
}
