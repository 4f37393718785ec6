//! What the hfi1 driver says of each Omni-Path packet that it captures.

use crate::declare::*;

codes! {
    /// Which way a captured packet was going.
    pub enum OpaDirection: u8 {
        /// Out of the port. An [`OpaPbc`] follows.
        Sent = 0,
        /// Into the port. An [`OpaRhf`] follows.
        Received = 1,
        /// From a debug device. Eight zero bytes follow.
        Debug = 2,
    }
}

codes! {
    /// How the adapter received a packet.
    pub enum OpaReceiveType: u8 {
        /// Into a buffer set up for it.
        Expected = 0,
        /// Into the next free buffer.
        Eager = 1,
        /// As a 9B packet of the InfiniBand transports.
        Ib = 2 => "IB",
        /// With an error.
        Error = 3,
        /// Unparsed, since it is not a 9B packet.
        Bypass = 4,
    }
}

/// Omni-Path snoop header, which opapacketcapture puts before each packet.
#[deku_layout(bytes = 8)]
pub struct OpaSnoop {
    /// Port that captured the packet.
    pub port: u8,
    /// Which way the packet was going.
    pub direction: OpaDirection,
    pub reserved_2: Bytes<6>,
}

/// Per-buffer control: what the driver asked of the adapter for a packet that it sent.
#[deku_layout(bytes = 8)]
#[deku(endian = "little", bit_order = "lsb")]
pub struct OpaPbc {
    /// Length in words of 4 bytes, with this word pair and without a 9B packet's ICRC.
    #[deku(bits = 12)]
    pub length: u16,
    /// Virtual lane.
    #[deku(bits = 4)]
    pub vl: u8,
    #[deku(bits = 6)]
    pub reserved_2: u8,
    /// Set the forward congestion notice.
    #[deku(bits = 1)]
    pub fecn: bool,
    /// Send a wrong ICRC, as a test.
    #[deku(bits = 1)]
    pub test_bad_icrc: bool,
    /// Add an ICRC to a bypass packet.
    #[deku(bits = 1)]
    pub insert_bypass_icrc: bool,
    /// Return the buffer's credits at once.
    #[deku(bits = 1)]
    pub credit_return: bool,
    /// Which header CRC to add: 2 for none.
    #[deku(bits = 2)]
    pub insert_hcrc: u8,
    /// The packet is not 9B.
    #[deku(bits = 1)]
    pub bypass: bool,
    /// End the packet as a bad one, as a test.
    #[deku(bits = 1)]
    pub test_ebp: bool,
    /// Top bit of a 9B packet's service channel.
    #[deku(bits = 1)]
    pub dc_info: bool,
    /// Interrupt once the packet is sent.
    #[deku(bits = 1)]
    pub interrupt: bool,
    /// Delay that slows sending to the path's rate.
    pub static_rate_control: u16,
    pub reserved_6: u16,
}

/// Receive header flags: what the adapter said of a packet that it received.
#[deku_layout(bytes = 8)]
#[deku(endian = "little", bit_order = "lsb")]
pub struct OpaRhf {
    /// Length in words of 4 bytes.
    #[deku(bits = 12)]
    pub length: u16,
    /// How the packet was received.
    #[deku(bits = 3)]
    pub receive_type: OpaReceiveType,
    /// The payload is in an eager buffer.
    #[deku(bits = 1)]
    pub use_eager_buffer: bool,
    /// Which eager buffer.
    #[deku(bits = 11)]
    pub eager_index: u16,
    /// Top bit of a 9B packet's service channel.
    #[deku(bits = 1)]
    pub dc_info: bool,
    /// Sequence number in the header queue.
    #[deku(bits = 4)]
    pub sequence: u8,
    /// Position in the eager buffer.
    #[deku(bits = 12)]
    pub eager_offset: u16,
    /// Position of the header in its queue entry.
    #[deku(bits = 9)]
    pub header_queue_offset: u16,
    /// A KDETH header had a wrong length.
    #[deku(bits = 1)]
    pub kdeth_length_error: bool,
    /// The link block had an uncorrectable error.
    #[deku(bits = 1)]
    pub dc_uncorrectable_error: bool,
    /// The packet ended as a bad one.
    #[deku(bits = 1)]
    pub dc_error: bool,
    /// An error whose meaning depends on the receive type.
    #[deku(bits = 3)]
    pub receive_type_error: u8,
    /// There was no valid buffer for the packet.
    #[deku(bits = 1)]
    pub tid_error: bool,
    /// The packet's length was wrong.
    #[deku(bits = 1)]
    pub length_error: bool,
    /// The adapter's memory had an uncorrectable error.
    #[deku(bits = 1)]
    pub ecc_error: bool,
    #[deku(bits = 1)]
    pub reserved_7: bool,
    /// The ICRC was wrong.
    #[deku(bits = 1)]
    pub icrc_error: bool,
}
