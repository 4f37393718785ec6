//! Several files, read as one capture.

use std::io::Write;
use std::path::Path;

use mad_codec::Mad;
use mad_codec::ib::smp::NodeInfo;
use mad_dissect::link::build::{self, Envelope};
use mad_dissect::mark::Mark;
use mad_dissect::output::Writer;
use mad_dissect::source::{Frames, Merge, Packet};
use mad_dissect::{Aspect, Timestamp};
use serde_json::{Value, json};

use crate::support::{MADDUMP, Run, command, corpus, for_each_frame, root, run};

const FAULTS: &str = "opensm/faults.pcap";
const SECOND: i64 = 1_000_000_000;

/// A folder of captures, in which the program runs.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(files: &[(&str, &[Packet])]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, packets)| folder.put(name, &capture(packets)));
        folder
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn run(&self, words: &str) -> Run {
        run(command(MADDUMP).current_dir(&self.0).args(words.split(' ')), &[])
    }

    fn json(&self, words: &str) -> Value {
        serde_json::from_str(self.run(&format!("{words} -T json")).text()).unwrap()
    }

    /// The file and the number of each frame of a merge, as in `a1 b1 a2`.
    fn order(&self, names: &[&str]) -> String {
        let merge = Merge::open(&crate::SCHEMA, names.iter().map(|it| self.0.path().join(it)));
        let (origins, mut frames) = (merge.origins(), Frames::new(Box::new(merge)));
        let mut order = Vec::new();
        while let Some(frame) = frames.next_frame().unwrap() {
            let origin = origins.of(frame.number).unwrap();
            let name = Path::new(origin.file).file_name().unwrap().display();
            order.push(format!("{name}{}", origin.frame));
        }
        order.join(" ")
    }
}

fn packets(path: &str) -> Vec<Packet> {
    let mut packets = Vec::new();
    for_each_frame(&corpus(path), |frame| packets.push(frame.into()));
    packets
}

fn capture(packets: &[Packet]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    packets.iter().for_each(|packet| writer.write(&packet.frame(0)).unwrap());
    writer.finish().unwrap()
}

fn shifted(packets: &[Packet], start: Timestamp) -> Vec<Packet> {
    let shift = |it: &Packet| Timestamp(it.time.0 - packets[0].time.0 + start.0);
    packets.iter().map(|it| Packet { time: shift(it), ..it.clone() }).collect()
}

/// A request at each of these seconds. At 0 its time is made up.
fn at_seconds(seconds: &[i64]) -> Vec<Packet> {
    let mad = Mad::get::<NodeInfo>().encode().unwrap();
    let packet = |&second: &i64| {
        let (time, mut buffer) = (Timestamp(second * SECOND), Vec::new());
        let packet: Packet =
            build::frame(&Envelope::for_mad(&mad), time, &mad, &mut buffer).unwrap().into();
        Packet { evidence: packet.evidence.observed_if(Aspect::Time, second != 0), ..packet }
    };
    seconds.iter().map(packet).collect()
}

/// A document without what only several files have, and without the sentences that cite frames.
fn essence(mut value: Value) -> Value {
    match &mut value {
        Value::Array(values) => values.iter_mut().for_each(|it| *it = essence(it.take())),
        Value::Object(fields) => {
            let words = ["file", "files", "title", "details", "note"];
            fields.retain(|key, _| !key.ends_with("_in_file") && !words.contains(&key.as_str()));
            fields.values_mut().for_each(|it| *it = essence(it.take()));
        }
        _ => {}
    }
    value
}

/// The capture of faults as `whole`, and in three pieces whose names are not in the order of time.
fn rotated() -> Folder {
    let all = packets(FAULTS);
    let folder = Folder::with(&[("whole", &all), ("sm1", &all[500..])]);
    folder.put("sm2.zst", &zstd::encode_all(&capture(&all[..87])[..], 1).unwrap());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&capture(&all[87..500])).unwrap();
    folder.put("sm0.gz", &gzip.finish().unwrap());
    folder
}

#[test]
fn rotated_files_give_what_the_whole_does_in_any_order() {
    let folder = rotated();
    for words in ["report %", "topology %", "show links %", "show managers %", "trace % 1 14"] {
        let [whole, pieces, reversed] = ["whole", "sm0.gz sm1 sm2.zst", "sm2.zst sm1 sm0.gz sm1"]
            .map(|files| folder.json(&words.replace('%', files)));
        assert_eq!(pieces, reversed, "{words}");
        assert!(!whole.to_string().contains("_in_file"), "{words}");
        assert_eq!(essence(pieces), essence(whole), "{words}");
    }
    assert_eq!(folder.run("check sm1 sm0.gz sm2.zst").ok(), folder.run("check whole").ok());
}

