//! Trees that loop, or leave a member out.

use mad_codec::ib::sa::{JoinState, McMemberRecord};
use mad_codec::ib::smp::{MulticastForwardingTable, PortState, SwitchInfo};
use mad_codec::{Gid, Lid, Mad, Method, PKey, Query, SaStatus};

use super::Report;
use crate::fabric::fat_tree::*;
use crate::fabric::script::{SECOND, Script, port};

/// The exits of each switch for the members `h1`, `h5` and `h9`, through the first spine.
const SOUND: [&[u8]; 5] = [&[2, 5], &[2, 5], &[2, 5], &[1, 2, 3], &[]];

/// A join is a Set, and a leave a Delete.
pub fn ask_sa(script: &mut Script, method: Method, host: u8, join_state: JoinState) {
    let response = leave_unanswered(script, method, host, join_state);
    script.send("lid 1", &response);
}

/// Returns the answer that the SA will give.
fn leave_unanswered(script: &mut Script, method: Method, host: u8, join_state: JoinState) -> Mad {
    let record = McMemberRecord {
        mgid: "ff12:401b:ffff::ffff:ffff".parse().unwrap(),
        port_gid: Gid::new(0xfe80 << 48, host_info(host).port_guid),
        mlid: Lid(0xc001),
        p_key: PKey::DEFAULT,
        join_state,
        ..McMemberRecord::default()
    };
    let request = script.ask("lid 1", Query::of(&record).request(method).unwrap());
    request.response().with_body(&record).unwrap()
}

pub fn joined() -> Script {
    let mut script = discovery();
    script.time += 3 * SECOND;
    for host in [1, 5, 9] {
        ask_sa(&mut script, Method::Set, host, JoinState::FULL_MEMBER);
    }
    script
}

fn table(exits: &[u8]) -> MulticastForwardingTable {
    let mask = exits.iter().map(|exit| 1 << exit).sum();
    MulticastForwardingTable {
        port_masks: std::array::from_fn(|at| if at == 1 { mask } else { 0 }),
    }
}

fn write(script: &mut Script, tree: &[&[u8]]) {
    for (switch, exits) in (0..).zip(tree) {
        script.set(&place(switch), 0, &table(exits), &table(exits));
    }
}

fn with(mut script: Script, changes: &[(usize, &[u8])]) -> Report {
    let mut tree = SOUND;
    changes.iter().for_each(|&(switch, exits)| tree[switch] = exits);
    write(&mut script, &tree);
    Report::of(script.capture())
}

fn outcome(script: &Script) -> String {
    Report::of(script.capture()).outcome("multicast_tree").into()
}

#[test]
fn a_loop_names_its_ports_and_a_dead_branch_is_none() {
    let report = with(joined(), &[(0, &[2, 5, 6]), (4, &[2])]);
    assert_eq!(report.causes(), ["multicast_tree"]);
    assert_eq!(report.targets("multicast_tree"), ["s0[6]", "s1[5]", "s3[1]", "s4[2]"]);
    assert_eq!(with(joined(), &[(0, &[2, 5, 6]), (4, &[1])]).outcome("multicast_tree"), "passed");
}

#[test]
fn the_member_that_is_cut_off_is_named_and_not_the_rest() {
    for (change, member) in [
        ((1, &[5][..]), "h5[1]"),
        ((3, &[1, 2]), "h9[1]"),
        ((2, &[2]), "h9[1]"),
        ((3, &[2, 3]), "h1[1]"),
    ] {
        assert_eq!(with(joined(), &[change]).targets("multicast_tree"), [member]);
    }
}

#[test]
fn a_switch_drops_groups_above_its_top() {
    for (top, outcome) in [(0xc000, "failed"), (0xc001, "passed")] {
        let mut script = joined();
        script.get(&place(2), 0, &SwitchInfo { multicast_fdb_top: Lid(top), ..switch_info() });
        assert_eq!(with(script, &[]).outcome("multicast_tree"), outcome);
    }
}

#[test]
fn a_port_that_only_sends_or_is_gone_needs_no_exit() {
    let (mut only_sends, mut left, mut fell) = (joined(), joined(), joined());
    ask_sa(&mut only_sends, Method::Set, 5, JoinState::SEND_ONLY_NON_MEMBER);
    let mut gave_up_sending = only_sends.clone();
    ask_sa(&mut gave_up_sending, Method::Delete, 5, JoinState::SEND_ONLY_NON_MEMBER);
    ask_sa(&mut only_sends, Method::Delete, 5, JoinState::FULL_MEMBER);
    ask_sa(&mut left, Method::Delete, 5, JoinState::FULL_MEMBER);
    fell.port(&place(1), 2, &port(0, PortState::Initialize));
    fell.port(&place(1), 2, &port(0, PortState::Active));
    let outcomes = [only_sends, left, fell, gave_up_sending]
        .map(|script| with(script, &[(1, &[5])]).outcome("multicast_tree").to_owned());
    assert_eq!(outcomes, ["passed", "passed", "passed", "failed"]);
}

