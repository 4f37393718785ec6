//! Turns JSON into frames: what `-T json` writes, edited or not, or a few fields that a person typed.
//! `docs/json.md` has the rules.

mod body;
mod fields;
mod frame;
mod identity;
mod layers;
mod mad;
mod network;
mod node;
mod objects;
mod retired;
mod transfers;
mod tunnel;
mod value;

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::io::Read;

use mad_codec::Registry;

use super::text::Text;
use super::{Event, Input, Remark, Source, quoted};
use crate::Schema;
use layers::{Layers, Roles};
use node::Node;
use objects::Objects;

/// The packets that [`read`] finds, as a source.
pub fn open(schema: &Schema, input: Input) -> Box<dyn Source> {
    let registry = schema.registry();
    Text::open(input, "gives no packet", |input| read(registry, input))
}

/// Reads packets from `input`, up to and including the first fault. They may have any attribute of
/// `registry`.
pub fn read(registry: &'static Registry, input: impl Read) -> impl Iterator<Item = Event> {
    let mut objects = Some(Objects::new(input));
    let mut encoder = Encoder { roles: Roles::new(registry), ..Encoder::default() };
    std::iter::from_fn(move || {
        while encoder.events.is_empty() {
            let last = match objects.as_mut()?.next() {
                Ok(Some((line, node))) => match encoder.encode(line, &node) {
                    Ok(()) => continue,
                    Err(problem) => Some(Event::Fault(Remark::new(line, problem))),
                },
                Ok(None) => encoder.closing_note().map(Event::Note),
                Err(fault) => Some(Event::Fault(fault)),
            };
            objects = None;
            encoder.events.extend(last);
        }
        encoder.events.pop_front()
    })
}

#[derive(Default)]
struct Encoder {
    roles: Roles,
    events: VecDeque<Event>,
    /// For MADs that give no TID: each request has the next one, which a response repeats.
    last_request_tid: u64,
    framer: frame::Framer,
    transfers: transfers::Transfers,
    /// Each warning is given once. The field tables bound how many there are.
    warned: HashSet<String>,
    objects: u64,
    without_mad: u64,
}

impl Encoder {
    fn encode(&mut self, line: u64, node: &Node) -> Result<(), Problem> {
        self.objects += 1;
        let layers = Layers::sort(&self.roles, node.object()?)?;
        if !layers.has_mad() {
            self.without_mad += 1;
            return Ok(());
        }
        let (mads, mut warnings) = mad::build(&layers, &mut self.last_request_tid)?;
        let packets = self.framer.packets(&layers, mads)?;
        warnings.extend(self.transfers.check(&layers, &packets)?);
        warnings.extend(packets.iter().find_map(frame::erf_overflow));
        let why = "what the log did not give is encoded as a default, and then looks as if it was seen; `-w` on the log itself keeps the two apart";
        warnings.extend(layers.has("log").then(|| Problem::new(why).under("log")));
        let warnings = warnings.iter().map(Problem::to_string);
        let warnings = warnings.filter(|warning| self.warned.insert(warning.clone()));
        self.events.extend(warnings.map(|warning| Event::Note(Remark::new(line, warning))));
        self.events.extend(packets.into_iter().map(Event::Packet));
        Ok(())
    }

    fn closing_note(&self) -> Option<Remark> {
        let frames = match self.without_mad {
            0 if self.objects == 0 => {
                return Some(Remark::new(0, "has no JSON objects"));
            }
            0 => return None,
            1 => "1 frame that has".into(),
            count => format!("{count} frames that have"),
        };
        Some(Remark::new(0, format!("left out {frames} no MAD")))
    }
}

/// What is wrong with a value, and the path to it.
#[derive(Debug)]
struct Problem {
    /// Each step starts with `.` or `[`.
    path: String,
    text: String,
}

impl Problem {
    fn new(text: impl ToString) -> Self {
        Self { path: String::new(), text: text.to_string() }
    }

    /// A problem with one field of a layer.
    fn with(layer: &str, field: &str, text: impl ToString) -> Self {
        Self::new(text).under(field).under(layer)
    }

    /// The same problem, seen from the object in which it has this key.
    fn under(self, key: &str) -> Self {
        let is_plain = (1..64).contains(&key.len())
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let key = if is_plain { key.into() } else { quoted(key) };
        Self { path: format!(".{key}{}", self.path), ..self }
    }

    /// The same problem, seen from the list in which it has this index.
    fn at(self, index: usize) -> Self {
        Self { path: format!("[{index}]{}", self.path), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.strip_prefix('.') {
            Some(path) => write!(f, "{path}: {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}
