//! `maddump report`.

use crate::support::{command, corpus, for_each_frame, maddump, maddump_with_input, run};
use crate::transactions::{Capture, cm, get_counters};
use mad_codec::ib::cm::{CmDreq, CmRep, CmReq};
use mad_codec::ib::smp::{NodeDescription, PortInfo, SwitchInfo};
use mad_codec::{Attribute, Layout, Lid, Mad, MadView, Method, Protocol, Status};
use mad_dissect::link;
use serde_json::{Value, json};

fn report(capture: &str, options: &[&str]) -> Value {
    let path = format!("corpus/{capture}.pcap");
    maddump([&["report", "-T", "json", &path], options].concat()).json_lines().remove(0)
}

fn report_on(capture: &mut Capture) -> Value {
    maddump_with_input(["report", "-T", "json", "-"], capture.bytes()).json_lines().remove(0)
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

fn finding<'a>(report: &'a Value, kind: &str) -> &'a Value {
    let findings = report["findings"].as_array().unwrap();
    findings
        .iter()
        .find(|it| it["kind"] == kind)
        .unwrap_or_else(|| panic!("no {kind} in {findings:#?}"))
}

#[track_caller]
fn assert_says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}

impl Capture {
    fn exchange(&mut self, target: u32, request: &Mad) -> &mut Self {
        self.send(1, target, request).send(target, 1, &request.response())
    }

    /// The frames of a capture of the corpus that `keep` chooses.
    fn part_of(path: &str, keep: impl Fn(u64) -> bool) -> Self {
        let mut capture = Self::new();
        for_each_frame(&corpus(path), |frame| _ = keep(frame.number).then(|| capture.push(&frame)));
        capture
    }
}

#[test]
fn the_lost_requests_are_those_that_opensm_logged() {
    let report = report("opensm/faults", &[]);
    assert_eq!(each(&report["unanswered"], "frame"), json!([80, 323]));
    assert_eq!(each(&each(&report["unanswered"], "target"), "name"), json!(["leaf02", "leaf02"]));
    assert_eq!((&report["errors"], &report["healthy"]), (&json!([]), &json!(false)));
    for words in ["TID 0x1342", "lost or dropped"] {
        assert_says(finding(&report, "unanswered"), words);
    }
}

#[test]
fn unsupported_queries_and_error_statuses() {
    let report = report("opensm/diags", &[]);
    assert_eq!(each(&report["unanswered"], "frame"), json!([243, 248, 261, 298, 303]));
    assert_eq!(each(&report["errors"], "status"), json!([0x1c, 0x200]));
    assert_eq!(each(&report["errors"], "frame"), json!([46, 295]));
    insta::assert_snapshot!(maddump(["report", "--limit", "3", "corpus/opensm/diags.pcap"]).ok());
}

#[test]
fn healthy_captures_say_so() {
    let healthy = [
        "opensm/sweep",
        "opensm/discover",
        "kernel/cm-rping-any-sll2",
        "kernel/cm-sidr-v4",
        "kernel/rmpp-sa-gettable",
        "kernel/rmpp-vendor-double-sided",
        "kernel/rmpp-vendor-sizes",
    ];
    for capture in healthy {
        let report = report(capture, &[]);
        assert_eq!(
            (&report["findings"], &report["healthy"]),
            (&json!([]), &json!(true)),
            "{capture}"
        );
    }
    assert!(maddump(["report", "corpus/opensm/sweep.pcap"]).ok().contains("healthy"));
}

#[test]
fn nothing_to_judge_is_not_health() {
    assert_eq!(report("kernel/nl-dev", &[])["healthy"], false);
    assert_eq!(report("opensm/sweep", &["-Y", "mad.mgmt_class == 7"])["healthy"], false);
    let whole = std::fs::read(corpus("opensm/sweep.pcap")).unwrap();
    let cut = maddump_with_input(["report", "-"], &whole[..10_000]);
    assert!(
        cut.text().contains("the file ends within a packet") && !cut.text().contains("healthy")
    );
    cut.fails_with(3);
}

