//! What infiniband-diags printed, against the responses that it was printing.

use crate::fields::{Fields, digits};
use crate::{peer_names, recorded};
use mad_codec::ib::smp::*;
use mad_codec::layout::{Format, Value};
use mad_codec::{Layout, MadView};

/// ERF header, LRH, BTH and DETH.
const MAD_OFFSET: usize = 16 + 8 + 12 + 8;

/// Each command, the attribute that answered it, and how many values it printed that are compared.
const COMMANDS: &[(&str, &str, usize)] = &[
    ("smpquery nodeinfo 3", "NodeInfo", 12),
    ("smpquery -D nodeinfo 0,1,5", "NodeInfo", 12),
    ("smpquery nodedesc 3", "NodeDescription", 1),
    ("smpquery portinfo 3 1", "PortInfo", 49),
    ("smpquery -D portinfo 0,1 2", "PortInfo", 49),
    ("smpquery switchinfo 3", "SwitchInfo", 18),
    ("smpquery mepi 3 1", "MlnxExtendedPortInfo", 4),
    ("perfquery 3 1", "PortCounters", 21),
    ("perfquery -x 3 1", "PortCountersExtended", 10),
    ("perfquery -D 3 1", "PortXmitDiscardDetails", 6),
    ("perfquery -E 3 1", "PortRcvErrorDetails", 8),
    ("perfquery --oprcvcounters 3 1", "PortOpRcvCounters", 4),
    ("perfquery --flowctlcounters 3 1", "PortFlowCtlCounters", 4),
    ("saquery -c", "ClassPortInfo", 17),
    ("saquery NR 3", "NodeRecord", 14),
    ("saquery PIR 3/1", "PortInfoRecord", 52),
    ("saquery --src-to-dst 1:3", "PathRecord", 15),
    ("saquery SWIR 3", "SwitchInfoRecord", 12),
    ("saquery SMIR", "SMInfoRecord", 6),
    ("saquery LR 3/1", "LinkRecord", 4),
    ("saquery MCMR", "MCMemberRecord", 15),
    ("saquery GIR 1", "GUIDInfoRecord", 10),
    ("ibccquery CongestionInfo 3", "CongestionInfo", 2),
];

/// Reserved bits, alone or packed with others, and a key that is not shown.
const NOT_COMPARED: &[&str] = &["reserved", "resv2", "flags", "Mkey"];

/// The tools' words for what our names say otherwise.
const WORDS: &[(&str, &str)] = &[
    (" or ", "|"),
    ("2.5 Gbps", "SDR"),
    ("5.0 Gbps", "DDR"),
    ("10.0 Gbps", "QDR"),
    ("No Extended Speed", "0"),
];

fn printed(command: &str) -> String {
    let all = recorded::text("opensm/diags.txt");
    let (_, after) = all.split_once(&format!("$ {command}\n")).expect(command);
    after.split("\n$ ").next().unwrap().into()
}

fn responses(attribute: &str) -> Vec<Vec<u8>> {
    let mut mads = recorded::mads("opensm/diags.pcap", MAD_OFFSET);
    mads.retain(|mad| {
        let mad = MadView::new(mad).unwrap();
        mad.is_response() && mad.definition().is_some_and(|known| known.name == attribute)
    });
    mads
}

fn decoded<L: Layout>(attribute: &str) -> Vec<L> {
    let decode = |mad: &Vec<u8>| MadView::new(mad).unwrap().attribute().unwrap();
    responses(attribute).iter().map(decode).collect()
}

fn agrees(ours: &Fields<'_>, name: &str, theirs: &str) -> bool {
    let Some(path) = peer_names::find(ours, "", name) else { return false };
    let theirs = WORDS.iter().fold(theirs.to_owned(), |text, (from, to)| text.replace(from, to));
    if path.contains("..") {
        let number = u64::from_str_radix(theirs.trim_start_matches("0x"), 16).unwrap();
        return ours.digits(&path) == digits(&number.to_be_bytes());
    }
    match ours.get(&path).value {
        Value::Number(number, value) => {
            number.name(value) == Some(&theirs) || number.parse(&theirs) == Ok(value)
        }
        Value::Bytes(Format::Gid | Format::Text, _) => ours.words(&path) == theirs,
        _ => false,
    }
}

