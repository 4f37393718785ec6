//! What the viewer shows after keys. Where the listing can say the same, it is the judge.

use super::viewer::Viewer;
use crate::support::{corpus, maddump};
use insta::assert_snapshot;
use ratatui::style::{Color, Modifier};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const REJECTED: &str = "kernel/cm-rej-consumer.pcap";
const TABLES: &str = "kernel/rmpp-sa-gettable.pcap";
const CONNECTION: &str = "kernel/cm-rping-v4.pcap";
const DIAGS: &str = "opensm/diags.pcap";

/// The lines that the listing prints for a capture.
fn listed(capture: impl AsRef<Path>, options: &[&str]) -> Vec<String> {
    let path = corpus(capture.as_ref().to_str().unwrap());
    maddump([&[path.to_str().unwrap()], options].concat()).ok().lines().map(Into::into).collect()
}

fn frames(capture: &str, filter: &str) -> Vec<u64> {
    let lines = listed(capture, &["-Y", filter, "-Tfields", "-eframe.number"]);
    lines.iter().map(|line| line.parse().unwrap()).collect()
}

/// A changed copy of a capture.
fn changed(capture: &str, change: impl FnOnce(&mut Vec<u8>)) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let (path, mut bytes) =
        (folder.path().join("changed.pcap"), fs::read(corpus(capture)).unwrap());
    change(&mut bytes);
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn finds_the_rejected_connection() {
    let mut viewer = Viewer::open(REJECTED, &[]);
    assert_snapshot!("first_screen", viewer.text());
    viewer.press("p\t/reason\n").shows("reason: 28 (consumer reject)");
    assert_snapshot!("rejection", viewer.text());
}

#[test]
fn finds_the_last_record_of_the_largest_table() {
    let sizes = listed(TABLES, &["-Yreassembly.length", "-Tfields", "-ereassembly.length"]);
    let largest: u64 = sizes.iter().map(|size| size.parse().unwrap()).max().unwrap();
    let mut viewer = Viewer::open(TABLES, &[]);
    viewer.press(&format!("freassembly.length == {largest}\n\t/300 of\nl"));
    viewer.shows("▾ path_record 300 of 300").shows("dlid: 300");
    assert_snapshot!("largest_table", viewer.text());
    assert_snapshot!("last_record_wide", viewer.resize(140, 30).press("jj").text());
}

#[test]
fn lists_its_keys() {
    let mut viewer = Viewer::open(REJECTED, &[]);
    let before = viewer.text();
    assert_snapshot!("help", viewer.press("?").text());
    assert_eq!(viewer.press("q").text(), before);
}

#[test]
fn its_rows_are_the_lines_of_the_listing() {
    let lossy = ["kernel/rmpp-loss-data-at-receiver.pcap", "kernel/rmpp-abort-badack.pcap"];
    for capture in [DIAGS, TABLES, CONNECTION, "omni-path/tools.pcap"].into_iter().chain(lossy) {
        let options = ["--names", "-td"];
        let lines = listed(capture, &options);
        let screen = Viewer::open(capture, &options).press("zG").resize(1000, 100).text();
        let rows: Vec<_> = screen.lines().skip(2).take(lines.len().min(97)).collect();
        for (row, line) in rows.iter().rev().zip(lines.iter().rev()) {
            assert_eq!(words(&row[1..]), words(line), "{capture}");
        }
    }
}

#[test]
fn marks_the_bytes_of_the_selected_field() {
    let mut viewer = Viewer::open(REJECTED, &["--color=always"]);
    let marked = |viewer: &Viewer| {
        words(&viewer.text_where(|it| it.fg == Color::Cyan && it.modifier == Modifier::REVERSED))
    };
    assert_eq!(marked(viewer.press("J\t/reason\n")), "00 1c ..");
    assert_eq!(marked(viewer.press("/remote_comm_id\n")), "c3 8c 9b 02 ....");
    // This one runs over two lines and both panels.
    let private_data = marked(viewer.resize(80, 60).press("/private_data\n"));
    let bytes = private_data.split(' ').filter(|it| it.len() == 2 && !it.contains('.'));
    let digits: String = bytes.filter(|it| u8::from_str_radix(it, 16).is_ok()).collect();
    assert_eq!(digits, listed(REJECTED, &["-Ycm_rej", "-Tfields", "-ecm_rej.private_data"])[0]);
}