#[test]
fn every_form_gives_the_file_of_a_frame_and_its_number_there() {
    let (folder, files) = (rotated(), "sm0.gz sm1 sm2.zst");
    let shows = |words: &str, wanted: &str| {
        let text = folder.run(&words.replace('%', files)).ok();
        assert!(text.contains(wanted), "{words}: no {wanted:?} in {text}");
    };
    // In the whole, the link falls at frame 88, there are traps at 1 and 439, and 852 is the last.
    for words in ["report %", "report -T html %"] {
        shows(words, "node0101 port 1, frame 1 of sm0.gz");
        shows(words, "frames 1 of sm2.zst, 352 of sm0.gz");
        shows(words, "frames 97 of sm0.gz to 352 of sm1");
    }
    shows("topology %", "at frame 352 of sm1\n");
    shows("show managers %", " of sm1\n");
    shows("show managers -T csv %", " of sm1");
    shows("report --by frame.file %", "\nsm0.gz ");

    let report = folder.json(&format!("report {files}"));
    assert_eq!(report["files"], json!(["sm2.zst", "sm0.gz", "sm1"]));
    assert_eq!(report["findings"][0]["frames"][0], 88);
    assert_eq!(report["findings"][0]["frames_in_file"][0], json!({"file": "sm0.gz", "frame": 1}));
    for words in ["topology %", "show links %", "trace % 1 14"] {
        let last = &folder.json(&words.replace('%', files))["frame_in_file"];
        assert_eq!(*last, json!({"file": "sm1", "frame": 352}), "{words}");
    }
}

/// A check that words a frame's number by itself would send the reader to the wrong frame.
#[test]
fn no_sentence_cites_a_frame_without_its_file() {
    let cases = root().join("tests/verdict/cases").read_dir().unwrap().map(|it| it.unwrap().path());
    let paths = cases.filter(|it| it.to_string_lossy().contains(".pcap"));
    let folder = Folder::with(&[("none", &[])]);
    let citation = regex::Regex::new(r"[Ff]rames? \d+(?:(?:, | to )\d+)*( of )?").unwrap();
    let mut count = 0;
    let logs = root().join("corpus/logs").read_dir().unwrap().map(|it| it.unwrap().path());
    for path in paths.chain(crate::support::captures()).chain(logs) {
        let report = folder.run(&format!("report -T html none {}", path.display())).ok();
        for found in citation.captures_iter(&report) {
            assert!(found.get(1).is_some(), "{}: {}", path.display(), &found[0]);
            count += 1;
        }
    }
    assert!(count > 100, "{count}");
}

#[test]
fn check_names_the_file_of_each_fault() {
    let all = packets("kernel/rmpp-abort-badack.pcap");
    let folder = Folder::with(&[("a", &all[..6]), ("b", &all[6..])]);
    let run = folder.run("check b a");
    let frames = Vec::from_iter(run.text().lines().filter_map(|line| line.split_once(": fault")));
    let frames = Vec::from_iter(frames.iter().map(|(frame, _)| &frame["frame ".len()..]));
    assert_eq!(frames, ["2 of a", "5 of a", "2 of b", "5 of b", "8 of b"]);
    run.fails_with(1);
    let line = folder.run("check -T json b a").text().lines().nth(2).unwrap().to_owned();
    let problem: Value = serde_json::from_str(&line).unwrap();
    assert_eq!(problem["frame"], 8);
    assert_eq!(problem["frame_in_file"], json!({"file": "b", "frame": 2}));
}

#[test]
fn at_takes_a_frame_of_all_a_frame_of_one_or_a_time() {
    let folder = rotated();
    let whole = essence(folder.json("report whole --at 400"));
    let time = packets(FAULTS)[399].time.0;
    let time = format!("{}.{:09}", time / SECOND, time % SECOND);
    for at in ["400", "sm0.gz:313", &time] {
        let report = folder.json(&format!("report sm0.gz sm1 sm2.zst --at {at}"));
        assert_eq!(report["up_to_in_file"], json!({"file": "sm0.gz", "frame": 313}), "{at}");
        assert_eq!(essence(report), whole, "{at}");
    }
    assert_eq!(essence(folder.json("report ./whole --at whole:400")), whole);
    let refusal = |at| folder.run(&format!("topology sm0.gz sm1 --at {at}")).fails_with(2);
    assert!(refusal("sm1:353").contains("there is no frame 353 of sm1"));
    assert!(refusal("sm7:1").contains("`sm7` is none of the files"));
    assert!(refusal("25:10").contains("give a frame from 1"));
}

