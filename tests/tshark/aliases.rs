//! Every `infiniband.*` name is taken and has tshark's values, or is refused as no MAD's field.

use super::{attributes, canonical, their_names, tshark};
use crate::{SCHEMA, support};
use mad_codec::{Mad, Method, Protocol};
use mad_dissect::fields::{Selector, Type, tshark_names};
use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::path::Path;

/// The names that are refused, with those under them, and what they are.
const NO_MADS: &[(&str, &str)] = &[
    ("rwh rawdata", "raw packets"),
    ("rdeth reth atomiceth aeth atomicacketh immdt ieth", "headers of RDMA and its transports"),
    ("payload vendor", "the data of other packets"),
    ("eoib", "Ethernet over InfiniBand"),
    ("reserved", "reserved bytes of any header or attribute"),
];

/// The names whose values tshark gets wrong, by their start.
const MISREAD: &[(&str, &str)] = &[
    ("smpdirected.d ", "it always reads 0"),
    ("smpdirected.smpstatus ", "it has the direction bit"),
    ("rmpp.rresptime rmpp.rmppflags ", "their byte is split 4 + 4 instead of 5 + 3"),
    ("cm.req.prim_flowlabel cm.req.alt_flowlabel ", "they lose their last 8 bits"),
    ("cm.req.prim_pktrate cm.req.alt_pktrate ", "4.0 reads the wrong byte"),
    ("cm.req.prim_reserved0 cm.req.alt_reserved0 ", "4.0 reads the wrong byte"),
    ("cm.rej.reserved0 ", "it has two of the six bits"),
    ("linkspeedwidthpairstable.speedtwofive ", "it has only the top bit"),
    ("linkspeedwidthpairstable.speedfive linkspeedwidthpairstable.speedten ", "so have these"),
    ("vendordiag.diagdata ", "it starts 2 bytes before python-rdma's"),
    ("trap.datavalid trap.swlidaddr trap.pkey ", "trap 259 is taken for a malformed packet"),
    ("sa.subnetadmindata ", "no packet has it"),
];

fn is_listed(list: &[(&str, &str)], name: &str) -> bool {
    list.iter().any(|(names, _why)| names.split_whitespace().any(|listed| listed == name))
}

fn infiniband_names() -> Vec<String> {
    let names = their_names().into_keys();
    names.filter_map(|name| Some(name.strip_prefix("infiniband.")?.into())).collect()
}

fn is_no_mads(name: &str) -> bool {
    is_listed(NO_MADS, name.split('.').next().unwrap())
}

#[test]
#[ignore = "needs tshark"]
fn every_name_is_taken_or_is_no_mads_field() {
    let names = infiniband_names();
    for name in &names {
        match Selector::new(&SCHEMA, &format!("infiniband.{name}")) {
            Ok(_) => assert!(!is_no_mads(name), "{name}"),
            Err(error) => {
                let is_explained = error.to_string().contains("is no field of a MAD");
                assert!(is_no_mads(name) && is_explained, "{error}");
            }
        }
    }
    for ours in tshark_names().filter_map(|name| name.strip_prefix("infiniband.")) {
        assert!(names.iter().any(|name| name == ours), "tshark has no {ours}");
    }
    let refused = names.iter().filter(|name| is_no_mads(name)).count();
    println!("{} names are taken, and {refused} are refused", names.len() - refused);
}

/// A frame's values by name. Those of a repeated field are apart.
type Row<'a> = BTreeMap<&'a str, Vec<String>>;

/// A text may have a comma in it.
const AGGREGATOR: char = '\x01';

fn rows<'a>(table: &str, names: &[&'a str]) -> Vec<Row<'a>> {
    let value = |text: &str| match text.parse::<Ipv4Addr>() {
        Ok(_) => text.into(),
        Err(_) => canonical(text),
    };
    let cells = |line: &str| {
        let cells = names.iter().zip(line.split('\t')).filter(|(_, cell)| !cell.is_empty());
        cells.map(|(&name, cell)| (name, cell.split(AGGREGATOR).map(value).collect())).collect()
    };
    table.lines().map(cells).collect()
}

/// What decides how much of a MAD tshark reads.
struct Shape {
    class: u64,
    is_table: bool,
    /// It is an ACK, STOP or ABORT, or one of several segments.
    is_part: bool,
    is_trap_259: bool,
}

const SHAPE: [&str; 7] = [
    "maddump.mad.mgmt_class",
    "maddump.mad.method",
    "maddump.rmpp.active",
    "maddump.rmpp.type",
    "maddump.rmpp.first",
    "maddump.rmpp.last",
    "maddump.notice.trap_number",
];

impl Shape {
    fn of(row: &Row) -> Self {
        let number = |name| u64::from_str_radix(&format!("0{}", row.get(name)?[0]), 16).ok();
        let [class, method, active, kind, first, last, trap] =
            SHAPE.map(|it| number(it).unwrap_or(0));
        Self {
            class,
            is_table: matches!(method, 0x92 | 0x94),
            is_part: active == 1 && [kind, first, last] != [1; 3],
            is_trap_259: trap == 259,
        }
    }

