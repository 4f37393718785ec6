//! Turns the corpus into inputs for each target.

use super::SCHEMA;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use mad_codec::MadView;
use mad_dissect::fields::Packet;
use mad_dissect::link::{self, Content};
use mad_dissect::output::Format;
use mad_dissect::output::Writer;
use mad_dissect::output::json::Json;
use mad_dissect::source as input;
use mad_dissect::source::Frames;
use mad_dissect::track::Tracker;
use mad_dissect::{Buffer, LinkType};

use super::{names, rmpp, structured};

/// Frames in one seed of the `capture` target.
const WINDOW: usize = 8;

/// Bytes of a file that make a seed of its container.
const FILE_START: usize = 2048;

const FILTERS: &[&str] = &[
    "mad.status != 0 && !(mad.method in {Get, Set}) || txn.latency > 1ms",
    "lrh.slid in {1..5, 7} xor mad.tid & 0xff == 3",
    r#"info contains "Port" and not info matches "^Subn(Get|Set)\\(""#,
    "ip.src == 192.0.2.0/24 or path_record.dgid == fe80::1",
    "any path_record.dlid > lrh.dlid and all path_record.sl === 0",
    "rmpp.data[0:2] == 00:01 and len(info) >= 3",
];

const VALUES: &[&str] = &[
    "17",
    "0x0002c90300a1b2c3",
    "0b101",
    "GetResp",
    "busy",
    "redirect",
    "none",
    "class status 9",
    "no records",
    "2048",
    "SM | 0x80",
    "fe80::2:c903:a1:b2c3",
    "192.0.2.1",
    "0,1,5",
    "de:ad be:ef",
];

/// What the corpus lacks, as JSON: each kind of tunnel, and a connection of NVMe over Fabrics.
const TYPED: &[&str] = &[
    r#"{"tunnel":{"kind":"gre","key":1,"sequence":2},"eth":{},"grh":{},"cm_req":{}}"#,
    r#"{"tunnel":{"kind":"erspan1","vlan":7},"vlan":{"id":8},"cm_req":{}}"#,
    r#"{"tunnel":{"kind":"erspan2","session":1},"ip":{"src":"2001:db8::1"},"cm_rej":{}}"#,
    r#"{"tunnel":[{"kind":"erspan3"},{"kind":"vxlan","src":"2001:db8::1"}],"ip":{},"cm_rep":{}}"#,
    r#"{"tunnel":[{"kind":"ib_mirror"},{"kind":"ib_mirror"}],"smp":{"m_key":1},"port_info":{}}"#,
    r#"{"cm_req":{"local_comm_id":1,"service_id":"0x1061145","ip_header":{"ip_version":4}},
        "nvme":{"hrqsize":32,"hsqsize":31},"lrh":{"slid":1,"dlid":2}}
       {"cm_rej":{"remote_comm_id":1,"reason":28},"nvme":{"status":6},"lrh":{"slid":2,"dlid":1}}"#,
];

type Seeds = BTreeMap<&'static str, BTreeSet<Vec<u8>>>;

