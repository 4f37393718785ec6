//! Positions and values against tshark's Omni-Path dissector, on seeded random attributes.

use crate::members::PROTOCOLS;
use crate::{run, scratch};
use mad_codec::layout::{Item, Kind, Meaning, Table, Value, View};
use mad_codec::opa::pa::OpaImageId;
use mad_codec::{
    ClassHeader, Definition, Layout, Mad, MadView, Method, Protocol, RmppHeader, SaHeader,
};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::process::Command;

/// The LRH, BTH and DETH of a 9B packet.
const LINK_HEADERS: usize = 28;

const TRAPS: [u16; 15] = [64, 65, 66, 67, 128, 129, 130, 131, 144, 145, 256, 257, 258, 259, 2048];

/// Where tshark 4.0 departs from Intel's structures: the start of an attribute's name, and part
/// of a field's.
const DEPARTURES: &[(&str, &str)] = &[
    // It reads one bit of a byte.
    ("ClassPortInfo", ".tclass"),
    ("InformInfo", "informinfo.isgeneric"),
    // It names reserved bits.
    ("Port", "portstates.portunsleepstates"),
    ("Port", "portstates.downdefaultstate"),
    // It takes several fields as one, or one as several.
    ("PortInfo", "portinfo.diagcode"),
    ("ServiceRecord", "servicerecord.servicedata"),
    ("PathRecord", "pathrecord.qos"),
    ("ImageInfo", "sminfo.state"),
    ("ImageInfo", "sminfo.priority"),
    // It keeps 8 or 16 bits of a 32-bit value.
    ("MCMemberRecord", "mcmemberrecord.mlid"),
    ("ImageInfo", "sminfo.lid"),
    ("VFConfig", "port.nodelid"),
    ("GroupInfo", "ternalmbps"),
    // It gives every record's block number and position one mask.
    ("MulticastForwardingTableRecord", "sa.blocknum"),
    ("PKeyTableRecord", "sa.blocknum"),
    ("VLArbitrationTableRecord", "sa.blocknum"),
    ("HFICongestionControlTableRecord", "sa.blocknum"),
    ("PortGroupTableRecord", "opa.sa."),
    // It shows an event's SL under the name of another field, and shifts the service type.
    ("HFICongestionLog", "thresholdcongestioneventmap"),
    ("HFICongestionLog", "servicetypecnentry"),
    // It leaves out the LID and block number, the image ID, or half of each count.
    ("PortGroupForwardingTableRecord", "portgroupforwardingtable.port"),
    ("VFFocusPorts", "getvffocusports."),
    ("MultiPathGUIDRecord", "multipathrecord."),
    ("MultiPathLIDRecord", "multipathrecord."),
    // It takes the PathRecord of a query for a TraceRecord.
    ("TraceRecord", "tracerecord."),
    // It follows the header, where Intel's code swaps only two bytes.
    ("VFPortCounters", "portvfxmitdiscards"),
];

/// Attributes that tshark 4.0 does not take apart in any class.
const UNKNOWN_TO_TSHARK: &[&str] = &[
    "DeviceGroupMemberRecord",
    "DeviceGroupNameRecord",
    "DeviceTreeMemberRecord",
    "FocusPortsMultiSelect",
    "GroupLinkInfo",
    "GroupList2",
    "GroupNodeInfo",
    "SCtoSCMultiSet",
    "SwitchCostRecord",
    "VFList2",
];

/// Bytes at an offset in the data.
type Patch = (usize, Vec<u8>);