#[test]
fn frames_come_in_time_order_and_each_file_keeps_its_own() {
    let order = |files: &[(&str, &[i64])]| {
        let folder = Folder::new();
        files.iter().for_each(|(name, times)| folder.put(name, &capture(&at_seconds(times))));
        let mut names = Vec::from_iter(files.iter().map(|(name, _)| *name));
        let order = folder.order(&names);
        names.reverse();
        assert_eq!(folder.order(&names), order);
        order
    };
    assert_eq!(order(&[("a", &[2, 4, 5]), ("b", &[1, 3, 6])]), "b1 a1 b2 a2 a3 b3");
    // At equal times, the file that started first, and then the lower number in the name.
    assert_eq!(order(&[("a", &[2, 2, 3]), ("b", &[1, 2, 2])]), "b1 b2 b3 a1 a2 a3");
    assert_eq!(order(&[("10-", &[1, 1]), ("9-", &[1, 1])]), "9-1 9-2 10-1 10-2");
    // Frames with no time.
    assert_eq!(order(&[("a", &[0, 2, 0, 5]), ("b", &[1, 3])]), "b1 a1 a2 a3 b2 a4");
    assert_eq!(order(&[("a", &[0, 0]), ("b", &[1, 3])]), "b1 b2 a1 a2");
    // A wrong time holds nothing back.
    assert_eq!(order(&[("a", &[1, 999, 2, 3]), ("b", &[4, 5])]), "a1 a2 a3 a4 b1 b2");
    assert_eq!(order(&[("a", &[999, 2, 3]), ("b", &[4, 5])]), "a1 a2 a3 b1 b2");
}

#[test]
fn a_guessed_year_places_a_frame_and_a_time_of_day_does_not() {
    const NOW: i64 = 1_798_000_000;
    let undated = |seconds: &[i64]| {
        let packets = at_seconds(seconds).into_iter();
        Vec::from_iter(
            packets.map(|it| Packet { evidence: it.evidence.without(Aspect::Date), ..it }),
        )
    };
    let folder = Folder::with(&[
        ("a", &undated(&[3600, 3601])),
        ("b", &at_seconds(&[NOW, NOW + 2])),
        ("c", &undated(&[NOW + 1, NOW + 3])),
    ]);
    assert_eq!(folder.order(&["a", "b", "c"]), "b1 c1 b2 c2 a1 a2");
}

#[test]
fn one_of_the_files_may_be_standard_input() {
    let (folder, all) = (rotated(), packets(FAULTS));
    let mut program = command(MADDUMP);
    program.current_dir(&folder.0).args(["report", "-T", "json", "sm1", "-", "sm2.zst"]);
    let report = run(&mut program, &capture(&all[87..500])).json_lines().remove(0);
    assert_eq!(report["findings"][0]["frames_in_file"][0]["file"], "standard input");
    assert_eq!(essence(report), essence(folder.json("report whole")));
}

#[test]
fn damage_in_some_files_is_reported_and_the_rest_is_read() {
    let (folder, all) = (rotated(), packets(FAULTS));
    let first = capture(&all[..87]);
    folder.put("cut", &first[..first.len() - 10]);
    folder.put("junk", &[0; 100]);
    folder.put("empty", &[]);

    let run = folder.run("report -T json cut junk missing sm0.gz sm1");
    let report: Value = serde_json::from_str(run.text()).unwrap();
    assert_eq!(report["frames"], 851);
    let findings = report["findings"].as_array().unwrap().iter();
    assert_eq!(findings.filter(|it| it["kind"] == "damaged_file").count(), 3);
    let said = run.fails_with(3);
    for wanted in ["cut: record 87", "junk: is not a capture", "missing: "] {
        assert!(said.contains(wanted), "{said}");
    }
    // Damage counts only if it comes before the point at which reading stops.
    assert!(folder.run("topology cut sm0.gz --at 100").fails_with(3).contains("cut: record 87"));
    folder.run("topology cut sm0.gz --at 50").ok();
    assert!(folder.run("check junk missing").fails_with(3).contains("junk: is not a capture"));

    let run = folder.run("topology empty sm2.zst");
    assert!(run.stderr.contains("empty: is empty"), "{}", run.stderr);
    run.ok();
}