/// The seeds of each target, from the files in `corpus`.
pub fn all(corpus: &Path) -> Seeds {
    let mut seeds = Seeds::new();
    let mut add = |target, seed: &[u8]| _ = seeds.entry(target).or_default().insert(seed.into());
    for path in files(corpus).iter().flat_map(|folder| files(folder)) {
        let bytes = fs::read(&path).unwrap();
        if path.starts_with(corpus.join("pastes")) {
            add("paste", &bytes);
        } else if path.extension().is_some_and(|it| it == "log") {
            add("log", &bytes);
        } else if path.to_string_lossy().contains(".pcap") {
            add("capture", &bytes[..bytes.len().min(FILE_START)]);
            from_capture(&path, &mut add);
        }
    }
    for json in TYPED {
        let packet = |event| match event {
            input::Event::Packet(packet) => packet,
            other => panic!("{json}: {other:?}"),
        };
        let packets = input::json::read(SCHEMA.registry(), json.as_bytes()).map(packet);
        add("capture", &pcapng(&packets.collect::<Vec<_>>()));
        add("json", json.as_bytes());
    }
    for (index, table) in (0_u16..).zip(structured::TABLES.iter()) {
        let values: Vec<_> =
            (0..=u8::MAX).map(|byte| byte.wrapping_mul(index as u8 | 1) % 67).collect();
        let index = index.to_be_bytes();
        add("structured", &[&[0], &index[..], &values].concat());
        let check = index[1] % structured::CHECKS.len() as u8;
        add(
            "structured",
            &[&[check, index[1] / 4], &values[..values.len() >> (index[1] / 128)]].concat(),
        );
        add("values", &[&index, table.title.as_bytes()].concat());
    }
    VALUES.iter().for_each(|text| add("values", &[&[0, 0], text.as_bytes()].concat()));
    for protocol in 0..5 {
        // A duplicate, a reordering and a loss, and then a quiet network.
        let setup: [u8; rmpp::SETUP_LEN] = [protocol, protocol, 0x10, 0x00, 3, 2, 0];
        add("rmpp", &[&setup[..], &[15, 0, 4, 0, 7, 0, 15, 0, 7, 1, 15, 0, 3, 0, 1, 30]].concat());
        add("rmpp", &setup);
    }
    names::SEEDS.iter().for_each(|text| add("names", text.as_bytes()));
    add("names", &fs::read(corpus.join("opensm/discover.txt")).unwrap());
    FILTERS.iter().for_each(|filter| add("filter", filter.as_bytes()));
    for field in SCHEMA.distinct() {
        add("filter", format!("{} == 1", field.name).as_bytes());
    }
    seeds
}

fn files(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn from_capture(path: &Path, add: &mut impl FnMut(&'static str, &[u8])) {
    let (mut reader, mut tracker) =
        (Frames::new(mad_dissect::source::open(&SCHEMA, path).unwrap()), Tracker::default());
    let (mut packets, mut kinds) = (Vec::new(), BTreeSet::new());
    let mut events = vec![0; rmpp::SETUP_LEN];
    while let Some(frame) = reader.next_frame().unwrap() {
        packets.push(input::Packet::from(frame));
        let link = link::parse(&frame);
        let tracked = tracker.observe(&frame, &link);
        if let Content::Netlink { offset } = link.content {
            add("netlink", &frame.data[offset..]);
        }
        let Some(mad) = link.mad(frame.data).map(MadView::lenient) else { continue };
        add("round_trip", mad.bytes());
        if mad.rmpp().is_some() && events.len() < FILE_START {
            events.push(rmpp::FORGE);
            events.extend(mad.bytes().iter().chain(&[0; rmpp::FORGED_LEN]).take(rmpp::FORGED_LEN));
        }
        // Text is many times as long as its packet, so one packet of each kind will do.
        let kind = (mad.bytes()[..4].to_vec(), mad.attr_id(), mad.is_segment());
        if kinds.insert(kind) {
            let packet = Packet::new(SCHEMA.registry(), frame, &link, &tracked);
            add("json", Buffer::string(|out| Json.push(&packet, out)).as_bytes());
        }
        if frame.number == 1 {
            add(
                "paste",
                frame.data.iter().map(|it| format!("{it:02x} ")).collect::<String>().as_bytes(),
            );
        }
    }
    add("rmpp", &events);
    packets.chunks(WINDOW).for_each(|window| add("capture", &pcapng(window)));
    // The longer start of a sweep gives the fabric some nodes, whose names then become markup.
    let mut start = pcapng(&packets[..packets.len().min(3 * WINDOW)]);
    while let Some(name) = start.windows(4).position(|bytes| bytes == b"leaf") {
        start[name..][..4].copy_from_slice(b"<xmp");
    }
    add("capture", &start);
    if packets.iter().all(|packet| packet.link_type == LinkType::ERF) {
        let records = packets.iter().take(WINDOW).flat_map(|packet| packet.data.clone());
        add("capture", &records.collect::<Vec<_>>());
    }
}

fn pcapng(packets: &[input::Packet]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    packets.iter().for_each(|packet| writer.write(&packet.frame(0)).unwrap());
    writer.finish().unwrap()
}
