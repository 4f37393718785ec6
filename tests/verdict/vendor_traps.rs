//! NVIDIA's traps: beneath their cause where that is in sight, and by themselves where it is not.

use mad_codec::ib::nvidia::*;
use mad_codec::{Guid, Layout, Lid, Mad, Method, MgmtClass, Protocol};

use super::Report;
use super::links::{Tree, pulled, script_of};
use super::managers::{deliver, report, trap};
use crate::fabric::script::{SECOND, Script, host, switch};
use crate::nvidia::traps::nvidia_notice;

const FAR: Guid = Guid(21);
const H1: Guid = Guid(0x200);
const H2: Guid = Guid(0x300);

fn told(mut script: Script, event: MlnxTrap, details: &impl Layout) -> Report {
    deliver(&mut script, trap(&nvidia_notice(event.into(), &details.encode().unwrap())));
    report(&script)
}

fn flap(port_1: u16, node_guid_2: Guid) -> MlnxLinkFlap {
    MlnxLinkFlap { node_guid_1: FAR, port_1, node_guid_2, port_2: 1, ..Default::default() }
}

/// The link between port 2 of `far` and `h2` falls, and comes back.
fn falls(times: usize) -> Script {
    script_of(&[vec![[Tree::sound(), pulled()]; times].concat(), vec![Tree::sound()]].concat())
}

#[test]
fn a_flap_is_an_effect_of_its_own_link_only() {
    let own = told(falls(3), MlnxTrap::LinkFlap, &flap(2, H2));
    assert_eq!(own.causes(), ["flapping_link"]);
    assert!(own.effects().contains(&"trap"));
    assert_eq!(own.targets("trap"), ["far[2]", "h2[1]"]);

    let other = told(falls(3), MlnxTrap::LinkFlap, &flap(1, H1));
    assert_eq!(other.causes(), ["flapping_link", "trap"]);
    assert_eq!(other.targets("trap"), ["far[1]", "h1[1]"]);
}

#[test]
fn a_fall_that_was_over_long_before_explains_nothing() {
    let mut script = falls(1);
    script.time += 600 * SECOND;
    assert_eq!(told(script, MlnxTrap::LinkFlap, &flap(2, H2)).causes(), ["link_down", "trap"]);
}

#[test]
fn with_no_fabric_in_sight_a_flap_has_its_name_and_both_ends() {
    let report = told(Script::default(), MlnxTrap::LinkFlap, &flap(2, H2));
    assert_eq!(report.causes(), ["trap"]);
    assert_eq!(
        report.targets("trap"),
        ["GUID 0x0000000000000015[2]", "GUID 0x0000000000000300[1]"]
    );
    let finding = report.finding("trap");
    assert!(finding["title"].as_str().unwrap().contains("link flapped"));
    assert_eq!(finding["count"], 1);
}

#[test]
fn a_reboot_is_an_effect_of_the_loss_of_its_node() {
    let reboot = |node_guid, port| MlnxReboot { node_guid, port, ..Default::default() };
    let restarted = script_of(&[Tree::sound(), Tree::without_far(), Tree::sound()]);
    let report = told(restarted, MlnxTrap::Reboot, &reboot(FAR, 0));
    assert_eq!(
        (report.causes(), report.targets("trap")),
        (vec!["switch_down"], vec!["far".into()])
    );
    assert_eq!(told(falls(1), MlnxTrap::Reboot, &reboot(H2, 1)).causes(), ["link_down"]);
    // One link of a switch fell, which is not why it restarted.
    assert_eq!(told(falls(1), MlnxTrap::Reboot, &reboot(FAR, 2)).causes(), ["link_down", "trap"]);
}

#[test]
fn miscabling_is_an_effect_of_the_cable_that_was_pulled() {
    let at =
        |port| MlnxMiscabling { node_guid: FAR, port, expected_guid: H2, ..Default::default() };
    let script = script_of(&[Tree::sound(), pulled()]);
    assert_eq!(told(script.clone(), MlnxTrap::Miscabling, &at(2)).causes(), ["link_down"]);
    let elsewhere = told(script, MlnxTrap::Miscabling, &at(3));
    assert_eq!(elsewhere.causes(), ["link_down", "trap"]);
    assert_eq!(elsewhere.targets("trap"), ["far[3]"]);
}

