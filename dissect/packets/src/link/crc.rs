//! A checksum, and whether it is right.

use std::ops::Range;

/// A checksum in a frame. The numbers have their bytes in wire order, as Wireshark shows them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Crc {
    /// What the frame holds.
    pub found: u32,
    /// What it should hold.
    pub computed: u32,
    /// Where it lies in the frame.
    pub range: Range<usize>,
}

impl Crc {
    /// Puts `value` in the checksum's place in `frame`.
    pub(crate) fn store(&self, value: u32, frame: &mut [u8]) {
        frame[self.range.clone()].copy_from_slice(&value.to_be_bytes()[4 - self.range.len()..]);
    }

    /// Whether it is right, wrong, or was never filled in.
    #[inline]
    pub fn verdict(&self) -> Verdict {
        match self.found {
            found if found == self.computed => Verdict::Correct,
            0 => Verdict::Absent,
            _ => Verdict::Wrong,
        }
    }
}

/// What a checksum says of its packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The packet is as it was sent.
    Correct,
    /// The packet was damaged.
    Wrong,
    /// It is zero: the packet was captured before the hardware filled it in.
    Absent,
}

impl Verdict {
    /// The verdict in one word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::Absent => "absent",
        }
    }
}
