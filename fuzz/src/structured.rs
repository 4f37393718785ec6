//! Any valid value of any layout encodes and decodes to itself, and so does a MAD that is built.

use std::sync::LazyLock;

use mad_codec::ib::sa::PathRecord;
use mad_codec::layout::{Kind, Table};
use mad_codec::linux::{Delivery, Registration};
use mad_codec::{Key, Layout, Mad, MadView, Method, Protocol, Query, Route, Status};

use super::choices::Choices;

pub static TABLES: LazyLock<Vec<&Table>> = LazyLock::new(super::tables::all);
static PROTOCOLS: LazyLock<Vec<Protocol>> = LazyLock::new(|| Protocol::known().collect());

/// The first two bytes pick the layout, and the rest are values.
pub fn run(input: &[u8]) {
    let mut choices = Choices(input);
    let table = TABLES[choices.number(2) as usize % TABLES.len()];
    let values = choices.0;
    table.verify_value(&mut || choices.number(8)).unwrap();
    text_reads_back(table, &mut Choices(values));
    built_mad_reads_back(&mut Choices(values));
    records_read_back(&mut Choices(values));
}

fn text_reads_back(table: &Table, choices: &mut Choices) {
    for field in table.fields {
        let Kind::Number(number) = &field.kind else { continue };
        let (value, mut digits) = (choices.number(8) & number.max(), String::new());
        number.digits(value, &mut digits).unwrap();
        assert_eq!(number.parse(&digits), Ok(value), "{}.{}", table.name, field.name);
    }
}

fn built_mad_reads_back(choices: &mut Choices) {
    let (protocol, method) = (choices.one_of(&PROTOCOLS), Method::from(choices.byte()));
    let (id, modifier, tid) =
        (choices.number(2) as u16, choices.number(4) as u32, choices.number(8));
    let status = Status(choices.number(2) as u16 >> 1);
    let mut mad = Mad::new(protocol, method, id).with_tid(tid).with_modifier(modifier);
    let hops = choices.below(80);
    if let Some(route) = Route::through(choices.bytes(hops)).filter(|_| hops > 0) {
        mad = mad.along(route);
    }
    let mad = mad.with_key(Key(choices.number(8))).with_status(status);
    let data = choices.0;
    let Ok(mad) = mad.with_data(data) else { return };

    let bytes = mad.encode().unwrap();
    assert_eq!(Mad::decode(&bytes).as_ref(), Ok(&mad));
    let view = MadView::new(&bytes).unwrap();
    assert_eq!((view.protocol(), view.method(), view.status()), (protocol, method, status));
    assert_eq!((view.attr_id(), view.attr_mod(), view.tid()), (id, modifier, tid));
    assert!(view.data().starts_with(data));

    let response = mad.response();
    assert_eq!(Mad::decode(&response.encode().unwrap()).as_ref(), Ok(&response));
    let bystander = Registration::new(protocol).with_user_rmpp();
    assert_ne!(bystander.delivery(&view), Delivery::Delivered);
}

fn records_read_back(choices: &mut Choices) {
    let records = choices.0.chunks_exact(PathRecord::LEN).map(PathRecord::decode);
    let records: Vec<_> = records.collect::<Result<_, _>>().unwrap();
    let sl = choices.byte();
    let query = Query::new().with(PathRecord::SL, sl).request(Method::GetTable);
    assert_eq!(query.is_ok(), sl < 16);
    if let Ok(query) = query {
        assert_eq!(query.attribute::<PathRecord>().unwrap().sl, sl);
        assert_eq!(query.response().with_records(&records).unwrap().records(), Ok(records));
    }
}