#[test]
fn a_duplicate_is_an_effect_of_the_same_duplicate() {
    let mut script = Script::small();
    let twin = mad_codec::ib::smp::NodeInfo { node_guid: Guid(0xc0), ..host(0xb0) };
    script.get("0,1", 0, &switch(0x50, 1));
    script.get("0,1,3", 0, &twin);
    script.get("0,1,2", 0, &host(0xb0));
    let of =
        |guid| MlnxDuplicatePortGuid { node_guid_1: Guid(guid), port_1: 1, ..Default::default() };
    let causes =
        |guid| told(script.clone(), MlnxTrap::DuplicatePortGuid, &of(guid)).causes().join(" ");
    assert_eq!(causes(0xb0), "duplicate_address");
    assert_eq!(causes(0xa0), "duplicate_address trap");

    let of = |guid| MlnxDuplicateNodeGuid { node_guid: Guid(guid), ..Default::default() };
    let causes =
        |guid| told(script.clone(), MlnxTrap::DuplicateNodeGuid, &of(guid)).causes().join(" ");
    assert_eq!(causes(0xb0), "duplicate_address");
    assert_eq!(causes(0xa0), "duplicate_address trap");
}

#[test]
fn a_removal_from_routing_is_an_effect_of_the_loss_of_that_switch() {
    let removed = |guid| {
        let script = script_of(&[Tree::sound(), Tree::without_far()]);
        told(script, MlnxTrap::RoutingRemoval, &MlnxRoutingAction { guid })
    };
    assert_eq!(removed(FAR).causes(), ["switch_down"]);
    assert_eq!(removed(Guid(20)).causes(), ["switch_down", "trap"]);
}

#[test]
fn a_threshold_is_an_effect_of_the_fall_of_its_own_port() {
    let crossed = |port| {
        let level = MlnxThresholdLevel::Error;
        let details = MlnxFastRecovery { port, level, ..Default::default() }.encode().unwrap();
        let mut notice = nvidia_notice(MlnxTrap::FastRecovery.into(), &details);
        notice.issuer_lid = Lid(FAR.0 as u16);
        let mut script = script_of(&[Tree::sound(), pulled()]);
        deliver(&mut script, trap(&notice));
        report(&script)
    };
    assert_eq!(crossed(2).causes(), ["link_down"]);
    assert_eq!(crossed(3).causes(), ["link_down", "trap"]);
}

#[test]
fn a_threshold_is_at_a_port_of_its_issuer_and_routine_if_normal() {
    let crossed = |level| {
        let details = MlnxFastRecovery { port: 2, level, ..Default::default() };
        told(Script::small(), MlnxTrap::FastRecovery, &details)
    };
    let error = crossed(MlnxThresholdLevel::Error);
    assert_eq!((error.causes(), error.targets("trap")), (vec!["trap"], vec!["switch[2]".into()]));
    crossed(MlnxThresholdLevel::Normal).assert_healthy();
}

#[test]
fn routine_traps_are_notes() {
    for event in [MlnxTrap::VPortStateChange, MlnxTrap::KeysRenewed, MlnxTrap::UpgradeIsolation] {
        let report = told(Script::small(), event, &MlnxVPortStateChange::default());
        report.assert_healthy();
        assert_eq!(report.finding("trap")["severity"], "note");
    }
}

#[test]
fn traps_of_wrong_keys_are_bad_key() {
    let details = MlnxBadClassKey { mgmt_class: MgmtClass::Congestion, ..Default::default() };
    for (event, key) in [
        (MlnxTrap::VPortBadPKey, "P_Key"),
        (MlnxTrap::VPortBadQKey, "Q_Key"),
        (MlnxTrap::BadSaKey, "SA_Key"),
        (MlnxTrap::BadMKeyInAnswer, "M_Key"),
        (MlnxTrap::BadSmKey, "SM_Key"),
        (MlnxTrap::BadClassKey, "CC_Key"),
    ] {
        let report = told(Script::small(), event, &details);
        assert_eq!(
            (report.causes(), report.targets("bad_key")),
            (vec!["bad_key"], vec!["switch".into()])
        );
        assert!(report.finding("bad_key")["title"].as_str().unwrap().contains(key), "{key}");
    }
    assert_eq!(told(Script::small(), MlnxTrap::ForgedGid, &details).causes(), ["trap"]);
}

#[test]
fn trap_0_is_about_a_key_only_in_the_vendor_classes() {
    let causes = |protocol, number| {
        let (mut script, mad) = (Script::small(), Mad::new(protocol, Method::Trap, 2));
        deliver(&mut script, mad.with_body(&nvidia_notice(number, &[])).unwrap());
        report(&script).causes().join(" ")
    };
    assert_eq!([causes(Protocol::Mellanox, 0), causes(Protocol::NodeToNode, 0)], ["bad_key"; 2]);
    assert_eq!([causes(Protocol::Subn, 0), causes(Protocol::NodeToNode, 1)], ["trap"; 2]);
}

#[test]
fn another_vendors_bytes_are_not_read_as_nvidias() {
    let mut script = falls(3);
    let mut notice = nvidia_notice(MlnxTrap::LinkFlap.into(), &flap(2, H2).encode().unwrap());
    notice.producer_type = 0x66a.into();
    deliver(&mut script, trap(&notice));
    assert_eq!(report(&script).causes(), ["flapping_link", "trap"]);
}
