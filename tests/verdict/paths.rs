//! What the SA and other agents refuse: paths, joins and the rest.

use mad_codec::ib::common::{Mtu, Rate};
use mad_codec::ib::sa::{JoinState, McMemberRecord as Member, PathRecord, Selector};
use mad_codec::ib::smp::{LinkSpeeds, LinkWidths, PKeyTable, PortInfo, PortState};
use mad_codec::{Gid, Guid, Lid, Mad, Method, PKey, Protocol, Query, SaStatus, Status, StatusCode};

use super::Report;
use crate::fabric::script::{Script, port};

const SA: &str = "lid 2";

fn gid(guid: u64) -> Gid {
    Gid::new(0xfe80 << 48, Guid(guid))
}

fn from_alpha() -> Query<PathRecord> {
    Query::new().with(PathRecord::SLID, Lid(1))
}

fn to_beta() -> Query<PathRecord> {
    from_alpha().with(PathRecord::DLID, Lid(3))
}

/// As Linux asks.
fn to_beta_by_gids() -> Query<PathRecord> {
    let query = Query::new().with(PathRecord::SGID, gid(0xa1)).with(PathRecord::DGID, gid(0xb1));
    query.with(PathRecord::P_KEY, PKey::DEFAULT).with(PathRecord::NUMB_PATH, 1)
}

fn path_to_beta(p_key: PKey) -> PathRecord {
    let (slid, dlid, sgid, dgid) = (Lid(1), Lid(3), gid(0xa1), gid(0xb1));
    PathRecord { slid, dlid, sgid, dgid, p_key, ..PathRecord::default() }
}

fn refuse(script: &mut Script, place: &str, request: Mad, status: impl Into<Status>) {
    let request = script.ask(place, request);
    script.send(place, &request.response().with_status(status));
}

fn find_nothing(mut script: Script, query: Query<PathRecord>, method: Method) -> Script {
    let response = script.ask(SA, query.request(method).unwrap()).response();
    let response = match method {
        Method::Get => response.with_status(SaStatus::NoRecords),
        _ => response.with_records::<PathRecord>(&[]).unwrap(),
    };
    script.send(SA, &response);
    script
}

fn report(script: &Script) -> Report {
    Report::of(script.capture())
}

fn details(report: &Report, kind: &str) -> String {
    report.finding(kind)["details"].to_string()
}

fn give_keys(script: &mut Script, place: &str, key: u16) {
    let mut table = PKeyTable::default();
    table.p_keys[0] = PKey(key);
    script.get(place, 0, &table);
}

#[test]
fn an_empty_answer_names_both_ends_once() {
    for query in [to_beta(), to_beta_by_gids()] {
        for method in [Method::Get, Method::GetTable] {
            let report = report(&find_nothing(Script::small(), query.clone(), method));
            assert_eq!(report.causes(), ["no_path"]);
            assert!(report.findings().iter().all(|it| it["kind"] != "error_status"));
            assert_eq!(report.targets("no_path"), ["alpha", "beta"]);
        }
    }
}

#[test]
fn without_the_fabric_the_ends_go_by_what_the_sa_said() {
    let case = Report::of_case("no-path");
    assert_eq!(case.causes(), ["no_path"]);
    assert_eq!(case.targets("no_path"), ["LID 11", "LID 14"]);
    assert!(!details(&case, "no_path").contains("limited"));

    let mut script = Script::default();
    script.table(&[path_to_beta(PKey::DEFAULT)]);
    let script =
        find_nothing(script, from_alpha().with(PathRecord::DLID, Lid(9)), Method::GetTable);
    assert_eq!(report(&script).targets("no_path"), ["0x00000000000000a1", "LID 9"]);
}

#[test]
fn partitions_are_blamed_only_where_both_tables_show_it() {
    let with = |keys: &[u16]| {
        let mut script = Script::small();
        keys.iter()
            .zip(["0", "0,1,2"])
            .for_each(|(&key, place)| give_keys(&mut script, place, key));
        details(&report(&find_nothing(script, to_beta(), Method::GetTable)), "no_path")
    };
    assert!(with(&[0x7fff, 0x7fff]).contains("limited"));
    assert!(with(&[0x8001, 0x8002]).contains("not both in a partition"));
    assert!(with(&[0x7fff, 0xffff]).contains("does not show why"));
    assert!(with(&[0x7fff]).contains("does not show why"));
}

#[test]
fn a_query_that_need_not_find_a_path_is_no_alarm() {
    let queries = [
        to_beta()
            .with(PathRecord::MTU_SELECTOR, Selector::GreaterThan)
            .with(PathRecord::MTU, Mtu::Bytes2048),
        to_beta().with(PathRecord::SL, 5),
        from_alpha(),
        from_alpha().with(PathRecord::DLID, Lid(99)),
        from_alpha().with(PathRecord::DGID, gid(0x99)),
        from_alpha().with(PathRecord::DGID, broadcast()),
    ];
    for query in queries {
        for method in [Method::Get, Method::GetTable] {
            report(&find_nothing(Script::small(), query.clone(), method)).assert_healthy();
        }
    }
}

#[test]
fn a_later_path_in_the_same_partition_mends_it() {
    for (p_key, outcome) in [(PKey::DEFAULT, "passed"), (PKey(0x8001), "failed")] {
        let mut script = find_nothing(Script::small(), to_beta_by_gids(), Method::Get);
        script.table(&[path_to_beta(p_key)]);
        assert_eq!(report(&script).outcome("no_path"), outcome);
        assert_eq!(
            report(&find_nothing(script, to_beta_by_gids(), Method::Get)).causes(),
            ["no_path"]
        );
    }
}

