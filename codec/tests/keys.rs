//! The field tables say what is a key, and `Debug` shows none.

use mad_codec::ib::common::Notice;
use mad_codec::ib::sa::ServiceRecord;
use mad_codec::ib::smp::PortInfo;
use mad_codec::layout::{Kind, Sensitivity, Table};
use mad_codec::rmpp::Sender;
use mad_codec::{Bytes, Key, Layout, Mad, MadView, Method, Protocol, ServiceKey};

#[test]
fn debug_hides_keys_and_display_does_not() {
    let (key, service_key) = (Key(u64::from_be_bytes([0xdb; 8])), ServiceKey([0xdb; 16]));
    let port = PortInfo { m_key: key, ..Default::default() };
    let service = ServiceRecord { service_key, ..Default::default() };
    let notice = Notice { data_details: Bytes([0xdb; 54]), ..Default::default() };
    let mad = Mad::get::<PortInfo>().with_body(&port).unwrap();
    let table = Mad::new(Protocol::SubnAdm, Method::GetTable, 0x31).response();
    let table = table.with_records(std::slice::from_ref(&service)).unwrap().encode().unwrap();
    let bytes = mad.encode().unwrap();
    let view = MadView::new(&bytes).unwrap();
    let (records, sender) = (MadView::new(&table).unwrap().body(), Sender::new(table.clone()));
    let text = format!("{:?}", (port, service, notice, mad, view, view.body(), records, sender));
    assert!(!text.contains("dbdb") && !text.contains("219, 219"), "{text}");
    assert!(text.contains("m_key: Key(hidden)") && text.contains("ServiceKey(hidden)"), "{text}");
    assert_eq!(format!("{:?}", Key(0)), "Key(0x0000000000000000)");
    assert_eq!(key.to_string(), "0xdbdbdbdbdbdbdbdb");
    assert_eq!(service_key.to_string(), "db".repeat(16));
}

/// A name is a second witness to what a field holds, and finds one with the wrong type.
fn check_names(table: &Table) {
    for field in table.fields {
        let is = |suffix| field.name.trim_end_matches('s').ends_with(suffix);
        let expected = match field.kind {
            Kind::Struct(inner) => {
                check_names(inner);
                continue;
            }
            _ if is("key") && field.bits >= 64 => Sensitivity::Key,
            _ if is("guid") && field.bits > 1 => Sensitivity::Guid,
            _ if is("gid") && field.bits > 1 => Sensitivity::Gid,
            _ if is("prefix") => Sensitivity::Prefix,
            _ => continue,
        };
        assert_eq!(field.sensitivity, Some(expected), "{}.{}", table.title, field.name);
    }
}

#[test]
fn fields_that_are_named_as_keys_or_addresses_are_typed_so() {
    for protocol in [Protocol::Subn, Protocol::SubnAdm, Protocol::OpaSubn, Protocol::OpaSubnAdm] {
        protocol
            .attributes()
            .filter_map(|attribute| attribute.response_layout())
            .for_each(check_names);
    }
    assert!(ServiceRecord::TABLE.field("service_lease").unwrap().sensitivity.is_none());
}
