use crate::{DecodeError, RmppStatus};
use core::fmt;

/// Why a transfer ended without its message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// This end gave up, and told the peer with this status.
    Local(RmppStatus),
    /// The peer sent a STOP or an ABORT with this status.
    Peer(RmppStatus),
}

/// Why a message cannot be split into segments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitError {
    /// It ends within its headers.
    Short(DecodeError),
    /// Its class has no RMPP.
    NoRmpp,
    /// It is an ACK, a STOP or an ABORT.
    Control,
    /// PayloadLength cannot count it.
    TooLong,
}

/// Why a packet cannot be part of a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SegmentError {
    /// It is not RMPP DATA with a segment number.
    NotData,
    /// It lacks some of its data, or is longer than a packet.
    WrongSize,
    /// Its headers differ in size from those of the other segments.
    OtherClass,
    /// It follows the last segment, or claims to be the last when a later one has arrived.
    PastLast,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(status) => write!(f, "gave up the RMPP transfer: {status}"),
            Self::Peer(status) => write!(f, "the peer ended the RMPP transfer: {status}"),
        }
    }
}

impl fmt::Display for SplitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Short(error) => error.fmt(f),
            Self::NoRmpp => f.write_str("the class has no RMPP"),
            Self::Control => f.write_str("an RMPP ACK, STOP or ABORT is no message"),
            Self::TooLong => f.write_str("the message is too long for RMPP's 32-bit length"),
        }
    }
}

impl fmt::Display for SegmentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotData => "the packet is not a numbered RMPP segment",
            Self::WrongSize => "the segment is not the size of a whole packet",
            Self::OtherClass => "the segment has other headers than the rest of its transfer",
            Self::PastLast => "a segment follows the one with the Last flag",
        })
    }
}

impl core::error::Error for Failure {}
impl core::error::Error for SplitError {}
impl core::error::Error for SegmentError {}
