//! Turns JSON into frames: what `-T json` writes, edited or not, or a few fields that a person typed.
//! `docs/json.md` has the rules.

mod frame;
mod network;
mod objects;
mod transfers;
mod tunnel;

use std::collections::{HashSet, VecDeque};
use std::io::Read;

use mad_codec::json::{Problem, body, fields, identity, layers, mad, node, value};
use mad_codec::{MadHeader, MadView, Registry, rmpp};

use super::text::Text;
use super::{Event, Input, Remark, Source};
use crate::spelling::suggestion;
use crate::{MAX_FRAME_LEN, Schema};
use layers::Layers;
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
    let mut encoder = Encoder { registry, ..Encoder::default() };
    std::iter::from_fn(move || {
        while encoder.events.is_empty() {
            let last = match objects.as_mut()?.next() {
                Ok(Some((line, node))) => match encoder.encode(line, &node) {
                    Ok(()) => continue,
                    Err(problem) => Some(Event::Fault(Remark::new(line, in_words(&problem)))),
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
    registry: &'static Registry,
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
        let layers = Layers::sort(self.registry, node.object()?)?;
        if !layers.has_mad() {
            self.without_mad += 1;
            return Ok(());
        }
        let (mad, mut warnings) = mad::build(&layers, &mut self.last_request_tid, MAX_FRAME_LEN)?;
        let packets = self.framer.packets(&layers, packets_of(mad, &layers)?)?;
        warnings.extend(self.transfers.check(&layers, &packets)?);
        warnings.extend(packets.iter().find_map(frame::erf_overflow));
        let why = "what the log did not give is encoded as a default, and then looks as if it was seen; `-w` on the log itself keeps the two apart";
        warnings.extend(layers.has("log").then(|| Problem::new(why).under("log")));
        let warnings = warnings.iter().map(in_words);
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

/// The problem, with the name that was probably meant.
fn in_words(problem: &Problem) -> String {
    let hint = problem.misspelled().map(|(wrong, names)| suggestion(wrong, names.iter().copied()));
    format!("{problem}{}", hint.unwrap_or_default())
}

/// With no length given, a MAD is a message that may take several packets.
fn packets_of(mad: Vec<u8>, layers: &Layers) -> Result<Vec<Vec<u8>>, Problem> {
    let max_len = MadHeader::max_mad_len(MadView::lenient(&mad).base_version());
    if mad.len() <= max_len || layers.get("mad").has("length") {
        return Ok(vec![mad]);
    }
    Ok(rmpp::segments(&mad).map_err(Problem::new)?.collect())
}
