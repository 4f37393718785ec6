//! The timeouts and the end that a recording keeps between its packets.

use mad_codec::MadView;
use mad_dissect::mark::SendId;
use mad_dissect::{Evidence, Vantage};

use super::*;

/// An exchange with LID 7, a request to LID 99 that times out, and another exchange.
const PROGRAM: &str = "client 1 silent 1";
const FRAMES: [&str; 7] = ["7", "4", "99", "timeout of 3", "7", "4", "end, 0 dropped"];

fn recorded() -> Scene {
    let scene = Scene::new();
    scene.record(PROGRAM);
    scene
}

fn printed(scene: &Scene, script: &str) -> String {
    text(&succeed(&mut scene.shell(&format!("set -o pipefail; {script}"))).stdout).into()
}

/// Each packet's destination, and what each mark says. All must say that they were recorded.
fn frames(scene: &Scene, name: &str) -> Vec<String> {
    frames_in(&scene.0.path().join(name))
}

pub(super) fn frames_in(path: &Path) -> Vec<String> {
    let (mut frames, mut sends) = (Vec::new(), Vec::new());
    for_each_frame(path, |frame| {
        assert_eq!(frame.evidence, Evidence::RECORDED, "{path:?}");
        let link = link::parse(&frame);
        let mad = link.mad(frame.data).map(MadView::lenient);
        sends.push(mad.map(|mad| SendId::of(&mad)));
        frames.push(match Mark::of(&frame, &link) {
            None => link.destination.unwrap().to_string(),
            Some(Mark::Timeout(timeout)) => {
                let index = sends.iter().rposition(|&send| send == Some(timeout.send_id()));
                format!("timeout of {}", index.unwrap() + 1)
            }
            Some(Mark::End { dropped }) => format!("end, {dropped} dropped"),
            Some(other) => panic!("{other:?}"),
        });
    });
    frames
}

#[test]
fn a_timeout_names_its_request_and_the_end_comes_last() {
    assert_eq!(frames(&recorded(), "out.pcap"), FRAMES);
}

#[test]
fn the_end_has_the_time_at_which_the_program_ended() {
    let scene = Scene::new();
    scene.record("sh -c 'client 1; sleep 0.3'");
    let gaps = printed(&scene, "maddump --all -T fields -e frame.time_delta out.pcap");
    assert!(gaps.lines().nth(2).unwrap().parse::<f64>().unwrap() >= 0.3, "{gaps}");
}

#[test]
fn the_end_counts_what_was_not_recorded() {
    let scene = Scene::new();
    // The limit leaves the ring no room for the long message or for its response.
    printed(&scene, "ulimit -f 400; maddump record -w out.pcap -- client 1 huge");
    assert_eq!(frames(&scene, "out.pcap"), ["7", "4", "end, 2 dropped"]);
}

#[test]
fn only_the_listing_for_people_shows_a_timeout() {
    let scene = recorded();
    for command in ["maddump out.pcap", &format!("maddump record -- {PROGRAM}")] {
        let listing = printed(&scene, command);
        let lines: Vec<_> = listing.lines().collect();
        let words = lines[3].split_whitespace().skip(2).collect::<Vec<_>>().join(" ");
        assert_eq!(words, "timeout no answer to PerfGet(PortCounters) with TID 0x0");
        assert_eq!(lines.len(), 6);
    }
    let count = |options| printed(&scene, &format!("maddump {options} out.pcap")).lines().count();
    let options = ["-T json", "-T fields -e frame.number", "-Y frame", "-c 9", "--all"];
    assert_eq!(options.map(count), [5, 5, 5, 5, 7]);
    assert!(printed(&scene, "maddump check out.pcap").contains("Checked 5 MADs and 0 CRCs"));
}

#[test]
fn marks_are_not_encoded() {
    let scene = recorded();
    let script = "maddump --all -T json out.pcap | maddump encode -T hex";
    let hex: Vec<_> =
        packets(&scene.out()).iter().map(|it| faster_hex::hex_string(it.mad())).collect();
    assert_eq!(printed(&scene, script).lines().collect::<Vec<_>>(), hex);
}

#[test]
fn marks_survive_saving_and_scrubbing() {
    let scene = recorded();
    printed(&scene, "maddump out.pcap -w saved; maddump scrub out.pcap -w scrubbed");
    assert_eq!(frames(&scene, "saved"), FRAMES);
    assert_eq!(frames(&scene, "scrubbed"), FRAMES);
}

#[test]
fn a_mark_keeps_its_place_while_scrub_waits_for_the_rest_of_a_message() {
    let scene = Scene::new();
    scene.record("client segment silent 1");
    printed(&scene, "maddump scrub out.pcap -w scrubbed");
    assert_eq!(frames(&scene, "scrubbed"), FRAMES);
}

#[test]
fn a_part_of_a_recording_has_the_timeouts_of_its_requests_and_no_end() {
    let scene = recorded();
    printed(&scene, "for lid in 7 99; do maddump out.pcap -Y \"lrh.dlid == $lid\" -w $lid; done");
    assert_eq!(frames(&scene, "7"), ["7", "7"]);
    assert_eq!(frames(&scene, "99"), ["99", "timeout of 1"]);
}

#[test]
fn a_recording_of_an_earlier_release_states_nothing() {
    for_each_frame(&crate::support::corpus("recorded/dead-route.pcap"), |frame| {
        assert_eq!(frame.evidence.vantage, Vantage::Unstated);
        assert!(link::parse(&frame).mad(frame.data).is_some());
    });
}

#[test]
fn a_mark_that_is_cut_short_is_none() {
    let mut buffer = Vec::new();
    let whole = Mark::End { dropped: 3 }.frame(Default::default(), &mut buffer);
    for len in 0..=whole.data.len() {
        let frame = mad_dissect::Frame { data: &whole.data[..len], ..whole };
        assert_eq!(Mark::of(&frame, &link::parse(&frame)).is_some(), len == whole.data.len());
    }
}

#[test]
#[ignore = "needs tshark"]
fn wireshark_sees_the_same_frames_and_its_tools_keep_the_marks() {
    let scene = recorded();
    printed(
        &scene,
        "set -e; maddump out.pcap -w saved; maddump scrub out.pcap -w scrubbed
        editcap out.pcap edited; editcap -F pcap saved classic; editcap scrubbed edited-scrubbed
        editcap -s 96 out.pcap snapped
        editcap -r out.pcap first 1-3; editcap -r scrubbed second 4-7; mergecap -w merged first second",
    );
    for name in ["out.pcap", "saved", "scrubbed", "edited", "classic", "edited-scrubbed", "merged"]
    {
        assert_eq!(frames(&scene, name), FRAMES, "{name}");
        let numbers = |filter| {
            printed(&scene, &format!("tshark -r {name} -Y '{filter}' -T fields -e frame.number"))
        };
        assert_eq!(numbers("infiniband.mad || _ws.malformed || _ws.expert"), "1\n2\n3\n5\n6\n");
        assert_eq!(
            numbers("erf.meta.section_info.comment contains \"maddump\" && !_ws.expert"),
            "4\n7\n"
        );
    }
    assert_eq!(frames(&scene, "snapped"), FRAMES);
}
