//! Why an input could not be read.

use std::{fmt, io};

use crate::MAX_FRAME_LEN;
use crate::spelling::count;

/// An input that cannot be read, or read no further.
#[derive(Debug)]
pub struct Error {
    pub(super) name: String,
    pub(super) position: Option<Position>,
    pub(super) cause: Cause,
}

/// The record at which reading stopped. The offset counts uncompressed bytes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub record: u64,
    pub offset: u64,
}

impl Error {
    /// An error in the input that messages call `name`.
    pub fn new(name: &str, cause: impl Into<Cause>) -> Self {
        Self { name: name.into(), position: None, cause: cause.into() }
    }

    /// What was wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Itself or, if it stands for [several](Cause::Several), each of those.
    pub fn each(&self) -> &[Self] {
        if let Cause::Several(errors) = &self.cause { errors } else { std::slice::from_ref(self) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.name)?;
        if let Some(Position { record, offset }) = self.position {
            write!(f, "record {record} at byte {offset}: ")?;
        }
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}

/// What was wrong with an input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not open or read it, or its compression is damaged.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a directory.
    #[error("is a directory, not a capture")]
    Directory,
    /// It has no bytes.
    #[error("is empty")]
    Empty,
    /// It is text with no line of a known log.
    #[error(
        "is text, not a capture, and has no line that OpenSM, a diagnostic tool or the kernel logs of a MAD; `maddump decode` reads hex dumps"
    )]
    Text,
    /// It is text that gives no packet. The words say what was looked for.
    #[error("{0}")]
    NoPacket(&'static str),
    /// It is text that was read to its end, but with this many faults.
    #[error("{} could not be read", count(*.0, "part"))]
    Faults(u64),
    /// It is an archive, or has a compression that is not read. The text says which.
    #[error("is {0}: unpack it first")]
    Packed(&'static str),
    /// It is in no format known here.
    #[error(
        "is not a capture: expected pcap, pcapng or ERF, plain or in gzip, zstd, xz, bzip2 or lz4"
    )]
    NotACapture,
    /// It ends this many bytes into its file header.
    #[error("cut short: the capture ends {0} bytes into its file header")]
    CutHeader(usize),
    /// It ends this many bytes into a record.
    #[error("cut short: the capture ends {0} bytes into this record")]
    CutRecord(usize),
    /// A frame of this length is over [`MAX_FRAME_LEN`].
    #[error("claims a frame of {0} bytes, over the limit of {limit} KiB", limit = MAX_FRAME_LEN / 1024)]
    FrameTooLong(usize),
    /// It is one of more files than this that a merge would have to have open at once.
    #[error("is left out: at most {0} files may overlap in time, and mergecap can join some first")]
    TooManyAtOnce(usize),
    /// It is a merge, of which these files could not be read whole.
    #[error("{} could not be read whole:{}", count(.0.len(), "file"), String::from_iter(.0.iter().map(|it| format!("\n  {it}"))))]
    Several(Vec<Error>),
    /// A record breaks the rules of its format, or a limit.
    #[error("{0}")]
    Malformed(String),
}
