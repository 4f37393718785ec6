//! How the documents show a verdict: effects beneath causes, times, the picture, and the host of a
//! wire capture.

use mad_codec::ib::smp::PortState;
use serde_json::{Value, json};

use super::{Report, case};
use crate::fabric::script::{SECOND, Script, host, port, switch};
use crate::support::{MADDUMP, Run, command, corpus, ibsim, maddump_with_input, run};

fn read(path: &str) -> Vec<u8> {
    std::fs::read(corpus(path)).unwrap()
}

fn faults() -> Vec<u8> {
    read("opensm/faults.pcap")
}

fn on(capture: &[u8], line: &str) -> Run {
    maddump_with_input(line.split(' '), capture)
}

fn json_of(capture: &[u8], line: &str) -> Value {
    on(capture, &format!("{line} -T json")).json_lines().remove(0)
}

/// The time column of the listing.
fn listed_time(capture: &[u8], frame: &Value, form: &str) -> String {
    let line = on(capture, &format!("- -t {form} -Y frame.number=={frame}")).ok();
    line.trim_start().split("  ").nth(1).unwrap().into()
}

/// Each of `hosts` loses its link to the switch `times` times.
fn pulled_cables(hosts: u8, times: usize) -> Script {
    let mut script = Script::default();
    let mut sweep = |state| {
        script.time += 10 * SECOND;
        script.sweep_to_switch();
        for exit in 2..2 + hosts {
            script.port("0,1", exit.into(), &port(0, state));
            if state == PortState::Active {
                let (route, info) = (format!("0,1,{exit}"), host(0x100 * u64::from(exit)));
                script.node(&route, &info, &format!("host{exit}"), u16::from(exit) + 1);
            }
        }
    };
    for _ in 0..times {
        sweep(PortState::Active);
        sweep(PortState::Down);
    }
    script
}

#[test]
fn effects_are_beneath_their_cause_and_shorter() {
    let (report, text) = (Report::of(faults()), on(&faults(), "report -").ok());
    let mut rest = text.as_str();
    for finding in report.findings() {
        let (before, after) = rest.split_once(finding["title"].as_str().unwrap()).expect(&text);
        let is_cause = finding["caused_by"].is_null();
        assert_eq!(before.lines().last().unwrap().starts_with(' '), !is_cause, "{text}");
        if let Some(detail) = finding["details"][0].as_str() {
            assert_eq!(text.contains(detail), is_cause, "{text}");
        }
        rest = after;
    }
    let effects = report.findings().iter().filter(|it| !it["caused_by"].is_null()).count();
    let page = on(&faults(), "report -T html -").ok();
    assert!(effects > 0);
    assert_eq!(page.matches("<details class=").count(), effects);
    assert_eq!(page.matches("<article").count(), report.findings().len() - effects);
}

#[test]
fn the_limit_cuts_effects_before_causes() {
    let capture = pulled_cables(4, 1).capture();
    let (whole, cut) = (Report::of(&capture), Report(json_of(&capture, "report - --limit 1")));
    assert_eq!(cut.causes(), ["link_down"; 4]);
    assert_eq!(cut.findings().len(), 5);
    assert_eq!(cut.0["findings_left_out"], whole.findings().len() - 5);

    let text = on(&capture, "report - --limit 1").ok();
    let announced = text.lines().filter_map(|line| line.trim().strip_prefix("It had "));
    let announced: usize = announced.map(|rest| rest[..1].parse::<usize>().unwrap()).sum();
    assert_eq!(announced, whole.findings().len() - 4, "{text}");

    let too_many = Report(json_of(&pulled_cables(6, 1).capture(), "report - --limit 1"));
    assert_eq!((too_many.causes().len(), too_many.findings().len()), (5, 5));
}

#[test]
fn a_link_has_one_line_for_people_and_both_ends_in_json() {
    assert_eq!(Report::of_case("degraded").targets("degraded_link").len(), 4);
    let text = on(&case("degraded"), "report -").ok();
    let lines = text.lines().filter(|line| line.trim().starts_with("- "));
    let lines: Vec<_> = lines.filter(|line| line.contains("agg10 port 5")).collect();
    assert!(matches!(lines[..], [line] if line.contains("core0 port 2")), "{text}");
}