#[test]
fn a_failure_stands_out_with_colour_and_without() {
    let red = |viewer: Viewer| viewer.text_where(|cell| cell.fg == Color::Red);
    let colored = red(Viewer::open(REJECTED, &["--color=always"]));
    assert!(colored.contains("CM REJ") && !colored.contains("CM REQ"), "{colored}");
    let mut plain = Viewer::open(REJECTED, &["--color=never"]);
    plain.shows("\n! 2 ").shows("\n  1 ");
    assert_eq!(plain.text_where(|cell| cell.fg != Color::Reset).trim(), "");
}

#[test]
fn moves_by_arrows_and_by_vi_keys() {
    let all = frames(DIAGS, "");
    let mut viewer = Viewer::open(DIAGS, &[]);
    assert_eq!(viewer.press("↓↓↓↑").frame(), all[2]);
    assert_eq!(viewer.press("jjk").frame(), all[3]);
    assert_eq!(viewer.press("⇟").frame(), all[10]);
    assert_eq!(viewer.press("Gj").frame(), all[all.len() - 1]);
    assert_eq!(viewer.press("gk").frame(), all[0]);
    assert_eq!(viewer.press("\tJJK").frame(), all[1]);
}

#[test]
fn folds_and_the_selected_field_carry_over_to_the_next_packet() {
    let mut viewer = Viewer::open(REJECTED, &[]);
    viewer.press("\t-").lacks("local_comm_id").press("k→").shows("▾ mad").press("→j");
    viewer.press("J").shows("▾ mad").shows("mad.mgmt_class  ");
    viewer.press("←←").shows("▸ mad").press("+g").shows("▾ frame");
}

#[test]
fn completes_field_names() {
    let mut viewer = Viewer::open(DIAGS, &[]);
    assert_snapshot!("completion", viewer.press("fport_info.link_w").text());
    viewer.press("↓\t").shows("Filter: port_info.link_width_supported\n");
    viewer.press(" && (lrh\tsl↓\t").shows("&& (lrh.slid\n");
    // A value is no field name.
    viewer.press(") && info contains lr\t").shows("contains lr\n");
}

#[test]
fn shows_a_mistake_in_place() {
    let mut viewer = Viewer::open(DIAGS, &[]);
    assert_snapshot!("mistake", viewer.press("fmad.status != 0 && port_info.lidd == 3\n").text());
    viewer.press("\x1b").shows("Filter: none");
}

#[test]
fn filters_on_the_selected_field_and_goes_back() {
    let mut viewer = Viewer::open(DIAGS, &["-Y", "node_description && mad.method == GetResp"]);
    let frame = viewer.frame();
    viewer.press("\tj=").shows("Filter: node_description.");
    let filter = viewer.text().lines().next().unwrap().replace("Filter: ", "");
    viewer.shows(&format!(" {} of ", frames(DIAGS, &filter).len()));
    assert_eq!(viewer.frame(), frame);
    viewer.press("k&").shows(&format!("Filter: ({filter}) && node_description\n"));
    viewer.press("\x1b\x1b").shows("GetResp\n").press("\x1b").shows("Filter: none");
    assert_snapshot!("no_match", viewer.press("fcm_rej\njGp").text());
}