#[test]
fn each_failure_of_the_kernel_is_explained() {
    let failures = [
        "cm-mra",
        "cm-rej-consumer",
        "cm-rej-nolistener-v4",
        "cm-req-timeout",
        "cm-sidr-nolistener",
        "mad-noagent",
        "rmpp-abort-badack",
        "rmpp-abort-t2l-at-receiver",
        "rmpp-abort-t2l-at-sender",
        "rmpp-loss-data-at-receiver",
        "rmpp-loss-data-at-sender",
        "rmpp-noack",
    ];
    let findings = failures.map(|name| {
        let text = maddump(["report", &format!("corpus/kernel/{name}.pcap")]).ok();
        text.split("\nWhere the time went").next().unwrap().to_owned()
    });
    insta::assert_snapshot!(findings.join("\n"));
}

#[test]
fn a_request_at_the_end_is_in_flight_unless_it_was_resent() {
    let mut capture = Capture::new();
    capture.send(1, 2, &get_counters(1)).wait(2).exchange(3, &get_counters(9));
    capture.send(1, 2, &get_counters(2)).send(1, 2, &get_counters(3)).send(1, 2, &get_counters(3));
    let report = report_on(&mut capture);
    assert_eq!(each(&report["unanswered"], "frame"), json!([1, 5]));
    assert_eq!(report["statistics"]["in_flight_at_end"], 1);
}

#[test]
fn each_joined_file_has_its_own_end() {
    let mut capture = Capture::part_of("opensm/faults.pcap", |frame| frame <= 80);
    let report = report_on(capture.append("opensm/faults.pcap"));
    assert_eq!(each(&report["unanswered"], "frame"), json!([160, 403]));
}

#[test]
fn the_same_table_for_a_reused_tid_is_no_resend() {
    let path = "kernel/rmpp-sa-gettable.pcap";
    assert_eq!(report_on(Capture::new().append(path).append(path))["findings"], json!([]));
}

#[test]
fn a_dead_target_is_told_from_one_that_died_and_one_that_lacks_an_attribute() {
    let other = |tid| Mad::new(Protocol::Perf, Method::Get, 0x1d).with_tid(tid);
    let mut capture = Capture::new();
    capture.send(1, 2, &get_counters(1)).send(1, 2, &other(2));
    capture.exchange(3, &get_counters(3)).send(1, 3, &get_counters(4));
    capture.send(1, 4, &other(5)).wait(2).exchange(4, &get_counters(6));
    let report = report_on(&mut capture);
    assert_eq!(each(&report["findings"], "frames"), json!([[1, 2], [5], [6]]));
    for (index, words) in
        ["dead or unreachable", "its last answer is frame 4", "unsupported"].iter().enumerate()
    {
        assert_says(&report["findings"][index], words);
    }
}

#[test]
fn a_lost_rtu_is_no_failure_once_the_connection_is_used() {
    let capture = || {
        let mut capture = Capture::new();
        capture.send(1, 2, &cm(CmReq { local_comm_id: 7, ..CmReq::default() }));
        capture
            .send(2, 1, &cm(CmRep { local_comm_id: 9, remote_comm_id: 7, ..CmRep::default() }))
            .wait(2);
        capture
    };
    let stalled = report_on(capture().exchange(2, &get_counters(1)));
    assert_eq!(finding(&stalled, "connection_timed_out")["frames"], json!([2]));
    let dreq = cm(CmDreq { local_comm_id: 7, remote_comm_id: 9, ..CmDreq::default() });
    assert_eq!(report_on(capture().send(1, 2, &dreq))["findings"], json!([]));
}

#[test]
fn equal_failures_are_one_finding() {
    let mut capture = Capture::new();
    for tid in 0..300 {
        let (request, target) = (get_counters(tid), 2 + tid as u32 % 100);
        capture.send(1, target, &request).send(
            target,
            1,
            &request.response().with_status(Status(0x1c)),
        );
    }
    let text = maddump_with_input(["report", "-"], capture.bytes()).ok();
    assert!(
        text.contains("1 error.") && text.contains("300 PerfGet(PortCounters) requests failed")
    );
    assert!(text.contains("- and 92 more") && text.lines().count() < 80, "{text}");
}

#[test]
fn an_outage_that_comes_again_is_one_finding() {
    let joined = |times| {
        let capture = std::fs::read(corpus("opensm/faults.pcap")).unwrap().repeat(times);
        maddump_with_input(["report", "-T", "json", "-"], capture).json_lines().remove(0)
    };
    let (few, many) = (joined(3), joined(9));
    assert_eq!(each(&few["findings"], "kind"), each(&many["findings"], "kind"));
    assert_eq!(finding(&many, "flapping_link")["count"], 9);
    assert_says(&finding(&many, "unreachable")["title"], "8 times");
}

