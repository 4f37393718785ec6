//! The private data of NVMe over Fabrics. Its bytes here are laid out from Linux's `nvme-rdma.h`.

use crate::support::{command, maddump, maddump_with_input, root, run};
use mad_codec::MadView;
use mad_codec::ib::cm::nvme::{self, NvmeReject, NvmeStatus};
use mad_codec::layout::Given;
use mad_dissect::{link, source};
use serde_json::{Value, json};
use std::io::Cursor;

/// Queue 3 of controller 0x0102, with 128 entries.
const REQUEST: &str = "0000030080007f000201";
const REPLY: &str = "00008000";
const REJECT: &str = "00000600";

/// The frames of `exchange(4420)`.
const RELEASED: &str = "tests/nvme/released.pcapng";

fn request(id: u32, port: u16, data: &str) -> Value {
    let ip_header = json!({"ip_version": 4, "source_ip": "192.0.2.1", "dest_ip": "192.0.2.2"});
    let service_id = 0x0106_0000 + u32::from(port);
    json!({"ip": {"src": "192.0.2.1", "dst": "192.0.2.2"}, "cm_req":
        {"local_comm_id": id, "service_id": service_id, "ip_header": ip_header, "private_data": data}})
}

fn answer(layer: &str, fields: Value) -> Value {
    json!({"ip": {"src": "192.0.2.2", "dst": "192.0.2.1"}, layer: fields})
}

fn reply(id: u32, data: &str) -> Value {
    answer("cm_rep", json!({"local_comm_id": 99, "remote_comm_id": id, "private_data": data}))
}

fn reject(id: u32, reason: u16, data: &str) -> Value {
    answer("cm_rej", json!({"remote_comm_id": id, "reason": reason, "private_data": data}))
}

#[track_caller]
fn encoded(packets: &[Value]) -> Vec<u8> {
    let run =
        maddump_with_input(["encode"], packets.iter().map(Value::to_string).collect::<String>());
    assert_eq!((run.status, &*run.stderr), (Some(0), ""));
    run.stdout
}

fn packets(capture: &[u8]) -> Vec<Value> {
    maddump_with_input(["-T", "json", "-"], capture).json_lines()
}

fn layers(capture: &[u8]) -> Vec<Value> {
    packets(capture).iter().map(|packet| packet["nvme"].clone()).collect()
}

/// One connection that is accepted, and one that is refused.
fn exchange(port: u16) -> Vec<u8> {
    encoded(&[
        request(1, port, REQUEST),
        request(2, port, REQUEST),
        reply(1, REPLY),
        reject(2, 28, REJECT),
    ])
}

fn expected() -> [Value; 4] {
    let request = json!({"format": 0, "qid": 3, "hrqsize": 128, "hsqsize": 127, "cntlid": 0x0102});
    [
        request.clone(),
        request,
        json!({"format": 0, "crqsize": 128}),
        json!({"format": 0, "status": 6}),
    ]
}

#[test]
fn it_is_read_on_any_port() {
    for port in [4420, 4421, 8009] {
        let capture = exchange(port);
        assert_eq!(layers(&capture), expected());
        let report = maddump_with_input(["report", "-"], &capture);
        assert!(report.text().contains("NVMe-oF status 6 (resource not found)"), "{port}");
    }
}

#[test]
fn every_output_has_it() {
    let shown =
        |options: &[&str]| maddump_with_input([options, &["-"]].concat(), exchange(8009)).ok();
    let listing = shown(&[]);
    for words in [
        "NVMe queue 3 hrqsize 128 hsqsize 127 controller 258",
        "NVMe crqsize 128",
        "NVMe status 6: resource not found",
    ] {
        assert!(listing.contains(words), "{listing}");
    }
    assert!(shown(&["-V"]).contains("status: 6 (resource not found)"), "{}", shown(&["-V"]));
    let frames = |filter| shown(&["-Y", filter, "-T", "fields", "-e", "frame.number"]);
    assert_eq!(frames("nvme.status == \"resource not found\" || nvme.crqsize == 128"), "3\n4\n");
    assert_eq!(frames("nvme && cm_rej.private_data[2] == 06"), "4\n");
}

#[test]
fn other_protocols_are_not_taken_for_it() {
    let others = [
        // Nothing, RPC over RDMA, iSER, and 32-bit numbers of either byte order.
        "",
        "f6ab0e1801010303",
        "c0000000",
        "0000000100000080",
        "0000000080000000",
        // NVMe's shape but for the sizes, the format, a reserved byte, or a byte after it.
        "0000030080008000",
        "0000030001000000",
        "0100030080007f00",
        "0000030080007f00000001",
        "0000030080007f0000000000000000000000000000000000000000000000000001",
    ];
    let connections = (1..)
        .zip(others)
        .flat_map(|(id, data)| [request(id, 7471, data), reply(id, REPLY), reject(id, 28, REJECT)]);
    let capture = encoded(&connections.collect::<Vec<_>>());
    assert_eq!(layers(&capture), vec![Value::Null; 3 * others.len()]);
    assert!(!maddump_with_input(["report", "-"], capture).text().contains("NVMe"));
    assert_eq!(maddump(["-Y", "nvme", "corpus/kernel/cm-private-v4.pcap"]).ok(), "");
}

