//! The headers of every InfiniBand and RoCE MAD in the corpus.

use super::{Fields, canonical, maddump, tshark};
use crate::support;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// tshark's name after `infiniband.`, and ours.
///
/// Left out are the fields that tshark gets wrong: the direction bit, which always reads 0, and
/// RMPP's response time and flags, which it splits 4 + 4 instead of 5 + 3.
const FIELDS: &[(&str, &str)] = &[
    ("lrh.vl", "lrh.vl"),
    ("lrh.lver", "lrh.link_version"),
    ("lrh.sl", "lrh.sl"),
    ("lrh.lnh", "lrh.lnh"),
    ("lrh.dlid", "lrh.dlid"),
    ("lrh.pktlen", "lrh.packet_length"),
    ("lrh.slid", "lrh.slid"),
    ("bth.opcode", "bth.opcode"),
    ("bth.padcnt", "bth.pad_count"),
    ("bth.tver", "bth.transport_version"),
    ("bth.p_key", "bth.p_key"),
    ("bth.destqp", "bth.dest_qp"),
    ("bth.psn", "bth.psn"),
    ("deth.q_key", "deth.q_key"),
    ("deth.srcqp", "deth.src_qp"),
    ("mad.baseversion", "mad.base_version"),
    ("mad.mgmtclass", "mad.mgmt_class"),
    ("mad.classversion", "mad.class_version"),
    ("mad.method", "mad.method"),
    ("mad.status", "mad.status"),
    ("mad.transactionid", "mad.tid"),
    ("mad.attributeid", "mad.attr_id"),
    ("mad.attributemodifier", "mad.attr_mod"),
    ("smplid.mkey", "smp.m_key"),
    ("smpdirected.hoppointer", "mad.hop_pointer"),
    ("smpdirected.hopcount", "mad.hop_count"),
    ("smpdirected.drslid", "smp.dr_slid"),
    ("smpdirected.drdlid", "smp.dr_dlid"),
    ("rmpp.rmppversion", "rmpp.version"),
    ("rmpp.rmpptype", "rmpp.type"),
    ("rmpp.rmppstatus", "rmpp.status"),
    ("rmpp.segmentnumber", "rmpp.segment_number"),
    ("rmpp.payloadlength", "rmpp.payload_length"),
    ("rmpp.newwindowlast", "rmpp.new_window_last"),
    ("sa.smkey", "sa.sm_key"),
    ("sa.attributeoffset", "sa.attr_offset"),
    ("sa.componentmask", "sa.component_mask"),
];

/// Those of OpenSM and the kernel, less the netlink ones and any that is large enough to compress.
fn captures() -> Vec<PathBuf> {
    let mut captures = support::captures();
    captures.retain(|path| {
        let name = path.strip_prefix(support::corpus("")).unwrap().to_str().unwrap();
        let starts = ["opensm/", "kernel/cm-", "kernel/mad-", "kernel/rmpp-"];
        name.ends_with(".pcap") && starts.iter().any(|start| name.starts_with(start))
    });
    assert!(captures.len() > 20);
    captures
}

fn value<'a>(fields: &'a Fields, path: &str) -> Option<&'a str> {
    fields.iter().find(|(own, _)| own == path).map(|(_, value)| value.as_str())
}

#[test]
#[ignore = "needs tshark"]
fn headers_agree_across_the_corpus() {
    let mut args = ["-Y", "infiniband.mad", "-Tfields", "-Eoccurrence=f", "-eframe.number"]
        .map(String::from)
        .to_vec();
    args.extend(FIELDS.iter().map(|(theirs, _)| format!("-einfiniband.{theirs}")));
    let mut seen = BTreeSet::new();

    for capture in captures() {
        let (ours, theirs) = (maddump(&capture), tshark(&capture, &args));
        assert_eq!(ours.len(), theirs.lines().count(), "MADs in {capture:?}");
        for (ours, theirs) in ours.iter().zip(theirs.lines()) {
            let (frame, theirs) = theirs.split_once('\t').unwrap();
            assert_eq!(value(ours, "frame.number"), Some(&*canonical(frame)), "{capture:?}");
            let shown = FIELDS.iter().zip(theirs.split('\t')).filter(|(_, text)| !text.is_empty());
            for ((_, path), theirs) in shown {
                let mut theirs = canonical(theirs);
                if *path == "mad.status" && value(ours, "mad.direction") == Some("1") {
                    // tshark leaves the direction bit in the status.
                    theirs = canonical(
                        theirs.strip_prefix('8').map(|rest| format!("0x{rest}")).as_ref().unwrap(),
                    );
                }
                assert_eq!(
                    value(ours, path),
                    Some(&*theirs),
                    "{path} in {capture:?}, frame {frame}"
                );
                seen.insert(path);
            }
        }
    }
    let unseen: Vec<_> = FIELDS.iter().filter(|(_, path)| !seen.contains(path)).collect();
    assert!(unseen.is_empty(), "never compared: {unseen:?}");
}
