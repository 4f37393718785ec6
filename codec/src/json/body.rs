//! What follows a MAD's headers, and the fields of those that depend on it.

use crate::layout::{Count, Field, Layout, Scope, Table, Value};
use crate::{
    Definition, MAD_LEN, MadHeader, MadView, OPA_MAD_LEN, Protocol, RmppHeader, RmppType, SaHeader,
};
use alloc::{format, vec::Vec};

use super::fields::{self, ALIGNMENT, Place, Writer};
use super::layers::{Layers, Role};
use super::node::{Node, Object};
use super::{MAX_MESSAGE_LEN, Problem, names, value};

/// The most bytes that `sa.attr_offset` can give a record.
const MAX_RECORD_LEN: usize = ALIGNMENT * u16::MAX as usize;

pub struct Body<'a> {
    layers: &'a Layers<'a>,
    /// `mad.data` or `rmpp.data`, with the name of its layer.
    data: Option<(&'static str, Vec<u8>)>,
}

/// How much room a body needs.
#[derive(Default)]
struct Extent {
    len: usize,
    /// The distance between records, or 0.
    stride: usize,
}

/// The distance between records that the SA header gives.
fn stated_stride(mad: MadView) -> Option<usize> {
    let words = mad.class_header()?.get(SaHeader::ATTR_OFFSET)?;
    (words > 0).then_some(ALIGNMENT * usize::from(words))
}

impl<'a> Body<'a> {
    pub fn of(layers: &'a Layers<'a>) -> Result<Self, Problem> {
        let opaque = layers.read("mad", "data", value::hex)?.map(|data| ("mad", data));
        let segment = layers.read("rmpp", "data", value::hex)?.map(|data| ("rmpp", data));
        if opaque.is_some() && (segment.is_some() || layers.attribute.is_some()) {
            let other = layers.attribute.map_or("rmpp.data", |(layer, _)| layer);
            return Err(Problem::with("mad", "data", format!("{other} gives the same bytes")));
        }
        Ok(Self { layers, data: opaque.or(segment) })
    }

    /// The natural length of a MAD that has these headers. In a class with RMPP it may be that of
    /// a whole message.
    pub fn mad_len(&self, headers: MadView) -> Result<usize, Problem> {
        let max = MadHeader::max_mad_len(headers.base_version());
        let needed = headers.data_offset() + self.extent(headers)?.len;
        if needed > max && headers.headers().any(|header| header.table().name == "rmpp") {
            return Ok(needed);
        }
        if headers.base_version() != MadHeader::OPA_VERSION {
            return Ok(max);
        }
        let trailing = self.layers.read("mad", "trailing", value::hex)?;
        Ok((needed.next_multiple_of(ALIGNMENT) + trailing.map_or(0, |bytes| bytes.len())).min(max))
    }

    fn extent(&self, mad: MadView) -> Result<Extent, Problem> {
        let Some((layer, node)) = self.layers.attribute else {
            // A request has room for its attribute, even if it gives no field.
            let implied = mad.definition().and_then(|attribute| attribute.request_layout());
            let implied = implied.filter(|_| !mad.is_response() && !mad.is_rmpp_control());
            let len =
                self.data.as_ref().map(|(_, data)| data.len()).or(implied.map(|table| table.len));
            return Ok(Extent { len: len.unwrap_or(0), stride: 0 });
        };
        let table = layout(mad, layer, node)?;
        let entries = node.one_or_more();
        let (mut sum, mut longest, mut scratch) = (0usize, table.len, Vec::new());
        for entry in entries {
            let len = needed(table, mad.scope(), entry, &mut scratch);
            (sum, longest) =
                (sum.saturating_add(len.next_multiple_of(ALIGNMENT)), longest.max(len));
        }
        let stride = stated_stride(mad).unwrap_or(longest.next_multiple_of(ALIGNMENT));
        let len = if mad.is_table() { entries.len().saturating_mul(stride) } else { sum };
        if len > MAX_MESSAGE_LEN {
            let why = format!("over the limit of {} MiB for a message", MAX_MESSAGE_LEN >> 20);
            return Err(Problem::new(why).under(layer));
        }
        Ok(Extent { len, stride })
    }

