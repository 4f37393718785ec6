//! The topology that ibnetdiscover prints, as an input.

use std::path::Path;

use serde_json::Value;

use super::{DISCOVERY, FAULTS, Files, OTHER_TEXT, TEXT, edited, read};
use crate::support::{MADDUMP, corpus, ibsim, root, run};

#[test]
fn a_text_agrees_with_its_capture_and_with_itself() {
    let files = Files::new(&[]);
    let wire = "tests/verdict/cases/wire-sweep.pcapng.zst";
    let pairs =
        [(TEXT, DISCOVERY), (DISCOVERY, TEXT), (OTHER_TEXT, "corpus/recorded/discovery.pcap")];
    for (earlier, later) in pairs {
        files.shows(&format!("changes {earlier} {later}"), "The fabrics agree");
    }
    for capture in [FAULTS, wire, "corpus/omni-path/tools.pcap"] {
        files.put("own", files.run(&format!("topology {capture}")).ok());
        files.shows(&format!("changes %own {capture}"), "The fabrics agree");
    }
}

#[test]
fn changes_since_a_text_are_those_of_what_it_gives() {
    let (text, files) = (read(TEXT), Files::new(&[]));
    let changes = |edits: &[(&str, &str)]| {
        files.put("earlier", edited(&text, edits));
        let events = files.run(&format!("changes -T json %earlier {DISCOVERY}")).json_lines();
        let words = |it: &Value| {
            let words = ["event", "field", "old", "new"].map(|key| it[key].as_str());
            Vec::from_iter(words.into_iter().flatten()).join(" ")
        };
        Vec::from_iter(events.iter().map(words))
    };
    assert_eq!(changes(&[("\"leaf02\"", "\"old\"")]), ["field description old leaf02"]);
    assert_eq!(changes(&[("lid 17 ", "lid 99 ")]), ["field lid 99 17"]);
    assert_eq!(changes(&[("lid 17 4xSDR", "lid 17 2xNDR")]), ["field rate 2xNDR 4xSDR"]);
    assert_eq!(changes(&[("lid 17 4xSDR", "lid 17 4xFDR10")]), ["field rate 4xFDR10 4xSDR"]);
    assert_eq!(
        changes(&[("devid=0x0\nsysimgguid=0x200002", "devid=0xc738")]),
        ["field device_id 0xc738 0x0000"]
    );
    assert_eq!(
        changes(&[("H-0000000000100016", "H-0000000000100099")]),
        ["node_removed", "node_added", "link_removed", "link_added"]
    );
    let unknown =
        [("4xSDR", "?????"), ("\"leaf02\"", "\"\""), ("lid 17 ", "lid ? "), ("sysimgguid", "#")];
    assert_eq!(changes(&unknown), [""; 0]);
    // ibnetdiscover takes the names of switches from the map too.
    files.put("mapped", edited(&text, &[("\"leaf02\"", "\"rack 3\"")]));
    files.put("map", "0x200002 \"rack 3\"");
    files.shows(&format!("changes %mapped {DISCOVERY} --node-name-map %map"), "The fabrics agree");
}

#[test]
fn a_text_may_have_grouping_and_be_saved_or_pasted_in_any_way() {
    let (text, files) = (read(TEXT), Files::new(&[]));
    // As ibnetdiscover -g -f prints a chassis.
    let grouped = edited(
        &text,
        &[
            ("100001\n\n", "100001\n\nChassis 1 (guid 0x200002)\n\n# Spine Nodes\n# Line Nodes\n"),
            ("sysimgguid=0x200002", "sysimgguid=0x200002\t\t# Chassis 1"),
            ("(200002)", "(200002)\t# ISR9288 Line 1 Chip 1"),
            ("[1]\t\"H-0000000000100010\"", "[1][ext 13]\t\"H-0000000000100010\""),
            ("\"S-0000000000200002\"[1]", "\"S-0000000000200002\"[1][ext 13]"),
            (
                "vendid=0x0\ndevid=0x0\nsysimgguid=0x200001",
                "Non-Chassis Nodes\n\nvendid=0x0\ndevid=0x0\nsysimgguid=0x200001",
            ),
            ("4xSDR", "4xSDR s=1 w=2 v=4"),
        ],
    );
    let utf16 = format!("\u{feff}{text}");
    let forms = [
        grouped.into_bytes(),
        format!("\u{feff}{}", text.replace('\n', "  \r\n")).into_bytes(),
        format!("$ ibnetdiscover\nibwarn: [12] failed\n{}$ ", text.replace('\t', "    "))
            .into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        zstd::encode_all(text.as_bytes(), 1).unwrap(),
    ];
    for form in forms {
        files.put("form", form);
        files.shows(
            &format!("changes %form {DISCOVERY}"),
            "agree in all that both captures reveal: 17 nodes, 18 links",
        );
    }
}

#[test]
fn a_text_that_is_no_whole_topology_is_refused_with_its_cause() {
    let (text, files) = (read(TEXT), Files::new(&[]));
    let refusal =
        |path: &Path| files.run(&format!("{FAULTS} --fabric {}", path.display())).fails_with(3);
    let two_links = edited(&text, &[("\"S-0000000000200003\"[3]", "\"S-0000000000200003\"[2]")]);
    for (text, cause) in [
        (
            &text[..text.find("\nCa").unwrap()],
            "line 11: the link leads to `H-0000000000100010`, which",
        ),
        (&edited(&text, &[("Switch\t6", "Switch\t4")]), "line 15: `leaf02` has no port `5`"),
        (&edited(&text, &[("lmc 0", "lmc 9")]), "line 10: no port has LID 4 with LMC `9`"),
        (&two_links, "port 2 of `spine00` has two links"),
        (&text[text.find("[1]").unwrap()..], "line 1: a link comes before any node"),
    ] {
        files.put("bad", text);
        let said = refusal(&files.0.path().join("bad"));
        assert!(said.contains(cause), "{said}");
    }
    assert!(refusal(&corpus("opensm/fabric.net")).contains("line 1: `node0000` has no GUID"));
    assert!(refusal(&corpus("kernel/cm-mra.pcap")).contains("shows no node"));
    assert!(refusal(&root().join("LICENSE-MIT")).contains("LICENSE-MIT: "));
}

#[test]
#[ignore = "needs ibsim, opensm and infiniband-diags"]
fn each_form_of_ibnetdiscover_agrees_with_its_recording() {
    // Switches with one system image GUID are grouped as a chassis.
    let net = edited(&read(TEXT), &[("sysimgguid=0x200004", "sysimgguid=0x200003")]);
    let map = "0x200001 \"rack #2\"\n2097154 bare name\n0x200002 \"second\"\n";
    let files = Files::new(&[("net", &net), ("map", map)]);
    let path = |name| files.0.path().join(name);
    let mut fabric = ibsim::Fabric::start(&path("net"));
    fabric.start_manager("H-0000000000100000");
    for options in [&[][..], &["-g"], &["-g", "-f", "-m"]] {
        let mut record = fabric.command("H-0000000000100002", MADDUMP);
        record.args(["record", "-w"]).arg(path("capture")).args(["--", "ibnetdiscover"]);
        let text = run(record.args(options).arg("--node-name-map").arg(path("map")), &[]).ok();
        assert_eq!(text.contains("\nChassis 1"), !options.is_empty(), "{text}");
        assert!(text.contains("\"rack \"") && text.contains("\"bare name\""), "{text}");
        files.put("text", text);
        files.shows("changes %text %capture --node-name-map %map", "reveal: 17 nodes, 18 links");
        files.shows("changes %text %capture", "description, 2 times");
    }
}
