//! tshark reads the same from tunnels, also from those that maddump writes.

use super::rewriting::scrubbed;
use super::*;
use crate::support::{command, run};

/// The first occurrence of each field, in a row for each frame.
fn tshark(capture: &[u8], fields: &[&str]) -> String {
    let options =
        "-r - -T fields -E occurrence=f -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE";
    let fields = fields.iter().flat_map(|field| ["-e", field]);
    run(command("tshark").args(options.split(' ')).args(fields), capture).ok()
}

fn every_combination() -> Vec<u8> {
    // tshark does not open ERSPAN III with an IP packet in it.
    let mut all = combinations();
    all.retain(|(form, ..)| !(form.kind == "erspan3" && form.is_routed));
    capture(
        all.iter().flat_map(|(form, is_v6, frames)| frames.iter().map(|it| form.wrap(it, *is_v6))),
    )
}

#[test]
#[ignore = "needs tshark"]
fn tshark_finds_the_same_mads_and_tunnels() {
    let original = every_combination();
    let json = maddump_with_input(["-T", "json", "-"], &original).ok();
    for capture in [scrubbed(&original), maddump_with_input(["encode"], json).stdout, original] {
        let theirs = "infiniband.mad.transactionid infiniband.mad.attributeid erspan.spanid erspan.vlan vxlan.vni gre.sequence_number ip.src ipv6.src";
        let theirs = tshark(&capture, &theirs.split(' ').collect::<Vec<_>>());
        let ours = "-T fields -e mad.tid -e mad.attr_id -e tunnel.session -e tunnel.mirrored_vlan -e tunnel.vni -e tunnel.sequence -e tunnel.src -";
        let ours = maddump_with_input(ours.split(' '), &capture).ok();
        assert_eq!(ours.lines().count(), theirs.lines().count());
        assert!(ours.lines().count() > 100);
        for (ours, theirs) in ours.lines().zip(theirs.lines()) {
            let [ours, theirs] = [ours, theirs].map(|row| row.split('\t').collect::<Vec<_>>());
            assert_eq!(ours[..6], theirs[..6]);
            assert!(theirs[6..].contains(&ours[6]), "{ours:?} {theirs:?}");
        }
    }
}

#[test]
#[ignore = "needs tshark"]
fn a_scrubbed_tunnel_has_right_checksums() {
    let nested = |is_v6| VXLAN.wrap(&FULL_GRE.wrap(&rejected()[0], is_v6), !is_v6);
    let fields = ["ip.checksum.status", "udp.checksum.status", "gre.checksum.status"];
    let good = "1\t1\t1\n";
    assert_eq!(tshark(&scrubbed(&capture([false, true].map(nested))), &fields), good.repeat(2));
}
