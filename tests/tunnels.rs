//! Packets that a mirror or an overlay has wrapped in another.
//!
//! The captures beside this file were made by hand for this project. The other tests put Linux's
//! frames behind headers that are written out here, from the diagrams in Linux's source.

mod peer;
mod rewriting;

use crate::support::{corpus, for_each_frame, maddump, maddump_with_input};
use etherparse::{IpNumber, PacketBuilder, VlanId};
use mad_dissect::link::{self, Content, MAX_TUNNELS};
use mad_dissect::output::Writer;
use mad_dissect::{Frame, LinkType, Timestamp};
use serde_json::{Value, json};

/// Marks what says who the outer ends are.
const DYE: u8 = 0xdb;

/// One way to wrap a frame.
#[derive(Clone, Copy)]
struct Form {
    kind: &'static str,
    /// In hex, from GRE's or VXLAN's header on.
    header: &'static str,
    /// Whether it carries an IP packet, and no Ethernet header.
    is_routed: bool,
}

const fn form(kind: &'static str, header: &'static str) -> Form {
    Form { kind, header, is_routed: false }
}

/// Sequence number 9, VLAN 100 and session 677.
const ERSPAN_2: Form = form("erspan2", "1000 88be 00000009 1064 1aa5 00012345");
const VXLAN: Form = form("vxlan", "08000000 123456 00");
/// With a checksum, a key and a sequence number.
const FULL_GRE: Form = form("gre", "b000 6558 00000000 dbdbdbdb 00000009");

const FORMS: [Form; 9] = [
    form("gre", "0000 6558"),
    FULL_GRE,
    Form { is_routed: true, ..form("gre", "0000 0800") },
    form("erspan1", "0000 88be"),
    ERSPAN_2,
    form("erspan3", "1000 22eb 00000009 2064 02a5 11223344 0005 0018"),
    form("erspan3", "0000 22eb 2064 02a5 11223344 0005 0019 0c00dbdb dbdbdbdb"),
    Form { is_routed: true, ..form("erspan3", "1000 22eb 00000009 2064 02a5 11223344 0005 0818") },
    VXLAN,
];

impl Form {
    /// The outer frame is IPv4 or, with a VLAN tag, IPv6.
    fn wrap(self, inner: &[u8], is_v6: bool) -> Vec<u8> {
        let inner = if self.is_routed { &inner[14..] } else { inner };
        let payload = [&hex::decode(self.header.replace(' ', "")).unwrap(), inner].concat();
        let ethernet =
            PacketBuilder::ethernet2([2, DYE, DYE, DYE, DYE, 1], [2, DYE, DYE, DYE, DYE, 2]);
        let v6 =
            |host| std::net::Ipv6Addr::new(0xdbdb, 0xdbdb, 0, 0, 0, 0xdbdb, 0xdbdb, host).octets();
        let ip = match is_v6 {
            true => ethernet.single_vlan(VlanId::try_new(7).unwrap()).ipv6(v6(1), v6(2), 64),
            false => ethernet.ipv4([DYE, DYE, DYE, 1], [DYE, DYE, DYE, 2], 64),
        };
        let mut out = Vec::new();
        match self.kind {
            "vxlan" => ip.udp(50000, 4789).write(&mut out, &payload).unwrap(),
            _ => ip.write(&mut out, IpNumber::GRE, &payload).unwrap(),
        }
        out
    }
}

fn frames_of(path: &std::path::Path) -> Vec<Vec<u8>> {
    let mut frames = Vec::new();
    for_each_frame(path, |frame| frames.push(frame.data.to_vec()));
    frames
}

/// A REQ and its REJ, over IPv4.
fn rejected() -> Vec<Vec<u8>> {
    frames_of(&corpus("kernel/cm-rej-consumer.pcap"))
}

/// Each form over each version of IP, and RoCE frames that it can carry.
fn combinations() -> Vec<(Form, bool, Vec<Vec<u8>>)> {
    let roce_v1 =
        r#"{"eth":{},"vlan":{"id":5},"grh":{"sgid":"fe80::1","dgid":"fe80::2"},"cm_dreq":{}}"#;
    let mut all = rejected();
    for name in ["kernel/cm-rping-v6.pcap", "kernel/cm-rping-vlan.pcap"] {
        all.extend(frames_of(&corpus(name)).into_iter().take(3));
    }
    all.extend(frames_in(&maddump_with_input(["encode"], roce_v1).stdout));
    let inner = |form: Form| if form.is_routed { rejected() } else { all.clone() };
    FORMS
        .into_iter()
        .flat_map(|form| [false, true].map(|is_v6| (form, is_v6, inner(form))))
        .collect()
}

