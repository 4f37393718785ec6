//! `maddump scan`, on ibsim. No test here scans anything else.

mod examples;
mod peers;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::support::ibsim::Fabric;
use crate::support::{MADDUMP, Run, command, corpus, maddump, maddump_with_input, root, run};
use crate::verdict::Report;

/// Where the scans and the tools run.
const HOST: &str = "node0100";

/// Three leaves of three hosts under two spines, with OpenSM on `node0000`.
fn managed() -> Fabric {
    let mut fabric = Fabric::start(&corpus("tools/fabric.net"));
    let partitions = corpus("tools/partitions.conf");
    fabric.start_manager_with("node0000", &["-l", "1", "-Q", "-P", partitions.to_str().unwrap()]);
    fabric
}

fn on_host(fabric: &Fabric, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut command = fabric.command(HOST, "timeout");
    command.arg("60").arg(program).args(arguments.split_whitespace());
    command
}

fn scan(fabric: &Fabric, arguments: &str) -> Run {
    run(&mut on_host(fabric, MADDUMP, &format!("scan {arguments}")), &[])
}

#[track_caller]
fn capture(fabric: &Fabric, arguments: &str) -> Vec<u8> {
    let scanned = scan(fabric, &format!("-w - {arguments}"));
    assert_eq!(scanned.status, Some(0), "{}", scanned.stderr);
    scanned.stdout
}

fn packets(capture: &[u8], filter: &str) -> Vec<Value> {
    maddump_with_input(["-K", "-T", "json", "-Y", filter, "-"], capture).json_lines()
}