#[test]
fn jumps_between_request_and_response_even_past_the_filter() {
    let failed = frames(DIAGS, "mad.status != 0")[0];
    let mut viewer = Viewer::open(DIAGS, &["-Ymad.status != 0"]);
    assert_eq!(viewer.frame(), failed);
    let request = viewer.press("r").shows("not this one").frame();
    assert_eq!(frames(DIAGS, &format!("txn.request_frame == {request}")), [failed]);
    assert_eq!(viewer.press("r").lacks("not this one").frame(), failed);
    Viewer::open("kernel/cm-req-timeout.pcap", &[]).press("r").shows("has no response");
    Viewer::open("kernel/rmpp-noack.pcap", &[]).press("r").shows("needs no response");
}

#[test]
fn follows_a_connection_and_a_transfer() {
    assert_snapshot!("connection", Viewer::open(CONNECTION, &[]).press("jjc").text());
    let segment = frames(TABLES, "rmpp.segment_number == 2")[0];
    assert_snapshot!(
        "transfer",
        Viewer::open(TABLES, &[]).press(&format!(":{segment}\ncz")).text()
    );
}

#[test]
fn goes_from_problem_to_problem() {
    let failed = frames(DIAGS, "mad.status != 0");
    let mut viewer = Viewer::open(DIAGS, &["-Y!problems && mad.method & 0x80"]);
    assert_eq!(viewer.press("p").shows("!     status: ").frame(), failed[0]);
    assert_eq!(viewer.press("P").shows("from the end").frame(), failed[failed.len() - 1]);
    Viewer::open(CONNECTION, &[]).press("p").shows("no listed packet has a problem");
}

#[test]
fn visits_the_frames_of_the_reports_findings() {
    const FAULTS: &str = "opensm/faults.pcap";
    let report = crate::verdict::Report::of(fs::read(corpus(FAULTS)).unwrap());
    let mut viewer = Viewer::open(FAULTS, &[]);
    let mut stops = std::collections::BTreeMap::new();
    while stops.insert(viewer.press("p").frame(), words(&viewer.text())).is_none() {}
    for finding in report.findings().iter().filter(|it| it["severity"] != "note") {
        for frame in finding["frames"].as_array().unwrap() {
            let screen = &stops[&frame.as_u64().unwrap()];
            assert!(screen.contains(&format!("! {frame} ")), "{screen}");
            assert!(screen.contains("Finding "), "{screen}");
        }
    }
    let first = &report.findings()[0];
    assert!(
        stops[&first["frames"][0].as_u64().unwrap()].contains(first["title"].as_str().unwrap())
    );
    assert!(stops.len() < 40, "it stops only at problems");
}

#[test]
fn goes_to_a_frame() {
    let mut viewer = Viewer::open(DIAGS, &[]);
    assert_eq!(viewer.press(":#120\n").frame(), 120);
    assert_eq!(viewer.press(":9999999\n").shows("end before frame 9999999").frame(), 120);
    viewer.press(":x\n").shows("`x` is not a frame number");
}

#[test]
fn searches_lines_and_folded_fields() {
    let mut viewer = Viewer::open(CONNECTION, &[]);
    assert_eq!(viewer.press("/cm dreq\n").frame(), frames(CONNECTION, "cm_dreq")[0]);
    viewer.lacks("dest_qp").press("/DEST_QP\n").shows("dest_qp: 0x000001");
    viewer.press("/(no such text\n").shows("no listed packet has this text");
}

