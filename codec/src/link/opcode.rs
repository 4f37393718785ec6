//! The operations of InfiniBand's transports.

use crate::declare::*;

codes! {
    /// A transport service, in the upper three bits, and an operation.
    ///
    /// The services are the reliable connection (RC), unreliable connection (UC), reliable datagram
    /// (RD), unreliable datagram (UD) and extended reliable connection (XRC).
    #[allow(missing_docs, reason = "the text of each code says what it is")]
    pub enum Opcode: u8 {
        RcSendFirst = 0x00 => "RC Send First",
        RcSendMiddle = 0x01 => "RC Send Middle",
        RcSendLast = 0x02 => "RC Send Last",
        RcSendLastWithImmediate = 0x03 => "RC Send Last with Immediate",
        RcSendOnly = 0x04 => "RC Send Only",
        RcSendOnlyWithImmediate = 0x05 => "RC Send Only with Immediate",
        RcWriteFirst = 0x06 => "RC RDMA Write First",
        RcWriteMiddle = 0x07 => "RC RDMA Write Middle",
        RcWriteLast = 0x08 => "RC RDMA Write Last",
        RcWriteLastWithImmediate = 0x09 => "RC RDMA Write Last with Immediate",
        RcWriteOnly = 0x0a => "RC RDMA Write Only",
        RcWriteOnlyWithImmediate = 0x0b => "RC RDMA Write Only with Immediate",
        RcReadRequest = 0x0c => "RC RDMA Read Request",
        RcReadResponseFirst = 0x0d => "RC RDMA Read Response First",
        RcReadResponseMiddle = 0x0e => "RC RDMA Read Response Middle",
        RcReadResponseLast = 0x0f => "RC RDMA Read Response Last",
        RcReadResponseOnly = 0x10 => "RC RDMA Read Response Only",
        RcAcknowledge = 0x11 => "RC Acknowledge",
        RcAtomicAcknowledge = 0x12 => "RC Atomic Acknowledge",
        RcCompareSwap = 0x13 => "RC Compare Swap",
        RcFetchAdd = 0x14 => "RC Fetch Add",
        RcSendLastWithInvalidate = 0x16 => "RC Send Last with Invalidate",
        RcSendOnlyWithInvalidate = 0x17 => "RC Send Only with Invalidate",
        UcSendFirst = 0x20 => "UC Send First",
        UcSendMiddle = 0x21 => "UC Send Middle",
        UcSendLast = 0x22 => "UC Send Last",
        UcSendLastWithImmediate = 0x23 => "UC Send Last with Immediate",
        UcSendOnly = 0x24 => "UC Send Only",
        UcSendOnlyWithImmediate = 0x25 => "UC Send Only with Immediate",
        UcWriteFirst = 0x26 => "UC RDMA Write First",
        UcWriteMiddle = 0x27 => "UC RDMA Write Middle",
        UcWriteLast = 0x28 => "UC RDMA Write Last",
        UcWriteLastWithImmediate = 0x29 => "UC RDMA Write Last with Immediate",
        UcWriteOnly = 0x2a => "UC RDMA Write Only",
        UcWriteOnlyWithImmediate = 0x2b => "UC RDMA Write Only with Immediate",
        RdSendFirst = 0x40 => "RD Send First",
        RdSendMiddle = 0x41 => "RD Send Middle",
        RdSendLast = 0x42 => "RD Send Last",
        RdSendLastWithImmediate = 0x43 => "RD Send Last with Immediate",
        RdSendOnly = 0x44 => "RD Send Only",
        RdSendOnlyWithImmediate = 0x45 => "RD Send Only with Immediate",
        RdWriteFirst = 0x46 => "RD RDMA Write First",
        RdWriteMiddle = 0x47 => "RD RDMA Write Middle",
        RdWriteLast = 0x48 => "RD RDMA Write Last",
        RdWriteLastWithImmediate = 0x49 => "RD RDMA Write Last with Immediate",
        RdWriteOnly = 0x4a => "RD RDMA Write Only",
        RdWriteOnlyWithImmediate = 0x4b => "RD RDMA Write Only with Immediate",
        RdReadRequest = 0x4c => "RD RDMA Read Request",
        RdReadResponseFirst = 0x4d => "RD RDMA Read Response First",
        RdReadResponseMiddle = 0x4e => "RD RDMA Read Response Middle",
        RdReadResponseLast = 0x4f => "RD RDMA Read Response Last",
        RdReadResponseOnly = 0x50 => "RD RDMA Read Response Only",
        RdAcknowledge = 0x51 => "RD Acknowledge",
        RdAtomicAcknowledge = 0x52 => "RD Atomic Acknowledge",
        RdCompareSwap = 0x53 => "RD Compare Swap",
        RdFetchAdd = 0x54 => "RD Fetch Add",
        RdResync = 0x55 => "RD Resync",
        UdSendOnly = 0x64 => "UD Send Only",
        UdSendOnlyWithImmediate = 0x65 => "UD Send Only with Immediate",
        /// Congestion notification on InfiniBand.
        Cnp = 0x80 => "CNP",
        /// Congestion notification on RoCEv2.
        RoceCnp = 0x81 => "RoCEv2 CNP",
        XrcSendFirst = 0xa0 => "XRC Send First",
        XrcSendMiddle = 0xa1 => "XRC Send Middle",
        XrcSendLast = 0xa2 => "XRC Send Last",
        XrcSendLastWithImmediate = 0xa3 => "XRC Send Last with Immediate",
        XrcSendOnly = 0xa4 => "XRC Send Only",
        XrcSendOnlyWithImmediate = 0xa5 => "XRC Send Only with Immediate",
        XrcWriteFirst = 0xa6 => "XRC RDMA Write First",
        XrcWriteMiddle = 0xa7 => "XRC RDMA Write Middle",
        XrcWriteLast = 0xa8 => "XRC RDMA Write Last",
        XrcWriteLastWithImmediate = 0xa9 => "XRC RDMA Write Last with Immediate",
        XrcWriteOnly = 0xaa => "XRC RDMA Write Only",
        XrcWriteOnlyWithImmediate = 0xab => "XRC RDMA Write Only with Immediate",
        XrcReadRequest = 0xac => "XRC RDMA Read Request",
        XrcReadResponseFirst = 0xad => "XRC RDMA Read Response First",
        XrcReadResponseMiddle = 0xae => "XRC RDMA Read Response Middle",
        XrcReadResponseLast = 0xaf => "XRC RDMA Read Response Last",
        XrcReadResponseOnly = 0xb0 => "XRC RDMA Read Response Only",
        XrcAcknowledge = 0xb1 => "XRC Acknowledge",
        XrcAtomicAcknowledge = 0xb2 => "XRC Atomic Acknowledge",
        XrcCompareSwap = 0xb3 => "XRC Compare Swap",
        XrcFetchAdd = 0xb4 => "XRC Fetch Add",
        XrcSendLastWithInvalidate = 0xb6 => "XRC Send Last with Invalidate",
        XrcSendOnlyWithInvalidate = 0xb7 => "XRC Send Only with Invalidate",
    }
}

impl Opcode {
    /// Whether a [`Deth`](super::Deth) comes straight after the BTH.
    pub fn is_unreliable_datagram(self) -> bool {
        matches!(self, Self::UdSendOnly | Self::UdSendOnlyWithImmediate)
    }
}