#[test]
fn a_check_without_data_says_what_it_needs() {
    let capture = read("kernel/cm-rping-v4.pcap");
    let report = Report::of(&capture);
    assert_eq!(report.outcome("link_down"), "no_data");
    assert_eq!(report.outcome("connection_rejected"), "passed");
    let (text, page) = (on(&capture, "report -").ok(), on(&capture, "report -T html -").ok());
    for check in report.0["checks"].as_array().unwrap() {
        let (kind, needs) = (check["kind"].as_str().unwrap(), check["needs"].as_str());
        assert_eq!(needs.is_some(), check["outcome"] == "no_data");
        let line = text.lines().find(|it| it.split([' ', ',', '.']).any(|word| word == kind));
        assert_eq!(line.is_some(), needs.is_some(), "{kind} in {text}");
        if let Some((line, needs)) = line.zip(needs) {
            assert!(line.contains(needs) && page.contains(needs), "{kind}");
        }
    }
}

#[test]
fn findings_and_events_have_the_times_of_the_listing() {
    let (capture, report) = (faults(), Report::of(faults()));
    for finding in report.findings() {
        let packet = json_of(&capture, &format!("- -Y frame.number=={}", finding["frames"][0]));
        assert_eq!(finding["time"], packet["frame"]["time_epoch"]);
    }
    let (title, frame) = (&report.findings()[0]["title"], &report.findings()[0]["frames"][0]);
    for form in ["r", "e", "a", "ad", "u", "ud"] {
        let line = format!("{}  [{}", title.as_str().unwrap(), listed_time(&capture, frame, form));
        assert!(on(&capture, &format!("report - -t {form}")).ok().contains(&line), "{line}");
        let row = format!("{}  unreachable", listed_time(&capture, &json!(184), form));
        assert!(on(&capture, &format!("changes - -t {form}")).ok().contains(&row), "{row}");
    }
    for line in ["report -", "report - -T html"] {
        assert!(on(&capture, line).ok().contains(&listed_time(&capture, frame, "ad")));
    }
}

/// Two frames at 2026-12-31 23:59:58 UTC, and two in each of the next three seconds.
fn new_years_eve() -> Vec<u8> {
    let mut script = Script::default();
    for second in 0..4 {
        script.time = (1_798_761_598 + second) * SECOND;
        script.get("0", 0, &host(0xa0));
    }
    script.capture()
}

fn topology_at(at: &str, zone: &str) -> Run {
    let mut command = command(MADDUMP);
    run(command.env("TZ", zone).args(["topology", "-", "-T", "json", "--at", at]), &new_years_eve())
}

#[test]
fn at_takes_a_frame_or_a_time() {
    for (at, zone, frame) in [
        ("3", "UTC", 3),
        ("1.5", "UTC", 4),
        ("2s", "UTC", 5),
        ("500ms", "UTC", 2),
        ("1798761599.5", "UTC", 4),
        ("23:59:59.5", "UTC", 4),
        ("23:59:58.000001", "UTC", 1),
        ("00:00", "UTC", 4),
        ("00:00:01.000002", "UTC", 8),
        ("Dec 31 23:59:59", "UTC", 2),
        ("Jan  1 00:00:01", "UTC", 6),
        ("Dec 31 23:59:59 000001", "UTC", 3),
        ("2026-12-31 23:59:59.5", "UTC", 4),
        ("2027-01-01T01:59:59.5+02:00", "UTC", 4),
        ("2026-12-31T23:59:59.5Z", "EST5", 4),
        ("2026-12-31T18:59:59.5", "EST5", 4),
        ("18:59:59.5", "EST5", 4),
        ("Dec 31 19:00:01", "EST5", 6),
    ] {
        assert_eq!(topology_at(at, zone).json_lines()[0]["frame"], frame, "{at}");
    }
}

#[test]
fn a_time_outside_the_capture_is_refused_with_those_inside() {
    for at in ["23:59:57", "00:00:02", "3.5", "Feb 29 00:00:00", "2025-12-31T23:59:59", "1s ago"] {
        let message = topology_at(at, "UTC").fails_with(2);
        let span = "from 2026-12-31 23:59:58.000001 UTC to 2027-01-01 00:00:01.000002 UTC";
        assert!(message.contains(span), "{at}: {message}");
    }
    for at in ["0", "noon", "25:00:00", "1e999", "23:59:59+02:00", ""] {
        assert!(topology_at(at, "UTC").fails_with(2).contains("give a frame"), "{at}");
    }
}

/// The legend of the page's picture, as lines of a meaning and names.
fn legend(capture: &[u8]) -> Vec<String> {
    let page = on(capture, "report -T html -").ok();
    let lines = page.split("<tspan font-weight=\"bold\">").skip(1);
    lines.map(|rest| rest.split_once("</text>").unwrap().0.replace("</tspan>", "")).collect()
}