    pub fn write(&self, writer: &mut Writer) -> Result<(), Problem> {
        self.lengths(writer)?;
        if let Some((layer, node)) = self.layers.attribute {
            return self.write_as(writer, layer, node);
        }
        let Some((layer, data)) = &self.data else { return Ok(()) };
        let mad = writer.mad();
        let mut room = mad.data_range();
        if mad.rmpp().is_some() {
            room.end = mad.bytes().len();
        }
        // JSON from before a class was known has that class's header as part of the data.
        let after_base = MadHeader::LEN..mad.bytes().len().min(MAD_LEN);
        let has_class_header = self.layers.names(Role::Header).any(|name| name != "mad");
        if !has_class_header && data.len() > room.len() && data.len() == after_base.len() {
            room = after_base;
        }
        let room = &mut writer.bytes[room];
        value::spare(room, data).map_err(|problem| problem.under("data").under(layer))?;
        room[..data.len()].copy_from_slice(data);
        Ok(())
    }

    /// Writes `node` as the attribute that is shown as `layer`.
    pub fn write_as(&self, writer: &mut Writer, layer: &str, node: &Node) -> Result<(), Problem> {
        let table = layout(writer.mad(), layer, node)?;
        self.attribute(writer, table, node).map_err(|problem| problem.under(layer))
    }

