//! Names from a node name map, an earlier capture or ibnetdiscover's text.

mod texts;

use serde_json::{Value, json};

use crate::support::{MADDUMP, Run, command, root, run};

/// What ibnetdiscover printed while `DISCOVERY` was captured.
const TEXT: &str = "corpus/opensm/discover.txt";
const DISCOVERY: &str = "corpus/opensm/discover.pcap";
/// The same fabric under a running manager, which asks for few descriptions.
const FAULTS: &str = "corpus/opensm/faults.pcap";
/// Another fabric, and smpquery along routes of it. The last two of them do not answer.
const OTHER_TEXT: &str = "corpus/recorded/discovery.txt";
const DEAD_ROUTE: &str = "corpus/recorded/dead-route.pcap";

/// Files that stand in a command as `%name`.
struct Files(tempfile::TempDir);

impl Files {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.put(name, text));
        folder
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn run(&self, words: &str) -> Run {
        let word = |it: &str| it.strip_prefix('%').map_or(it.into(), |it| self.0.path().join(it));
        run(command(MADDUMP).args(words.split(' ').map(word)), &[])
    }

    fn json(&self, words: &str) -> Value {
        self.run(&format!("{words} -T json")).json_lines().remove(0)
    }

    #[track_caller]
    fn shows(&self, words: &str, wanted: &str) {
        let text = self.run(words).ok();
        assert!(text.contains(wanted), "{words}: no {wanted:?} in {text}");
    }

    /// Keeps the frames of `DEAD_ROUTE` that match, as `%name`.
    fn keep(&self, name: &str, filter: &str) {
        self.run(&format!("{DEAD_ROUTE} -Y {filter} -w %{name}")).ok();
    }

    /// The name of each frame's receiver.
    fn receivers(&self, words: &str) -> Vec<String> {
        let text = self.run(&format!("{words} -T fields -e frame.destination_name")).ok();
        text.lines().map(String::from).collect()
    }
}

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

#[test]
fn a_filter_or_a_column_needs_no_option_for_names() {
    let files = Files::new(&[]);
    assert_eq!(files.receivers(DEAD_ROUTE)[24], "node0201");
    let filter = r#"-Y frame.source_name=="spine00" -T fields -e frame.number"#;
    assert_eq!(files.run(&format!("{DEAD_ROUTE} {filter}")).ok(), "12\n32\n");
    let known = format!("{DEAD_ROUTE} {filter} --fabric {OTHER_TEXT}");
    assert_eq!(files.run(&known).ok(), "8\n10\n12\n32\n");
}