#[test]
fn what_is_refused_for_a_fallen_link_is_its_effect() {
    let mut script = Script::small();
    script.sweep_to_switch();
    script.port("0,1", 2, &port(0, PortState::Down));
    let arm = |number| Mad::set(&port(0, PortState::Armed)).unwrap().with_modifier(number);
    refuse(&mut script, "0,1", arm(2), StatusCode::InvalidValue);
    let mut script = find_nothing(script, to_beta(), Method::Get);
    let fallen = report(&script);
    assert_eq!(fallen.causes(), ["link_down"]);
    assert!(["no_path", "error_status"].iter().all(|kind| fallen.effects().contains(kind)));

    refuse(&mut script, "0,1", arm(1), StatusCode::InvalidValue);
    assert_eq!(report(&script).causes(), ["link_down", "error_status"]);
}

fn broadcast() -> Gid {
    "ff12:401b:ffff::ffff:ffff".parse().unwrap()
}

fn join(state: JoinState) -> Query<Member> {
    let query = Query::new().with(Member::MGID, broadcast()).with(Member::PORT_GID, gid(0xb1));
    query.with(Member::JOIN_STATE, state)
}

fn with_group() -> Script {
    let mut script = Script::small();
    let (mgid, rate, mtu, p_key) = (broadcast(), Rate::Gbps10, Mtu::Bytes2048, PKey::DEFAULT);
    script.table(&[Member { mgid, rate, mtu, p_key, ..Member::default() }]);
    script
}

fn refused_join(mut script: Script, join: Query<Member>, status: SaStatus) -> Report {
    refuse(&mut script, SA, join.request(Method::Set).unwrap(), status);
    report(&script)
}

#[test]
fn a_join_of_a_group_that_exists_is_compared_with_it() {
    let case = details(&Report::of_case("join-refused-0x0200"), "error_status");
    assert!(case.contains("rate 10 Gb/s, MTU 2048") && !case.contains("lacks"), "{case}");

    let (full, sound) = (join(JoinState::FULL_MEMBER), port(3, PortState::Active));
    let slow =
        PortInfo { link_width_active: LinkWidths::X1, link_speed_active: LinkSpeeds::SDR, ..sound };
    let small = PortInfo { neighbor_mtu: Mtu::Bytes1024, ..sound };
    let choosy = full
        .clone()
        .with(Member::MTU_SELECTOR, Selector::Exactly)
        .with(Member::MTU, Mtu::Bytes4096);
    for (info, key, join, words) in [
        (&slow, 0xffff, &full, "rate is below"),
        (&small, 0xffff, &full, "MTU is below"),
        (&sound, 0x8001, &full, "not in the group's partition"),
        (&sound, 0xffff, &choosy, "another MTU"),
        (&sound, 0x7fff, &full, "Check that"),
    ] {
        let mut script = with_group();
        script.port("0,1,2", 0, info);
        give_keys(&mut script, "0,1,2", key);
        let said =
            details(&refused_join(script, join.clone(), SaStatus::RequestInvalid), "error_status");
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_join_with_too_few_components_is_told_which() {
    let said = |join, status| details(&refused_join(with_group(), join, status), "error_status");
    let full = join(JoinState::FULL_MEMBER);
    let create = said(full.clone(), SaStatus::InsufficientComponents);
    assert!(create.contains("lacks q_key, tclass, p_key, sl, flow_label."), "{create}");
    assert!(
        said(full.without(Member::JOIN_STATE), SaStatus::RequestInvalid)
            .contains("lacks join_state.")
    );
}

#[test]
fn a_mere_sender_is_refused_as_routine_unless_the_group_exists() {
    let refused = |script| {
        refused_join(script, join(JoinState::SEND_ONLY_NON_MEMBER), SaStatus::RequestInvalid)
    };
    refused(Script::small()).assert_healthy();
    assert_eq!(refused(with_group()).causes(), ["error_status"]);
}

#[test]
fn statuses_that_a_sound_fabric_gives_are_notes() {
    use {Method::*, Protocol::*};
    let unsupported = Status::from(StatusCode::UnsupportedAttribute);
    for (protocol, method, id, status, severity) in [
        (Subn, Get, 0xff90, unsupported, "note"),
        (Subn, Set, 0xff90, unsupported, "error"),
        (Subn, Get, 0x15, unsupported, "error"),
        (Perf, Get, 0x1d, unsupported, "note"),
        (Perf, Get, 0x1d, StatusCode::InvalidValue.into(), "error"),
        (Perf, Get, 0x12, unsupported, "error"),
        (SubnAdm, Get, 0x31, SaStatus::NoRecords.into(), "note"),
        (SubnAdm, Delete, 0x38, SaStatus::RequestInvalid.into(), "note"),
        (SubnAdm, Get, 0x35, SaStatus::NoResources.into(), "error"),
    ] {
        let mut script = Script::small();
        refuse(&mut script, SA, Mad::new(protocol, method, id), status);
        assert_eq!(
            report(&script).finding("error_status")["severity"],
            severity,
            "{method} {id:#x}"
        );
    }
}

#[test]
fn busy_is_a_warning_until_the_target_serves_such_a_request() {
    let (mut script, request) = (Script::small(), Mad::new(Protocol::Perf, Method::Get, 0x12));
    refuse(&mut script, "lid 3", request.clone(), Status::BUSY);
    refuse(&mut script, "lid 2", request.clone(), Status::SUCCESS);
    assert_eq!(report(&script).finding("error_status")["severity"], "warning");
    refuse(&mut script, "lid 3", request, Status::SUCCESS);
    report(&script).assert_healthy();
}
