//! A scan against what infiniband-diags print of the same simulated fabric.

use regex::Regex;

use super::*;
use crate::fabric::records;

fn printed(fabric: &Fabric, program: &str, arguments: &str) -> String {
    run(&mut on_host(fabric, program, arguments), &[]).ok()
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_topology_is_that_of_ibnetdiscover_before_and_after_a_manager_has_run() {
    for fabric in [Fabric::start(&corpus("tools/fabric.net")), managed()] {
        let ours = maddump_with_input(["topology", "-"], capture(&fabric, "--only topology")).ok();
        assert_eq!(records(&ours), records(&printed(&fabric, "ibnetdiscover", "")));
    }
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_routes_are_those_of_ibroute() {
    let fabric = managed();
    let (capture, switches) =
        (capture(&fabric, "--only routes"), printed(&fabric, "ibswitches", ""));
    let lids = Regex::new(r"lid (\d+)").unwrap();
    let lids = Vec::from_iter(lids.captures_iter(&switches).map(|it| it[1].to_owned()));
    assert_eq!(lids.len(), 5);
    for lid in lids {
        let ours = maddump_with_input(["show", "routes", "-", "--node", &lid], &capture).ok();
        assert_eq!(ours, printed(&fabric, "ibroute", &lid));
    }
}

/// Every request adds to the traffic counters, so those of the ports in use can only have risen.
#[test]
#[ignore = "needs ibsim and opensm"]
fn the_counters_of_every_port_are_those_of_perfquery() {
    let mut fabric = managed();
    for change in [
        r#""leaf00"[2] PortCounters.SymbolErrorCounter=900"#,
        r#""leaf00"[30] PortCounters.LinkDownedCounter=7"#,
        r#""node0202"[1] PortCounters.PortXmitWait=123456"#,
        r#""leaf00"[20] PortCountersExtended.PortXmitData=98765432109876"#,
    ] {
        fabric.console(&format!("PerformanceSet {change}"));
    }
    let capture = capture(&fabric, "--only counters");
    let line = Regex::new(r"(?m)^(\w+):\.+(\d+)$").unwrap();
    let mut planted = Vec::new();
    for (layer, option) in [("port_counters", ""), ("port_counters_extended", "-x")] {
        let readings = packets(&capture, &format!("{layer} && mad.method == 0x81"));
        assert_eq!(readings.len(), 2 * (36 + 2 * 6 + 2 * 3 + 9), "two of each port");
        for reading in &readings[readings.len() / 2..] {
            let (lid, ours) = (&reading["lrh"]["slid"], reading[layer].as_object().unwrap());
            let port = &ours["port_select"];
            let theirs = printed(&fabric, "perfquery", &format!("{option} {lid} {port}"));
            for (_, [name, value]) in line.captures_iter(&theirs).map(|it| it.extract()) {
                let is_it = |key: &str| key.replace('_', "").eq_ignore_ascii_case(name);
                let own = ours.iter().find(|(key, _)| is_it(key)).expect(name).1;
                let own = own.as_u64().unwrap_or_else(|| own.as_str().unwrap().parse().unwrap());
                let (value, is_traffic): (u64, _) =
                    (value.parse().unwrap(), name.ends_with("Data") || name.ends_with("Pkts"));
                assert!(
                    own == value || is_traffic && (1..value).contains(&own),
                    "{lid} {port} {name}"
                );
                planted.extend([900, 7, 123_456, 98_765_432_109_876].contains(&own).then_some(own));
            }
        }
    }
    assert!([900, 7, 123_456, 98_765_432_109_876].iter().all(|it| planted.contains(it)));
}