fn requests(capture: &[u8]) -> Vec<Value> {
    packets(capture, "mad.method < 0x80")
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn a_sound_fabric_passes_the_checks_with_gets_alone() {
    let fabric = managed();
    let capture = capture(&fabric, "");
    let report = Report::of(&capture);
    report.assert_healthy();
    assert_eq!(report.findings(), [] as [Value; 0]);
    let checks = "degraded_link no_manager counter_rose congestion no_route credit_loop";
    for kind in checks.split(' ') {
        assert_eq!(report.outcome(kind), "passed", "{kind}");
    }

    let requests = requests(&capture);
    assert!(requests.iter().all(|it| it["mad"]["method"] == 1), "a request is no Get");
    // Each attribute's ID with its class: SMInfo, then the P_Key, SL-to-VL and two forwarding tables.
    let asked = [0x20, 0x16, 0x17, 0x19, 0x1b].map(|id| (0x81, id));
    for (class, id) in asked.into_iter().chain([(4, 0x12), (4, 0x1d)]) {
        let is_asked = |it: &Value| it["mad"]["mgmt_class"] == class && it["mad"]["attr_id"] == id;
        assert!(requests.iter().any(is_asked), "{class:#x} {id:#x}");
    }
    let printed = scan(&fabric, "--color always").ok();
    assert!(printed.contains("looks healthy") && printed.contains('\x1b'), "{printed}");
}

/// ibsim sees what was really sent, whatever the capture says.
#[test]
#[ignore = "needs ibsim and opensm"]
fn the_simulator_sees_gets_alone() {
    let mut fabric = Fabric::start(&corpus("tools/fabric.net"));
    run(&mut on_host(&fabric, "opensm", "--once --log_file opensm.log --sweep 3600"), &[]).ok();
    fabric.console("Verbose 3");
    let sent = requests(&capture(&fabric, "--skip managers")).len();
    fabric.console("Verbose 0");

    let log = fs::read_to_string(fabric.path("ibsim.log")).unwrap();
    let starts = log.split("--- packet ---\n").skip(1);
    let methods = Vec::from_iter(starts.map(|dump| &dump.split(' ').nth(1).unwrap()[2..]));
    // The first request only tries the local port, and is not in the capture.
    assert_eq!(methods, vec!["01"; 1 + sent]);
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn no_more_are_in_flight_than_asked_for() {
    let fabric = managed();
    for (option, limit) in [("", 4), ("-o 1", 1), ("--outstanding 7", 7)] {
        let packets = packets(&capture(&fabric, &format!("--only routes {option}")), "mad");
        let in_flight = packets.iter().scan(0, |count, packet| {
            *count += if packet["mad"]["method"] == 1 { 1 } else { -1 };
            Some(*count)
        });
        assert_eq!(in_flight.max(), Some(limit));
    }
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn it_carries_on_past_a_dead_node_and_soon_stops_asking_one_that_ignores_a_table() {
    let mut fabric = managed();
    fabric.console(r#"Error "node0201" 100"#);
    fabric.console(r#"Error "leaf00" 100 0x17"#);
    let capture = capture(&fabric, "-o 1");
    assert_eq!(maddump_with_input(["-"], &capture).ok().matches("no answer to").count(), 1 + 3);

    let report = Report::of(&capture);
    assert_eq!(report.causes(), ["unanswered"; 2]);
    let targets = Vec::from_iter(report.findings().iter().map(|it| &it["targets"][0]));
    assert_eq!([&targets[0]["name"], &targets[1]["name"]], ["leaf00", "leaf02"]);
    assert_eq!(targets[1]["port"], 2);
    assert!(maddump_with_input(["topology", "-"], capture).ok().contains("node0202"));
}

/// ibsim passes a request on to a manager that is held still, and then reports no timeout.
#[test]
#[ignore = "needs ibsim and opensm"]
fn a_request_of_which_the_kernel_says_nothing_is_given_up() {
    let fabric = managed();
    fabric.hold_manager();
    let report = Report::of(capture(&fabric, "--only managers -t 20"));
    assert_eq!(report.causes(), ["no_manager"]);
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_key_goes_in_every_smp_and_in_a_file_that_only_its_owner_reads() {
    let fabric = managed();
    let utf16: Vec<u8> =
        "\u{feff}0x1234abcd\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(fabric.path("key"), "0x1234abcd\n").unwrap();
    fs::write(fabric.path("key16"), utf16).unwrap();
    let ways = ["-y 0x1234abcd", "--m_key 305441741", "--m-key-file key", "--m-key-file key16"];
    for way in ways {
        scan(&fabric, &format!("--only topology -w out.pcap {way}")).ok();
        let requests = requests(&fs::read(fabric.path("out.pcap")).unwrap());
        assert!(requests.len() > 100);
        assert!(requests.iter().all(|it| it["smp"]["m_key"] == "0x000000001234abcd"), "{way}");
    }
    assert_eq!(fabric.path("out.pcap").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[ignore = "needs ibsim and cc"]
fn what_stops_a_scan_is_named_and_costs_no_older_capture() {
    let mut fabric = Fabric::start(&corpus("tools/fabric.net"));
    fs::write(fabric.path("old.pcap"), "older").unwrap();
    scan(&fabric, "-C ibsim0 -P 1 --only topology -w new.pcap").ok();
    let no_port = scan(&fabric, "-C ibsim0 -P 2 -w old.pcap").fails_with(3);
    assert!(no_port.contains("this host has ibsim0 port 1"), "{no_port}");

    let mut cc = command("cc");
    cc.args(["-shared", "-fPIC", "-o"]).arg(fabric.path("denied.so"));
    run(cc.arg(root().join("tests/scan/denied.c")), &[]).ok();
    let mut denied = on_host(&fabric, "sh", "-c");
    denied.args([r#"LD_PRELOAD="./denied.so $LD_PRELOAD" exec "$0" scan -w old.pcap"#, MADDUMP]);
    let denied = run(&mut denied, &[]).fails_with(3);
    assert!(denied.contains("no permission to open /dev/infiniband/umad0"), "{denied}");

    let full = scan(&fabric, "-w /dev/full").fails_with(3);
    assert!(full.contains("No space left"), "{full}");

    fabric.console(&format!(r#"Error "{HOST}" 100"#));
    let silent = scan(&fabric, "-w old.pcap").fails_with(3);
    assert!(silent.contains("may need an M_Key"), "{silent}");

    fabric.console(&format!(r#"Unlink "{HOST}""#));
    let down = scan(&fabric, "-w old.pcap").fails_with(3);
    assert!(down.contains("ibsim0 port 1 is down"), "{down}");
    assert_eq!(fs::read(fabric.path("old.pcap")).unwrap(), b"older");
}

/// Each names a device that no host has, so that none could reach a real fabric.
#[test]
fn mistakes_are_refused_and_a_wrong_key_is_not_repeated() {
    let scan = |line: &str| maddump(format!("scan -C absent {line}").split(' '));
    let wrong_key = scan("-y 0x1234abcz").fails_with(2);
    assert!(wrong_key.contains("--m-key") && !wrong_key.contains("1234"), "{wrong_key}");
    assert!(scan("--m-key-file README.md").fails_with(2).contains("README.md: expected one key"));
    assert!(scan("--skip topology").fails_with(2).contains("topology"));

    let no_device = scan("-w -").fails_with(3);
    assert!(no_device.contains("this host has") || no_device.contains("ib_umad"), "{no_device}");
}
