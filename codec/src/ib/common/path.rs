//! Properties of a path.

use crate::declare::*;
use crate::layout::Numeric;

codes! {
    /// Largest payload of a packet.
    pub enum Mtu: u8 {
        /// 256 bytes.
        Bytes256 = 1 => "256",
        /// 512 bytes.
        Bytes512 = 2 => "512",
        /// 1024 bytes.
        Bytes1024 = 3 => "1024",
        /// 2048 bytes.
        Bytes2048 = 4 => "2048",
        /// 4096 bytes.
        Bytes4096 = 5 => "4096",
    }
}

codes! {
    /// Signalling rate of a path. The codes are not in order of speed.
    pub enum Rate: u8 {
        /// 1X SDR.
        Gbps2Point5 = 2 => "2.5 Gb/s",
        /// 4X SDR or 1X QDR.
        Gbps10 = 3 => "10 Gb/s",
        /// 12X SDR.
        Gbps30 = 4 => "30 Gb/s",
        /// 1X DDR.
        Gbps5 = 5 => "5 Gb/s",
        /// 4X DDR or 8X SDR.
        Gbps20 = 6 => "20 Gb/s",
        /// 4X QDR or 8X DDR.
        Gbps40 = 7 => "40 Gb/s",
        /// 12X DDR.
        Gbps60 = 8 => "60 Gb/s",
        /// 8X QDR.
        Gbps80 = 9 => "80 Gb/s",
        /// 12X QDR.
        Gbps120 = 10 => "120 Gb/s",
        /// 1X FDR.
        Gbps14 = 11 => "14 Gb/s",
        /// 4X FDR.
        Gbps56 = 12 => "56 Gb/s",
        /// 8X FDR.
        Gbps112 = 13 => "112 Gb/s",
        /// 12X FDR.
        Gbps168 = 14 => "168 Gb/s",
        /// 1X EDR.
        Gbps25 = 15 => "25 Gb/s",
        /// 4X EDR, 2X HDR or 1X NDR.
        Gbps100 = 16 => "100 Gb/s",
        /// 8X EDR, 4X HDR, 2X NDR or 1X XDR.
        Gbps200 = 17 => "200 Gb/s",
        /// 12X EDR.
        Gbps300 = 18 => "300 Gb/s",
        /// 2X FDR.
        Gbps28 = 19 => "28 Gb/s",
        /// 2X EDR or 1X HDR.
        Gbps50 = 20 => "50 Gb/s",
        /// 8X HDR, 4X NDR or 2X XDR.
        Gbps400 = 21 => "400 Gb/s",
        /// 12X HDR.
        Gbps600 = 22 => "600 Gb/s",
        /// 8X NDR or 4X XDR.
        Gbps800 = 23 => "800 Gb/s",
        /// 12X NDR.
        Gbps1200 = 24 => "1200 Gb/s",
        /// 8X XDR.
        Gbps1600 = 25 => "1600 Gb/s",
        /// 12X XDR.
        Gbps2400 = 26 => "2400 Gb/s",
    }
}

impl Mtu {
    /// Its size in bytes, if the code has one.
    pub fn bytes(self) -> Option<u32> {
        Self::NUMBER.amount(self.to_raw())
    }
}

impl Rate {
    /// Mb/s, if the code has a rate: 2,500 for 2.5 Gb/s.
    pub fn mbps(self) -> Option<u32> {
        Self::NUMBER.amount(self.to_raw())
    }
}
