//! States, widths and speeds of a link.

use core::fmt;

use crate::declare::*;

codes! {
    /// Logical state of a port.
    pub enum PortState: u8 {
        /// In a Set, keep the state.
        NoChange = 0,
        /// The link is down.
        Down = 1,
        /// Only SMPs pass, until a subnet manager configures the port.
        Initialize = 2,
        /// Configured, and receives data but sends none.
        Armed = 3,
        /// Everything passes.
        Active = 4,
        /// Active, while the link recovers from an error.
        ActiveDefer = 5,
    }
}

codes! {
    /// Physical state of a port.
    pub enum PortPhysicalState: u8 {
        /// In a Set, keep the state.
        NoChange = 0,
        /// Silent until the other end polls.
        Sleep = 1,
        /// Looks for the other end.
        Polling = 2,
        /// Turned off.
        Disabled = 3,
        /// Agrees width and speed with the other end.
        PortConfigurationTraining = 4,
        /// The link carries packets.
        LinkUp = 5,
        /// Trains again after errors.
        LinkErrorRecovery = 6,
        /// Sends or checks test patterns.
        PhyTest = 7,
    }
}

flags! {
    /// Numbers of lanes in a link.
    pub struct LinkWidths: u8 {
        /// One lane.
        X1 = 0 => "1X",
        /// Four lanes.
        X4 = 1 => "4X",
        /// Eight lanes.
        X8 = 2 => "8X",
        /// Twelve lanes.
        X12 = 3 => "12X",
        /// Two lanes.
        X2 = 4 => "2X",
    }
}

impl LinkWidths {
    /// The number of lanes, if this is one width.
    pub const fn lanes(self) -> Option<u8> {
        match self {
            Self::X1 => Some(1),
            Self::X2 => Some(2),
            Self::X4 => Some(4),
            Self::X8 => Some(8),
            Self::X12 => Some(12),
            _ => None,
        }
    }
}

flags! {
    /// Speeds of a lane up to QDR.
    pub struct LinkSpeeds: u8 {
        /// 2.5 Gb/s.
        SDR = 0,
        /// 5 Gb/s.
        DDR = 1,
        /// 10 Gb/s.
        QDR = 2,
    }
}

flags! {
    /// Speeds of a lane from FDR to NDR.
    pub struct ExtendedSpeeds: u8 {
        /// 14.0625 Gb/s.
        FDR = 0,
        /// 25.78125 Gb/s.
        EDR = 1,
        /// 53.125 Gb/s.
        HDR = 2,
        /// 106.25 Gb/s.
        NDR = 3,
    }
}

flags! {
    /// Speeds of a lane above NDR.
    pub struct ExtendedSpeeds2: u8 {
        /// 212.5 Gb/s.
        XDR = 0,
    }
}

/// Read as bits, 30 would seem to enable the speeds that it turns off.
pub(super) fn enabled_extended_speeds(raw: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    match raw as u8 {
        0 => Ok(()),
        30 => out.write_str("disabled"),
        31 => out.write_str("all supported"),
        bits => write!(out, "{}", ExtendedSpeeds::from(bits)),
    }
}

codes! {
    /// The data lanes of a link. VL15, for SMPs, is always there.
    pub enum VirtualLanes: u8 {
        /// In a Set, keep the lanes.
        NoChange = 0,
        /// One lane.
        One = 1 => "VL0",
        /// Two lanes.
        Two = 2 => "VL0-1",
        /// Four lanes.
        Four = 3 => "VL0-3",
        /// Eight lanes.
        Eight = 4 => "VL0-7",
        /// Fifteen lanes.
        Fifteen = 5 => "VL0-14",
    }
}

impl VirtualLanes {
    /// The number of data lanes, if the code has one.
    pub const fn count(self) -> Option<u8> {
        match self {
            Self::One => Some(1),
            Self::Two => Some(2),
            Self::Four => Some(4),
            Self::Eight => Some(8),
            Self::Fifteen => Some(15),
            Self::NoChange | Self::Other(_) => None,
        }
    }
}

number! {
    /// How long a switch keeps a packet: a [`Timeout`] up to 19, and for ever above that.
    pub struct Lifetime(u8): Decimal, means(lifetime_in_words);
}

fn lifetime_in_words(exponent: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    match exponent {
        0..=19 => write_duration(Timeout(exponent as u8).duration(), out),
        _ => out.write_str("unlimited"),
    }
}