/// Modifiers for a layout, each with sane values for what selects or counts its parts.
fn variants(table: &Table) -> Vec<(u32, Vec<Patch>)> {
    const ONE: u32 = 1 << 24;
    let one = |modifier, at, bytes: &[u8]| (modifier, vec![(at, bytes.to_vec())]);
    let two_ports = (0, [&[0; 31][..], &[6]].concat());
    let two_vls = [0, 0, 0x80, 1];
    match table.name {
        "opa_notice" => {
            TRAPS.map(|trap| (0, vec![(0, vec![0x81]), (4, trap.to_be_bytes().into())])).into()
        }
        "opa_inform_info" => vec![one(0, 24, &[1])],
        "opa_inform_info_record" => vec![one(0, 32, &[1])],
        "opa_aggregate" => vec![one(1, 0, &[0, 0x11, 0, 6])],
        "opa_vl_arbitration_table" => vec![(ONE, vec![]), (ONE | 3 << 16, vec![])],
        "opa_vl_arbitration_table_record" => vec![one(0, 5, &[1]), one(0, 5, &[3])],
        "opa_cable_info" => vec![(63 << 13, vec![])],
        "opa_cable_info_record" => vec![one(0, 5, &[63 << 1])],
        "opa_multi_path_gid_record" => vec![one(0, 14, &[1, 2])],
        "opa_multi_path_guid_record" | "opa_multi_path_lid_record" => {
            vec![one(0, 14, &[0, 1, 0, 2])]
        }
        "opa_port_status" => vec![one(ONE, 4, &two_vls)],
        "opa_data_port_counters" | "opa_error_port_counters" => {
            vec![(2 * ONE, vec![two_ports, (32, two_vls.into())])]
        }
        "opa_error_info" => vec![(2 * ONE, vec![two_ports])],
        _ => vec![(ONE, vec![])],
    }
}

/// Random responses with this attribute, and requests too if they have a layout of their own.
fn samples(protocol: Protocol, attribute: &Definition, rng: &mut TestRng) -> Vec<Vec<u8>> {
    let mut methods = vec![Method::GetResp];
    if attribute.is_record() {
        methods.push(Method::GetTableResp);
    }
    if attribute.request_layout() != attribute.response_layout() {
        methods.push(if attribute.is_record() { Method::GetTable } else { Method::Get });
    }
    let mut mads = Vec::new();
    for method in methods {
        let table = if method.is_response() {
            attribute.response_layout()
        } else {
            attribute.request_layout()
        };
        let Some(table) = table else { continue };
        for (modifier, patches) in variants(table) {
            let mut data = vec![0; 1600];
            rng.fill_bytes(&mut data);
            for (at, bytes) in patches {
                data[at..at + bytes.len()].copy_from_slice(&bytes);
            }
            data.truncate(View::at(table, &data, 0).needed());
            let mut mad = Mad::new(protocol, method, attribute.id).with_modifier(modifier);
            if let ClassHeader::Sa(header) = &mut mad.class_header {
                header.attr_offset = data.len().div_ceil(8) as u16;
            }
            mad = mad.with_data(data).unwrap();
            if method == Method::GetTableResp {
                let payload_length = (SaHeader::LEN + mad.data.len()) as u32;
                let whole = Mad::new(protocol, method, 0).with_records::<OpaImageId>(&[]).unwrap();
                mad.rmpp = whole.rmpp.map(|rmpp| RmppHeader { payload_length, ..rmpp });
            }
            mads.push(mad.encode().unwrap());
        }
    }
    mads
}

/// A pcap file of ERF records that hold bare 9B packets.
fn capture(mads: &[Vec<u8>]) -> Vec<u8> {
    let mut file = [0xa1b2_c3d4_u32, 4 << 16 | 2, 0, 0, 65535, 197].map(u32::to_le_bytes).concat();
    for mad in mads {
        let len = (LINK_HEADERS + mad.len() + 4) as u16;
        let (sc, qp) = if mad[1] == 1 { (0xf0, 0) } else { (0, 1) };
        file.extend(
            [0, 0, 16 + u32::from(len), 16 + u32::from(len)].map(u32::to_le_bytes).concat(),
        );
        file.extend([0, 0, 0, 0, 29 << 8 | 4, 16 + len, 0, len].map(u16::to_be_bytes).concat());
        file.extend([sc << 8 | 2, 1, len / 4, 2].map(u16::to_be_bytes).concat());
        file.extend([0x6400_ffff, qp, 0, 0x8001_0000_u32, qp].map(u32::to_be_bytes).concat());
        file.extend(mad.iter().chain(&[0; 4]));
    }
    file
}

/// The bit mask of each of tshark's Omni-Path MAD fields that holds a value, or 0 for whole bytes.
fn masks() -> HashMap<String, u64> {
    let fields = run(Command::new("tshark").args(["-G", "fields"]));
    let masks = fields.lines().filter_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
        ["F", _, name, kind, "opa.mad", _, mask, ..] if kind != "FT_NONE" => {
            Some((name.to_owned(), u64::from_str_radix(mask.trim_start_matches("0x"), 16).unwrap()))
        }
        _ => None,
    });
    masks.collect()
}

