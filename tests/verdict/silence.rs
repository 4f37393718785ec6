//! Requests that got no answer, and captures that cannot show one.

use mad_codec::Mad;
use mad_codec::ib::pm::PortCounters;
use mad_codec::ib::smp::{LinearForwardingTable, NodeDescription, NodeInfo, PortState, SwitchInfo};
use mad_dissect::mark::{Mark, Timeout};
use mad_dissect::output::Writer;
use mad_dissect::{Frame, Timestamp};

use super::Report;
use crate::fabric::script::{SECOND, Script, block, port, text};
use crate::support::{corpus, for_each_frame, maddump, maddump_with_input};

fn chat(script: &mut Script, exchanges: usize) {
    (0..exchanges).for_each(|_| script.describe("0,1", "switch"));
}

/// The frames of a capture of the corpus that `keeps`, cut to a snap length.
fn part_of(path: &str, snap_len: usize, keeps: impl Fn(u64) -> bool) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    for_each_frame(&corpus(path), |frame| {
        if keeps(frame.number) {
            let data = &frame.data[..frame.data.len().min(snap_len)];
            writer.write(&Frame { data, ..frame }).unwrap();
        }
    });
    writer.finish().unwrap()
}

#[track_caller]
fn assert_undecided(report: &Report, kind: &str) {
    assert_eq!((report.causes(), &report.0["healthy"]), (vec![], &false.into()));
    assert_eq!(report.finding(kind)["severity"], "note");
}

#[test]
fn a_request_that_many_overtook_is_lost_however_near_the_end() {
    let after = |exchanges| {
        let mut script = Script::small();
        script.ask("0,1,2", Mad::get::<NodeDescription>());
        chat(&mut script, exchanges);
        Report::of(script.capture())
    };
    assert_eq!(after(20).targets("unanswered"), ["beta"]);
    after(3).assert_healthy();
}

#[test]
fn a_recording_says_which_requests_timed_out_and_whether_it_is_whole() {
    let mut script = Script::small();
    let last = script.ask("0,1,2", Mad::get::<NodeDescription>());
    let timeout = |mad: &Mad| Mark::Timeout(Timeout::new(1, &mad.encode().unwrap()).unwrap());
    let with = |mark: Mark, later| {
        let (mut writer, mut buffer) = (Writer::new(script.capture()), Vec::new());
        writer.write(&mark.frame(Timestamp(script.time + later), &mut buffer)).unwrap();
        Report::of(writer.finish().unwrap())
    };
    assert_eq!(with(timeout(&last), 1).targets("unanswered"), ["beta"]);
    with(timeout(&last.clone().with_tid(999)), 1).assert_healthy();

    assert_eq!(with(Mark::End { dropped: 0 }, 2 * SECOND).targets("unanswered"), ["beta"]);
    with(Mark::End { dropped: 0 }, 1).assert_healthy();
    assert_undecided(&with(Mark::End { dropped: 1 }, 2 * SECOND), "damaged_file");
}

#[test]
fn where_answers_come_late_a_request_may_fall_further_behind() {
    let mut script = Script::small();
    let slow = script.ask("0,1,2", Mad::get::<NodeDescription>());
    chat(&mut script, 15);
    let name = NodeDescription { description: text("beta") };
    script.send("0,1,2", &slow.response().with_body(&name).unwrap());
    script.ask("0,1,2", Mad::get::<NodeDescription>());
    chat(&mut script, 20);
    Report::of(script.capture()).assert_healthy();
}

#[test]
fn a_silent_switch_takes_the_blame_for_what_lies_behind_it() {
    let mut script = Script::small();
    script.ask("0,1", Mad::get::<SwitchInfo>());
    script.ask("0,1,2", Mad::get::<NodeInfo>());
    script.time += 2 * SECOND;
    script.describe("0", "alpha");
    let report = Report::of(script.capture());
    assert_eq!(
        (report.causes(), report.targets("unanswered")),
        (vec!["unanswered"], vec!["switch".into()])
    );
    assert_eq!(report.finding("unanswered")["count"], 2);
}

