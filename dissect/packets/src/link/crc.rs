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
    pub(super) is_observed: bool,
}

impl Crc {
    /// Puts `value` in the checksum's place in `frame`.
    pub(crate) fn store(&self, value: u32, frame: &mut [u8]) {
        frame[self.range.clone()].copy_from_slice(&value.to_be_bytes()[4 - self.range.len()..]);
    }

    /// Whether it is right, wrong, made up, or was never filled in.
    #[inline]
    pub fn verdict(&self) -> Verdict {
        match self.found {
            found if found == self.computed && self.is_observed => Verdict::Correct,
            found if found == self.computed => Verdict::Computed,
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
    /// maddump made it up, so it says nothing of the packet that was sent.
    Computed,
}

impl Verdict {
    /// The verdict in one word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::Absent => "absent",
            Self::Computed => "computed",
        }
    }
}
