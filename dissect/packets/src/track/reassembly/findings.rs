//! How far a transfer came, what it lacks and why it failed.

use std::fmt;
use std::ops::RangeInclusive;

use mad_codec::RmppStatus;
use mad_codec::rmpp::{Assembly, SegmentError};
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::link::Address;
use crate::track::Operation;

/// How far a transfer has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// The first of its frames in the capture.
    pub first_frame: u64,
    /// How many segments the message has, if that is known.
    pub segments: Option<u32>,
    /// How many different segments have been seen.
    pub received: u32,
    /// Bytes of data in those.
    pub len: usize,
    /// The last segment that the receiver acknowledged, or 0.
    pub acknowledged: u32,
    /// How many segments were seen again.
    pub resent: u64,
}

/// The segments that a capture lacks. It is shown as `2-4, 7, 12 onwards`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing {
    /// The first few gaps. One that ends at `u32::MAX` has no known end.
    pub gaps: Vec<RangeInclusive<u32>>,
    /// How many more gaps there are.
    pub left_out: usize,
}

impl From<&Assembly> for Missing {
    fn from(assembly: &Assembly) -> Self {
        const MAX_GAPS: usize = 16;
        let absent: u32 = assembly.missing().map(|gap| gap.end() - gap.start() + 1).sum();
        let next = (assembly.received() + absent).checked_add(1);
        let rest = next.filter(|_| assembly.expected().is_none()).map(|next| next..=u32::MAX);
        let mut gaps = assembly.missing().chain(rest);
        Self { gaps: gaps.by_ref().take(MAX_GAPS).collect(), left_out: gaps.count() }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, gap) in self.gaps.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            match (*gap.start(), *gap.end()) {
                (start, end) if start == end => write!(f, "{start}"),
                (start, u32::MAX) => write!(f, "{start} onwards"),
                (start, end) => write!(f, "{start}-{end}"),
            }?;
        }
        match self.left_out {
            0 => Ok(()),
            1 => f.write_str(" and 1 more gap"),
            more => write!(f, " and {more} more gaps"),
        }
    }
}

/// What is wrong with one RMPP packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Its header is one that a peer answers with an ABORT of this status.
    #[error("the RMPP header is invalid: {0}")]
    Header(RmppStatus),
    /// It cannot be part of its message.
    #[error("{0}")]
    Segment(SegmentError),
    /// It was seen before with other data.
    #[error("the segment was sent before with other data")]
    Conflict,
    /// It shows that a PayloadLength of its transfer is wrong.
    #[error("the RMPP payload length disagrees with the segments")]
    WrongLength,
    /// It acknowledges a segment after the last.
    #[error("the ACK is for a segment after the last, which is {segments}")]
    AckPastLast {
        /// How many segments the message has.
        segments: u32,
    },
    /// Its message is, or claims to be, too long to be joined. That breaks no rule of RMPP.
    #[error("an RMPP message of {len} bytes is over the limit of {} MiB", max_len >> 20)]
    TooLong {
        /// Bytes of data.
        len: usize,
        /// The limit.
        max_len: usize,
    },
}

/// One end of a transfer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    /// The end that has the message.
    Sender,
    /// The end that is to get it.
    Receiver,
}

/// How a transfer failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// One end sent an ABORT.
    Aborted {
        /// Which end.
        by: End,
        /// Its reason.
        status: RmppStatus,
    },
    /// The receiver sent a STOP.
    Stopped(RmppStatus),
    /// No ACK came for its first segment, or for its last.
    Unacknowledged,
    /// It went no further.
    Unfinished,
    /// The capture lacks segments that the receiver acknowledged, or has them cut short.
    NotCaptured,
    /// It passed the limit on one message.
    TooLong,
    /// It was dropped to keep within the limits on all transfers.
    Evicted,
}

impl Ending {
    /// Whether the fabric failed, as opposed to the capture or this program's limits.
    pub fn is_fabric_fault(self) -> bool {
        !matches!(self, Self::NotCaptured | Self::TooLong | Self::Evicted)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Aborted { by, status } => {
                let end = if by == End::Sender { "sender" } else { "receiver" };
                write!(f, "aborted by the {end}: {}", Reason(status))
            }
            Self::Stopped(status) => write!(f, "stopped by the receiver: {}", Reason(status)),
            Self::Unacknowledged => f.write_str("never acknowledged"),
            Self::Unfinished => f.write_str("unfinished"),
            Self::NotCaptured => f.write_str("not all in the capture"),
            Self::TooLong => f.write_str("too long to be joined"),
            Self::Evicted => f.write_str("dropped to save memory"),
        }
    }
}

/// Shows the status of a STOP or an ABORT in words, with its number.
#[derive(Debug, Clone, Copy)]
pub struct Reason(pub RmppStatus);

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            RmppStatus::Other(code) => write!(f, "status {}", code.get()),
            status => write!(f, "{status} ({})", u8::from(status)),
        }
    }
}

/// A transfer that did not end with a whole, acknowledged message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// How it failed.
    pub ending: Ending,
    /// The end that had the message.
    pub sender: Option<Address>,
    /// The end that was to get it.
    pub receiver: Option<Address>,
    /// What the message was.
    pub operation: Operation,
    /// The message's TID.
    pub tid: u64,
    /// The time of its first frame.
    pub time: Timestamp,
    /// The last of its frames.
    pub last_frame: u64,
    /// How far it came, with its first frame.
    pub progress: Progress,
    /// The segments that the capture lacks, if any.
    pub missing: Option<Missing>,
}

impl Failure {
    /// How far it came, as in `saw 3 of 5 segments, missing 4-5; 1 acknowledged, 4 resent`.
    pub fn extent(&self) -> String {
        let Progress { segments, received, acknowledged, resent, .. } = self.progress;
        let of = segments.map(|segments| format!(" of {segments}")).unwrap_or_default();
        let noun = if segments.unwrap_or(received) == 1 { "segment" } else { "segments" };
        let missing =
            self.missing.as_ref().map(|gaps| format!(", missing {gaps}")).unwrap_or_default();
        let resent = if resent > 0 { format!(", {resent} resent") } else { String::new() };
        format!("saw {received}{of} {noun}{missing}; {acknowledged} acknowledged{resent}")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.ending, self.extent())
    }
}
