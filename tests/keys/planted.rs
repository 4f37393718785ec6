//! MADs with a key in each key field. They are found from the field tables, so a new layout is
//! among them.

use crate::nvidia::traps::nvidia_notice;
use mad_codec::ib::common::Notice;
use mad_codec::ib::nvidia::{MlnxRegisterAccess, MlnxRegisterId};
use mad_codec::layout::{Field, Kind, Sensitivity, Table, View};
use mad_codec::opa::common::OpaNotice;
use mad_codec::opa::smp::OpaAggregate;
use mad_codec::{
    Attribute, ClassHeader, Definition, Layout, Mad, MadView, Method, Protocol, Route, Status, rmpp,
};
use std::collections::BTreeSet;
use std::ops::Range;

/// A layout's title and a field's name.
type Name = (&'static str, &'static str);

const INVALID_FIELD: Status = Status(0x1c);

/// The name counts too, so that a key that was declared as plain bytes is found.
fn is_key(field: &Field) -> bool {
    field.sensitivity == Some(Sensitivity::Key) || (field.name.ends_with("_key") && field.bits > 32)
}

fn declared(table: &'static Table, names: &mut BTreeSet<Name>) {
    for field in table.fields {
        names.extend(is_key(field).then_some((table.title, field.name)));
        if let Kind::Struct(inner) = field.kind {
            declared(inner, names);
        }
        let held = field
            .choice
            .iter()
            .flat_map(|choice| choice.candidates(mad_codec::Registry::STANDARD, table));
        held.for_each(|(inner, _)| declared(inner, names));
    }
}

/// The keys in these layouts, and their bytes.
fn keys_in<'a>(views: impl Iterator<Item = View<'a>>) -> Vec<(Name, Range<usize>)> {
    let mut keys = Vec::new();
    for view in views {
        for item in view.items() {
            if is_key(item.field) && item.name == item.field.name {
                keys.push(((view.table().title, item.name), item.range()));
            }
            keys.extend(keys_in(item.views().collect::<Vec<_>>().into_iter()));
        }
    }
    keys
}

fn keys_of(mad: &[u8]) -> Vec<(Name, Range<usize>)> {
    let mad = MadView::lenient(mad);
    let data = mad.placed_attribute().into_iter().flat_map(|item| item.views());
    keys_in(mad.headers().chain(data))
}

fn with_keys(mad: &Mad, key: &[u8]) -> Vec<u8> {
    let mut bytes = mad.encode().unwrap();
    for (_, range) in keys_of(&bytes) {
        bytes[range].iter_mut().zip(key.iter().cycle()).for_each(|(byte, key)| *byte = *key);
    }
    bytes
}

/// The data that makes an attribute hold each of the layouts that it can.
fn contents(protocol: Protocol, attribute: &Definition) -> Vec<Vec<u8>> {
    let traps = 0..=300u16;
    match attribute.response_layout() {
        Some(table) if table == Notice::TABLE => traps
            .map(|trap| Notice { is_generic: true, trap_number: trap.into(), ..Notice::default() })
            .chain([0, 1300, 1308, 1309, 1600].map(|trap| nvidia_notice(trap, &[])))
            .map(|notice| notice.encode().unwrap()[..table.min_len].to_vec())
            .collect(),
        Some(table) if table == OpaNotice::TABLE => traps
            .map(|trap| OpaNotice {
                is_generic: true,
                trap_number: trap.into(),
                ..OpaNotice::default()
            })
            .map(|notice| notice.encode().unwrap())
            .collect(),
        Some(table) if table == MlnxRegisterAccess::TABLE => {
            let (register_id, register_type) = ("MCIA".parse::<MlnxRegisterId>().unwrap(), 3);
            vec![
                MlnxRegisterAccess { register_id, register_type, ..Default::default() }
                    .encode()
                    .unwrap(),
            ]
        }
        _ if protocol == Protocol::OpaSubn && attribute.id == OpaAggregate::ID => (protocol
            .attributes())
        .map(|member| OpaAggregate {
            attr_id: member.id,
            length: 64,
            data: vec![0; 512],
            ..OpaAggregate::default()
        })
        .map(|member| member.encode().unwrap())
        .collect(),
        table => vec![vec![0; table.map_or(0, |table| table.len)]],
    }
}