#[test]
fn a_group_of_one_needs_no_tree() {
    let mut script = discovery();
    script.time += 3 * SECOND;
    ask_sa(&mut script, Method::Set, 5, JoinState::FULL_MEMBER);
    write(&mut script, &[&[][..]; 5]);
    assert_eq!(outcome(&script), "passed");
}

#[test]
fn tables_that_are_partly_known_or_yet_to_be_written_give_no_data() {
    let mut without_spines = joined();
    write(&mut without_spines, &SOUND[..3]);
    assert_eq!(outcome(&without_spines), "no_data");

    let mut script = joined();
    write(&mut script, &SOUND);
    ask_sa(&mut script, Method::Set, 10, JoinState::FULL_MEMBER);
    assert_eq!(outcome(&script), "no_data");
    write(&mut script, &SOUND[..3]);
    assert_eq!(outcome(&script), "no_data");
    write(&mut script, &SOUND);
    assert_eq!(outcome(&script), "failed");
}

/// Those writes may be for this join, or for the one before.
#[test]
fn opensm_may_write_the_tables_before_it_answers_a_join() {
    let overtaken = |tree: &[&[u8]]| {
        let mut script = joined();
        let response = leave_unanswered(&mut script, Method::Set, 10, JoinState::FULL_MEMBER);
        write(&mut script, tree);
        script.send("lid 1", &response);
        script
    };
    let with_the_member: [&[u8]; 5] = [SOUND[0], SOUND[1], &[2, 3, 5], SOUND[3], SOUND[4]];
    assert_eq!(outcome(&overtaken(&with_the_member)), "passed");
    let mut without = overtaken(&SOUND);
    assert_eq!(outcome(&without), "no_data");
    without.time += 3 * SECOND;
    without.describe(&place(0), "s0");
    assert_eq!(outcome(&without), "failed");
}

/// A capture of the wire lacks the joins of the manager's own host.
#[test]
fn a_round_of_writes_with_no_cause_in_sight_is_judged_at_its_end() {
    let through_the_other_spine: [&[u8]; 5] = [&[2, 6], &[2, 6], &[2, 6], &[], &[1, 2, 3]];
    let mut script = joined();
    write(&mut script, &SOUND);
    let mut halfway = script.clone();
    write(&mut halfway, &through_the_other_spine[..2]);
    write(&mut script, &through_the_other_spine);
    assert_eq!([outcome(&halfway), outcome(&script)], ["no_data", "passed"]);
}

#[test]
fn a_manager_that_is_out_of_sight_has_a_second_to_write_them() {
    for (pause, expected) in [(0, "no_data"), (2 * SECOND, "failed")] {
        let mut script = joined();
        script.time += pause;
        (0..5).for_each(|switch| script.get(&place(switch), 0, &table(&[])));
        assert_eq!(outcome(&script), expected);
    }
}

/// The SA leaves the port out of its answer to one who lacks its key.
#[test]
fn the_answer_to_a_get_for_one_port_makes_it_a_member_and_a_refusal_is_no_finding() {
    let asking_about = |members: &[u8]| {
        let mut script = discovery();
        for host in [1, 2, 5, 9] {
            let query = Query::new()
                .with(McMemberRecord::MLID, Lid(0xc001))
                .with(McMemberRecord::PORT_GID, Gid::new(0xfe80 << 48, host_info(host).port_guid))
                .with(McMemberRecord::JOIN_STATE, JoinState::FULL_MEMBER);
            let response = script.ask("lid 1", query.request(Method::Get).unwrap()).response();
            let mgid = "ff12:401b:ffff::ffff:ffff".parse().unwrap();
            let group = McMemberRecord { mgid, mlid: Lid(0xc001), ..McMemberRecord::default() };
            let response = match members.contains(&host) {
                true => response.with_body(&group).unwrap(),
                false => response.with_status(SaStatus::NoRecords),
            };
            script.send("lid 1", &response);
        }
        (0..).zip(SOUND).for_each(|(switch, exits)| script.get(&place(switch), 0, &table(exits)));
        Report::of(script.capture())
    };
    assert_eq!(asking_about(&[1, 2, 5, 9]).targets("multicast_tree"), ["h2[1]"]);
    let sound = asking_about(&[1, 5, 9]);
    assert_eq!((sound.outcome("multicast_tree"), sound.findings().len()), ("passed", 0));
}
