//! Which rows of a pane are on the screen.

use std::ops::Range;

/// How far a pane moves sideways at a time.
const SHIFT_STEP: i16 = 8;

#[derive(Default)]
pub struct Scroll {
    pub top: usize,
    /// The columns that are cut off on the left.
    pub shift: u16,
    /// The height when the pane was last drawn.
    pub height: usize,
}

impl Scroll {
    /// The rows to draw, out of `len`. They include as much of `wanted` as fits: by the least move
    /// if it is near, or else in the middle.
    pub fn window(
        &mut self,
        height: u16,
        len: usize,
        wanted: Option<Range<usize>>,
    ) -> Range<usize> {
        self.height = height.into();
        if let Some(wanted) = wanted {
            let end = wanted.end.min(wanted.start + self.height);
            let least = self.top.max(end.saturating_sub(self.height)).min(wanted.start);
            self.top = if least.abs_diff(self.top) > self.height {
                wanted.start.saturating_sub((self.height + wanted.start - end) / 2)
            } else {
                least
            };
        }
        self.top = self.top.min(len.saturating_sub(self.height));
        self.top..len.min(self.top + self.height)
    }

    pub fn shift_by(&mut self, steps: i16) {
        // Paragraph adds the pane's width to the shift, which must not overflow.
        self.shift = self.shift.saturating_add_signed(steps * SHIFT_STEP).min(u16::MAX / 2);
    }
}

/// The row `delta` away from `row`, among `len` rows.
pub fn moved(row: usize, delta: isize, len: usize) -> usize {
    row.saturating_add_signed(delta).min(len.saturating_sub(1))
}