/// A Set for each different group of key fields that a class can carry, with all else zero.
fn sets() -> Vec<Mad> {
    let (mut sets, mut expected, mut reached) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    mad_codec::header_tables().for_each(|table| declared(table, &mut expected));
    for protocol in Protocol::known() {
        let mut seen = BTreeSet::new();
        for attribute in protocol.attributes() {
            let layouts = attribute.layouts();
            layouts.for_each(|table| declared(table, &mut expected));
            let blank = Mad::new(protocol, Method::Set, attribute.id);
            let filled = contents(protocol, attribute)
                .into_iter()
                .flat_map(|data| blank.clone().with_data(data));
            let routed = filled.flat_map(|set| [set.clone().along(Route::default()), set]);
            // Only SMPs have routes.
            for set in routed.filter(|set| set.encode().is_ok()) {
                let keys = keys_of(&set.encode().unwrap());
                let places: Vec<_> =
                    keys.iter().map(|(name, range)| (*name, range.start)).collect();
                if !keys.is_empty() && seen.insert(places) {
                    reached.extend(keys.into_iter().map(|(name, _)| name));
                    sets.push(set);
                }
            }
        }
    }
    assert_eq!(reached, expected, "`contents` must make each layout that has a key");
    assert!(reached.len() >= 20, "{reached:?}");
    sets
}

/// Requests that select every field, their responses and failures, and traps.
pub fn whole(key: &[u8]) -> Vec<Vec<u8>> {
    let mut mads = Vec::new();
    for mut request in sets() {
        if let ClassHeader::Sa(sa) = &mut request.class_header {
            sa.component_mask = u64::MAX;
        }
        let asks = if request.rmpp.is_some() { Method::GetTable } else { Method::Get };
        for (method, status) in [
            (Method::Set, Status::SUCCESS),
            (Method::Set, INVALID_FIELD),
            (asks, INVALID_FIELD),
            (Method::Trap, Status::SUCCESS),
        ] {
            (request.header.method, request.header.tid) = (method, mads.len() as u64);
            mads.extend(
                [&request, &request.response().with_status(status)].map(|mad| with_keys(mad, key)),
            );
        }
    }
    mads
}

/// Each Set, ending one byte before the end of each key.
pub fn cut(key: &[u8]) -> Vec<Vec<u8>> {
    let cuts = |set: Vec<u8>| {
        keys_of(&set).into_iter().map(move |(_, range)| set[..range.end - 1].to_vec())
    };
    sets().iter().map(|set| with_keys(set, key)).flat_map(cuts).collect()
}

/// A table of each record: whole, without its first segment, and without its last.
pub fn segmented(key: &[u8]) -> Vec<Vec<u8>> {
    let (mut mads, mut straddles) = (Vec::new(), false);
    for mut table in sets() {
        let attribute = table.protocol().attribute(table.header.attr_id).unwrap();
        let Some(record) = attribute.response_layout().filter(|_| attribute.is_record()) else {
            continue;
        };
        let ClassHeader::Sa(sa) = &mut table.class_header else { continue };
        let stride = record.len.next_multiple_of(8);
        sa.attr_offset = (stride / 8) as u16;
        table.header.method = Method::GetTableResp;
        let len = if table.protocol().is_omni_path() { 5000 } else { 1200usize };
        let table = table.with_data(vec![0; len.next_multiple_of(stride)]).unwrap();
        for (first, lost) in [(0, 0), (1, 0), (0, 1)] {
            let message = with_keys(&table.clone().with_tid(mads.len() as u64), key);
            let segments: Vec<_> = rmpp::segments(&message).unwrap().collect();
            let Range { start, end } = MadView::lenient(&segments[0]).data_range();
            let segment_of = |offset: usize| offset.saturating_sub(start) / (end - start);
            straddles |= keys_of(&message)
                .iter()
                .any(|(_, key)| segment_of(key.start) != segment_of(key.end - 1));
            mads.extend_from_slice(&segments[first..segments.len() - lost]);
        }
    }
    assert!(straddles, "no key lies in two segments");
    mads
}
