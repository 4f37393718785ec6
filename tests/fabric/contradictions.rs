//! Input that is damaged, hostile or cannot be true gives a finding, and no wrong fabric.

use mad_codec::ib::smp::{NodeDescription, NodeInfo, PortState};
use mad_codec::{Guid, Mad};

use super::events;
use super::script::{Script, host, port, switch, text};
use crate::support::maddump_with_input;

/// A description that would break out of a terminal line, a quoted string, a label or an element.
pub const HOSTILE_NAME: &str = "a\"b\\\n\x1b[2J<i>&lt; w=99 lid 7";

fn findings(script: &Script) -> Vec<String> {
    let lines = script.changes();
    events(&lines, "contradiction")
        .iter()
        .map(|finding| finding["text"].as_str().unwrap().into())
        .collect()
}

fn links(script: &Script) -> serde_json::Value {
    script.topology()["links"].clone()
}

#[test]
fn two_ports_with_one_lid() {
    let mut script = Script::small();
    script.node("0,1,3", &host(0xc0), "gamma", 3);
    script.get("lid 3", 0, &NodeDescription { description: text("either") });
    assert_eq!(findings(&script), ["duplicate LID 3: beta port 1 and gamma port 1 both have it"]);
    let run = script.run("topology -");
    assert!(run.stderr.contains("duplicate LID 3"));
    assert!(!run.ok().contains("either"));
    assert!(script.run("trace - 3 1").fails_with(2).contains("two ports have LID 3"));
}

#[test]
fn sets_may_swap_lids_but_not_leave_two_alike() {
    let mut script = Script::small();
    let assign = |script: &mut Script, place, lid| {
        script.set(place, 1, &port(lid, PortState::NoChange), &port(lid, PortState::Active));
    };
    assign(&mut script, "0", 3);
    assert_eq!(findings(&script).len(), 1);
    assign(&mut script, "0,1,2", 1);
    assert!(findings(&script).is_empty());
}

#[test]
fn two_nodes_with_one_guid_stay_apart_in_either_order() {
    let mut script = Script::small();
    script.node("0,1,3", &host(0xb0), "impostor", 9);
    script.sweep_to_switch();
    script.node("0,1,3", &host(0xb0), "impostor", 9);
    script.node("0,1,2", &host(0xb0), "beta", 3);
    let found = findings(&script);
    assert_eq!(found.len(), 1);
    assert!(
        found[0].contains("beta has it, and so has another node behind switch port 3"),
        "{found:?}"
    );
    assert_eq!(links(&script), links(&Script::small()));
    assert_eq!(script.end("1 beta"), "arrived");
}

#[test]
fn impossible_answers_leave_the_links_as_they_were() {
    type Answer = fn(&mut Script);
    let cases: [(&str, Answer); 6] = [
        ("impossible GUID", |script| script.get("0,1,3", 0, &host(0))),
        ("impossible GUID", |script| script.get("0,1,3", 0, &switch(0x60, 9))),
        ("duplicate GUID", |script| script.get("0,1,3", 0, &switch(0xb0, 2))),
        ("its port 9", |script| script.port("0,1", 9, &port(0, PortState::Down))),
        ("its port 12", |script| script.get("0,1,12", 0, &host(0xc0))),
        ("impossible LID", |script| script.port("0,1,2", 1, &port(0xc001, PortState::Active))),
    ];
    for (words, add) in cases {
        let mut script = Script::small();
        add(&mut script);
        assert!(findings(&script)[0].contains(words), "{words}");
        assert_eq!(links(&script), links(&Script::small()), "{words}");
        assert_eq!(script.end("1 3"), "arrived");
    }
}

#[test]
fn a_second_neighbour_or_port_guid_is_reported() {
    let mut script = Script::small();
    script.get("0,1,2", 0, &NodeInfo { port_guid: Guid(0xa1), ..host(0xc0) });
    let found = findings(&script);
    assert!(found[0].starts_with("duplicate port GUID 0x00000000000000a1"), "{found:?}");
    assert!(found[1].contains("switch port 2 led to both beta port 1 and"), "{found:?}");
}

#[test]
fn an_answer_with_a_wrong_crc_is_not_believed() {
    let mut bytes = Script::small().capture();
    let name = bytes.windows(4).position(|window| window == b"beta").unwrap();
    bytes[name] = b'z';
    let run = maddump_with_input(["topology", "-"], bytes);
    assert!(run.stderr.contains("wrong ICRC"));
    assert!(!run.ok().contains("zeta"));
}

#[test]
fn the_route_of_another_manager_is_not_taken_for_ours() {
    let mut script = Script::small();
    let mut request = Mad::get::<NodeInfo>().along("0,1,4".parse().unwrap());
    // Hop pointer 2 of 2: the SMP is on its last link.
    request.header.class_specific = 0x0202;
    script.send("", &request);
    script.send("", &request.response().with_body(&host(0xa0)).unwrap());
    assert!(findings(&script).is_empty());
    assert_eq!(links(&script), links(&Script::small()));
}

#[test]
fn a_description_stays_text() {
    let mut script = Script::small();
    script.node("0,1,2", &host(0xb0), HOSTILE_NAME, 3);
    for line in
        ["topology -", "topology - -T dot", "topology - -T svg", "trace - 1 3", "changes - -V"]
    {
        let output = script.run(line).ok();
        assert!(output.contains("[2J") && !output.contains('\x1b'), "{line}");
        assert!(!output.contains("\\\n"), "{line}");
    }
    assert!(!script.run("topology - -T svg").ok().contains("<i>"));
    assert_eq!(script.topology()["nodes"][2]["name"], HOSTILE_NAME);
}

#[test]
fn nodes_with_one_description_are_told_apart() {
    let mut script = Script::small();
    script.node("0,1,3", &host(0xc0), "beta", 4);
    assert!(script.run("trace - 1 beta").fails_with(2).contains("0x00000000000000c0"));
    assert!(script.run("changes - -V").ok().contains("beta (0x00000000000000c0)"));
}

#[test]
fn a_fabric_past_the_limit_is_cut_and_says_so() {
    let mut script = Script::default();
    for guid in 1..=2050 {
        script.get(&format!("lid {guid}"), 0, &NodeInfo { num_ports: 255, ..switch(guid, 0) });
    }
    let run = script.run("changes -");
    assert!(run.stderr.contains("left out 2 items"), "{}", run.stderr);
    assert!(run.ok().contains("2048 switches"));
}
