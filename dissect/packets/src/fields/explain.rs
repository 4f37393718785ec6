//! What a number means when there is no packet around it.

mod constants;
mod selected;
mod status;

pub(crate) use constants::reject_reason;
pub use constants::{constant, named_value};
pub use selected::with_selector;
pub use status::ErrnoReading;

use super::Datum;
use super::summary::part;
use crate::Buffer;
use mad_codec::layout::{Meaning, Number, Scope, View};
use mad_codec::{Definition, Protocol, Registry};

/// The MADs that the number may have come from.
pub struct Context {
    /// The attributes that the MADs are read with.
    pub registry: &'static Registry,
    /// The protocols that they may belong to.
    pub protocols: Vec<Protocol>,
    /// The name of the attribute, if it is known.
    pub attribute: Option<String>,
}

/// One meaning, and the protocols in which the number has it. There are none if it always does.
pub struct Reading {
    /// The protocols in which the number means this.
    pub protocols: Vec<Protocol>,
    /// The meaning.
    pub words: String,
}

impl Context {
    /// Each protocol with its form of the attribute, or with none if no attribute was named.
    pub fn candidates(&self) -> impl Iterator<Item = (Protocol, Option<&'static Definition>)> {
        self.protocols.iter().filter_map(|&protocol| match &self.attribute {
            Some(name) => Some((protocol, Some(self.registry.attribute_named(protocol, name)?))),
            None => Some((protocol, None)),
        })
    }

    /// The meanings of a field's value.
    pub fn value(&self, number: &Number, value: u64) -> Vec<Reading> {
        let words = |scope: &Scope| {
            let mut words = String::new();
            _ = number.explain(value, scope, &mut words);
            if matches!(number.meaning, Meaning::Flags(_) | Meaning::Components) {
                words.replace('|', ", ")
            } else {
                words
            }
        };
        let mut general_scope = Scope::default();
        general_scope.registry = self.registry;
        let general = words(&general_scope);
        let particular = self.readings(|protocol, attribute| {
            let mut scope = general_scope;
            (scope.protocol, scope.attribute) = (Some(protocol), attribute);
            Some(words(&scope)).filter(|words| *words != general)
        });
        if particular.is_empty() && !general.is_empty() {
            vec![Reading { protocols: Vec::new(), words: general }]
        } else {
            particular
        }
    }

    /// The fields of an attribute modifier.
    pub fn modifier(&self, value: u32) -> Vec<Reading> {
        let bytes = value.to_be_bytes();
        self.readings(|_, attribute| {
            let view = View::at(attribute?.modifier?, &bytes, 0);
            let fields =
                view.items().filter(|item| item.bits > 1 || !item.value.is_zero()).map(|item| {
                    Buffer::string(|out| {
                        out.extend([&item.name.replace('_', " "), " "]);
                        Datum::from(item.value).push_to(out);
                        if let Datum::Number(number, value) = item.value.into() {
                            part(out, 0, " = ", |out| _ = number.explain(value, view.scope(), out));
                        }
                    })
                });
            Some(fields.collect::<Vec<_>>().join(", "))
        })
    }

    fn readings(
        &self,
        read: impl Fn(Protocol, Option<&'static Definition>) -> Option<String>,
    ) -> Vec<Reading> {
        let mut readings: Vec<Reading> = Vec::new();
        for (protocol, attribute) in self.candidates() {
            let Some(words) = read(protocol, attribute) else { continue };
            match readings.iter_mut().find(|reading| reading.words == words) {
                Some(reading) => reading.protocols.push(protocol),
                None => readings.push(Reading { protocols: vec![protocol], words }),
            }
        }
        readings
    }
}