fn frames_in(capture: &[u8]) -> Vec<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, capture).unwrap();
    frames_of(file.path())
}

fn frame(link_type: LinkType, data: &[u8]) -> Frame<'_> {
    let (time, original_len, evidence) = (Timestamp(0), data.len() as u32, Default::default());
    Frame { number: 1, time, link_type, original_len, data, evidence }
}

fn capture_as(link_type: LinkType, frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    for (index, data) in (0..).zip(frames) {
        writer
            .write(&Frame { time: Timestamp(index * 1_000_000), ..frame(link_type, &data) })
            .unwrap();
    }
    writer.finish().unwrap()
}

fn capture(frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    capture_as(LinkType::ETHERNET, frames)
}

fn wrapped(form: Form, is_v6: bool, frames: &[Vec<u8>]) -> Vec<u8> {
    capture(frames.iter().map(|inner| form.wrap(inner, is_v6)))
}

fn packets(capture: &[u8]) -> Vec<Value> {
    maddump_with_input(["--all", "-T", "json", "-"], capture).json_lines()
}

fn without(layers: &[&str], mut packets: Vec<Value>) -> Vec<Value> {
    for packet in &mut packets {
        packet.as_object_mut().unwrap().retain(|name, _| !layers.contains(&name.as_str()));
    }
    packets
}

#[test]
fn the_sample_captures_have_their_mads() {
    for (name, tunnel) in [("erspan2", "tunnel.session == 1"), ("vxlan", "tunnel.vni == 100")] {
        let path = format!("tests/tunnels/tunnel-{name}.pcap");
        let filter =
            format!("tunnel.kind == \"{name}\" && {tunnel} && tunnel.src == 198.51.100.0/24");
        let listing = maddump(["-Y", &filter, &path]).ok();
        let [request, reject] = listing.lines().collect::<Vec<_>>()[..] else {
            panic!("{listing}")
        };
        assert!(
            request.contains("192.0.2.1 → 192.0.2.2") && request.contains("CM REQ"),
            "{request}"
        );
        assert!(reject.contains("reason 28") && reject.contains("[#1 "), "{reject}");
    }
    let [packet] = &maddump(["-T", "json", "tests/tunnels/mirrored.pcap"]).json_lines()[..] else {
        panic!("there is one MAD")
    };
    assert_eq!(packet["tunnel"], json!([{"kind": "ib_mirror", "dlid": 5, "slid": 2}]));
    assert_eq!((&packet["lrh"]["slid"], &packet["info"]), (&json!(5), &json!("SubnGet(NodeInfo)")));
    assert!(packet["problems"].is_null(), "{packet}");
}

#[test]
fn a_packet_reads_the_same_in_any_tunnel() {
    for (form, is_v6, frames) in combinations() {
        let outer = ["frame", "tunnel", if form.is_routed { "eth" } else { "" }];
        let found = packets(&wrapped(form, is_v6, &frames));
        assert!(
            found.iter().all(|it| it["tunnel"][0]["kind"] == form.kind && it["mad"].is_object())
        );
        assert_eq!(
            without(&outer, found),
            without(&outer, packets(&capture(frames))),
            "{}",
            form.header
        );
    }
}

#[test]
fn nested_tunnels_are_listed_from_the_outermost() {
    let nested = capture([ERSPAN_2.wrap(&VXLAN.wrap(&rejected()[0], true), false)]);
    let (eth_dst, eth_src) = ("02:db:db:db:db:02", "02:db:db:db:db:01");
    let expected = json!([
        {"kind": "erspan2", "eth_dst": eth_dst, "eth_src": eth_src, "src": "219.219.219.1",
         "dst": "219.219.219.2", "sequence": 9, "mirrored_vlan": 100, "session": 677},
        {"kind": "vxlan", "eth_dst": eth_dst, "eth_src": eth_src, "vlan": 7,
         "src": "dbdb:dbdb::dbdb:dbdb:1", "dst": "dbdb:dbdb::dbdb:dbdb:2", "dst_port": 4789,
         "vni": 0x123456},
    ]);
    assert_eq!(packets(&nested)[0]["tunnel"], expected);
    let count = |filter| maddump_with_input(["-Y", filter, "-"], &nested).ok().lines().count();
    assert_eq!(count("ip.src == 192.0.2.1 && tunnel.session == 677 && tunnel.vni == 0x123456"), 1);
    assert_eq!(count("tunnel.src == 192.0.2.1 || tunnel.session == 1"), 0);
    assert!(maddump_with_input(["-V", "-"], &nested).ok().contains("session: 677"));
}

