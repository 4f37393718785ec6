//! The frame that completes an RMPP transfer has its message twice: in the `rmpp.data` of the
//! segments, and whole. The segments are what is written, so this sees to it that the two agree.

use mad_codec::MadView;

use super::body::Body;
use super::fields::Writer;
use super::layers::Layers;
use super::node::Node;
use super::{Problem, value};
use crate::link;
use crate::source::Packet;
use crate::track::Seen;
use crate::track::reassembly::{Reassembler, Reassembly};

const DIFFERS: &str = "differs from the rmpp.data of its segments, so one of them was edited: \
    to write the segments, delete this layer; to write this layer, leave out the transfer's other \
    frames, and delete rmpp, mad.length and mad.trailing from this one";

const UNCHECKED: &str = "ignored, with any edit to it: only rmpp.data is written, and the other \
    segments are not all here to compare it with";

/// The transfers among the packets written so far.
#[derive(Default)]
pub(super) struct Transfers(Reassembler);

impl Transfers {
    /// Takes the packets that were made of `layers`, and returns any warning.
    pub fn check(
        &mut self,
        layers: &Layers,
        packets: &[Packet],
    ) -> Result<Option<Problem>, Problem> {
        let mut step = Reassembly::default();
        for packet in packets {
            let frame = packet.frame(frame_number(layers, "frame", "number").unwrap_or(0));
            let link = link::parse(&frame);
            let seen = Seen::new(layers.registry, &frame, &link);
            step = seen.and_then(|seen| self.0.observe(&seen)).unwrap_or_default();
        }
        let message = step.message().filter(|_| is_same_transfer(layers, &step));
        match (layers.reassembled, message.map(|bytes| layers.registry.view(bytes))) {
            (Some((layer, node)), Some(message)) if has_attribute(message, layers, layer, node) => {
                Ok(None)
            }
            (Some((layer, _)), Some(_)) => Err(Problem::new(DIFFERS).under(layer)),
            (Some((layer, _)), None) => Ok(Some(Problem::new(UNCHECKED).under(layer))),
            (None, message) => Ok(message.and_then(|message| compare_data(message, layers))),
        }
    }
}

fn frame_number(layers: &Layers, layer: &str, field: &str) -> Option<u64> {
    value::plain(layers.get(layer).get(field)?, 64).ok()
}

/// Where a filter has left frames out, the segments of two transfers with one TID can seem to be one.
fn is_same_transfer(layers: &Layers, step: &Reassembly) -> bool {
    let found = step.progress().map(|progress| progress.first_frame).filter(|&frame| frame != 0);
    let stated = frame_number(layers, "reassembly", "first_frame");
    found.zip(stated).is_none_or(|(found, stated)| found == stated)
}

/// Whether writing `node` in place of the message's attribute would change nothing.
fn has_attribute(message: MadView, layers: &Layers, layer: &str, node: &Node) -> bool {
    let Some(attribute) = message.placed_attribute() else { return false };
    let mut rewritten = message.bytes().to_vec();
    rewritten[attribute.range()].fill(0);
    let mut writer = Writer::new(layers.registry, &mut rewritten);
    let is_written = Body::of(layers).is_ok_and(|it| it.write_as(&mut writer, layer, node).is_ok());
    is_written
        && node.one_or_more().len() == attribute.views().count()
        && rewritten[message.data_range()] == *message.data()
}

/// A message with no layout can only be edited in its segments, so a difference there is no mistake.
fn compare_data(message: MadView, layers: &Layers) -> Option<Problem> {
    let given = layers.get("reassembly").get("data").filter(|_| layers.get("rmpp").has("data"))?;
    let is_same = value::hex(given).is_ok_and(|data| data == message.data());
    let why = "ignored, and differs from the rmpp.data of its segments, which is what is written";
    (!is_same).then(|| Problem::with("reassembly", "data", why))
}
