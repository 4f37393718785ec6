//! Captures of the real programs, against what those programs printed.

use std::fs::read_to_string;

use super::{events, named, records};
use crate::support::{captures, corpus, maddump, maddump_with_input};

const FAULTS: &str = "corpus/opensm/faults.pcap";
const SWEEP: &str = "corpus/opensm/sweep.pcap";

fn expected(path: &str) -> String {
    read_to_string(corpus(path)).unwrap()
}

#[test]
fn topology_is_what_ibnetdiscover_printed() {
    for (capture, printed) in [
        ("corpus/opensm/discover.pcap", "opensm/discover.txt"),
        (SWEEP, "opensm/discover.txt"),
        ("corpus/recorded/discovery.pcap", "recorded/discovery.txt"),
        ("corpus/recorded/bring-up.pcap", "recorded/discovery.txt"),
    ] {
        let ours = maddump(["topology", capture]).ok();
        assert_eq!(records(&ours), records(&expected(printed)), "{capture}");
    }
}

#[test]
fn traces_are_what_ibtracert_printed() {
    let printed = expected("opensm/sweep.txt");
    let runs: Vec<_> = printed.split("$ ibtracert ").skip(1).collect();
    assert_eq!(runs.len(), 4);
    for run in runs {
        let (lids, lines) = run.split_once('\n').unwrap();
        assert_eq!(maddump(["trace", SWEEP].into_iter().chain(lids.split(' '))).ok(), lines);
    }
}

#[test]
fn a_port_is_found_by_lid_guid_name_or_route() {
    let by_lid = maddump(["trace", SWEEP, "1", "17"]).ok();
    for ends in [
        ["node0000", "NODE0203"],
        ["0x100000", "0x0000000000100017"],
        ["0", "0,1,5,3,4"],
        ["0x1", "0x11"],
    ] {
        assert_eq!(maddump(["trace", SWEEP, ends[0], ends[1]]).ok(), by_lid, "{ends:?}");
    }
    assert!(maddump(["topology", SWEEP, "--node", "0,1,5"]).ok().contains("# \"spine00\" base"));
    let node = |guid| maddump(["topology", SWEEP, "--node", guid]).ok();
    for guid in ["0000:0000:0020:0003", "S-0000000000200003", "0000000000200003"] {
        assert_eq!(node(guid), node("0x200003"), "{guid}");
    }
    let refusal = maddump(["trace", SWEEP, "1", "spin00"]).fails_with(2);
    assert!(refusal.contains("did you mean `spine00`?"), "{refusal}");
    assert!(maddump(["trace", SWEEP, "99", "1"]).fails_with(2).contains("no port with LID 99"));
}

#[test]
fn the_nodes_that_opensm_removed_are_unreachable_and_come_back() {
    let log = expected("opensm/faults.txt");
    let logged = |words: &str| {
        let lines = log.lines().filter(|line| line.contains(words));
        let mut names: Vec<_> = lines.map(|line| line.rsplit(':').next().unwrap().trim()).collect();
        names.sort_unstable();
        names.dedup();
        assert_eq!(names.len(), 6);
        names
    };
    let lines = maddump(["changes", FAULTS, "-T", "json"]).json_lines();
    assert_eq!(named(&lines, "unreachable"), logged("Removed port"));
    assert_eq!(named(&lines, "reachable"), logged("Discovered new port"));
    for outage in events(&lines, "reachable") {
        assert!((3.6..3.7).contains(&outage["duration"].as_f64().unwrap()), "{outage}");
    }
    insta::assert_snapshot!(maddump(["changes", FAULTS]).ok());
}

#[test]
fn a_trace_ends_early_during_the_outage_and_arrives_after_it() {
    let during = maddump(["trace", FAULTS, "1", "14", "--at", "400"]).ok();
    assert!(
        during.ends_with("LID 14 ends here: switch 0x0000000000200000 has no route\n"),
        "{during}"
    );
    let by_later_name = maddump(["trace", FAULTS, "1", "node0200", "--at", "400"]);
    assert!(by_later_name.stderr.contains("later it has LID 14"));
    assert_eq!(by_later_name.ok(), during);
    assert!(maddump(["trace", FAULTS, "1", "14"]).ok().ends_with("lid 14-14 \"node0200\"\n"));
}