#[test]
fn nesting_has_a_limit() {
    let mut data = rejected().remove(0);
    for depth in 1..100 {
        data = VXLAN.wrap(&data, false);
        let link = link::parse(&frame(LinkType::ETHERNET, &data));
        let content = if depth <= MAX_TUNNELS { Content::Mad } else { Content::DeepTunnel };
        assert_eq!((link.content, link.tunnels(&data).count()), (content, depth.min(MAX_TUNNELS)));
    }
}

#[test]
fn what_only_looks_like_a_tunnel_is_left_alone() {
    let inner = &rejected()[0];
    let near_misses = [
        (form("gre", "0001 6558"), &inner[..]),
        (form("gre", "4000 6558"), inner),
        (form("gre", "0000 8847"), inner),
        (form("gre", "1000 88be 00000009 3064 1aa5 00012345"), inner),
        (form("gre", "1000 22eb 00000009 2064 02a5 11223344 0005 0418"), inner),
        (form("vxlan", "00000000 123456 00"), inner),
        (form("vxlan", "08"), &[]),
    ];
    for (form, inner) in near_misses {
        let data = form.wrap(inner, false);
        let link = link::parse(&frame(LinkType::ETHERNET, &data));
        let content = Content::Ip(if form.kind == "gre" { 47 } else { 17 });
        assert_eq!((link.content, link.damage, link.is_tunnelled()), (content, None, false));
    }
    let mut raw = frames_in(include_bytes!("tunnels/mirrored.pcap")).remove(0);
    raw[16 + 11] ^= 1;
    assert_eq!(link::parse(&frame(LinkType::ERF, &raw)).content, Content::Raw);
}

fn problem(data: Vec<u8>) -> String {
    let problem = &packets(&capture([data]))[0]["problems"][0];
    format!("{}: {}", problem["severity"].as_str().unwrap(), problem["reason"].as_str().unwrap())
}

#[test]
fn a_mirror_that_truncates_does_no_damage() {
    let request = &rejected()[0];
    for form in FORMS {
        // The outer frame's own checksum is no part of the MAD.
        let data = [form.wrap(&request[..128], false), vec![0xff; 4]].concat();
        let problem = problem(data);
        assert!(
            problem.starts_with("note") && problem.ends_with("by the mirror: 66 of 256 bytes"),
            "{problem}"
        );
    }
    let cut = capture([ERSPAN_2.wrap(&request[..128], false)]);
    maddump_with_input(["check", "-"], &cut).ok();
    let listing = maddump_with_input(["-"], &cut).ok();
    assert!(listing.contains("CM REQ") && !listing.contains("DAMAGED"), "{listing}");
    let report = maddump_with_input(["report", "-"], &cut);
    assert!(report.text().contains("cut short by a mirror"), "{}", report.text());

    // Here the tunnel itself has lost bytes, unless it says that it has truncated.
    let short = |form: Form| problem(form.wrap(request, false)[..200].into());
    assert!(short(ERSPAN_2).starts_with("fault"));
    assert!(short(form("erspan2", "1000 88be 00000009 1064 1ea5 00012345")).starts_with("note"));
}

#[test]
fn a_snap_length_anywhere_is_no_damage() {
    let mirrored = frames_in(include_bytes!("tunnels/mirrored.pcap")).remove(0);
    let ethernet =
        FORMS.map(|form| (LinkType::ETHERNET, VXLAN.wrap(&form.wrap(&rejected()[0], true), false)));
    for (link_type, data) in ethernet.into_iter().chain([(LinkType::ERF, mirrored)]) {
        for len in 0..data.len() {
            let link = link::parse(&Frame { data: &data[..len], ..frame(link_type, &data) });
            let is_snapped =
                |damage: link::Damage| damage.is_snapped() && !damage.is_cut_by_mirror();
            assert!(link.damage.is_none_or(is_snapped), "{len}: {:?}", link.damage);
            assert_eq!(link.tunnels(&data[..len]).next().is_some(), link.is_tunnelled());
        }
    }
}

#[test]
fn check_holds_the_inner_packet_to_its_icrc() {
    let mut frames = rejected();
    maddump_with_input(["check", "-"], wrapped(VXLAN, true, &frames)).ok();
    frames[1][200] ^= 1;
    let run = maddump_with_input(["check", "-"], wrapped(VXLAN, true, &frames));
    assert!(run.status == Some(1) && run.text().contains("ICRC"), "{}", run.text());
}

#[test]
fn two_mirrors_of_one_packet_are_no_resend() {
    let request = &rejected()[0];
    let both = packets(&capture([ERSPAN_2.wrap(request, false), VXLAN.wrap(request, true)]));
    assert_eq!(both[1]["txn"]["duplicate_of"], 1);
}
