//! LIDs and GUIDs that two ports have, and those that merely moved.

use super::*;
use crate::fabric::script::port;

fn after(steps: impl Fn(&mut Script)) -> Report {
    let mut script = fabric();
    steps(&mut script);
    report(&script)
}

#[track_caller]
fn assert_duplicate(report: &Report, noun: &str, targets: &[&str]) {
    assert_eq!(report.causes(), ["duplicate_address"]);
    assert_eq!(report.targets("duplicate_address"), targets);
    assert!(report.finding("duplicate_address")["title"].as_str().unwrap().contains(noun));
}

#[track_caller]
fn assert_no_duplicate(report: &Report) {
    assert_eq!(report.outcome("duplicate_address"), "passed", "{:#?}", report.findings());
}

#[test]
fn two_virtual_ports_with_one_lid_collide() {
    let report = after(|it| read(it, 9, 1, &guest(0x9901, LID)));
    assert_duplicate(&report, "LID", &["h5[1]", "h9[1]"]);
    let note = report.finding("duplicate_address")["targets"][0]["note"].to_string();
    assert!(note.contains(&format!("virtual port {GUID_TEXT} of h5 port 1")), "{note}");
    assert_duplicate(&after(|it| read(it, 5, 2, &guest(0x9502, LID))), "LID", &["h5[1]"]);

    assert_no_duplicate(&after(|it| read(it, 9, 1, &guest(0x9901, 31))));
    let shares = MlnxVPortInfo { lid_required: false, ..guest(0x9502, LID) };
    assert_no_duplicate(&after(|it| read(it, 5, 2, &shares)));
}

#[test]
fn so_do_a_virtual_and_a_physical_port_in_either_order() {
    let lid_of = |host| host_lid(host) as u16;
    let virtual_last = after(|it| read(it, 5, 2, &guest(0x9502, lid_of(9))));
    assert_duplicate(&virtual_last, "LID", &["h5[1]", "h9[1]"]);
    let physical_last = after(|it| it.port(&host_place(9), 0, &port(LID, PortState::Active)));
    assert_duplicate(&physical_last, "LID", &["h5[1]", "h9[1]"]);

    // The first virtual port is the physical one's own function.
    let own = guest(host_info(5).port_guid.0, lid_of(5));
    after(|it| read(it, 5, 0, &own)).assert_healthy();
}

#[test]
fn a_lid_that_was_given_up_is_free() {
    let give_up: [fn(&mut Script); 4] = [
        |it| read(it, 5, 1, &in_state(PortState::Down)),
        |it| read_states(it, 5, &[0]),
        |it| {
            read_states(it, 5, &[0, 1, 2]);
            read_states(it, 5, &[0, 2]);
        },
        |it| it.time += 60 * SECOND,
    ];
    for step in give_up {
        let mut script = fabric();
        step(&mut script);
        read(&mut script, 9, 1, &guest(0x9901, LID));
        assert_no_duplicate(&report(&script));
        assert_eq!(trace(&script, "30 h0")["from"]["name"], "h9");
    }
}

#[test]
fn sets_may_pass_through_a_shared_lid_but_not_end_there() {
    let take = |script: &mut Script| write(script, 9, 1, &guest(0x9901, LID));
    assert_duplicate(&after(take), "LID", &["h5[1]", "h9[1]"]);
    assert_no_duplicate(&after(|it| {
        take(it);
        write(it, 5, 1, &guest(GUID, 31));
    }));
}

#[test]
fn a_guid_is_a_duplicate_unless_its_guest_has_moved() {
    let both = ["h5[1]", "h9[1]"];
    assert_duplicate(&after(|it| read(it, 9, 1, &guest(GUID, 0))), "GUID", &both);
    let physical = guest(host_info(9).port_guid.0, 0);
    assert_duplicate(&after(|it| read(it, 5, 2, &physical)), "GUID", &both);

    let mut script = fabric();
    script.time += 60 * SECOND;
    read(&mut script, 9, 1, &guest(GUID, LID));
    assert_no_duplicate(&report(&script));
    assert_eq!(trace(&script, &format!("{GUID_TEXT} h0"))["from"]["name"], "h9");
    assert_eq!(of_h5(&script)[0]["state"], "Down");
}
