//! JSON that gives a few fields, and leaves the rest to the defaults.

use super::{capture, mads, read_back};
use crate::support::{corpus, maddump_with_input};
use mad_codec::{MadView, Protocol};
use serde_json::json;

/// The MAD that a real tool sent, from the dump after `label` in its log.
fn logged(file: &str, label: &str, nth: usize) -> Vec<u8> {
    let log = std::fs::read_to_string(corpus("pastes").join(file)).unwrap();
    let rows = log.split(label).nth(nth + 1).unwrap().lines().skip(1);
    let digits: String =
        rows.take_while(|row| row.as_bytes()[4] == b' ').flat_map(str::split_whitespace).collect();
    let bytes = hex::decode(digits).unwrap();
    bytes[bytes.len() - 256..].into()
}

#[test]
fn requests_are_those_that_the_real_tools_send() {
    for (json, expected) in [
        (
            r#"{"mad":{"tid":"0x25fc30ff"},"node_info":{}}"#,
            logged("smpquery-dd.txt", "send buf", 0),
        ),
        (
            r#"{"mad":{"tid":"0x419783df"},"port_counters":{"port_select":1}}"#,
            logged("perfquery-dd.txt", "send buf", 1),
        ),
        (
            r#"{"mad":{"tid":"0x775dffaf","method":"GetTable"},"path_record":[{"dlid":3,"slid":1,"numb_path":127}]}"#,
            logged("saquery-dd.txt", "SA Request:", 0),
        ),
    ] {
        assert_eq!(mads(json), [expected], "{json}");
    }
}