#[test]
fn an_ack_that_copies_an_error_status_is_no_error() {
    let mut capture = Capture::new();
    for_each_frame(&corpus("kernel/rmpp-sa-gettable.pcap"), |frame| {
        let mut mad = Mad::decode(link::parse(&frame).mad(frame.data).unwrap()).unwrap();
        match frame.number {
            1 => capture.send(1, 2, &mad),
            2 => capture.send(2, 1, &mad.with_status(Status(0x200))),
            3 => {
                mad.header.status = Status(0x200);
                capture.send(1, 2, &mad).wait(2).exchange(2, &get_counters(1))
            }
            _ => return,
        };
    });
    let report = report_on(&mut capture);
    assert_eq!((each(&report["errors"], "frame"), &report["unanswered"]), (json!([2]), &json!([])));
}

#[test]
fn a_transfer_with_a_hole_is_unfinished_but_one_that_the_capture_cuts_is_not() {
    let path = "kernel/rmpp-vendor-getresp.pcap";
    let holed = report_on(&mut Capture::part_of(path, |frame| frame <= 10 && frame != 6));
    assert_eq!(finding(&holed, "transfer_failed")["severity"], "error");
    assert_says(&holed, "missing 4, 9-24");
    assert_eq!(report_on(&mut Capture::part_of(path, |frame| frame <= 10))["healthy"], true);
}

#[test]
fn a_refused_set_shows_what_it_tried_to_change() {
    let mut current = None;
    for_each_frame(&corpus("opensm/sweep.pcap"), |frame| {
        let mad = MadView::lenient(link::parse(&frame).mad(frame.data).unwrap());
        if mad.is_response() && mad.attr_id() == SwitchInfo::ID && mad.route() == Some(&[0, 1]) {
            current = Some((mad.attribute::<SwitchInfo>().unwrap(), frame.time));
        }
    });
    let (current, time) = current.unwrap();
    let set = Mad::set(&SwitchInfo { linear_fdb_top: Lid(999), ..current })
        .unwrap()
        .along("0,1".parse().unwrap());
    let mut capture = Capture::new();
    capture.append("opensm/sweep.pcap").micros = time.0 / 1_000;
    capture.wait(1).send(0xffff, 0xffff, &set).send(
        0xffff,
        0xffff,
        &set.response().with_status(Status(0x1c)),
    );
    let report = report_on(&mut capture);
    assert_says(finding(&report, "error_status"), "It tried to change linear_fdb_top 17 → 999");
    assert_says(finding(&report, "error_status"), "leaf00");
}

#[test]
fn two_ports_with_one_lid_come_first() {
    let mut capture = Capture::new();
    for_each_frame(&corpus("opensm/sweep.pcap"), |frame| {
        let mut mad = Mad::decode(link::parse(&frame).mad(frame.data).unwrap()).unwrap();
        if let Ok(port @ PortInfo { lid: Lid(14), .. }) = mad.attribute() {
            mad = mad.with_body(&PortInfo { lid: Lid(15), ..port }).unwrap();
        }
        capture.send(0xffff, 0xffff, &mad);
    });
    let first = &report_on(&mut capture)["findings"][0];
    assert_eq!(first["kind"], "duplicate_address");
    ["duplicate LID 15", "node0200", "node0201"].iter().for_each(|words| assert_says(first, words));
}

#[test]
fn a_failed_join_names_the_components_that_it_lacks() {
    let mut join = Mad::new(Protocol::SubnAdm, Method::Set, 0x38).encode().unwrap();
    let header = &mut join[mad_codec::RmppHeader::PAYLOAD_OFFSET..];
    assert!(mad_codec::SaHeader::COMPONENT_MASK.write(header, &0x10083));
    let join = Mad::decode(&join).unwrap();
    let report = report_on(Capture::new().send(5, 1, &join).send(
        1,
        5,
        &join.response().with_status(Status(0x200)),
    ));
    assert_says(finding(&report, "error_status"), "lacks q_key, tclass, sl, flow_label.");
}