#[test]
fn a_set_takes_effect_at_its_response() {
    // Frame 400 sets leaf00's table, and frame 404 confirms it.
    let end =
        |at| maddump(["trace", SWEEP, "2", "3", "-T", "json", "--at", at]).json_lines().remove(0);
    assert_eq!(end("403")["end"], "unknown_route");
    assert_eq!(end("404")["text"], "leaf00 port 5 is Initialize");
}

#[test]
fn an_unplugged_host_leaves_the_topology_until_it_is_back() {
    let capture = "corpus/recorded/traps.pcap";
    let lines = maddump(["changes", capture, "-T", "json"]).json_lines();
    assert_eq!(named(&lines, "unreachable"), ["node0202"]);
    let lost = events(&lines, "link_lost")[0]["frame"].to_string();
    assert!(!maddump(["topology", capture, "--at", &lost]).ok().contains("node0202"));
    assert!(maddump(["topology", capture]).ok().contains("node0202"));
}

#[test]
fn links_that_never_left_initialize_are_listed() {
    let text = maddump(["changes", "corpus/recorded/stuck-in-init.pcap"]).ok();
    assert!(
        text.contains("2 links in Initialize: spine00[3]–leaf02[5], spine01[3]–leaf02[6]"),
        "{text}"
    );
}

#[test]
fn a_bring_up_is_one_sweep_with_phases_and_no_trouble() {
    insta::assert_snapshot!(maddump(["changes", SWEEP]).ok());
    let detail = maddump(["changes", SWEEP, "-V"]).ok();
    assert!(detail.contains("PortInfo at node0203 port 1 by node0000: gid_prefix"), "{detail}");
    assert!(detail.contains("lid 0 → 17"));
}

#[test]
fn healthy_captures_have_no_contradiction_or_outage() {
    let is_simulated = |path: &&std::path::PathBuf| {
        ["opensm", "recorded"].iter().any(|folder| path.starts_with(corpus(folder)))
    };
    for path in captures().iter().filter(is_simulated) {
        let lines = maddump(["changes", path.to_str().unwrap(), "-T", "json"]).json_lines();
        assert!(events(&lines, "contradiction").is_empty(), "{path:?}");
        let has_outage = path.ends_with("faults.pcap") || path.ends_with("traps.pcap");
        assert_eq!(!events(&lines, "unreachable").is_empty(), has_outage, "{path:?}");
    }
}

#[test]
fn names_appear_in_the_listing_from_the_frame_that_reveals_them() {
    let listing = maddump(["--names", SWEEP]).ok();
    assert_eq!(listing.lines().position(|line| line.contains("leaf00")), Some(14));
    assert!(listing.lines().nth(17).unwrap().contains("leaf00"));
}

#[test]
fn a_capture_without_subnet_management_says_so() {
    let capture = "corpus/kernel/cm-mra.pcap";
    for args in [
        &["topology", capture][..],
        &["changes", capture],
        &["trace", capture, "1", "2"],
        &["changes", SWEEP, capture],
    ] {
        let run = maddump(args);
        assert!(run.stderr.contains("cm-mra.pcap: no subnet management"), "{}", run.stderr);
        assert_eq!(run.ok(), "");
    }
}

#[test]
fn a_cut_file_gives_the_fabric_so_far_and_status_3() {
    let bytes = std::fs::read(corpus("opensm/discover.pcap")).unwrap();
    let run = maddump_with_input(["topology", "-"], &bytes[..bytes.len() / 2]);
    assert!(run.text().contains("\"leaf00\" base port 0 lid 2"));
    run.fails_with(3);
}

#[test]
fn the_picture_has_every_node_and_marks_the_unreachable() {
    let svg = maddump(["topology", FAULTS, "-T", "svg"]).ok();
    let boxes: Vec<_> =
        svg.split("<rect ").skip(1).map(|rest| rest.split_once("</rect>").unwrap().0).collect();
    assert_eq!(boxes.len(), 17);
    let marked: Vec<_> = boxes.iter().filter(|shape| shape.contains("fill=\"#")).collect();
    assert_eq!(marked.len(), 6);
    assert!(marked.iter().all(|shape| shape.contains("unreachable for 3.6 s")));
}
