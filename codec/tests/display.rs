//! How MADs and layouts are shown, and the details of notices.

use mad_codec::ib::common::*;
use mad_codec::ib::sa::{LinkRecord, MultiPathRecord};
use mad_codec::ib::smp::{NodeDescription, PortInfo, PortState};
use mad_codec::opa::common::{OpaBadMKey, OpaLinkChange, OpaNotice, OpaTrapNumber};
use mad_codec::*;

const KEY: Key = Key(u64::from_be_bytes([0xdb; 8]));

#[test]
fn a_layout_shows_its_fields_with_their_meanings() {
    let link = LinkRecord { from_lid: Lid(1), from_port: 2, to_port: 3, to_lid: Lid::PERMISSIVE };
    let line = "LinkRecord { from_lid: 1, from_port: 2, to_port: 3, to_lid: 65535 (permissive) }";
    assert_eq!(link.to_string(), line);
    assert_eq!(format!("{link:#}").lines().nth(2), Some("    from_port: 2,"));

    let port = PortInfo { m_key: KEY, port_state: PortState::Active, ..PortInfo::default() };
    let text = port.to_string();
    assert!(text.contains("m_key: hidden,") && text.contains("port_state: Active,"), "{text}");

    let name = NodeDescription { description: "a\x1b[2J\n".parse().unwrap() };
    assert_eq!(name.to_string(), r#"NodeDescription { description: "a\u{1b}[2J\n" }"#);
    let miscounted = MultiPathRecord { sgid_count: 1, ..MultiPathRecord::default() };
    assert!(miscounted.to_string().starts_with("MultiPathRecord that does not encode"));
}

#[test]
fn a_mad_shows_what_it_is() {
    let get = Mad::get::<PortInfo>().along("0,1".parse().unwrap()).with_modifier(2).with_tid(7);
    assert_eq!(get.to_string(), "Subn Get PortInfo, modifier 0x2, route 0,1, TID 0x7");
    let refusal = Mad::get::<LinkRecord>().response().with_status(SaStatus::NoRecords);
    assert_eq!(format!("{refusal:#}"), "SubnAdm GetResp LinkRecord, TID 0x0: no records");
}

#[test]
fn a_key_in_the_details_of_a_notice_stays_hidden() {
    let details = BadMKey { lid: Lid(9), m_key: KEY, ..BadMKey::default() };
    let notice = Notice { is_generic: true, trap_number: TrapNumber::BadMKey, ..Notice::default() };
    let notice = notice.with_details(Protocol::Subn, &details).unwrap();
    let trap = Mad::new(Protocol::Subn, Method::Trap, Notice::ID).with_key(KEY);
    let text = format!("{notice} {:#}", trap.with_body(&notice).unwrap());
    assert!(text.contains("lid: 9,") && text.contains("m_key: hidden,"), "{text}");
    assert!(!text.contains("dbdb") && !text.contains("219"), "{text}");
}

#[test]
fn the_details_of_a_notice_depend_on_its_trap_and_class() {
    let trap_number = TrapNumber::BadPKeyOrBKey;
    let notice = Notice { is_generic: true, trap_number, ..Notice::default() };
    let details = BadBKey { lid: Lid(9), ..BadBKey::default() };
    assert!(notice.with_details(Protocol::Subn, &details).is_err());
    let notice = notice.with_details(Protocol::Baseboard, &details).unwrap();
    assert_eq!(notice.details(Protocol::Baseboard), Some(details));
    assert_eq!(notice.details::<BadBKey>(Protocol::Subn), None);

    let trap_number = OpaTrapNumber::LinkStateChanged;
    let notice = OpaNotice { is_generic: true, trap_number, ..OpaNotice::default() };
    let details = OpaLinkChange { lid: OpaLid(9) };
    assert_eq!(notice.with_details(&details).unwrap().details(), Some(details));
    assert!(notice.with_details(&OpaBadMKey::default()).is_err());
}
