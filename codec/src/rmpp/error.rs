use crate::{DecodeError, RmppStatus};
use thiserror::Error;

/// Why a transfer ended without its message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Error)]
pub enum Failure {
    /// This end gave up, and told the peer with this status.
    #[error("gave up the RMPP transfer: {0}")]
    Local(RmppStatus),
    /// The peer sent a STOP or an ABORT with this status.
    #[error("the peer ended the RMPP transfer: {0}")]
    Peer(RmppStatus),
}

/// Why a message cannot be split into segments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum SplitError {
    /// It ends within its headers.
    #[error(transparent)]
    Short(DecodeError),
    /// Its class has no RMPP.
    #[error("the class has no RMPP")]
    NoRmpp,
    /// It is an ACK, a STOP or an ABORT.
    #[error("an RMPP ACK, STOP or ABORT is no message")]
    Control,
    /// PayloadLength cannot count it.
    #[error("the message is too long for RMPP's 32-bit length")]
    TooLong,
}

/// Why a packet cannot be part of a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum SegmentError {
    /// It is not RMPP DATA with a segment number.
    #[error("the packet is not a numbered RMPP segment")]
    NotData,
    /// It lacks some of its data, or is longer than a packet.
    #[error("the segment is not the size of a whole packet")]
    WrongSize,
    /// Its headers differ in size from those of the other segments.
    #[error("the segment has other headers than the rest of its transfer")]
    OtherClass,
    /// It follows the last segment, or claims to be the last when a later one has arrived.
    #[error("a segment follows the one with the Last flag")]
    PastLast,
}