#[test]
fn time_is_accounted_for() {
    let mut capture = Capture::new();
    capture.send(1, 2, &get_counters(1)).send(1, 3, &get_counters(2));
    capture.send(2, 1, &get_counters(1).response()).wait(1).send(3, 1, &get_counters(2).response());
    let statistics = &report_on(capture.wait(3).exchange(2, &get_counters(3)))["statistics"];
    let micros = |time: &Value| (time.as_f64().unwrap() * 1e6).round() as u64;
    let times =
        ["total_time", "p50", "max", "busy_time", "idle_time"].map(|key| micros(&statistics[key]));
    assert_eq!(times, [1_000_500, 200, 1_000_200, 1_000_400, 3_000_100]);
    assert_eq!((&statistics["requests"], &statistics["most_in_flight"]), (&json!(3), &json!(2)));
    assert_eq!(each(&statistics["targets"]["rows"], "name"), json!(["LID 3", "LID 2"]));
}

#[test]
fn by_groups_and_a_filter_narrows() {
    let by_status = &report("opensm/diags", &["--by", "mad.status"])["statistics"]["by"]["rows"];
    let requests_with = |name: &str| {
        let mut rows = by_status.as_array().unwrap().iter();
        rows.find(|row| row["name"].as_str().unwrap().contains(name)).unwrap()["requests"].clone()
    };
    assert_eq!(["success", "0x001c", "0x0200", "no value"].map(requests_with), [143, 1, 1, 5]);

    let sa = report("opensm/diags", &["-Y", "mad.mgmt_class == 3"]);
    assert_eq!((each(&sa["errors"], "frame"), &sa["unanswered"]), (json!([295]), &json!([])));
    // A filter that only responses match keeps their requests.
    let failed = report("opensm/diags", &["-Y", "mad.status != 0"]);
    assert_eq!((&failed["statistics"]["requests"], &failed["unanswered"]), (&json!(2), &json!([])));
    assert!(maddump(["report", "--by", "mad.statsu", "-"]).fails_with(2).contains("mad.status"));
}

#[test]
fn requests_past_the_limit_are_counted_and_not_kept() {
    let (mut capture, mut mad) = (Capture::new(), get_counters(0).encode().unwrap());
    for tid in 0..66_000 {
        assert!(mad_codec::MadHeader::TID.write(&mut mad, &tid));
        capture.send_bytes(&mad, |_| {});
    }
    let report = report_on(capture.wait(2).exchange(3, &get_counters(1 << 20)));
    assert_eq!(each(&report["findings"], "count"), json!([65_535]));
    assert_eq!(report["unanswered"].as_array().unwrap().len(), 20_000);
    assert_eq!(report["unanswered_left_out"], 45_535);
    assert_says(&report["notes"], "465 requests not followed");
}

/// `faults.pcap`, in which leaf02 has a name that is an attack on a page and on a terminal.
fn hostile_fabric() -> Vec<u8> {
    let mut capture = Capture::new();
    for_each_frame(&corpus("opensm/faults.pcap"), |frame| {
        let mut mad = link::parse(&frame).mad(frame.data).unwrap().to_vec();
        let (start, name) =
            (MadView::lenient(&mad).data_offset(), b"<script>alert(1)</script>\x1b[2J");
        if !mad[start..start + NodeDescription::LEN].starts_with(b"leaf02") {
            capture.push(&frame);
            return;
        }
        mad[start..start + name.len()].copy_from_slice(name);
        capture.micros = frame.time.0 / 1_000 - 100;
        capture.send_bytes(&mad, |_| {});
    });
    capture.bytes()
}

#[test]
fn names_stay_text_and_the_page_stands_alone() {
    let text = maddump_with_input(["report", "-"], hostile_fabric()).ok();
    assert!(text.contains("</script>\\u{1b}[2J") && !text.contains('\x1b'), "{text}");
    let page = maddump_with_input(["report", "-T", "html", "-"], hostile_fabric()).ok();
    assert!(page.contains("&lt;script&gt;") && !page.contains('\x1b'));
    let page = page.replace("xmlns=\"http://www.w3.org/2000/svg\"", "");
    for outside in ["<script", "http:", "https:", "src=", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_finds_the_findings_the_fabric_and_both_charts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.html");
    std::fs::write(&path, maddump_with_input(["report", "-T", "html", "-"], hostile_fabric()).ok())
        .unwrap();
    let mut chromium = command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium refuses to run as root with its sandbox.
    if run(command("id").arg("-u"), &[]).ok().trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display())).arg(&path);
    let dom = run(&mut chromium, &[]).ok();
    assert_eq!(["<article", "<svg", "<script"].map(|tag| dom.matches(tag).count()), [2, 3, 0]);
    assert_eq!(dom.matches("<rect class=\"unanswered\"").count(), 2);
}