#[test]
fn an_answer_needs_its_own_request() {
    let mut to_another_host = reject(1, 28, REJECT);
    to_another_host["ip"]["dst"] = "192.0.2.3".into();
    let opening = request(1, 4420, REQUEST);
    let cases = [
        vec![reject(1, 28, REJECT)],
        vec![opening.clone(), reject(2, 28, REJECT)],
        vec![opening.clone(), to_another_host],
        vec![opening.clone(), reject(1, 8, REJECT)],
        vec![opening.clone(), reply(1, "")],
    ];
    for case in cases {
        assert_eq!(layers(&encoded(&case)).pop(), Some(Value::Null), "{case:?}");
    }
}

#[test]
fn scrub_keeps_it_and_no_other_private_data() {
    let scrubbed = |capture| maddump_with_input(["scrub", "-", "-w", "-"], capture).stdout;
    assert_eq!(layers(&scrubbed(exchange(8009))), expected());
    let secret = "00000102030405060708090a0b";
    for packet in packets(&scrubbed(encoded(&[request(1, 4420, secret), reject(1, 28, secret)]))) {
        assert!(!packet.to_string().contains("00000102"), "{packet}");
    }
}

#[test]
fn a_log_that_gives_only_the_status_needs_no_request() {
    let bytes = mads(&encoded(&[reject(1, 28, REJECT)])).remove(0);
    let mad = MadView::lenient(&bytes);
    let status =
        |mask| nvme::read(&mad.with_given(Given::only(mask)), false)?.get(NvmeReject::STATUS);
    let (start, mut mask) = (nvme::placed(&mad).unwrap().range().start, [0; 256]);
    assert!(NvmeReject::STATUS.write(&mut mask[start..], &u16::MAX.into()));
    assert_eq!(status(&mask), Some(NvmeStatus::NoResources));
    assert_eq!((status(&[0; 256]), status(&[0xff; 256])), (None, None));
}

fn mads(capture: &[u8]) -> Vec<Vec<u8>> {
    let source = source::read(&crate::SCHEMA, "capture", Cursor::new(capture.to_vec())).unwrap();
    let (mut frames, mut mads) = (source::Frames::new(source), Vec::new());
    while let Some(frame) = frames.next_frame().unwrap() {
        mads.push(link::parse(&frame).mad(frame.data).unwrap().into());
    }
    mads
}

/// maddump wrote `released.jsonl` for `released.pcapng` before it knew NVMe.
#[test]
fn stored_json_encodes_to_the_same_bytes() {
    let original = mads(&std::fs::read(root().join(RELEASED)).unwrap());
    let stored = maddump(["encode", "tests/nvme/released.jsonl"]);
    assert_eq!((mads(&stored.stdout), &*stored.stderr), (original.clone(), ""));
    assert_eq!(layers(&stored.stdout), expected());
    assert_eq!(mads(&encoded(&packets(&stored.stdout))), original);
}

#[test]
fn encode_takes_the_fields_where_no_bytes_are_given() {
    let mut all = packets(&exchange(4420));
    for (packet, layer) in all.iter_mut().zip(["cm_req", "cm_req", "cm_rep", "cm_rej"]) {
        packet[layer].as_object_mut().unwrap().remove("private_data");
    }
    assert_eq!(mads(&encoded(&all)), mads(&exchange(4420)));

    let complaint = |mut packet: Value| {
        packet["nvme"] = json!({"status": 1});
        maddump_with_input(["encode"], packet.to_string()).stderr
    };
    assert!(complaint(reject(1, 28, REJECT)).contains("differs from private_data"));
    assert!(complaint(reply(1, "")).contains("nvme.status: no such field"));
    assert!(complaint(json!({"cm_rtu": {}})).contains("only a REP, a REJ or a REQ"));
}

#[test]
#[ignore = "needs tshark"]
fn tshark_reads_the_same() {
    let names = "req.qid req.hrqsize req.hsqsize req.cntlid rsp.crqsize rej.status";
    let fields = names.split(' ').map(|name| format!("-envme-rdma.cm.{name}"));
    let rows =
        run(command("tshark").args(["-2", "-r", RELEASED, "-Tfields"]).args(fields), &[]).ok();
    let number = |text| mad_codec::layout::Number::decimal(16).parse(text).ok();
    assert_eq!(rows.lines().count(), 4);
    for (row, ours) in rows.lines().zip(layers(&std::fs::read(root().join(RELEASED)).unwrap())) {
        let ours = names.split(' ').map(|name| ours[&name[4..]].as_u64());
        assert_eq!(row.split('\t').map(number).collect::<Vec<_>>(), ours.collect::<Vec<_>>());
    }
}
