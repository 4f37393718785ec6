//! The width and speed of a link.

use std::fmt;

use mad_codec::ib::smp::{
    ExtendedSpeeds, ExtendedSpeeds2, LaneSpeed, LinkSpeeds, LinkWidths, MlnxSpeeds,
};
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
    InfiniBand(LaneSpeed),
    Fdr10,
    OmniPath(OpaLinkSpeeds),
}

const QDR: Speed = Speed::InfiniBand(LaneSpeed::Qdr);

impl Rate {
    /// The speed of each lane, such as `EDR` or `25G`.
    pub fn speed(self) -> impl fmt::Display {
        self.speed
    }

    /// Its speed's place among those of its family, as in [`Rates`].
    pub fn speed_rank(self) -> u32 {
        match self.speed {
            Speed::InfiniBand(speed) => speed as u32,
            Speed::Fdr10 => LaneSpeed::Qdr as u32,
            Speed::OmniPath(speed) => speed.0.trailing_zeros(),
        }
    }

    /// Mb/s of all its lanes, as the SA counts them.
    pub fn mbps(self) -> Option<u32> {
        let lane = match self.speed {
            Speed::InfiniBand(speed) => speed.mbps(),
            Speed::Fdr10 => LaneSpeed::Qdr.mbps(),
            Speed::OmniPath(speed) => speed.mbps()?,
        };
        Some(lane * u32::from(self.lanes))
    }

    /// Whether it is narrower or slower than `other`.
    pub fn falls_short_of(self, other: Self) -> bool {
        self.lanes < other.lanes || self.speed_rank() < other.speed_rank()
    }

    /// An active link has exactly one width and one speed.
    pub(super) fn new(lanes: Option<u8>, speed: Speed) -> Option<Self> {
        let is_several = matches!(speed, Speed::OmniPath(speeds) if !speeds.0.is_power_of_two());
        (!is_several).then_some(Self { lanes: lanes?, speed })
    }

    /// Reads what `Display` writes. FDR10 is QDR and `true`.
    pub(super) fn parse(text: &str) -> Option<(Self, bool)> {
        let (lanes, name) = text.split_once('x')?;
        let lanes = lanes.parse().ok().filter(|lanes| (1..=12).contains(lanes))?;
        let infiniband = LaneSpeed::ALL.iter().copied().map(Speed::InfiniBand);
        let omni_path = OpaLinkSpeeds(u16::MAX).iter().map(Speed::OmniPath);
        let mut speeds = infiniband.chain(omni_path).chain([Speed::Fdr10]);
        // A bit with no name is written as a number.
        match speeds.find(|speed| !name.starts_with("0x") && speed.to_string() == name)? {
            Speed::Fdr10 => Some((Self { lanes, speed: QDR }, true)),
            speed => Some((Self { lanes, speed }, false)),
        }
    }

    /// PortInfo gives FDR10 as QDR.
    pub(super) fn with_fdr10(self, active: bool) -> Self {
        let is_fdr10 = active && self.speed == QDR;
        if is_fdr10 { Self { speed: Speed::Fdr10, ..self } } else { self }
    }
}

/// Where the extended speeds start among the ranks, and the second kind of them.
const EXTENDED: u32 = LaneSpeed::Fdr as u32;
const EXTENDED2: u32 = LaneSpeed::Xdr as u32;

/// A bit for each of InfiniBand's speeds, the slowest lowest. FDR10 is not in PortInfo, and has none.
fn ranked(base: LinkSpeeds, extended: ExtendedSpeeds, extended2: ExtendedSpeeds2) -> u16 {
    /// This value of LinkSpeedExtEnabled turns all of them off.
    const DISABLED: u8 = 30;
    let extended = if extended.0 == DISABLED { 0 } else { extended.0 };
    let part = |bits: u8, start: u32, end: u32| (u16::from(bits) << start) % (1 << end);
    part(base.0, 0, EXTENDED)
        | part(extended, EXTENDED, EXTENDED2)
        | part(extended2.0, EXTENDED2, EXTENDED2 + 1)
}

/// A set of widths and speeds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rates {
    /// A bit for each number of lanes.
    lanes: u16,
    /// A bit for each rank.
    speeds: u16,
}

impl Rates {
    pub(super) fn infiniband(
        widths: LinkWidths,
        base: LinkSpeeds,
        extended: ExtendedSpeeds,
        extended2: ExtendedSpeeds2,
    ) -> Self {
        let lanes = widths.iter().filter_map(LinkWidths::lanes);
        Self {
            lanes: lanes.map(|lanes| 1 << lanes).sum(),
            speeds: ranked(base, extended, extended2),
        }
    }

    pub(super) fn omni_path(widths: OpaLinkWidths, speeds: OpaLinkSpeeds) -> Self {
        let lanes = widths.iter().filter_map(OpaLinkWidths::lanes);
        Self { lanes: lanes.map(|lanes| 1 << lanes).sum(), speeds: speeds.0 }
    }

    /// Those that are in both sets.
    pub fn shared_with(self, other: Self) -> Self {
        Self { lanes: self.lanes & other.lanes, speeds: self.speeds & other.speeds }
    }

    /// Those that are no wider and no faster than `rate`.
    pub fn up_to(self, rate: Rate) -> Self {
        let up_to = |bit: u32| u16::MAX >> (u16::BITS - 1 - bit);
        self.shared_with(Self { lanes: up_to(rate.lanes.into()), speeds: up_to(rate.speed_rank()) })
    }

    /// The widest and fastest, in the family of a link that runs at `active`.
    pub fn best(self, active: Rate) -> Option<Rate> {
        let speed = match (self.speeds.checked_ilog2()?, active.speed) {
            (rank, Speed::OmniPath(_)) => Speed::OmniPath(OpaLinkSpeeds(1 << rank)),
            (rank, _) => Speed::InfiniBand(*LaneSpeed::ALL.get(rank as usize)?),
        };
        Some(Rate { lanes: self.lanes.checked_ilog2()? as u8, speed })
    }
}

/// The rates that a port could have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Abilities {
    /// What it is capable of.
    pub supported: Rates,
    /// What of that it may train to.
    pub enabled: Rates,
}

impl Abilities {
    pub(super) fn new(supported: Rates, enabled: Rates) -> Self {
        Self { supported, enabled: enabled.shared_with(supported) }
    }

    /// Leaves out the speeds of fields that a node does not have. It has none, one or both.
    pub(super) fn with_speed_fields(self, fields: usize) -> Self {
        let valid = Rates {
            lanes: u16::MAX,
            speeds: (1 << [EXTENDED, EXTENDED2, EXTENDED2 + 1][fields]) - 1,
        };
        Self::new(self.supported.shared_with(valid), self.enabled)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InfiniBand(speed) => speed.fmt(f),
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
