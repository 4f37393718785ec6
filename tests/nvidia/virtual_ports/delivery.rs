//! Routes, paths and counters of virtual ports.

use mad_codec::ib::sa::PathRecord;
use mad_codec::ib::smp::PKeyTable;
use mad_codec::{Gid, Method, PKey, Query, SaStatus};

use super::*;

/// Sends the virtual port's LID to the wrong host, at the last switch.
fn astray(switch: u8, table: &mut [u8; 64]) {
    if switch == 1 {
        table[usize::from(LID)] = 1;
    }
}

#[test]
fn its_entries_are_judged_like_any_others() {
    let sound = report(&fabric());
    assert!(sound.findings().is_empty(), "{:#?}", sound.findings());
    assert_eq!(sound.outcome("no_route"), "passed");

    let mut script = unrouted();
    route(&mut script, astray);
    let broken = report(&script);
    assert_eq!(broken.causes(), ["no_route"]);
    assert_eq!(broken.targets("no_route"), ["s1"]);
    let title = broken.finding("no_route")["title"].to_string();
    assert!(title.contains(&format!("LID 30 (virtual port {GUID_TEXT} of h5)")), "{title}");
    assert_eq!(script.end("h0 30"), "misdelivered");
}

#[test]
fn an_entry_from_a_time_when_it_needed_none_is_not_wrong() {
    let before_routing: [fn(&mut Script); 3] = [
        |it| read(it, 5, 1, &in_state(PortState::Down)),
        |it| read(it, 5, 1, &in_state(PortState::Initialize)),
        |it| it.time += 600 * SECOND,
    ];
    for step in before_routing {
        let mut script = unrouted();
        step(&mut script);
        route(&mut script, astray);
        assert_eq!(report(&script).outcome("no_route"), "passed");
    }
    // The tables were read first, and one of the LIDs is in a block that was not read at all.
    let mut script = routed(|_, _| {});
    read(&mut script, 5, 1, &guest(GUID, LID));
    read(&mut script, 5, 2, &guest(0x9502, 200));
    assert_eq!(report(&script).outcome("no_route"), "passed");
}

#[test]
fn many_on_one_host_do_not_unbalance_the_routes() {
    let mut script = discovery();
    (30..46).for_each(|lid| read(&mut script, 5, lid.into(), &guest(0x9000 + u64::from(lid), lid)));
    route(&mut script, |_, _| {});
    assert_eq!(report(&script).outcome("unbalanced_routes"), "passed");
}

fn find_nothing(script: &mut Script, query: Query<PathRecord>) {
    let request = script.ask("lid 20", query.request(Method::Get).unwrap());
    script.send("lid 20", &request.response().with_status(SaStatus::NoRecords));
}

fn queries() -> [Query<PathRecord>; 2] {
    let from = Query::new().with(PathRecord::SLID, Lid(1));
    let gid = Gid::new(0xfe80 << 48, Guid(GUID));
    [from.clone().with(PathRecord::DLID, Lid(LID)), from.with(PathRecord::DGID, gid)]
}

#[test]
fn the_sa_owes_a_path_only_while_it_is_active() {
    for query in queries() {
        let between = |before, after| {
            let mut script = fabric();
            read(&mut script, 5, 1, &in_state(before));
            find_nothing(&mut script, query.clone());
            read(&mut script, 5, 1, &in_state(after));
            report(&script)
        };
        for later in [PortState::Active, PortState::Down] {
            let report = between(PortState::Active, later);
            assert_eq!(report.causes(), ["no_path"]);
            assert_eq!(report.targets("no_path"), ["h0", "h5"]);
        }
        between(PortState::Down, PortState::Active).assert_healthy();
        between(PortState::Initialize, PortState::Active).assert_healthy();

        let mut early = routed(|_, _| {});
        find_nothing(&mut early, query.clone());
        read(&mut early, 5, 1, &guest(GUID, LID));
        early.time += 3 * SECOND;
        report(&early).assert_healthy();
    }
}

#[test]
fn the_physical_ports_partitions_say_nothing_of_it() {
    let details = |lid| {
        let mut script = fabric();
        for (host, key) in [(0, 0x8001), (5, 0x8002)] {
            let p_keys = std::array::from_fn(|at| PKey(if at == 0 { key } else { 0 }));
            script.get(&host_place(host), 0, &PKeyTable { p_keys });
        }
        let query = Query::new().with(PathRecord::SLID, Lid(1)).with(PathRecord::DLID, Lid(lid));
        find_nothing(&mut script, query);
        report(&script).finding("no_path")["details"].to_string()
    };
    assert!(details(host_lid(5) as u16).contains("not both in a partition"));
    assert!(details(LID).contains("does not show why"));
}

#[test]
fn counters_at_its_lid_are_not_compared_with_the_physical_ports() {
    let rose = |first: &str| {
        let mut script = fabric();
        for (place, symbol_error_counter) in [(first, 0), ("lid 6", 9)] {
            let counters =
                PortCounters { port_select: 1, symbol_error_counter, ..Default::default() };
            script.get(place, 0, &counters);
        }
        report(&script).outcome("counter_rose") == "failed"
    };
    assert_eq!([rose("lid 6"), rose("lid 30")], [true, false]);
}
