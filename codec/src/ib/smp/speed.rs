//! The one speed that a port's three speed fields come to.

use super::{
    CapabilityMask, CapabilityMask2, ExtendedSpeeds, ExtendedSpeeds2, LinkSpeeds, PortInfo,
    PortState,
};
use core::fmt;

/// The speed of each lane of a link. The slowest is the least. PortInfo gives NVIDIA's FDR10 as QDR.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is a name that the specification gives")]
pub enum LaneSpeed {
    Sdr,
    Ddr,
    Qdr,
    Fdr,
    Edr,
    Hdr,
    Ndr,
    Xdr,
}

impl LaneSpeed {
    /// Every speed, in rising order.
    pub const ALL: &[Self] =
        &[Self::Sdr, Self::Ddr, Self::Qdr, Self::Fdr, Self::Edr, Self::Hdr, Self::Ndr, Self::Xdr];

    /// The speed that a port's fields for the active speed give. The last that is not zero counts,
    /// and must name one speed.
    pub fn active(
        base: LinkSpeeds,
        extended: ExtendedSpeeds,
        extended2: ExtendedSpeeds2,
    ) -> Option<Self> {
        Some(match (base, extended, extended2) {
            (_, _, ExtendedSpeeds2::XDR) => Self::Xdr,
            (_, _, ExtendedSpeeds2(1..)) => return None,
            (_, ExtendedSpeeds::NDR, _) => Self::Ndr,
            (_, ExtendedSpeeds::HDR, _) => Self::Hdr,
            (_, ExtendedSpeeds::EDR, _) => Self::Edr,
            (_, ExtendedSpeeds::FDR, _) => Self::Fdr,
            (_, ExtendedSpeeds(1..), _) => return None,
            (LinkSpeeds::QDR, ..) => Self::Qdr,
            (LinkSpeeds::DDR, ..) => Self::Ddr,
            (LinkSpeeds::SDR, ..) => Self::Sdr,
            _ => return None,
        })
    }

    /// Mb/s of one lane, in the round figures of the SA, ibstat and sysfs: 25,000 for EDR.
    pub const fn mbps(self) -> u32 {
        [2_500, 5_000, 10_000, 14_000, 25_000, 50_000, 100_000, 200_000][self as usize]
    }
}

impl fmt::Display for LaneSpeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["SDR", "DDR", "QDR", "FDR", "EDR", "HDR", "NDR", "XDR"][*self as usize])
    }
}

impl PortInfo {
    /// The speed of each lane, or `None` if the link is down or its speed has no name.
    ///
    /// The capabilities of `end_port` say which speed fields count. On a switch that is port 0, and
    /// on any other node this port itself.
    pub fn active_speed(&self, end_port: &Self) -> Option<LaneSpeed> {
        let has_extended = end_port.capability_mask.contains(CapabilityMask::EXTENDED_SPEEDS);
        let has_extended2 = has_extended
            && end_port.capability_mask.contains(CapabilityMask::CAPABILITY_MASK2)
            && end_port.capability_mask2.contains(CapabilityMask2::EXTENDED_SPEEDS2);
        let speed = LaneSpeed::active(
            self.link_speed_active,
            if has_extended { self.link_speed_ext_active } else { ExtendedSpeeds(0) },
            if has_extended2 { self.link_speed_ext_active2 } else { ExtendedSpeeds2(0) },
        );
        speed.filter(|_| self.port_state != PortState::Down)
    }

    /// Mb/s of all its lanes at the [`active_speed`](Self::active_speed): 100,000 for 4X EDR.
    pub fn active_mbps(&self, end_port: &Self) -> Option<u32> {
        Some(self.active_speed(end_port)?.mbps() * u32::from(self.link_width_active.lanes()?))
    }
}
