//! Selects packets with an expression in Wireshark's display-filter language, which
//! `docs/filters.md` describes.

mod ambiguity;
mod compile;
mod date;
mod error;
mod literal;
mod pattern;
mod predicate;
mod syntax;

pub use error::Error;

use crate::fields::{Packet, Schema, Selector};
use predicate::{Condition, Predicate};

/// The longest filter, in bytes.
const MAX_LEN: usize = 1 << 20;

/// The deepest nesting of parentheses and negations.
const MAX_DEPTH: usize = 64;

/// A logical expression over tests of type `T`.
enum Logic<T> {
    Any(Vec<Self>),
    /// An odd number of them hold.
    Odd(Vec<Self>),
    All(Vec<Self>),
    Not(Box<Self>),
    Test(T),
}

/// A compiled filter.
pub struct Filter(Logic<Predicate>);

impl Filter {
    /// Compiles `text`, which may name any field of `schema`. An empty filter selects everything.
    pub fn compile(schema: &Schema, text: &str) -> Result<Self, Error> {
        let compiled = syntax::parse(text).and_then(|parsed| compile::logic(schema, parsed));
        compiled.map(Self).map_err(|mistake| Error::new(text, mistake))
    }

    /// Whether the filter selects `packet`.
    #[inline]
    pub fn matches(&self, packet: &Packet) -> bool {
        self.0.holds(packet)
    }

    /// Whether any of its fields [reads the name of a node](Selector::reads_names).
    pub fn reads_names(&self) -> bool {
        self.0.has_field(Selector::reads_names)
    }

    /// Whether any of its fields [needs tracking](Selector::reads_tracked).
    pub fn reads_tracked(&self) -> bool {
        self.0.has_field(Selector::reads_tracked)
    }
}

impl Logic<Predicate> {
    fn has_field(&self, is_wanted: fn(&Selector) -> bool) -> bool {
        match self {
            Self::Any(parts) | Self::Odd(parts) | Self::All(parts) => {
                parts.iter().any(|part| part.has_field(is_wanted))
            }
            Self::Not(part) => part.has_field(is_wanted),
            Self::Test(Predicate { operand, condition, .. }) => {
                is_wanted(&operand.selector)
                    || matches!(condition, Condition::CompareField(_, other) if is_wanted(other))
            }
        }
    }

    /// Most parts are tests, which so cost no call of their own.
    #[inline(always)]
    fn holds(&self, packet: &Packet) -> bool {
        if let Self::Test(test) = self { test.holds(packet) } else { self.parts_hold(packet) }
    }

    fn parts_hold(&self, packet: &Packet) -> bool {
        match self {
            Self::Any(parts) => parts.iter().any(|part| part.holds(packet)),
            Self::Odd(parts) => parts.iter().fold(false, |odd, part| odd != part.holds(packet)),
            Self::All(parts) => parts.iter().all(|part| part.holds(packet)),
            Self::Not(part) => !part.holds(packet),
            Self::Test(test) => test.holds(packet),
        }
    }
}