#[test]
fn any_number_of_files_may_follow_each_other_but_not_overlap() {
    let (folder, all) = (Folder::new(), packets(FAULTS));
    (0..).zip(all.chunks(1)).for_each(|(it, one)| folder.put(&format!("sm{it}"), &capture(one)));
    folder.put("whole", &capture(&all));
    let names = |count| Vec::from_iter((0..count).map(|it| format!("sm{it}"))).join(" ");
    let report = folder.json(&format!("report {}", names(all.len())));
    assert_eq!(report["file"], "sm0 and 851 more files");
    assert_eq!(essence(report), essence(folder.json("report whole")));

    let long = capture(&at_seconds(&[1, 2, 3, 4]));
    (0..501).for_each(|it| folder.put(&format!("sm{it}"), &long));
    let run = folder.run(&format!("check {}", names(501)));
    assert!(run.text().contains("in 2000 frames"), "{}", run.text());
    assert!(run.fails_with(3).contains("sm500: is left out: at most 500 files may overlap"));
}

#[test]
fn a_request_is_not_lost_because_its_own_capture_was_stopped() {
    let discovery = packets("opensm/discover.pcap");
    let start = discovery[0].time;
    let mut other = packets("kernel/cm-rping-v4.pcap");
    other.extend(shifted(
        &packets("kernel/cm-rping-v6.pcap"),
        Timestamp(other[0].time.0 + 60 * SECOND),
    ));
    let other = shifted(&other, Timestamp(start.0 - 10 * SECOND));
    // The third frame is a request.
    let later = shifted(&discovery[4..6], Timestamp(start.0 + 5 * SECOND));
    let goes_on = [&discovery[..3], &later].concat();
    let folder =
        Folder::with(&[("stops", &discovery[..3]), ("goes-on", &goes_on), ("other", &other)]);
    assert_eq!(folder.json("report stops other")["unanswered"], json!([]));
    let lost = &folder.json("report goes-on other")["unanswered"][0]["frame_in_file"];
    assert_eq!(*lost, json!({"file": "goes-on", "frame": 3}));
}

#[test]
fn the_end_of_one_recording_does_not_end_the_sweep_of_another() {
    let sweep = packets("opensm/sweep.pcap");
    // The capture ends while the links are still being made Active.
    let sweep = &sweep[..sweep.len() * 2 / 3];
    let end = |time| [Packet::from(Mark::End { dropped: 0 }.frame(time, &mut Vec::new()))];
    let (last, before) = (sweep[sweep.len() - 1].time, sweep[sweep.len() - 3].time);
    let ended = [sweep, &end(last)].concat();
    let folder = Folder::with(&[("sm", sweep), ("ended", &ended), ("other", &end(before))]);
    folder.put("rest", &capture(&end(last)));
    let (start, rest) = sweep.split_at(sweep.len() - 2);
    folder.put("within", &capture(&[start, &end(before), rest].concat()));
    let verdict = |files| essence(folder.json(&format!("report {files}"))["findings"].take());
    let kinds = |files| {
        let findings = verdict(files).as_array().unwrap().clone();
        Vec::from_iter(findings.iter().map(|it| format!("{} {}", it["severity"], it["kind"])))
    };
    assert_ne!(kinds("ended"), kinds("sm"));
    assert_ne!(kinds("within"), kinds("sm"));
    assert_eq!(kinds("sm other"), kinds("sm"));
    assert_eq!(kinds("sm rest"), kinds("ended"));
}

#[test]
#[ignore = "needs mergecap"]
fn two_ports_give_what_they_give_through_mergecap() {
    let folder = Folder::new();
    ["port-a", "port-b"].iter().for_each(|name| folder.put(name, &crate::verdict::case(name)));
    // In pcapng, mergecap would cut the times of these ERF records to seconds.
    let mut mergecap = command("mergecap");
    run(
        mergecap.current_dir(&folder.0).args(["-F", "pcap", "-w", "merged", "port-a", "port-b"]),
        &[],
    )
    .ok();
    for words in ["report", "topology", "show links"] {
        let [ours, theirs] = ["port-b port-a", "merged"]
            .map(|files| essence(folder.json(&format!("{words} {files}"))));
        assert_eq!(ours, theirs, "{words}");
    }
    assert_eq!(folder.json("report port-a port-b")["healthy"], true);
}