#[test]
fn a_route_makes_a_directed_smp() {
    let mut expected = [0; 256];
    expected[..8].copy_from_slice(&[1, 0x81, 1, 1, 0, 0, 0, 2]);
    (expected[15], expected[17]) = (1, 0x11);
    expected[32..36].fill(0xff);
    expected[128..131].copy_from_slice(&[0, 1, 5]);
    assert_eq!(
        mads(r#"{"mad":{"method":"Get"},"smp":{"initial_path":"0,1,5"},"node_info":{}}"#),
        [expected]
    );
}

#[test]
fn names_stand_for_numbers() {
    for (json, start, attr_id) in [
        (
            r#"{"mad":{"mgmt_class":"Perf","method":"Get","attr_id":"PortCounters"}}"#,
            [1, 4, 1, 1],
            0x12,
        ),
        (r#"{"mad":{"attr_id":"SMInfo","method":"set"}}"#, [1, 1, 1, 2], 0x20),
        (r#"{"mad":{"mgmt_class":"OpaPerf"},"opa_class_port_info":{}}"#, [0x80, 4, 0x80, 1], 1),
        (r#"{"mad":{"mgmt_class":"SubnAdm"},"class_port_info":{}}"#, [1, 3, 2, 1], 1),
        (r#"{"cm_rej":{"reason":"consumer reject"}}"#, [1, 7, 2, 3], 0x12),
    ] {
        let mad = mads(json).remove(0);
        assert_eq!((&mad[..4], &mad[16..18]), (&start[..], &[0, attr_id][..]), "{json}");
    }
    let query =
        &read_back(r#"{"sa":{"component_mask":"dlid|slid"},"path_record":{"reversible":true}}"#)[0];
    assert_eq!(query["sa"]["component_mask"], "0x0000000000000030");
    assert_eq!(query["path_record"][0]["reversible"], 1);
}

#[test]
fn every_attribute_can_be_asked_for_by_name() {
    let mut expected = Vec::new();
    let mut json = String::new();
    for protocol in Protocol::known() {
        for attribute in protocol.attributes() {
            let mut object =
                json!({"mad": {"mgmt_class": protocol.name(), "attr_id": attribute.name}});
            if protocol.is_omni_path() {
                object["mad"]["base_version"] = 0x80.into();
            }
            attribute.request_layout().inspect(|table| object[table.name] = json!({}));
            json += &object.to_string();
            expected.push((protocol, attribute.id));
        }
    }
    let found = mads(json);
    let found: Vec<_> = found
        .iter()
        .map(|mad| MadView::lenient(mad))
        .map(|mad| (mad.protocol(), mad.attr_id()))
        .collect();
    assert_eq!(found, expected);
}

#[test]
fn a_response_answers_the_request_before_it() {
    let packets = read_back(
        r#"{"lrh":{"slid":7,"dlid":9},"modifier":{"port":3},"port_info":{}}
           {"mad":{"method":"GetResp","attr_mod":3},"port_info":{"lid":9}}
           {"port_info":{}}"#,
    );
    assert_eq!(packets[0]["mad"]["attr_mod"], 3);
    assert_eq!(
        (&packets[1]["lrh"]["slid"], &packets[1]["txn"]["request_frame"]),
        (&json!(9), &json!(1))
    );
    assert_ne!(packets[2]["mad"]["tid"], packets[0]["mad"]["tid"]);
}

#[test]
fn a_long_table_is_segmented_as_linux_does() {
    let table = json!({"node_record": [{"lid": 1}, {"lid": 2}, {"lid": 3}]}).to_string();
    let packets = read_back(&table);
    let lengths: Vec<_> = packets.iter().map(|packet| &packet["rmpp"]["payload_length"]).collect();
    assert_eq!(lengths, [376, 156]);
    assert_eq!(packets[1]["sa"]["attr_offset"], 14);
    assert_eq!(packets[1]["node_record"][2]["lid"], 3);
}

#[test]
fn a_short_or_empty_table_is_one_segment() {
    for (records, payload_length) in [(json!([]), 20), (json!([{"dlid": 1}, {}]), 148)] {
        let json = json!({"mad": {"method": "GetTableResp"}, "path_record": records}).to_string();
        let [packet] = &read_back(&json)[..] else { panic!("{json}") };
        assert_eq!(
            (&packet["mad"]["length"], &packet["rmpp"]["payload_length"]),
            (&json!(256), &json!(payload_length))
        );
        assert_eq!(
            packet["path_record"].as_array().unwrap().len(),
            records.as_array().unwrap().len()
        );
    }
}

#[test]
fn long_vendor_data_is_segmented() {
    let data = "5a".repeat(433);
    let packets = read_back(
        &json!({"mad": {"mgmt_class": 0x30, "method": "Send", "data": data}, "vendor": {"oui": 7}})
            .to_string(),
    );
    assert_eq!((packets.len(), &packets[2]["reassembly"]["data"]), (3, &json!(data)));
}

#[test]
fn counts_follow_from_what_is_given() {
    let packets = read_back(
        r#"{"mad":{"method":"Set"},"opa_led_info":[{"led_mask":1},{},{"led_mask":1}]}
           {"mad":{"method":"Set"},"opa_aggregate":[{"attr_id":16,"opa_node_description":{"description":"a"}}]}
           {"mad":{"method":"GetMulti"},"multi_path_record":{"sgid_count":1,"gids":["::1","::2","::3"]}}"#,
    );
    assert_eq!(
        (&packets[0]["mad"]["attr_mod"], &packets[0]["mad"]["length"]),
        (&json!(3 << 24), &json!(56))
    );
    let member = &packets[1]["opa_aggregate"][0];
    assert_eq!((&packets[1]["mad"]["attr_mod"], &member["length"]), (&json!(1), &json!(8)));
    assert_eq!(member["opa_node_description"]["description"], "a");
    assert_eq!(packets[2]["multi_path_record"][0]["dgid_count"], 2);
}

#[test]
fn each_framing_has_good_lengths_and_crcs() {
    let json = r#"
        {"lrh":{"dlid":3,"packet_length":1},"grh":{"dgid":"fe80::3"},"bth":{"psn":9},"port_counters":{}}
        {"ip":{"dst":"10.0.0.2"},"vlan":{"id":7},"udp":{"src_port":5},"cm_rtu":{}}
        {"ip":{"dst":"fd00::2"},"cm_rtu":{}}
        {"eth":{"src":"02:00:00:00:00:09"},"grh":{},"cm_rtu":{}}"#;
    let mut reader = mad_dissect::source::Frames::new(
        mad_dissect::source::read(&crate::SCHEMA, "output", std::io::Cursor::new(capture(json)))
            .unwrap(),
    );
    while let Some(frame) = reader.next_frame().unwrap() {
        let link = mad_dissect::link::parse(&frame);
        let icrc = link.icrc(frame.data).unwrap();
        assert_eq!((link.mad_len(), link.damage, icrc.found), (256, None, icrc.computed));
    }
    let packets = read_back(json);
    assert_eq!(
        (&packets[0]["lrh"]["packet_length"], &packets[0]["bth"]["psn"]),
        (&json!(82), &json!(9))
    );
    assert_eq!((&packets[1]["vlan"]["id"], &packets[1]["udp"]["src_port"]), (&json!(7), &json!(5)));
    assert_eq!(
        packets[3]["eth"],
        json!({"dst": "02:00:00:00:00:00", "src": "02:00:00:00:00:09", "type": 0x8915})
    );
}

#[test]
fn what_will_not_read_back_is_written_with_a_warning() {
    for (json, warning) in [
        (
            r#"{"mad":{"hop_count":1},"smp":{"initial_path":"0,1,5"}}"#,
            "smp.initial_path: mad.hop_count gives another length",
        ),
        (
            r#"{"mad":{"attr_mod":1},"modifier":{"port":2},"port_info":{}}"#,
            "modifier: ignored, since it differs",
        ),
        (
            r#"{"smp":{},"notice":{"link_state_change":{}}}"#,
            "link_state_change: the other fields of notice do not select",
        ),
    ] {
        let run = maddump_with_input(["encode", "-T", "hex"], json.repeat(2));
        assert_eq!(run.stderr.matches(warning).count(), 1, "{}", run.stderr);
        assert_eq!(run.ok().lines().count(), 2);
    }
}

#[test]
fn the_examples_in_the_manual_work() {
    let manual = std::fs::read_to_string(crate::support::root().join("docs/json.md")).unwrap();
    let examples = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let packets = read_back(examples);
    let answered: Vec<_> =
        packets.iter().filter_map(|packet| packet["txn"]["request_frame"].as_u64()).collect();
    assert_eq!((packets.len(), &answered[..2]), (7, &[2, 4][..]));
}

/// JSON from before an attribute had its layout has only the bytes.
#[test]
fn an_attribute_with_a_layout_may_be_given_as_data() {
    let data = "0f".repeat(64);
    let line = json!({"mad": {"mgmt_class": 1, "method": 129, "attr_id": 0xff20, "data": data}});
    assert_eq!(MadView::lenient(&mads(line.to_string())[0]).data()[..64], [0x0f; 64]);
}

#[test]
fn a_list_that_is_shorter_than_its_count_gets_a_warning() {
    let warnings = |json: &str| maddump_with_input(["encode"], json).stderr;
    let paths = |gids| {
        format!(r#"{{"multi_path_record":[{{"sgid_count":1,"dgid_count":1,"gids":[{gids}]}}]}}"#)
    };
    let warning = warnings(&paths(r#""fe80::1""#));
    assert!(warning.contains("multi_path_record.gids: has fewer entries"), "{warning}");
    assert_eq!(warnings(&paths(r#""fe80::1","fe80::2""#)), "");
    assert_eq!(warnings(r#"{"linear_forwarding_table":{"ports":[1,2]}}"#), "");
}

/// JSON that was written for the first release may have any number as a string.
#[test]
fn decimal_digits_stay_that_number_and_get_a_warning_if_they_look_like_another() {
    for (layer, field, digits, number, other) in [
        ("path_record", "rate", "10", 10, "10 Gb/s"),
        ("path_record", "rate", "16", 16, ""),
        ("path_record", "p_key", "8001", 8001, "0x8001"),
        ("path_record", "dlid", "010", 10, ""),
        ("port_info", "link_width_enabled", "1|2", 3, ""),
        ("node_info", "node_guid", "2097155", 2_097_155, "0x2097155"),
        ("node_info", "node_guid", "0000000000200003", 0x20_0003, ""),
    ] {
        let with = |value| {
            let json = json!({"mad": {"method": "GetResp"}, layer: {field: value}});
            maddump_with_input(["encode", "-T", "hex"], json.to_string())
        };
        let (of_digits, of_number) = (with(json!(digits)), with(json!(number)));
        assert_eq!(of_digits.stderr.is_empty(), other.is_empty(), "{}", of_digits.stderr);
        assert!(of_digits.stderr.contains(other), "{}", of_digits.stderr);
        assert_eq!(of_digits.ok(), of_number.ok(), "{digits}");
    }
}
