//! The operations of InfiniBand's transports.

use crate::declare::*;

codes! {
    /// A transport service, in the upper three bits, and an operation.
    pub enum Opcode: u8 {
        /// Reliable connection: Send First.
        RcSendFirst = 0x00 => "RC Send First",
        /// Reliable connection: Send Middle.
        RcSendMiddle = 0x01 => "RC Send Middle",
        /// Reliable connection: Send Last.
        RcSendLast = 0x02 => "RC Send Last",
        /// Reliable connection: Send Last with Immediate.
        RcSendLastWithImmediate = 0x03 => "RC Send Last with Immediate",
        /// Reliable connection: Send Only.
        RcSendOnly = 0x04 => "RC Send Only",
        /// Reliable connection: Send Only with Immediate.
        RcSendOnlyWithImmediate = 0x05 => "RC Send Only with Immediate",
        /// Reliable connection: RDMA Write First.
        RcWriteFirst = 0x06 => "RC RDMA Write First",
        /// Reliable connection: RDMA Write Middle.
        RcWriteMiddle = 0x07 => "RC RDMA Write Middle",
        /// Reliable connection: RDMA Write Last.
        RcWriteLast = 0x08 => "RC RDMA Write Last",
        /// Reliable connection: RDMA Write Last with Immediate.
        RcWriteLastWithImmediate = 0x09 => "RC RDMA Write Last with Immediate",
        /// Reliable connection: RDMA Write Only.
        RcWriteOnly = 0x0a => "RC RDMA Write Only",
        /// Reliable connection: RDMA Write Only with Immediate.
        RcWriteOnlyWithImmediate = 0x0b => "RC RDMA Write Only with Immediate",
        /// Reliable connection: RDMA Read Request.
        RcReadRequest = 0x0c => "RC RDMA Read Request",
        /// Reliable connection: RDMA Read Response First.
        RcReadResponseFirst = 0x0d => "RC RDMA Read Response First",
        /// Reliable connection: RDMA Read Response Middle.
        RcReadResponseMiddle = 0x0e => "RC RDMA Read Response Middle",
        /// Reliable connection: RDMA Read Response Last.
        RcReadResponseLast = 0x0f => "RC RDMA Read Response Last",
        /// Reliable connection: RDMA Read Response Only.
        RcReadResponseOnly = 0x10 => "RC RDMA Read Response Only",
        /// Reliable connection: Acknowledge.
        RcAcknowledge = 0x11 => "RC Acknowledge",
        /// Reliable connection: Atomic Acknowledge.
        RcAtomicAcknowledge = 0x12 => "RC Atomic Acknowledge",
        /// Reliable connection: Compare Swap.
        RcCompareSwap = 0x13 => "RC Compare Swap",
        /// Reliable connection: Fetch Add.
        RcFetchAdd = 0x14 => "RC Fetch Add",
        /// Reliable connection: Send Last with Invalidate.
        RcSendLastWithInvalidate = 0x16 => "RC Send Last with Invalidate",
        /// Reliable connection: Send Only with Invalidate.
        RcSendOnlyWithInvalidate = 0x17 => "RC Send Only with Invalidate",
        /// Unreliable connection: Send First.
        UcSendFirst = 0x20 => "UC Send First",
        /// Unreliable connection: Send Middle.
        UcSendMiddle = 0x21 => "UC Send Middle",
        /// Unreliable connection: Send Last.
        UcSendLast = 0x22 => "UC Send Last",
        /// Unreliable connection: Send Last with Immediate.
        UcSendLastWithImmediate = 0x23 => "UC Send Last with Immediate",
        /// Unreliable connection: Send Only.
        UcSendOnly = 0x24 => "UC Send Only",
        /// Unreliable connection: Send Only with Immediate.
        UcSendOnlyWithImmediate = 0x25 => "UC Send Only with Immediate",
        /// Unreliable connection: RDMA Write First.
        UcWriteFirst = 0x26 => "UC RDMA Write First",
        /// Unreliable connection: RDMA Write Middle.
        UcWriteMiddle = 0x27 => "UC RDMA Write Middle",
        /// Unreliable connection: RDMA Write Last.
        UcWriteLast = 0x28 => "UC RDMA Write Last",
        /// Unreliable connection: RDMA Write Last with Immediate.
        UcWriteLastWithImmediate = 0x29 => "UC RDMA Write Last with Immediate",
        /// Unreliable connection: RDMA Write Only.
        UcWriteOnly = 0x2a => "UC RDMA Write Only",
        /// Unreliable connection: RDMA Write Only with Immediate.
        UcWriteOnlyWithImmediate = 0x2b => "UC RDMA Write Only with Immediate",
        /// Reliable datagram: Send First.
        RdSendFirst = 0x40 => "RD Send First",
        /// Reliable datagram: Send Middle.
        RdSendMiddle = 0x41 => "RD Send Middle",
        /// Reliable datagram: Send Last.
        RdSendLast = 0x42 => "RD Send Last",
        /// Reliable datagram: Send Last with Immediate.
        RdSendLastWithImmediate = 0x43 => "RD Send Last with Immediate",
        /// Reliable datagram: Send Only.
        RdSendOnly = 0x44 => "RD Send Only",
        /// Reliable datagram: Send Only with Immediate.
        RdSendOnlyWithImmediate = 0x45 => "RD Send Only with Immediate",
        /// Reliable datagram: RDMA Write First.
        RdWriteFirst = 0x46 => "RD RDMA Write First",
        /// Reliable datagram: RDMA Write Middle.
        RdWriteMiddle = 0x47 => "RD RDMA Write Middle",
        /// Reliable datagram: RDMA Write Last.
        RdWriteLast = 0x48 => "RD RDMA Write Last",
        /// Reliable datagram: RDMA Write Last with Immediate.
        RdWriteLastWithImmediate = 0x49 => "RD RDMA Write Last with Immediate",
        /// Reliable datagram: RDMA Write Only.
        RdWriteOnly = 0x4a => "RD RDMA Write Only",
        /// Reliable datagram: RDMA Write Only with Immediate.
        RdWriteOnlyWithImmediate = 0x4b => "RD RDMA Write Only with Immediate",
        /// Reliable datagram: RDMA Read Request.
        RdReadRequest = 0x4c => "RD RDMA Read Request",
        /// Reliable datagram: RDMA Read Response First.
        RdReadResponseFirst = 0x4d => "RD RDMA Read Response First",
        /// Reliable datagram: RDMA Read Response Middle.
        RdReadResponseMiddle = 0x4e => "RD RDMA Read Response Middle",
        /// Reliable datagram: RDMA Read Response Last.
        RdReadResponseLast = 0x4f => "RD RDMA Read Response Last",
        /// Reliable datagram: RDMA Read Response Only.
        RdReadResponseOnly = 0x50 => "RD RDMA Read Response Only",
        /// Reliable datagram: Acknowledge.
        RdAcknowledge = 0x51 => "RD Acknowledge",
        /// Reliable datagram: Atomic Acknowledge.
        RdAtomicAcknowledge = 0x52 => "RD Atomic Acknowledge",
        /// Reliable datagram: Compare Swap.
        RdCompareSwap = 0x53 => "RD Compare Swap",
        /// Reliable datagram: Fetch Add.
        RdFetchAdd = 0x54 => "RD Fetch Add",
        /// Reliable datagram: Resync.
        RdResync = 0x55 => "RD Resync",
        /// Unreliable datagram: Send Only.
        UdSendOnly = 0x64 => "UD Send Only",
        /// Unreliable datagram: Send Only with Immediate.
        UdSendOnlyWithImmediate = 0x65 => "UD Send Only with Immediate",
        /// Congestion notification on InfiniBand.
        Cnp = 0x80 => "CNP",
        /// Congestion notification on RoCEv2.
        RoceCnp = 0x81 => "RoCEv2 CNP",
        /// Extended reliable connection: Send First.
        XrcSendFirst = 0xa0 => "XRC Send First",
        /// Extended reliable connection: Send Middle.
        XrcSendMiddle = 0xa1 => "XRC Send Middle",
        /// Extended reliable connection: Send Last.
        XrcSendLast = 0xa2 => "XRC Send Last",
        /// Extended reliable connection: Send Last with Immediate.
        XrcSendLastWithImmediate = 0xa3 => "XRC Send Last with Immediate",
        /// Extended reliable connection: Send Only.
        XrcSendOnly = 0xa4 => "XRC Send Only",
        /// Extended reliable connection: Send Only with Immediate.
        XrcSendOnlyWithImmediate = 0xa5 => "XRC Send Only with Immediate",
        /// Extended reliable connection: RDMA Write First.
        XrcWriteFirst = 0xa6 => "XRC RDMA Write First",
        /// Extended reliable connection: RDMA Write Middle.
        XrcWriteMiddle = 0xa7 => "XRC RDMA Write Middle",
        /// Extended reliable connection: RDMA Write Last.
        XrcWriteLast = 0xa8 => "XRC RDMA Write Last",
        /// Extended reliable connection: RDMA Write Last with Immediate.
        XrcWriteLastWithImmediate = 0xa9 => "XRC RDMA Write Last with Immediate",
        /// Extended reliable connection: RDMA Write Only.
        XrcWriteOnly = 0xaa => "XRC RDMA Write Only",
        /// Extended reliable connection: RDMA Write Only with Immediate.
        XrcWriteOnlyWithImmediate = 0xab => "XRC RDMA Write Only with Immediate",
        /// Extended reliable connection: RDMA Read Request.
        XrcReadRequest = 0xac => "XRC RDMA Read Request",
        /// Extended reliable connection: RDMA Read Response First.
        XrcReadResponseFirst = 0xad => "XRC RDMA Read Response First",
        /// Extended reliable connection: RDMA Read Response Middle.
        XrcReadResponseMiddle = 0xae => "XRC RDMA Read Response Middle",
        /// Extended reliable connection: RDMA Read Response Last.
        XrcReadResponseLast = 0xaf => "XRC RDMA Read Response Last",
        /// Extended reliable connection: RDMA Read Response Only.
        XrcReadResponseOnly = 0xb0 => "XRC RDMA Read Response Only",
        /// Extended reliable connection: Acknowledge.
        XrcAcknowledge = 0xb1 => "XRC Acknowledge",
        /// Extended reliable connection: Atomic Acknowledge.
        XrcAtomicAcknowledge = 0xb2 => "XRC Atomic Acknowledge",
        /// Extended reliable connection: Compare Swap.
        XrcCompareSwap = 0xb3 => "XRC Compare Swap",
        /// Extended reliable connection: Fetch Add.
        XrcFetchAdd = 0xb4 => "XRC Fetch Add",
        /// Extended reliable connection: Send Last with Invalidate.
        XrcSendLastWithInvalidate = 0xb6 => "XRC Send Last with Invalidate",
        /// Extended reliable connection: Send Only with Invalidate.
        XrcSendOnlyWithInvalidate = 0xb7 => "XRC Send Only with Invalidate",
    }
}

impl Opcode {
    /// Whether a [`Deth`](super::Deth) comes straight after the BTH.
    pub fn is_unreliable_datagram(self) -> bool {
        matches!(self, Self::UdSendOnly | Self::UdSendOnlyWithImmediate)
    }
}
