//! Makes a MAD for each layout that has not been seen.

use anyhow::Result;
use mad_codec::layout::{Format, Item, Meaning, Number, Table, Value, View};
use mad_codec::{Definition, Mad, MadView, Method, Protocol, Registry};
use mad_dissect::Frame;
use mad_dissect::link;

use crate::tables;

const NOTICE: u16 = 0x0002;

/// Past every trap number and device ID that selects a layout and has no name.
const VALUES_TO_TRY: u64 = 450;

#[derive(Default)]
pub struct Search {
    seen: Vec<&'static Table>,
}

impl Search {
    pub fn learn_frame(&mut self, frame: &Frame) {
        let link = link::parse(frame);
        link.layers(frame.data).for_each(|view| _ = self.learn_view(view));
        link.mad(frame.data).inspect(|mad| _ = self.learn(mad));
    }

    /// Notes the layouts in a MAD, and returns whether any is new.
    fn learn(&mut self, mad: &[u8]) -> bool {
        let mad = MadView::lenient(mad);
        let attributes = match mad.body() {
            mad_codec::Body::Attribute(item) => Some(item.views()),
            _ => None,
        };
        let views = mad.headers().chain(mad.modifier()).chain(attributes.into_iter().flatten());
        views.fold(false, |any, view| self.learn_view(view) | any)
    }

    fn learn_view(&mut self, view: View) -> bool {
        let is_new = !self.seen.contains(&view.table());
        self.seen.extend(is_new.then_some(view.table()));
        view.items().flat_map(|item| item.views()).fold(is_new, |any, it| self.learn_view(it) | any)
    }

    pub fn unreached(&self) -> Vec<&'static str> {
        let unseen = tables::all().into_iter().filter(|table| !self.seen.contains(table));
        unseen.map(|table| table.title).collect()
    }

    /// A request, with any response, for each layout that filling in an attribute and then changing
    /// one number can reach.
    pub fn missing_layouts(&mut self) -> Result<Vec<Vec<u8>>> {
        let mut mads = Vec::new();
        for protocol in Protocol::known() {
            for attribute in protocol.attributes() {
                let method = match (protocol, attribute.id) {
                    (_, NOTICE) if protocol.has_records() => Method::Report,
                    (_, NOTICE) => Method::Trap,
                    (Protocol::CommMgt, 0x10..) => Method::Send,
                    _ => Method::Get,
                };
                let request = filled(Mad::new(protocol, method, attribute.id))?;
                let request_bytes = request.encode()?;
                let is_asked = method == Method::Get;
                let carrier = if is_asked { filled(request.response())? } else { request.clone() };
                for (mut variant, changed) in self.variants(carrier.encode()?, attribute) {
                    if !is_whole(&variant) || !(self.learn(&variant) | self.learn(&request_bytes)) {
                        continue;
                    }
                    fill(&mut variant, changed);
                    let variant = Mad::decode(&variant)?.with_tid(mads.len() as u64 + 1);
                    let (tid, modifier) = (variant.header.tid, variant.header.attr_mod);
                    let asked =
                        is_asked.then(|| request.clone().with_tid(tid).with_modifier(modifier));
                    let answer = (!is_asked && method != Method::Send).then(|| variant.response());
                    for mad in [asked, Some(variant), answer].into_iter().flatten() {
                        mads.push(mad.encode()?);
                    }
                }
            }
        }
        Ok(mads)
    }

    /// The MAD itself and, if it can hold layouts that are not yet seen, the MAD with each number
    /// changed, with that number's offset. An Aggregate's members are left to their own MADs.
    fn variants(
        &self,
        mad: Vec<u8>,
        attribute: &Definition,
    ) -> impl Iterator<Item = (Vec<u8>, Option<usize>)> + use<> {
        let within = Registry::STANDARD.tables_within(attribute.response_layout());
        let mut changes = Vec::new();
        if attribute.name != "Aggregate"
            && within.iter().skip(1).any(|table| !self.seen.contains(table))
        {
            for (offset, leaf) in leaves(&mad) {
                let Leaf::Number(number) = leaf else { continue };
                let names = if let Meaning::Names(names) = number.meaning { names } else { &[] };
                let values =
                    (0..=VALUES_TO_TRY.min(number.max())).chain(names.iter().map(|it| it.value));
                changes.extend(values.map(|value| (number, offset, value)));
            }
        }
        let unchanged = std::iter::once((mad.clone(), None));
        unchanged.chain(changes.into_iter().filter_map(move |(number, offset, value)| {
            let mut changed = mad.clone();
            number.write(&mut changed, offset, value).then_some((changed, Some(offset)))
        }))
    }
}

enum Leaf {
    Number(&'static Number),
    Bytes(Format, usize),
}

/// The fields of the modifier and the attribute that are not reserved, by their offsets in bits.
fn leaves(mad: &[u8]) -> Vec<(usize, Leaf)> {
    fn descend(item: Item, found: &mut Vec<(usize, Leaf)>) {
        match item.value {
            Value::Number(number, _) => found.push((item.offset, Leaf::Number(number))),
            Value::Bytes(format, bytes) => {
                found.push((item.offset, Leaf::Bytes(format, bytes.len())))
            }
            Value::Struct(view) => view.items().for_each(|item| descend(item, found)),
            Value::List(list) => list.iter().take(4).for_each(|item| descend(item, found)),
        }
    }
    let (mad, mut found) = (MadView::lenient(mad), Vec::new());
    let modifier = mad.modifier().into_iter().flat_map(View::items);
    modifier.chain(mad.placed_attribute()).for_each(|item| descend(item, &mut found));
    found
}

/// Gives a small value, so that counts stay small, to each field that is zero but the one at `keep`.
fn fill(mad: &mut [u8], keep: Option<usize>) {
    // Each pass can uncover more fields.
    for _ in 0..3 {
        for (offset, leaf) in leaves(mad).into_iter().filter(|(offset, _)| Some(*offset) != keep) {
            match leaf {
                Leaf::Number(number) if number.read(mad, offset) != 0 => {}
                Leaf::Number(number) => _ = number.write(mad, offset, 1),
                Leaf::Bytes(_, 0) | Leaf::Bytes(Format::Route | Format::Hex | Format::Key, _) => {}
                Leaf::Bytes(Format::Text, _) => mad[offset / 8] = b'x',
                Leaf::Bytes(_, len) => mad[offset / 8 + len - 1] = 2,
            }
        }
    }
}

fn filled(mut mad: Mad) -> Result<Mad> {
    mad.data.fill(0);
    let mut bytes = mad.encode()?;
    bytes.resize(mad_codec::MadHeader::max_mad_len(mad.header.base_version), 0);
    fill(&mut bytes, None);
    let view = MadView::lenient(&bytes);
    let end = view.placed_attribute().map_or(view.data_offset(), |item| item.range().end);
    Ok(mad.with_modifier(view.attr_mod()).with_data(&bytes[view.data_offset()..end])?)
}

fn is_whole(mad: &[u8]) -> bool {
    let attribute = MadView::lenient(mad).placed_attribute();
    attribute.into_iter().flat_map(|item| item.views()).all(|view| view.check_len().is_ok())
}