struct Theirs<'a> {
    name: &'a str,
    /// From the start of the MAD.
    bits: Range<usize>,
    value: Option<u64>,
}

/// Reads one line of PDML.
fn their_field<'a>(line: &'a str, masks: &HashMap<String, u64>) -> Option<Theirs<'a>> {
    let attribute = |name| line.split_once(&format!(" {name}=\""))?.1.split('"').next();
    let name = attribute("name")?;
    let mask = *masks.get(name).filter(|_| !name.to_lowercase().contains("reserved"))?;
    let start = 8 * attribute("pos")?.parse::<usize>().ok()?.checked_sub(LINK_HEADERS)?;
    let end = start + 8 * attribute("size")?.parse::<usize>().ok()?;
    let bits = match mask {
        0 => start..end,
        _ => end - (64 - mask.leading_zeros()) as usize..end - mask.trailing_zeros() as usize,
    };
    let shown = attribute("show")?;
    let value = shown.strip_prefix("0x").map_or(shown.parse(), |hex| u64::from_str_radix(hex, 16));
    Some(Theirs { name, bits, value: value.ok() })
}

fn leaves<'a>(item: Item<'a>, found: &mut Vec<Item<'a>>) {
    match item.value {
        Value::Struct(view) => view.items().for_each(|item| leaves(item, found)),
        Value::List(list) => list.iter().for_each(|item| leaves(item, found)),
        _ => found.push(item),
    }
}

/// Whether one of our fields is tshark's, or is a whole of which tshark shows a part.
fn agrees(ours: &Item<'_>, theirs: &Theirs<'_>) -> bool {
    let bits = ours.offset..ours.offset + ours.bits;
    let has_parts = match ours.field.kind {
        Kind::Number(number) => {
            ours.field.count.is_list() || matches!(number.meaning, Meaning::Flags(_))
        }
        _ => true,
    };
    match (ours.value, theirs.value) {
        _ if ours.field.reserved => false,
        (Value::Number(_, value), Some(shown)) if bits == theirs.bits => value == shown,
        _ if has_parts => bits.start <= theirs.bits.start && theirs.bits.end <= bits.end,
        _ => bits == theirs.bits,
    }
}

#[test]
#[ignore = "needs tshark"]
fn tshark_finds_the_same_fields() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let attributes = PROTOCOLS.into_iter().flat_map(|p| p.attributes().map(move |a| (p, a)));
    let mads: Vec<_> = attributes.flat_map(|(p, a)| samples(p, a, &mut rng)).collect();
    let file = scratch("random.pcap");
    std::fs::write(&file, capture(&mads)).unwrap();
    let pdml = run(Command::new("tshark").args(["-n", "-T", "pdml", "-r"]).arg(file));
    let packets: Vec<_> = pdml.split("<packet>").skip(1).collect();
    assert_eq!(packets.len(), mads.len());

    let masks = masks();
    let (mut departures, mut unknown, mut known) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut agreed = 0;
    for (mad, packet) in mads.iter().zip(packets) {
        let mad = MadView::lenient(mad);
        let name = mad.definition().unwrap().name;
        let mut ours = Vec::new();
        leaves(mad.placed_attribute().unwrap(), &mut ours);
        unknown.insert(name);
        let theirs = packet.lines().filter_map(|line| their_field(line, &masks));
        for field in theirs.filter(|field| field.bits.start >= 8 * mad.data_offset()) {
            known.insert(name);
            if ours.iter().any(|item| agrees(item, &field)) {
                agreed += 1;
                continue;
            }
            let listed = DEPARTURES
                .iter()
                .find(|(attribute, part)| name.starts_with(attribute) && field.name.contains(part));
            departures.insert(
                *listed.unwrap_or_else(|| panic!("{name}: {} at {:?}", field.name, field.bits)),
            );
        }
    }
    println!("{agreed} values agree in {} attributes", known.len());
    assert_eq!(departures, BTreeSet::from_iter(DEPARTURES.iter().copied()));
    assert_eq!(Vec::from_iter(&unknown - &known), UNKNOWN_TO_TSHARK);
}
