//! What numbers mean: names, service IDs, the numbering of tables, and which details a notice has.

use crate::fields::{Fields, response};
use mad_codec::Protocol::{Baseboard, CommMgt, Congestion, Perf, Subn, SubnAdm};
use mad_codec::ib::common::{PortSpace, ServiceId};
use mad_codec::ib::smp::CapabilityMask;
use mad_codec::layout::Value;
use mad_codec::{MadHeader, Protocol};

fn with_bytes(protocol: Protocol, id: u16, at: usize, bytes: &[u8]) -> Vec<u8> {
    response(protocol, id, &[&vec![0; at], bytes].concat())
}

fn words(protocol: Protocol, id: u16, at: usize, bytes: &[u8], path: &str) -> String {
    Fields::of(&with_bytes(protocol, id, at, bytes)).words(path)
}

#[test]
fn the_capability_mask_has_the_wire_bits_and_keeps_unknown_ones() {
    assert_eq!(CapabilityMask::VENDOR_CLASS.0, 1 << 20);
    assert_eq!(CapabilityMask::LINK_ROUND_TRIP_LATENCY.0, 1 << 24);
    assert_eq!(CapabilityMask::OTHER_LOCAL_CHANGES_NOTICE.0, 1 << 26);
    assert_eq!(CapabilityMask(3).to_string(), "IsSM|0x1");
}

#[test]
fn special_values_are_not_read_as_bits_or_times() {
    assert_eq!(words(Subn, 0x15, 63, &[30], "link_speed_ext_enabled"), "disabled");
    assert_eq!(words(Subn, 0x15, 63, &[31], "link_speed_ext_enabled"), "all supported");
    assert_eq!(words(Subn, 0x15, 42, &[19], "hoq_life"), "2.14s");
    assert_eq!(words(Subn, 0x15, 42, &[20], "hoq_life"), "unlimited");
    assert_eq!(words(Perf, 0x12, 1, &[255], "port_select"), "all");
}

#[test]
fn data_counters_are_in_words_of_four_bytes() {
    assert_eq!(words(Perf, 0x12, 27, &[3], "port_xmit_data"), "12 bytes");
    assert_eq!(words(Perf, 0x1d, 8, &[0xff; 8], "port_xmit_data"), "73786976294838206460 bytes");
}

#[test]
fn a_service_id_is_a_port_only_in_a_known_space() {
    assert_eq!(ServiceId::from_port(PortSpace::Tcp, 4420), ServiceId(0x0106_1144));
    assert_eq!(ServiceId(0x013f_0001).port(), Some((PortSpace::Ib, 1)));
    assert_eq!(ServiceId(0x0107_1144).port(), None);
    assert_eq!(ServiceId(0x1000_0000_0106_1144).port(), None);
}

#[test]
fn a_req_has_an_ip_header_only_with_a_port_and_an_ip_version() {
    let has_header = |service_id: u64, start: [u8; 2]| {
        let mut data = [0; 232];
        data[8..16].copy_from_slice(&service_id.to_be_bytes());
        data[140..142].copy_from_slice(&start);
        let mad = response(CommMgt, 0x10, &data);
        Fields::of(&mad).items.iter().any(|(path, _)| path == "ip_header")
    };
    assert!(has_header(0x0106_1144, [0, 0x40]));
    assert!(has_header(0x013f_1144, [0, 0x60]));
    assert!(!has_header(0x013f_1144, *b"Hi"));
    assert!(!has_header(0x0002_c903_0000_0001, [0, 0x40]));
}

#[test]
fn the_details_of_a_notice_depend_on_class_number_and_the_generic_bit() {
    let details = |protocol, first_byte: u8, trap: u16| {
        let mad =
            response(protocol, 0x02, &[&[first_byte, 0, 0, 1], &trap.to_be_bytes()[..]].concat());
        let mut fields = Fields::of(&mad).items.into_iter();
        fields.find(|(_, item)| matches!(item.value, Value::Struct(_))).map(|(path, _)| path)
    };
    assert_eq!(details(Subn, 0x82, 259).as_deref(), Some("switch_bad_p_key"));
    assert_eq!(details(SubnAdm, 0x82, 259).as_deref(), Some("switch_bad_p_key"));
    assert_eq!(details(Baseboard, 0x82, 259).as_deref(), Some("bad_b_key"));
    assert_eq!(details(Congestion, 0x82, 0).as_deref(), Some("bad_cc_key"));
    assert_eq!(details(Subn, 0x82, 0), None);
    assert_eq!(details(Perf, 0x82, 259), None);
    assert_eq!(details(Subn, 0x02, 259), None);
}

#[test]
fn tables_are_numbered_from_their_block() {
    let numbering = |mad: &[u8], path| match Fields::of(mad).get(path).value {
        Value::List(list) => list.numbering().unwrap(),
        _ => panic!("{path} is no table"),
    };
    for (id, modifier, path, expected) in [
        (0x19, 2, "ports", ("LID", 128)),
        (0x1b, 0x1000_0003, "port_masks", ("MLID", 0xc060)),
        (0x16, 0x0005_0001, "p_keys", ("index", 32)),
    ] {
        let mut mad = response(Subn, id, &[]);
        assert!(MadHeader::ATTR_MOD.write(&mut mad, &modifier));
        assert_eq!(numbering(&mad, path), expected);
    }
    let record = with_bytes(SubnAdm, 0x15, 3, &[2]);
    assert_eq!(numbering(&record, "linear_forwarding_table.ports"), ("LID", 128));
}

/// The masks are those of the SA and of a switch in `corpus/opensm/diags.txt`.
#[test]
fn class_capabilities_are_named_by_class() {
    assert_eq!(
        words(SubnAdm, 0x01, 2, &[0x26, 0x02], "capability_mask"),
        "Notice|UDMulticast|MultiPath|PortInfoCapMaskMatch"
    );
    assert_eq!(
        words(Perf, 0x01, 2, &[0x13, 0x00], "capability_mask"),
        "AllPortSelect|ExtendedWidth|PortXmitWait"
    );
    assert_eq!(words(CommMgt, 0x01, 2, &[0x13, 0x01], "capability_mask"), "Traps|0x1300");
    assert_eq!(words(Perf, 0x01, 7, &[0x40], "capability_mask2"), "AdditionalPortCountersExtended");
}
