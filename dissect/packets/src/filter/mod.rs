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

use crate::fields::{Packet, Schema};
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

    /// Whether any of its fields [reads the name of a node](crate::fields::Selector::reads_names).
    pub fn reads_names(&self) -> bool {
        self.0.reads_names()
    }
}

impl Logic<Predicate> {
    fn reads_names(&self) -> bool {
        match self {
            Self::Any(parts) | Self::Odd(parts) | Self::All(parts) => {
                parts.iter().any(Self::reads_names)
            }
            Self::Not(part) => part.reads_names(),
            Self::Test(Predicate { operand, condition, .. }) => {
                operand.selector.reads_names()
                    || matches!(condition, Condition::CompareField(_, other) if other.reads_names())
            }
        }
    }

    fn holds(&self, packet: &Packet) -> bool {
        match self {
            Self::Any(parts) => parts.iter().any(|part| part.holds(packet)),
            Self::Odd(parts) => parts.iter().fold(false, |odd, part| odd != part.holds(packet)),
            Self::All(parts) => parts.iter().all(|part| part.holds(packet)),
            Self::Not(part) => !part.holds(packet),
            Self::Test(test) => test.holds(packet),
        }
    }
}
