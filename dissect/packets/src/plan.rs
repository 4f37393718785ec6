//! Keeps what an output has worked out from a field table, so that no packet repeats that work.

mod memo;
mod piece;
mod recalled;
mod sampler;
mod template;

pub(crate) use piece::{Piece, Surround};
pub(crate) use sampler::Sampler;
pub(crate) use template::Template;

use std::ops::Range;
use std::sync::OnceLock;

use mad_codec::layout::{Count, Field, Format, Kind, View, is_zero};

use crate::Buffer;
use crate::fields::text;

/// A plan for each of some statics, such as tables. Each is made when it is first needed, and all
/// threads then read it without a lock. A program has only so many statics, which bounds this.
pub(crate) struct Plans<P, const SLOTS: usize = 512>([Link<P>; SLOTS]);

/// 2⁶⁴ over the golden ratio, which spreads numbers that lie at even distances.
const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

type Link<P> = OnceLock<Box<Entry<P>>>;

struct Entry<P> {
    address: usize,
    plan: P,
    next: Link<P>,
}

impl<P, const SLOTS: usize> Plans<P, SLOTS> {
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; SLOTS])
    }

    /// The plan for `subject`. `make` must not ask these same plans for another.
    #[inline(always)]
    pub fn get<T>(&self, subject: &'static T, make: impl Fn() -> P) -> &P {
        let address = std::ptr::from_ref(subject).addr();
        let first =
            &self.0[address.wrapping_mul(SCATTER as usize).rotate_left(SLOTS.ilog2()) % SLOTS];
        match first.get() {
            Some(entry) if entry.address == address => &entry.plan,
            _ => Self::find(first, address, make),
        }
    }

    #[inline(never)]
    fn find(mut link: &Link<P>, address: usize, make: impl Fn() -> P) -> &P {
        loop {
            let new = || Box::new(Entry { address, plan: make(), next: Link::new() });
            match &**link.get_or_init(new) {
                entry if entry.address == address => return &entry.plan,
                entry => link = &entry.next,
            }
        }
    }
}

/// Where a string of bytes lies. Most are zero, and a plan then needs no item for them.
pub(crate) struct FixedBytes(Range<usize>);

impl FixedBytes {
    /// That of a field whose bytes are all its own, and all in use.
    pub fn of(field: &Field) -> Option<Self> {
        let (Kind::Bytes(format), Count::One) = (field.kind, field.count) else { return None };
        (format != Format::Route && field.choice.is_none())
            .then_some(Self(field.offset / 8..(field.offset + field.bits) / 8))
    }

    /// Whether the view has them all, and they are zero.
    #[inline(always)]
    pub fn are_zero(&self, view: &View) -> bool {
        view.given().mask().is_none() && view.room().get(self.0.clone()).is_some_and(is_zero)
    }
}

/// Where a table of nibbles or bytes lies, such as one of lanes or ports.
pub(crate) struct SmallNumbers {
    bytes: Range<usize>,
    are_nibbles: bool,
}

impl SmallNumbers {
    /// That of a field of fixed length that fills its bytes.
    pub fn of(field: &Field) -> Option<Self> {
        let (Kind::Number(number), Count::Fixed(count)) = (field.kind, field.count) else {
            return None;
        };
        let (start, end) = (field.offset, field.offset + count * field.bits);
        let is_small = matches!(field.bits, 4 | 8) && count > 0 && !number.lsb_first;
        (is_small && (start | end).is_multiple_of(8))
            .then_some(Self { bytes: start / 8..end / 8, are_nibbles: field.bits == 4 })
    }

    /// Its bytes, if the view has them all.
    #[inline(always)]
    pub fn bytes<'a>(&self, view: &View<'a>) -> Option<&'a [u8]> {
        view.room().get(self.bytes.clone()).filter(|_| view.given().mask().is_none())
    }

    /// Appends the entries in those bytes, with commas between them.
    #[inline(always)]
    pub fn push(&self, bytes: &[u8], out: &mut Buffer) {
        if self.are_nibbles { text::push_nibbles(out, bytes) } else { text::push_bytes(out, bytes) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn each_subject_gets_its_own_plan_once_even_where_threads_share_a_slot() {
        static SUBJECTS: [u8; 9] = *b"123456789";
        let (plans, made) = (Plans::<u8, 2>::new(), AtomicUsize::new(0));
        let ask = |subject: &'static u8| {
            let make = || {
                made.fetch_add(1, Ordering::Relaxed);
                *subject
            };
            assert_eq!(plans.get(subject, make), subject);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| SUBJECTS.iter().rev().for_each(ask));
            SUBJECTS.iter().for_each(ask);
        });
        assert_eq!(made.into_inner(), SUBJECTS.len());
    }
}
