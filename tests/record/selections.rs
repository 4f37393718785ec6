//! `Query::matches` against the records that the real OpenSM selects for saquery.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::process::Stdio;

use mad_codec::ib::sa::{LinkRecord, McMemberRecord, NodeRecord, PathRecord, PortInfoRecord};
use mad_codec::rmpp::Assembly;
use mad_codec::{Attribute, MadView, Method, Query};
use rustix::process::{Pid, Signal, kill_process};

use super::simulated::{fabric, recorder};
use super::*;
use crate::support::ibsim::OPENSM;

/// Each kind of record is asked for whole first.
const QUERIES: &[&str] = &[
    "NR",
    "NR 3",
    "PIR",
    "PIR 3",
    "PIR 2/1/128",
    "-s",
    "LR",
    "LR 2/1",
    "PR",
    "PR --slid 1 --dlid 3",
    "PR --slid 1 --service_id 0x1061234",
    "PR --slid 1 --tclass 8 --hop_limit 64 --flow_label 5 --qos_class 2",
    "PR --slid 1 --reversible 1 --numb_path 5",
    "PR --slid 1 --pkey 0x7fff",
    "PR --slid 1 --pkey 0x8123",
    "PR --slid 1 --mtu 0x03",
    "PR --slid 1 --mtu 0x04",
    "PR --slid 1 --mtu 0xc1",
    "PR --slid 1 --rate 0x05",
    "PR --slid 1 --rate 0x83",
    "PR --slid 1 --rate 0x87",
    "PR --slid 1 --pkt_lifetime 0x05",
    "PR --sgid fe80::10:1 --dgid fe80::10:3",
    "MCMR",
    "MCMR --pkey 0x7fff",
    "MCMR --pkey 0x8123",
    "MCMR --mtu 0x45 --rate 0x05",
    "MCMR --mtu 0x85",
    "MCMR --pkt_lifetime 0x81",
    "MCMR --tclass 8",
];

/// The requests for tables in a capture, each with its whole answer.
fn exchanges(capture: &Path) -> Vec<(Vec<u8>, Vec<u8>)> {
    let (mut requests, mut answers) = (Vec::new(), BTreeMap::<_, Assembly>::new());
    for_each_frame(capture, |frame| {
        let mad = MadView::lenient(link::parse(&frame).mad(frame.data).unwrap_or_default());
        match mad.method() {
            Method::GetTable => requests.push(mad.bytes().to_vec()),
            Method::GetTableResp => {
                answers.entry(requests.len()).or_default().insert(&mad).unwrap();
            }
            _ => {}
        }
    });
    assert_eq!(requests.len(), answers.len());
    requests.into_iter().zip(answers.into_values().map(|it| it.into_message().unwrap())).collect()
}

/// Returns how many records each query for `R` found.
fn compare<R: Attribute + Debug>(exchanges: &[(Vec<u8>, Vec<u8>)]) -> Vec<usize> {
    let answered: Vec<(Query<R>, Vec<R>)> = (exchanges.iter())
        .filter_map(|(request, answer)| {
            let query = Query::from_request(&MadView::lenient(request)).ok()?;
            Some((query, MadView::lenient(answer).records().unwrap()))
        })
        .collect();
    let all = &answered[0].1;
    for (query, found) in &answered {
        let selected = all.iter().filter(|record| query.matches(record)).count();
        assert_eq!(selected, found.len(), "{query:?}");
        assert!(found.iter().all(|record| query.matches(record)), "{query:?} {found:?}");
    }
    answered.iter().map(|(_, found)| found.len()).collect()
}

#[test]
#[ignore = "needs ibsim, opensm and infiniband-diags"]
fn a_query_matches_the_records_that_opensm_returns() {
    let fabric = fabric();
    let mut opensm = recorder(&fabric, "node0000", &OPENSM).stdout(Stdio::null()).spawn().unwrap();
    fabric.wait_for("opensm.log", "SUBNET UP", 1);
    // The simulator cuts a long answer short, so it is taken from OpenSM's own side.
    for query in QUERIES {
        let mut saquery = fabric.command("node0100", "timeout");
        saquery.args(["20", "saquery"]).args(query.split(' ')).output().unwrap();
    }
    kill_process(Pid::from_child(&opensm), Signal::TERM).unwrap();
    assert!(opensm.wait().unwrap().success());

    let exchanges = exchanges(&fabric.path("out.pcap"));
    for counts in [
        compare::<NodeRecord>(&exchanges),
        compare::<PortInfoRecord>(&exchanges),
        compare::<LinkRecord>(&exchanges),
        compare::<PathRecord>(&exchanges),
        compare::<McMemberRecord>(&exchanges),
    ] {
        // A later query found something, and a later one left something out.
        let (all, later) = (counts[0], &counts[1..]);
        assert!(later.iter().any(|&it| it > 0) && later.iter().any(|&it| it < all), "{counts:?}");
    }
}