#[test]
fn saves_the_listed_packets() {
    let (folder, input) = changed(DIAGS, |_| {});
    let (saved, expected) = (folder.path().join("saved"), folder.path().join("expected"));
    listed(DIAGS, &["-Ynode_info", "-w", expected.to_str().unwrap()]);
    let mut viewer = Viewer::open(&input, &["-Ynode_info"]);
    let save = |path: &Path| format!("w{}\n", path.display());
    viewer
        .press(&save(&saved))
        .shows(&format!("saved {} packets", frames(DIAGS, "node_info").len()));
    assert_eq!(fs::read(&saved).unwrap(), fs::read(&expected).unwrap());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&saved.metadata().unwrap()) & 0o777, 0o600);

    viewer.press("\x1b").press(&save(&saved)).shows("It exists").press("\x1b");
    assert_eq!(fs::read(&saved).unwrap(), fs::read(&expected).unwrap());
    viewer.press(&save(&saved)).press("\n");
    assert_eq!(listed(&saved, &[]).len(), listed(DIAGS, &[]).len());

    viewer.press(&save(&input)).shows("is also an input");
    viewer.press("w-\n").shows("is not a regular file");
    viewer.press(&save(&folder.path().join("no/folder"))).shows("cannot write");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn hides_keys_in_every_pane_and_in_filters() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("key.pcap");
    let json = listed(DIAGS, &["-Ysmp.m_key", "-c1", "-Tjson"]).remove(0);
    let mut packet: serde_json::Value = serde_json::from_str(&json).unwrap();
    packet["smp"]["m_key"] = "0x4b45594b45594b45".into();
    let encode = ["encode", "-", "-w", path.to_str().unwrap()];
    crate::support::maddump_with_input(encode, packet.to_string()).ok();

    let mut hidden = Viewer::open(&path, &[]);
    hidden.resize(100, 70).press("\t/m_key\n=").shows("needs -K").shows("** ** **");
    hidden.lacks("4b45").lacks("4b 45").lacks("KEY").press("/4b45\n").shows("no field");
    let mut shown = Viewer::open(&path, &["-K"]);
    shown.press("\t/m_key\n=").shows("smp.m_key == 0x4b45594b45594b45").shows("4b 45");
}

#[test]
fn pasted_text_is_neither_keys_nor_control_characters() {
    let mut viewer = Viewer::open(REJECTED, &[]);
    let before = viewer.text();
    assert_eq!(viewer.paste("jq").text(), before);
    viewer.press("f").paste("cm_rej\r\n\x1b|| cm_rep\n").press("\n").shows("cm_rej   || cm_rep");
    assert_eq!(viewer.frame(), 2);
}

#[test]
fn a_damaged_file_shows_what_was_read_and_why() {
    let (_folder, path) = changed(CONNECTION, |bytes| bytes.truncate(1000));
    assert_snapshot!("damaged", Viewer::open(path, &[]).press("j").text());
}

#[test]
fn a_capture_without_mads_says_so() {
    let (_folder, path) = changed(REJECTED, |bytes| bytes.truncate(24));
    let mut viewer = Viewer::open(path, &[]);
    assert_snapshot!("empty", viewer.text());
    viewer.press("jkGgJKrcpPn=&+-lh\tjkGglh \n=&+-/x\n\tjG:1\n").shows("No packets.");
}

#[test]
fn every_screen_can_be_drawn_at_every_size() {
    let mut viewer = Viewer::open(REJECTED, &[]);
    for keys in
        ["j\tG", "?", "xfma", " 世界 == \"世界世界世界世界世界\" ==", "\x1b/世界", "\n", "z>>"]
    {
        let before = viewer.press(keys).text();
        for (width, height) in [(0, 0), (1, 1), (3, 2), (12, 5), (40, 10), (132, 4), (300, 90)] {
            viewer.resize(width, height);
        }
        assert_eq!(viewer.resize(80, 24).text().lines().next(), before.lines().next());
    }
}

#[test]
fn names_come_from_an_earlier_fabric_or_for_a_filter_that_reads_them() {
    let text = crate::support::corpus("opensm/discover.txt");
    Viewer::open("opensm/faults.pcap", &["--fabric", text.to_str().unwrap()]).shows("3 (leaf01)");
    let filter = r#"frame.destination_name == "spine00""#;
    assert_eq!(Viewer::open("recorded/dead-route.pcap", &["-Y", filter]).frame(), 31);
    let mut unnamed = Viewer::open("recorded/dead-route.pcap", &[]);
    unnamed.press(&format!("f{filter}\n")).shows("started with --names");
}