#[test]
fn a_name_map_wins_over_descriptions_in_every_command() {
    let map =
        "# Switches\n0x0000000000200001 \"rack 2\"\n0x200001 \"second\"\n\n1048586 cn7 # a host";
    let files = Files::new(&[("map", map)]);
    let shows = |words: &str, wanted| files.shows(&format!("{words} --node-name-map %map"), wanted);
    shows(FAULTS, "3 (rack 2) → 1");
    shows(&format!("report {FAULTS}"), "the link rack 2[2]–cn7[1] went down");
    shows(&format!("report {FAULTS} --by frame.destination_name"), "\ncn7  ");
    shows(&format!("topology {DISCOVERY} --node cn7"), r#"# lid 11 lmc 0 "rack 2" lid 3"#);
    shows(&format!("topology {DISCOVERY} --node node0101 -T json"), r#""name":"cn7""#);
    shows(&format!("show links {FAULTS} --node cn7"), "rack 2");
    shows(&format!("trace {FAULTS} 1 cn7"), r#"lid 11-11 "cn7""#);
    shows(&format!("changes {FAULTS}"), "cn7 (LID 11)");
    // A name from outside is no change of the node's own.
    shows(&format!("changes {TEXT} {DISCOVERY}"), "The fabrics agree");
    let events = files.run(&format!("changes -T json {DISCOVERY} --node-name-map %map")).ok();
    assert!(!events.contains("renamed"));
}

#[test]
fn a_name_map_is_read_as_infiniband_diags_does() {
    let files = Files::new(&[]);
    let name = |map: &[u8]| {
        files.put("map", map);
        let words = format!("topology {DISCOVERY} --node 3 --node-name-map %map");
        files.json(&words)["nodes"][0]["name"].as_str().unwrap().to_owned()
    };
    assert_eq!(name(b" \t0X200001\t\"IB1 (slot 1   ) x\" rest\r\n"), "IB1 (slot 1   ) x");
    assert_eq!(name(b"\xef\xbb\xbf0x200001 two words  \r0x2 x"), "two words");
    assert_eq!(name(b"0x200001 \"rack #3\""), "rack");
    assert_eq!(name(b"0x200001 \"\"\n0x200001\n0x200001 # none"), "leaf01");
    let utf16 = "\u{feff}0x200001 \"süd\"\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(name(&Vec::from_iter(utf16)), "süd");

    for line in ["leaf01 0x200001", "0000000000200001 \"x\"", "0x200001,x", "0x1ffffffffffffffff x"]
    {
        files.put("map", format!("# first\n{line}\n"));
        let said = files.run(&format!("{FAULTS} --node-name-map %map")).fails_with(3);
        assert!(said.contains("map: line 2: `") && said.contains("is no GUID"), "{said}");
    }
    files.put("map", "0x200001 \"a\x1b[2Jb\"");
    for words in ["", "report ", "topology ", "show links "] {
        let text = files.run(&format!("{words}{FAULTS} --node-name-map %map")).ok();
        assert!(text.contains("[2Jb") && !text.contains('\x1b'), "{words}");
    }
}

#[test]
fn an_earlier_fabric_names_the_nodes_of_a_running_manager() {
    let files = Files::new(&[]);
    for fabric in [TEXT, DISCOVERY] {
        let shows =
            |words: &str, wanted| files.shows(&format!("{words} --fabric {fabric}"), wanted);
        shows(FAULTS, "3 (leaf01) → 1 (node0000)");
        shows(&format!("report {FAULTS}"), "the link leaf01[2]–node0101[1] went down");
        shows(&format!("trace {FAULTS} node0000 node0200"), r#"lid 4-4 "leaf02""#);
        shows(&format!("show links {FAULTS} --node spine01"), "leaf02");
        shows(&format!("changes {FAULTS}"), "leaf01[2]–node0101[1]");
    }
}

#[test]
fn a_route_that_never_answers_is_named_from_the_earlier_fabric() {
    let files = Files::new(&[]);
    files.keep("lost", "frame.number>=25&&frame.number<=27");
    let words = format!("%lost --fabric {OTHER_TEXT}");
    assert_eq!(files.receivers(&words), ["node0201"; 3]);
    assert_eq!(files.receivers("%lost"), [""; 3]);
    let target = &files.json(&format!("report {words}"))["findings"][0]["targets"][0];
    assert_eq!(
        (&target["name"], &target["address"]),
        (&json!("node0201"), &json!("route 0,1,31,3,2"))
    );
    files.shows(&format!("report {words}"), "behind leaf02 port 2");
    files.shows(&format!("report {words}"), "routes are taken to start at node0000");

    let run = files.run(&format!("topology {words} --node 0,1,31,3"));
    assert!(run.stderr.contains("this is how corpus/recorded/discovery.txt has it"));
    assert!(run.ok().contains(r#"# "leaf02" base port 0 lid 4"#));
    assert_eq!(files.run(&format!("topology {words}")).ok(), "");

    // The first switch of another host has no port 31.
    assert_eq!(files.receivers(&format!("{words} --route-start node0100")), [""; 3]);
    assert_eq!(files.receivers(&format!("{words} --route-start node0002")), ["node0201"; 3]);
    assert!(files.run(&format!("{words} --route-start nowhere")).fails_with(2).contains("nowhere"));
}

#[test]
fn the_input_wins_over_the_earlier_fabric() {
    // Earlier, two hosts were each in the other's place, and a switch had another name.
    let swapped = edited(
        &read(OTHER_TEXT),
        &[("10000e", "@"), ("100010", "10000e"), ("@", "100010"), ("\"leaf02\"", "\"old\"")],
    );
    let swapped =
        edited(&swapped, &[("node0201", "@"), ("node0202", "node0201"), ("@", "node0202")]);
    let files = Files::new(&[("swapped", &swapped)]);
    let receivers = files.receivers(&format!("{DEAD_ROUTE} --fabric %swapped"));
    // Before and after the switch gives its description, and the host its GUID.
    assert_eq!([&receivers[16], &receivers[27]], ["old", "leaf02"]);
    assert_eq!([&receivers[18], &receivers[20]], ["node0202", "node0201"]);

    // A host that the input shows elsewhere is not at its former place too.
    let ask =
        r#"{"mad":{"method":"Get","attr_id":"NodeInfo"},"smp":{"initial_path":"0,1,31,3,3"}}"#;
    files.put("ask.json", ask);
    files.run("encode %ask.json -w %ask").ok();
    files.keep("all", "mad");
    let both = ["all", "ask"].map(|name| std::fs::read(files.0.path().join(name)).unwrap());
    files.put("both", both.concat());
    assert_eq!(files.receivers("%ask --fabric %swapped"), ["node0201"]);
    assert_eq!(files.receivers("%both --fabric %swapped")[32], "");
    assert_eq!(files.receivers(&format!("%both --fabric {OTHER_TEXT}"))[32], "node0202");
}

#[test]
fn the_earlier_fabric_alters_no_verdict() {
    let files = Files::new(&[]);
    let judged = |words: &str| {
        let report = files.json(words);
        let findings = report["findings"].as_array().unwrap().iter();
        let findings =
            findings.map(|it| json!([it["kind"], it["severity"], it["frames"], it["caused_by"]]));
        json!([report["healthy"], report["checks"], Value::from_iter(findings)])
    };
    // The earlier capture has faults of its own, and its GUIDs are in other places.
    let earlier = "tests/verdict/cases/degraded.pcap.zst";
    for input in [FAULTS, DEAD_ROUTE, "corpus/recorded/counters.pcap", "corpus/recorded/joins.pcap"]
    {
        let alone = judged(&format!("report {input}"));
        for fabric in [TEXT, earlier] {
            assert_eq!(judged(&format!("report {input} --fabric {fabric}")), alone, "{input}");
        }
    }
}

#[test]
fn lids_are_named_where_the_input_has_no_node() {
    let (files, counters) = (Files::new(&[]), "corpus/recorded/counters.pcap");
    files.run(&format!("{counters} -Y mad.mgmt_class==4 -w %counters")).ok();
    let row =
        |words: &str| files.json(&format!("show counters %counters{words}"))["rows"][0].take();
    assert_eq!((&row("")["node"], &row("")["lid"]), (&Value::Null, &json!(3)));
    assert_eq!(row(&format!(" --fabric {OTHER_TEXT}"))["node"], "leaf01");
    files.shows(&format!("report %counters --fabric {OTHER_TEXT}"), "leaf01 (LID 3)");
}