#[test]
fn the_picture_tells_the_troubles_of_links_apart() {
    let link = "switch[2]–host2[1]";
    assert_eq!(legend(&pulled_cables(1, 1).capture())[0], format!("link went down: {link}"));
    assert_eq!(legend(&pulled_cables(1, 3).capture())[0], format!("flapping link: {link}"));
    let degraded = "degraded link: core0[2]–agg10[5], leaf21[2]–cn211 mlx5_0[1]";
    assert!(legend(&case("degraded")).contains(&degraded.into()));
    assert!(legend(&case("no-sm")).iter().any(|line| line.starts_with("link not Active: ")));
    assert_eq!(legend(&Script::small().capture()), [""; 0]);
}

#[test]
fn the_picture_marks_the_link_that_a_cable_left() {
    let lines = legend(&case("wire-moved-cable"));
    assert_eq!(lines, ["link went down: s2[4]–h4[1]"]);
}

#[test]
fn the_picture_marks_a_dead_switch_and_not_its_neighbours() {
    let sweep = |script: &mut Script, state| {
        script.time += 10 * SECOND;
        script.sweep_to_switch();
        for exit in [2, 3] {
            script.port("0,1", exit.into(), &port(0, state));
            if state == PortState::Active {
                script.node(&format!("0,1,{exit}"), &switch(0x60, exit), "spine", 4);
            }
        }
    };
    let mut script = Script::default();
    sweep(&mut script, PortState::Active);
    sweep(&mut script, PortState::Down);
    let fallen = "link left Active: switch[2]–spine[2], switch[3]–spine[3]";
    assert_eq!(legend(&script.capture()), ["switch went down: spine", fallen]);
}

/// Each case with the recording that it was made from.
fn wire_and_recorded() -> [[Vec<u8>; 2]; 2] {
    [[case("wire-sweep"), read("opensm/sweep.pcap")], [case("wire-faults"), faults()]]
}

#[test]
fn a_wire_capture_has_the_same_paths_sweeps_and_outages() {
    let path = |capture: &[u8], ends: &str| {
        let path = json_of(capture, &format!("trace - {ends}"));
        let hops = path["hops"].as_array().unwrap().iter();
        let hops = hops.map(|it| json!([it["from"]["port"], it["to"]["port"], it["to"]["lid"]]));
        (Vec::from_iter(hops), path["end"].clone())
    };
    let events = |capture: &[u8]| {
        let events = on(capture, "changes - -T json").json_lines();
        let kinds = ["sweep", "unreachable", "reachable", "link_lost", "routes_lost"];
        let events = events.iter().filter(|it| kinds.iter().any(|kind| it["event"] == *kind));
        Vec::from_iter(events.map(|it| json!([it["event"], it["kind"], it["lid"], it["cause"]])))
    };
    for [wire, recorded] in wire_and_recorded() {
        for ends in ["1 4", "4 1", "1 14", "14 1"] {
            assert_eq!(path(&wire, ends), path(&recorded, ends));
            assert_eq!(path(&wire, ends).1, "arrived");
        }
        assert!(!events(&wire).is_empty());
        assert_eq!(events(&wire), events(&recorded));
    }
    assert_eq!(path(&case("bsp0-down"), "1 4").1, "arrived");
}

#[test]
fn the_host_of_a_wire_capture_gets_no_guid() {
    let capture = case("wire-sweep");
    for line in [
        "topology -",
        "topology - -T dot",
        "topology - -T svg",
        "topology - -T json",
        "trace - 1 4",
        "trace - 4 1",
        "trace - 4 1 -T json",
        "report - -T html",
    ] {
        let text = on(&capture, line).ok();
        assert!(!text.contains("0000000000000000") && !text.contains("guid=0x0\n"), "{line}");
    }
    let record = on(&capture, "topology - --node 1").ok();
    assert!(record.starts_with("# The capturing host") && !record.contains("id="), "{record}");
}

#[test]
#[ignore = "needs ibsim"]
fn ibsim_loads_the_fabric_of_a_wire_capture() {
    let (file, ours) =
        (tempfile::NamedTempFile::new().unwrap(), on(&case("wire-sweep"), "topology -"));
    std::fs::write(&file, ours.text()).unwrap();
    let fabric = ibsim::Fabric::start(file.path());
    let found = run(&mut fabric.command("H-at-0000000000200000-port-1", "ibnetdiscover"), &[]).ok();
    let count = |start| found.lines().filter(|line| line.starts_with(start)).count();
    assert_eq!(["Ca", "Switch", "["].map(count), [12, 5, 36], "{found}");
}
