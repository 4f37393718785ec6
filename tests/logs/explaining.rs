//! `maddump explain` with one argument.

use super::*;

#[test]
fn one_line_or_value_is_explained() {
    let lines = sample("opensm-errors.log") + &sample("kernel.log") + &sample("ibwarn.log");
    let line = |part| lines.lines().find(|line| line.contains(part)).unwrap();
    for (text, expected) in [
        (line("= 0x1C"), "invalid value in attribute or modifier"),
        (line("ERR 3113"), "SubnGet(PortInfo) request got no answer"),
        (line("Attr 0x15"), "SubnGet(PortInfo) request got no answer"),
        (line("attr_mod 0x1100"), "SLtoVLMappingTable"),
        (line("ERR 1B11"), "q_key, tclass, sl, flow_label"),
        (line("num:131"), "flow control watchdog"),
        (line("nvme0"), "resource not found"),
        (line("0xffffff98"), "ECONNRESET"),
        (line("status -22"), "IPv4 broadcast group"),
        (line("bad status 110"), "route 0,1,7,9"),
        (line("icm_send_dreq"), "CM DREQ"),
        ("ERR 3315: Unknown remote side for node 0x1 (sw) port 3.", "has not answered"),
        ("Entering STANDBY state", "left the subnet to another"),
        ("ibwarn: [1] umad_init: umad_init", "routine"),
        ("110", "ETIMEDOUT"),
        ("-28", "reason 28"),
        ("rate 0x90", "exactly 100 Gb/s"),
        ("mtu.....................0x85", "exactly 4096"),
        ("REJ_TIMEOUT", "reason 4"),
        ("ff12:401b:ffff::ffff:ffff", "IPv4 broadcast group"),
    ] {
        let answer = maddump(["explain", text]).ok();
        assert!(answer.contains(expected), "{text}: {answer}");
    }
    for text in ["mad.status", "The fabric is slow today", ""] {
        assert!(maddump(["explain", text]).fails_with(2).contains("NAME and a VALUE"));
    }
}
