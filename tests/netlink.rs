//! RDMA netlink, against what the `rdma` tool printed.

use std::collections::HashMap;
use std::fs;

use mad_codec::linux::netlink::Message;
use mad_dissect::link::{self, Content};
use serde_json::{Value, json};

use crate::support::{corpus, for_each_frame, maddump, maddump_with_input};

type Object = HashMap<String, String>;

fn json_lines(capture: &str) -> Vec<Value> {
    maddump(["--all", "-T", "json", &format!("corpus/{capture}")]).json_lines()
}

/// The objects in the kernel's answers: each message, or each `entry` with its message's attributes.
fn dissected(name: &str, entry: Option<&str>) -> Vec<Object> {
    let mut objects = Vec::new();
    // `rdma` always starts by listing the devices.
    let lines = json_lines(&format!("kernel/nl-{name}.pcap")).into_iter();
    for line in lines.skip_while(|line| line["netlink"][0]["command"] != "DONE") {
        if line["netlink"][0]["port_id"] == 0 || line["netlink_attribute"].is_null() {
            continue;
        }
        let mut parts = vec![Object::new()];
        for attribute in line["netlink_attribute"].as_array().unwrap() {
            let (name, value) = (attribute["name"].as_str().unwrap(), attribute["value"].as_str());
            if Some(name) == entry {
                parts.push(parts[0].clone());
            }
            parts.last_mut().unwrap().extend(value.map(|value| (name.into(), value.into())));
        }
        // It asks for some things twice.
        parts.retain(|part| !objects.contains(part));
        objects.extend(parts.into_iter().skip(entry.is_some().into()));
    }
    objects
}

/// Each pair is `rdma`'s name for a value and ours.
#[track_caller]
fn assert_as_printed(name: &str, objects: &[Object], pairs: &[(&str, &str)]) {
    let printed = fs::read(corpus(&format!("kernel/nl-{name}.json"))).unwrap();
    let printed: Vec<Value> = serde_json::from_slice(&printed).unwrap();
    assert_eq!(objects.len(), printed.len());
    // `rdma` spells 0x000000fffe000001 as 0000:00ff:fe00:0001, and LinkUp as LINK_UP.
    let plain =
        |text: &str| text.trim_start_matches("0x").replace([':', '_', '"'], "").to_lowercase();
    for (object, printed) in objects.iter().zip(&printed) {
        for (theirs, ours) in [("ifindex", "dev_index"), ("ifname", "dev_name")].iter().chain(pairs)
        {
            let expected = printed.get(theirs).map(|value| plain(&value.to_string()));
            assert_eq!(
                object.get(*ours).map(|value| plain(value)),
                expected,
                "{ours} of {printed}"
            );
        }
    }
}

#[test]
fn devices_and_ports_are_as_rdma_printed_them() {
    let guids = [
        ("node_guid", "node_guid"),
        ("sys_image_guid", "sys_image_guid"),
        ("node_type", "dev_node_type"),
    ];
    assert_as_printed("dev", &dissected("dev", None), &guids);
    let ports = [
        ("port", "port_index"),
        ("state", "port_state"),
        ("physical_state", "port_phys_state"),
        ("netdev", "ndev_name"),
        ("netdev_index", "ndev_index"),
    ];
    assert_as_printed("link", &dissected("link", None), &ports);
}

#[test]
fn nested_resources_are_as_rdma_printed_them() {
    let qps = [
        ("lqpn", "res_lqpn"),
        ("rqpn", "res_rqpn"),
        ("rq-psn", "res_rq_psn"),
        ("sq-psn", "res_sq_psn"),
        ("pid", "res_pid"),
    ];
    assert_as_printed("res-qp", &dissected("res-qp", Some("res_qp_entry")), &qps);
    let ids =
        [("cm-idn", "res_cm_idn"), ("src-addr", "res_src_addr"), ("dst-addr", "res_dst_addr")];
    assert_as_printed("res-cm_id", &dissected("res-cm_id", Some("res_cm_id_entry")), &ids);
}

#[test]
fn every_captured_message_encodes_to_its_own_bytes() {
    let mut messages = 0;
    for name in ["dev", "error", "link", "res-cm_id", "res-qp"] {
        for_each_frame(&corpus(&format!("kernel/nl-{name}.pcap")), |frame| {
            let Content::Netlink { offset } = link::parse(&frame).content else { panic!("{name}") };
            let (message, _) = Message::decode(&frame.data[offset..]).unwrap();
            assert_eq!(message.encode().unwrap(), frame.data[offset..], "{name} {}", frame.number);
            messages += 1;
        });
    }
    assert!(messages > 50);
}

#[test]
fn summaries_give_commands_attributes_and_errors() {
    insta::assert_snapshot!(maddump(["--all", "corpus/kernel/nl-error.pcap"]).ok());
    assert_eq!(maddump(["corpus/kernel/nl-error.pcap"]).ok(), "");
}

#[test]
fn a_drivers_values_are_shown_with_its_name() {
    let lines = json_lines("synthetic/netlink.pcapng");
    let attributes = lines[0]["netlink_attribute"].as_array().unwrap();
    let key = json!({"depth": 3, "driver": "mlx5", "name": "key", "value": "0xdeadbeef"});
    assert!(attributes.contains(&key), "{attributes:?}");
}

#[test]
fn damage_is_named_and_text_stays_text() {
    let mut capture = fs::read(corpus("kernel/nl-error.pcap")).unwrap();
    let name_at =
        |capture: &[u8], name| capture.windows(4).position(|bytes| bytes == name).unwrap();
    let (first, second) = (name_at(&capture, b"rxe0"), name_at(&capture, b"rxe1"));
    capture[first] = 0x1b;
    capture[second - 4] = 0xff;
    let listing = maddump_with_input(["--all", "-V", "-"], capture).ok();
    assert!(listing.contains(r"dev_name=\u{1b}xe0") && !listing.contains('\x1b'), "{listing}");
    assert!(listing.contains("the length of the attribute at byte 24 does not fit"), "{listing}");
    assert!(listing.contains("dev_name=rxe2"), "{listing}");
}
