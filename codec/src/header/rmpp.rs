//! The header of the reliable multi-packet protocol.

use crate::declare::*;
use crate::layout::Field;
use core::fmt;

/// Splits a long message into acknowledged segments. It means nothing unless `active` is set.
#[deku_layout(bytes = 12, name = "rmpp")]
pub struct RmppHeader {
    /// Version of RMPP.
    pub version: u8,
    /// Kind of packet.
    pub r#type: RmppType,
    /// How long the sender may take to respond.
    #[deku(bits = 5)]
    #[layout(means = response_time)]
    pub resp_time: Timeout,
    /// This segment ends the message.
    #[deku(bits = 1)]
    pub last: bool,
    /// This segment starts the message.
    #[deku(bits = 1)]
    pub first: bool,
    /// The packet uses RMPP.
    #[deku(bits = 1)]
    pub active: bool,
    /// Why a transfer was stopped or aborted.
    pub status: RmppStatus,
    /// Number of this segment, from 1, or of the last one acknowledged.
    pub segment_number: u32,
    /// Bytes after this header: of all segments in the first, and of its own in the last.
    ///
    /// In an ACK this is NewWindowLast, the last segment that the sender may send.
    pub payload_length: u32,
}

impl RmppHeader {
    /// The only version.
    pub const CURRENT_VERSION: u8 = 1;

    /// The `resp_time` that gives no time.
    pub const NO_RESP_TIME: Timeout = Timeout(31);

    /// The byte of a MAD from which `payload_length` counts. A class header counts once a segment.
    pub const PAYLOAD_OFFSET: usize = crate::MadHeader::LEN + Self::LEN;
}

fn response_time(exponent: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    match Timeout(exponent as u8) {
        RmppHeader::NO_RESP_TIME => out.write_str("not given"),
        time => write_duration(time.duration(), out),
    }
}

/// The header as an ACK uses it.
pub(crate) static ACK_TABLE: Table = RmppHeader::TABLE.with_fields(&ACK_FIELDS);

static ACK_FIELDS: [Field; 9] = {
    let mut fields: [Field; 9] = *RmppHeader::TABLE.fields.first_chunk().unwrap();
    let [.., length] = &mut fields;
    *length =
        length.renamed("new_window_last", "In an ACK, the last segment that the sender may send.");
    fields
};

codes! {
    /// The kind of an RMPP packet.
    pub enum RmppType: u8 {
        /// Not an RMPP packet.
        None = 0 => "none",
        /// A segment.
        Data = 1 => "DATA",
        /// Acknowledges segments, and opens the window.
        Ack = 2 => "ACK",
        /// The receiver can take no more.
        Stop = 3 => "STOP",
        /// Either end gives up.
        Abort = 4 => "ABORT",
    }
}

codes! {
    /// Why an RMPP transfer was stopped or aborted.
    pub enum RmppStatus: u8 {
        /// Nothing is wrong.
        Normal = 0 => "normal",
        /// The receiver is out of resources.
        ResourcesExhausted = 1 => "resources exhausted",
        /// The transfer took too long.
        TotalTimeTooLong = 118 => "total time too long",
        /// The Last flag and PayloadLength disagree.
        BadLength = 119 => "Last flag and payload length disagree",
        /// The First flag and the segment number disagree.
        BadSegment = 120 => "First flag and segment number disagree",
        /// The type is not known.
        BadType = 121 => "bad RMPP type",
        /// An ACK's window ends before the segment that it acknowledges.
        WindowTooSmall = 122 => "window too small",
        /// An ACK is for a segment that cannot have been sent.
        SegmentTooBig = 123 => "segment number too big",
        /// The status does not suit the type.
        BadStatus = 124 => "illegal status",
        /// The version is not supported.
        UnsupportedVersion = 125 => "unsupported RMPP version",
        /// The sender ran out of retries.
        TooManyRetries = 126 => "too many retries",
        /// Any other reason.
        Unspecified = 127 => "unspecified",
    }
}