    /// Whether one of tshark's known faults is why the values differ.
    fn excuses(&self, name: &str, theirs: &[String], ours: &[String]) -> bool {
        const HEADERS: &[&str] =
            &["lrh", "grh", "bth", "deth", "mad", "rmpp", "invariant", "variant"];
        const SA_HEADER: &[&str] =
            &["sa.drdlid", "sa.smkey", "sa.attributeoffset", "sa.componentmask"];
        let family = name.split('.').next().unwrap();
        let is_body = !HEADERS.contains(&family) && !SA_HEADER.contains(&name);
        let (is_smp, is_sa) = (matches!(self.class, 0x01 | 0x81), self.class == 0x03);
        match family {
            // It gives this name to many parts of an attribute too, and not in every class.
            _ if name == "smplid.smpdata" => is_sa || theirs.is_empty() || theirs.starts_with(ours),
            // It takes the start of every segment and ACK for a record.
            _ if is_body && self.is_part => true,
            // It shows one record of a table, even of an empty one.
            _ if is_body && self.is_table && !theirs.is_empty() => {
                ours.is_empty() || ours.starts_with(theirs)
            }
            "multicastforwardingtable" => ours.get(..16) == Some(theirs),
            // It leaves them out after many attributes, and shows an Omni-Path packet's last bytes.
            "invariant" | "variant" => theirs.is_empty() || ours.is_empty(),
            "notice" | "trap" if self.is_trap_259 => theirs.is_empty(),
            // It decodes these in only some classes.
            "notice" | "trap" => theirs.is_empty() && !is_smp && !is_sa,
            "rmpp" | "informinfo" => theirs.is_empty() && !is_sa,
            "classportinfo" if name == family => theirs.is_empty() && self.class != 0x04,
            "classportinfo" => theirs.is_empty() && !is_sa && self.class != 0x04,
            _ => false,
        }
    }
}

/// Adds the names that have the same value in some frame to `agreed`, and the others to `faults`.
fn compare<'a>(
    capture: &Path,
    names: &[&'a str],
    agreed: &mut BTreeSet<&'a str>,
    faults: &mut BTreeMap<&'a str, String>,
) {
    let mut args = vec!["-Tfields".into(), format!("-Eaggregator={AGGREGATOR}")];
    args.extend(names.iter().map(|name| format!("-einfiniband.{name}")));
    let theirs = rows(&tshark(capture, &args), names);
    args.extend(SHAPE.map(|name| format!("-e{name}")));
    let ours =
        support::run(support::command(support::MADDUMP).arg("--all").arg(capture).args(args), b"");
    let ours = rows(&ours.ok(), &[names, &SHAPE].concat());
    assert_eq!(ours.len(), theirs.len(), "{capture:?}");

    let is_layer = |name: &&&str| matches!(Selector::new(&SCHEMA, &format!("infiniband.{name}")), Ok(it) if matches!(it.ty, Type::Layer));
    let layers: BTreeSet<_> = names.iter().filter(is_layer).collect();
    for (frame, (theirs, ours)) in (1..).zip(theirs.iter().zip(&ours)) {
        let shape = Shape::of(ours);
        for name in names {
            let [theirs, ours] = [theirs, ours].map(|row| row.get(name).map_or(&[][..], |it| it));
            if theirs == ours || (layers.contains(name) && theirs.is_empty() == ours.is_empty()) {
                agreed.extend(Some(name).filter(|_| !ours.is_empty()));
            } else if !shape.excuses(name, theirs, ours) {
                let fault =
                    format!("{name} in frame {frame} of {capture:?} is {theirs:?}, not {ours:?}");
                faults.entry(name).or_insert(fault);
            }
        }
    }
}

#[test]
#[ignore = "needs tshark"]
fn values_agree_on_the_corpus_and_on_random_bytes() {
    let names = infiniband_names();
    let (refused, mut names): (Vec<_>, Vec<_>) =
        names.iter().map(String::as_str).partition(|name| is_no_mads(name));
    names.retain(|name| !is_listed(MISREAD, name));
    let refused = refused.iter().filter(|&&name| name != "reserved");
    let refused: Vec<_> = refused.map(|name| format!("infiniband.{name}")).collect();
    let in_a_mad = format!("infiniband.mad && ({})", refused.join(" || "));

    let (random, corpus) = (attributes::random_capture(), tempfile::NamedTempFile::new().unwrap());
    let mut mergecap = support::command("mergecap");
    support::run(mergecap.arg("-aw").arg(corpus.path()).args(support::captures()), b"").ok();
    // The corpus has RMPP's ABORT only in a class in which tshark does not decode it.
    let mut abort = Mad::new(Protocol::SubnAdm, Method::GetTable, 0x35).encode().unwrap();
    abort[24..28].copy_from_slice(&[1, 4, 1, 118]);
    abort[200..].fill(0xab);
    let aborted = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&aborted, support::capture_of([abort])).unwrap();
    let (mut agreed, mut faults) = (BTreeSet::new(), BTreeMap::new());
    for capture in [random.path(), corpus.path(), aborted.path()] {
        compare(capture, &names, &mut agreed, &mut faults);
        assert_eq!(tshark(capture, &["-Y", &in_a_mad]), "");
    }
    assert!(faults.is_empty(), "{}", faults.into_values().collect::<Vec<_>>().join("\n"));
    println!("{} names agree", agreed.len());
    // Half of this table is all that tshark shows, and so the two are never the same.
    names.retain(|&name| !agreed.contains(name) && name != "multicastforwardingtable.portmask");
    assert!(names.is_empty(), "never compared: {names:?}");
}