#[test]
fn only_an_optional_attribute_is_probably_unsupported() {
    let severity = |request| {
        let mut script = Script::small();
        script.ask("0,1", request);
        chat(&mut script, 20);
        Report::of(script.capture()).finding("unanswered")["severity"].clone()
    };
    assert_eq!(severity(Mad::get::<SwitchInfo>()), "error");
    let vendors = Mad::new(mad_codec::Protocol::Subn, mad_codec::Method::Get, 0xff90);
    assert_eq!(severity(vendors), "warning");
}

#[test]
fn one_direction_is_neither_a_fault_nor_health() {
    let halves = [
        ("opensm/sweep", "txn.role == \"request\""),
        ("opensm/sweep", "txn.role == \"response\""),
        ("kernel/rmpp-sa-gettable", "ipv6.src == 2001:db8::1"),
        ("kernel/rmpp-sa-gettable", "ipv6.src == 2001:db8::2"),
    ];
    for (name, filter) in halves {
        let half = maddump([&format!("corpus/{name}.pcap"), "-Y", filter, "-w", "-"]).stdout;
        assert_undecided(&Report::of(half), "one_direction");
    }
}

#[test]
fn a_snap_length_hides_no_rejection_and_raises_no_alarm() {
    for snap_len in [96, 128, 200] {
        let cut = |path| Report::of(part_of(path, snap_len, |_| true));
        assert_eq!(cut("kernel/cm-rej-consumer.pcap").causes(), ["connection_rejected"]);
        for sound in
            ["kernel/cm-rping-v4.pcap", "kernel/rmpp-sa-gettable.pcap", "opensm/sweep.pcap"]
        {
            assert_undecided(&cut(sound), "damaged_packet");
        }
    }
}

#[test]
fn a_sound_bring_up_raises_no_alarm_wherever_the_capture_starts_or_ends() {
    for cut in (10..626).step_by(22) {
        for keeps_start in [true, false] {
            let part =
                part_of("opensm/sweep.pcap", usize::MAX, |frame| (frame <= cut) == keeps_start);
            assert_eq!(
                Report::of(part).causes(),
                [""; 0],
                "cut at {cut}, start kept: {keeps_start}"
            );
        }
    }
}

#[test]
fn a_file_that_is_still_growing_has_its_findings_and_no_more() {
    let growing = |path| {
        let whole = std::fs::read(corpus(path)).unwrap();
        let run = maddump_with_input(["report", "-T", "json", "-"], &whole[..whole.len() - 100]);
        Report(serde_json::from_str(run.text()).unwrap())
    };
    assert_undecided(&growing("opensm/sweep.pcap"), "damaged_file");
    assert_eq!(growing("opensm/faults.pcap").causes(), ["link_down", "unanswered"]);
}

#[test]
fn what_is_silent_behind_a_port_takes_the_blame_for_the_lids_that_are_routed_into_it() {
    let with_routes = |to_beta, to_alpha| {
        let mut script = Script::default();
        script.sweep();
        script.port("0,1", 3, &port(0, PortState::Active));
        script.ask("0,1,3", Mad::get::<NodeInfo>());
        let ports = block(&[255, to_alpha, 0, to_beta]);
        script.get("0,1", 0, &LinearForwardingTable { ports });
        script.ask("lid 3", Mad::get::<PortCounters>());
        script.time += 2 * SECOND;
        script.describe("0,1,2", "beta");
        Report::of(script.capture())
    };
    for crossing in [with_routes(3, 1), with_routes(2, 3)] {
        assert_eq!(crossing.causes(), ["unanswered"]);
        assert_eq!(crossing.targets("unanswered"), ["switch[3]"]);
        assert_eq!(crossing.finding("unanswered")["count"], 2);
    }
    assert_eq!(with_routes(2, 1).causes(), ["unanswered"; 2]);
}