    /// Fills in `sa.attr_offset` and `rmpp.payload_length`.
    fn lengths(&self, writer: &mut Writer) -> Result<(), Problem> {
        let (rmpp, sa) = (self.layers.get("rmpp"), self.layers.get("sa"));
        let mad = writer.mad();
        let needs_stride =
            mad.protocol().has_records() && mad.is_response() && !sa.has("attr_offset");
        let needs_length = mad.rmpp().is_some_and(|own| own.r#type == RmppType::Data && own.last)
            && !rmpp.has("payload_length");
        if !needs_stride && !needs_length {
            return Ok(());
        }
        let Extent { len, stride } = self.extent(mad)?;
        let payload_length = mad.data_offset() + len - RmppHeader::PAYLOAD_OFFSET;
        if let Some(place) = writer.header("sa").filter(|_| needs_stride) {
            writer.put(place, "attr_offset", (stride / ALIGNMENT) as u64);
        }
        if let Some(place) = writer.header("rmpp").filter(|_| needs_length) {
            writer.put(place, "payload_length", payload_length as u64);
        }
        Ok(())
    }

    fn attribute(
        &self,
        writer: &mut Writer,
        table: &'static Table,
        node: &Node,
    ) -> Result<(), Problem> {
        let mad = writer.mad();
        if mad.is_segment() {
            return Err(Problem::new("a segment has only bytes: give rmpp.data"));
        }
        if mad.is_rmpp_control() {
            return Err(Problem::new("this type of RMPP packet has no data"));
        }
        let placed = mad.placed_attribute().ok_or_else(fields::no_room)?;
        if placed.name != table.name {
            let why = format!("with this method and status, the layer is {}", placed.name);
            return Err(Problem::new(why));
        }
        let (data, count) = (mad.data_range(), node.one_or_more().len());
        let has_stated_length = mad.is_table() && mad.rmpp().is_some();
        let is_list = matches!(placed.value, Value::List(_));
        let is_records = is_list && mad.protocol().has_records();
        let stride = match (is_list, is_records) {
            (false, _) => node.object().map(|_| Some(data.len()))?,
            (_, false) => None,
            _ if mad.is_table() => stated_stride(mad),
            _ if count > 1 => {
                return Err(Problem::new(
                    "only a GetTableResp or GetMultiResp has several records",
                ));
            }
            _ => Some(data.len()),
        };
        let is_blocks = is_list && !is_records;
        let needs_count = is_blocks && !self.layers.get("mad").has("attr_mod");
        if needs_count && let Some(modifier) = mad.modifier().map(Place::of) {
            count_blocks(writer, modifier, self.layers.get("modifier"), count);
        }

        let first = Place { table, start: data.start, end: data.end, scope: writer.mad().scope() };
        writer.written.clear();
        writer.attributes(first, stride, node)?;
        if is_blocks && blocks(writer.mad()) < count {
            let why =
                format!("has {count} blocks, and the modifier counts {}", blocks(writer.mad()));
            return Err(Problem::new(why));
        }
        // Records that differ in size can be counted only once they are written.
        let spare = if has_stated_length { blocks(writer.mad()).saturating_sub(count) } else { 0 };
        if spare > 0 {
            let why = format!(
                "the table's length leaves room for {spare} more, which will read back as zeros; delete rmpp.payload_length to have it worked out"
            );
            writer.warnings.push(Problem::new(why).under(table.name));
        }
        if is_records {
            self.component_mask(writer, table, data.start);
        }
        Ok(())
    }

    /// A query selects the fields that it gives.
    fn component_mask(&self, writer: &mut Writer, record: &'static Table, start: usize) {
        let mad = writer.mad();
        let is_query = !mad.is_response() && mad.protocol() != Protocol::OpaPerfAdm;
        let given = self.layers.get("sa");
        let Some(place) = writer.header("sa").filter(|_| is_query && !given.has("component_mask"))
        else {
            return;
        };
        let written = || writer.written.iter().map(|it| it.start - 8 * start..it.end - 8 * start);
        let mut mask = 0;
        record.for_each_component(&mut |component| {
            if written().any(|bits| component.overlaps(bits)) {
                mask |= component.mask;
            }
        });
        writer.put(place, "component_mask", mask);
    }
}

fn blocks(mad: MadView) -> usize {
    mad.placed_attribute().map_or(0, |item| item.views().count())
}

/// Sets the field of the modifier that counts blocks, if it is left out. It is the one that can
/// make two of them: a count of 0 also brings one block, but senders say 1.
fn count_blocks(writer: &mut Writer, modifier: Place, given: Object, count: usize) {
    let (registry, mut trial) = (writer.mad().registry(), writer.bytes.to_vec());
    trial.resize(2 * OPA_MAD_LEN, 0);
    if let Some(field) = Writer::new(registry, &mut trial)
        .solve(modifier, given, &[2], |mad| blocks(registry.view(mad)) >= 2)
    {
        writer.put(modifier, field.name, count as u64);
    }
}

/// The layout that is shown as `layer`. A redirect has one that is not its attribute's.
fn layout(mad: MadView, layer: &str, node: &Node) -> Result<&'static Table, Problem> {
    let own = mad.layout();
    if let Some(table) = own.filter(|table| table.name == layer) {
        // The usual layout's fields can be given whichever the modifier calls for.
        let is_given = |it: &&Table| node.object().is_ok_and(|node| node.has(it.fields[0].name));
        let varies = |it: &&Definition| it.variant_layout(mad.attr_mod()).is_some();
        let usual = mad.definition().filter(varies).and_then(Definition::response_layout);
        return Ok(usual.filter(is_given).unwrap_or(table));
    }
    if mad.is_response() && mad.status().is_redirect() {
        let mut tables = names::shown_as(mad.registry(), mad.protocol(), layer)
            .into_iter()
            .flat_map(Definition::layouts);
        if let Some(table) = tables.find(|table| table.name == layer) {
            return Ok(table);
        }
    }
    let (protocol, method) = (mad.protocol(), mad.method());
    let attribute = mad
        .definition()
        .map_or_else(|| format!("{:#06x}", mad.attr_id()), |known| known.name.into());
    let has =
        own.map_or("no layout, only mad.data".into(), |table| format!("the layer {}", table.name));
    Err(Problem::new(format!("a {protocol} {method} of {attribute} has {has}")).under(layer))
}

/// Bytes that one attribute takes. Where that depends on its fields it is written on trial, and any
/// mistake is left for the real write to report.
pub fn needed(table: &'static Table, scope: Scope, entry: &Node, scratch: &mut Vec<u8>) -> usize {
    let is_fixed = |field: &Field| matches!(field.count, Count::One | Count::Fixed(_));
    let Some(object) = entry.object().ok().filter(|_| !table.fields.iter().all(is_fixed)) else {
        return table.len;
    };
    scratch.resize(MAX_RECORD_LEN, 0);
    let place = Place { table, start: 0, end: MAX_RECORD_LEN, scope };
    // Such a table has no count, and takes whatever room there is.
    let is_elastic = place.view(scratch).needed() > MAX_RECORD_LEN / 2;
    let mut writer = Writer::new(scope.registry, scratch);
    _ = writer.layout(place, object, &[Field::PADDING.name]);
    let written =
        writer.written.iter().map(|bits| bits.end.div_ceil(8)).fold(table.len, usize::max);
    let len = if is_elastic { written } else { place.view(scratch).range().len().max(written) };
    scratch[..len].fill(0);
    len
}
