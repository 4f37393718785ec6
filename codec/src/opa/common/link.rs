//! Speeds, widths and sizes of links.

use crate::declare::*;
use crate::layout::Numeric;
use crate::opa::words;

flags! {
    /// Speeds of one lane.
    pub struct OpaLinkSpeeds: u16 {
        /// 12.5 Gb/s.
        G12_5 = 0 => "12.5G",
        /// 25.78125 Gb/s.
        G25 = 1 => "25G",
        /// 53.125 Gb/s.
        G50 = 2 => "50G",
        /// 106.25 Gb/s.
        G100 = 3 => "100G",
    }
}

impl OpaLinkSpeeds {
    /// Mb/s of a lane in round figures, if this is one speed: 25,000 for 25G.
    pub fn mbps(self) -> Option<u32> {
        Self::NUMBER.amount(self.to_raw())
    }
}

flags! {
    /// Widths of a link.
    pub struct OpaLinkWidths: u16 {
        /// One lane.
        X1 = 0 => "1X",
        /// Two lanes.
        X2 = 1 => "2X",
        /// Three lanes.
        X3 = 2 => "3X",
        /// Four lanes.
        X4 = 3 => "4X",
    }
}

impl OpaLinkWidths {
    /// The number of lanes, if this is one width.
    pub const fn lanes(self) -> Option<u8> {
        match self {
            Self::X1 => Some(1),
            Self::X2 => Some(2),
            Self::X3 => Some(3),
            Self::X4 => Some(4),
            _ => None,
        }
    }
}

codes! {
    /// Largest payload of a packet.
    pub enum OpaMtu: u8 {
        /// 256 bytes.
        Bytes256 = 1 => "256",
        /// 512 bytes.
        Bytes512 = 2 => "512",
        /// 1,024 bytes.
        Bytes1024 = 3 => "1024",
        /// 2,048 bytes.
        Bytes2048 = 4 => "2048",
        /// 4,096 bytes.
        Bytes4096 = 5 => "4096",
        /// 8,192 bytes.
        Bytes8192 = 6 => "8192",
        /// 10,240 bytes.
        Bytes10240 = 7 => "10240",
    }
}

impl OpaMtu {
    /// Its size in bytes, if the code has one.
    pub fn bytes(self) -> Option<u32> {
        Self::NUMBER.amount(self.to_raw())
    }
}

codes! {
    /// Data rate of a link or path. Omni-Path gives four of InfiniBand's codes rates of its own.
    pub enum OpaRate: u8 {
        /// An InfiniBand rate.
        Gbps2Point5 = 2 => "2.5 Gb/s",
        /// An InfiniBand rate.
        Gbps10 = 3 => "10 Gb/s",
        /// An InfiniBand rate.
        Gbps30 = 4 => "30 Gb/s",
        /// An InfiniBand rate.
        Gbps5 = 5 => "5 Gb/s",
        /// An InfiniBand rate.
        Gbps20 = 6 => "20 Gb/s",
        /// Three lanes of 12.5 Gb/s. On InfiniBand, 40 Gb/s.
        Gbps37Point5 = 7 => "37.5 Gb/s",
        /// An InfiniBand rate.
        Gbps60 = 8 => "60 Gb/s",
        /// Three lanes of 25 Gb/s. On InfiniBand, 80 Gb/s.
        Gbps75 = 9 => "75 Gb/s",
        /// An InfiniBand rate.
        Gbps120 = 10 => "120 Gb/s",
        /// One lane of 12.5 Gb/s. On InfiniBand, 14 Gb/s.
        Gbps12Point5 = 11 => "12.5 Gb/s",
        /// Two lanes of 25 Gb/s, or four of 12.5. On InfiniBand, 56 Gb/s.
        Gbps50 = 12 => "50 Gb/s",
        /// An InfiniBand rate.
        Gbps112 = 13 => "112 Gb/s",
        /// An InfiniBand rate.
        Gbps168 = 14 => "168 Gb/s",
        /// One lane of 25 Gb/s, or two of 12.5.
        Gbps25 = 15 => "25 Gb/s",
        /// Four lanes of 25 Gb/s.
        Gbps100 = 16 => "100 Gb/s",
        /// Eight lanes of 25 Gb/s.
        Gbps200 = 17 => "200 Gb/s",
        /// Twelve lanes of 25 Gb/s.
        Gbps300 = 18 => "300 Gb/s",
    }
}

impl OpaRate {
    /// Mb/s, if the code has a rate: 37,500 for 37.5 Gb/s.
    pub fn mbps(self) -> Option<u32> {
        Self::NUMBER.amount(self.to_raw())
    }
}

codes! {
    /// A port's verdict on its signal.
    pub enum OpaLinkQuality: u8 {
        /// The link is down.
        Down = 0,
        /// Needs repair at once.
        Bad = 1,
        /// Needs repair soon.
        Poor = 2,
        /// Barely acceptable: repair at the next maintenance.
        Good = 3,
        /// Slightly below the best.
        VeryGood = 4,
        /// Works as intended.
        Excellent = 5,
    }
}

number! {
    /// A bit for each VL, the lowest for VL 0.
    pub struct OpaVlMask(u32): Hex, means(words::bit_list);
}

impl OpaVlMask {
    /// How many VLs it has.
    pub const fn count_ones(self) -> u32 {
        self.0.count_ones()
    }
}