#[test]
fn one_response_has_every_value_that_a_command_printed() {
    for &(command, attribute, count) in COMMANDS {
        let printed = printed(command);
        let first_record = printed.split(" dump:\n\t\tLID").take(2).collect::<Vec<_>>();
        let first_record = first_record.join("\nLID");
        let values: Vec<_> = first_record
            .lines()
            .filter_map(|line| line.split_once(".."))
            .map(|(name, value)| (name.trim().trim_end_matches(':'), value.trim_start_matches('.')))
            .filter(|(name, _)| !NOT_COMPARED.contains(name))
            .collect();
        assert_eq!(values.len(), count, "{command}");

        let differences = responses(attribute).into_iter().map(|mad| {
            let ours = Fields::of(&mad);
            values.iter().filter(|(name, value)| !agrees(&ours, name, value)).collect::<Vec<_>>()
        });
        assert_eq!(differences.min_by_key(Vec::len), Some(Vec::new()), "{command}");
    }
}

/// The numbers between the bars of a table's row.
fn cells(row: &str) -> Vec<u8> {
    let cells = row.split('|').skip(1).map(str::trim).filter(|cell| !cell.is_empty());
    cells.map(|cell| cell.trim_start_matches("0x").parse().unwrap()).collect()
}

#[test]
fn routes_are_those_of_ibroute() {
    let printed = printed("ibroute 3");
    let mut expected = [255; 64];
    for route in printed.lines().filter_map(|line| line.strip_prefix("0x")) {
        let lid = usize::from_str_radix(&route[..4], 16).unwrap();
        expected[lid] = route[5..8].parse().unwrap();
    }
    assert_eq!(decoded::<LinearForwardingTable>("LinearForwardingTable")[0].ports, expected);
}

#[test]
fn lanes_and_their_ports_are_those_of_smpquery() {
    let printed = printed("smpquery sl2vl 3 1");
    let ours = responses("SLtoVLMappingTable").into_iter().map(|mad| {
        let mad = MadView::new(&mad).unwrap();
        let ports: SlToVlModifier = mad.modifier().unwrap().decode().unwrap();
        let table: SlToVlMappingTable = mad.attribute().unwrap();
        (
            format!("ports: in {:2}, out {:2}:", ports.input_port, ports.output_port),
            table.vls.into(),
        )
    });
    let theirs = printed.lines().skip(2).map(|row| (row[..21].to_owned(), cells(row)));
    assert_eq!(ours.collect::<Vec<(_, Vec<u8>)>>(), theirs.collect::<Vec<_>>());
}

#[test]
fn arbitration_tables_are_those_of_smpquery() {
    let printed = printed("smpquery vlarb 3 1");
    let theirs: Vec<_> = printed.lines().filter(|row| row.contains('|')).map(cells).collect();
    let (mut blocks, mut ours) = (Vec::new(), Vec::<Vec<u8>>::new());
    for mad in responses("VLArbitrationTable") {
        let mad = MadView::new(&mad).unwrap();
        let entries = &mad.attribute::<VlArbitrationTable>().unwrap().entries[..8];
        ours.push(entries.iter().map(|entry| entry.vl).collect());
        ours.push(entries.iter().map(|entry| entry.weight).collect());
        blocks.extend(mad.modifier().unwrap().get(VlArbitrationModifier::BLOCK));
    }
    assert_eq!(ours, theirs);
    assert_eq!(blocks, [VlArbitrationBlock::LowFirst, VlArbitrationBlock::HighFirst]);
}

#[test]
fn partitions_are_those_of_smpquery() {
    let printed = printed("smpquery pkeys 1");
    let theirs: Vec<_> = printed.split_whitespace().filter(|word| word.starts_with("0x")).collect();
    let ours = decoded::<PKeyTable>("PKeyTable").into_iter().flat_map(|block| block.p_keys);
    assert_eq!(ours.map(|key| key.to_string()).collect::<Vec<_>>(), theirs);
}

#[test]
fn the_manager_is_that_of_sminfo() {
    let SmInfo { guid, act_count, priority, sm_state, .. } = decoded("SMInfo").remove(0);
    let ours = format!(
        "guid {:#x}, activity count {act_count} priority {priority} state {} SMINFO_{}",
        guid.0,
        u8::from(sm_state),
        sm_state.to_string().to_uppercase()
    );
    assert!(printed("sminfo").ends_with(&ours), "{ours}");
}
