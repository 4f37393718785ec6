//! The real OpenSM and infiniband-diags on ibsim, with tshark reading what was recorded.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::ibsim::{Fabric, OPENSM};

pub fn fabric() -> Fabric {
    Fabric::start(&crate::support::corpus("opensm/fabric.net"))
}

pub fn recorder(fabric: &Fabric, host: &str, program: &[&str]) -> Command {
    let mut command = fabric.command(host, MADDUMP);
    command.args(["record", "-w", "out.pcap", "--"]).args(program);
    command
}

/// A line for each frame that passes `filter`. The fields lack their `infiniband.`.
fn tshark(fabric: &Fabric, filter: &str, fields: &str) -> Vec<String> {
    let mut tshark = Command::new("tshark");
    tshark.args(["-Tfields", "-Eseparator=/s", "-Y", filter, "-r"]).arg(fabric.path("out.pcap"));
    tshark.args(fields.split(' ').map(|field| format!("-einfiniband.{field}")));
    text(&succeed(&mut tshark).stdout).lines().map(String::from).collect()
}

/// The value after `name` and its dots in what a diagnostic printed.
fn printed<'a>(output: &'a Output, name: &str) -> &'a str {
    let rest = text(&output.stdout).lines().find_map(|line| line.trim_start().strip_prefix(name));
    rest.unwrap().trim_start_matches([':', '.'])
}

#[test]
#[ignore = "needs ibsim, opensm, infiniband-diags and tshark"]
fn opensm_is_recorded_from_power_on_to_a_long_table() {
    let mut fabric = fabric();
    let mut opensm = recorder(&fabric, "node0000", &OPENSM).stdout(Stdio::null()).spawn().unwrap();
    let signal = |signal| kill_process(Pid::from_child(&opensm), signal).unwrap();
    fabric.wait_for("opensm.log", "SUBNET UP", 1);
    let client = succeed(fabric.command("node0100", "smpquery").args(["-D", "portinfo", "0"]));
    succeed(fabric.command("node0100", "saquery").arg("NR"));
    signal(Signal::HUP);
    fabric.wait_for("opensm.log", "SUBNET UP", 2);
    fabric.console("Unlink \"node0203\"");
    fabric.wait_for("opensm.log", "SUBNET UP", 3);
    signal(Signal::TERM);
    assert!(opensm.wait().unwrap().success());

    let count = packets(&fabric.path("out.pcap")).len();
    assert_eq!(tshark(&fabric, "infiniband.mad && !_ws.malformed", "mad.method").len(), count);
    let smps = |methods| {
        tshark(&fabric, &format!("infiniband.mad.mgmtclass == 0x81 && {methods}"), "mad.method")
            .len()
    };
    assert!(count > 1000);
    assert_eq!(smps("(infiniband.bth.destqp != 0 || infiniband.deth.srcqp != 0)"), 0);
    assert_eq!(smps("infiniband.mad.method <= 2"), smps("infiniband.mad.method == 0x81"));
    assert_eq!(tshark(&fabric, "infiniband.mad.method in {5, 7}", "mad.method"), ["0x05", "0x07"]);

    // 17 NodeRecords of 112 bytes. The simulator's sysfs never shows the LID that OpenSM gave itself.
    let ends = format!("{} {}", printed(&client, "SMLid"), printed(&client, "Lid"));
    let expected: Vec<_> = (1..=10).map(|number| format!("{ends} {number:#010x}")).collect();
    assert_eq!(
        tshark(&fabric, "infiniband.mad.method == 0x92", "lrh.slid lrh.dlid rmpp.segmentnumber"),
        expected
    );
}

#[test]
#[ignore = "needs ibsim, opensm, infiniband-diags and tshark"]
fn diagnostics_print_the_same_and_tshark_agrees_with_them() {
    let mut fabric = fabric();
    fabric.start_manager("node0000");
    let own = succeed(fabric.command("node0100", "smpquery").args(["-D", "portinfo", "0"]));
    let own = printed(&own, "Lid");

    let query = ["smpquery", "nodeinfo", "3"];
    let output = succeed(&mut recorder(&fabric, "node0100", &query));
    assert_eq!(
        output.stdout,
        succeed(fabric.command("node0100", query[0]).args(&query[1..])).stdout
    );
    let expected =
        [format!("{own} 3 0x0000000000000000"), format!("3 {own} {}", printed(&output, "Guid"))];
    assert_eq!(tshark(&fabric, "infiniband", "lrh.slid lrh.dlid nodeinfo.nodeguid"), expected);

    succeed(&mut recorder(&fabric, "node0100", &["perfquery", "3", "1"]));
    let expected = ["0x000001 0x0000000080010000 65535"; 4];
    assert_eq!(
        tshark(&fabric, "infiniband.mad.mgmtclass == 4", "bth.destqp deth.q_key bth.p_key"),
        expected
    );

    let lost =
        recorder(&fabric, "node0100", &["smpquery", "-D", "nodeinfo", "0,1,9"]).output().unwrap();
    assert_eq!(lost.status.code(), Some(255));
    assert_eq!(tshark(&fabric, "infiniband", "mad.method"), ["0x01"; 3]);
    let timeouts = || {
        let frames = marks::frames_in(&fabric.path("out.pcap"));
        frames.into_iter().filter(|it| it.starts_with("timeout")).collect::<Vec<_>>()
    };
    let expected = ["timeout of 1", "timeout of 3", "timeout of 5"];
    assert_eq!(timeouts(), expected);
    recorder(&fabric, "node0100", &["perfquery", "99", "1"]).output().unwrap();
    assert_eq!(timeouts(), expected);
}
