//! Virtual ports in multicast groups.

use mad_codec::ib::common::{Mtu, Rate};
use mad_codec::ib::sa::{JoinState, McMemberRecord as Member};
use mad_codec::ib::smp::{MulticastForwardingTable, PKeyTable};
use mad_codec::{Gid, Method, PKey, Query, SaStatus};

use super::*;

fn member(guid: Guid) -> Member {
    Member {
        mgid: "ff12:401b:ffff::ffff:ffff".parse().unwrap(),
        port_gid: Gid::new(0xfe80 << 48, guid),
        mlid: Lid(0xc001),
        p_key: PKey::DEFAULT,
        rate: Rate::Gbps10,
        mtu: Mtu::Bytes2048,
        join_state: JoinState::FULL_MEMBER,
        ..Member::default()
    }
}

fn join(script: &mut Script, guid: Guid) {
    let request = script.ask("lid 1", Query::of(&member(guid)).request(Method::Set).unwrap());
    script.send("lid 1", &request.response());
}

#[test]
fn a_tree_must_reach_its_host_until_it_goes_down() {
    let after = |step: fn(&mut Script)| {
        let mut script = unrouted();
        script.time += 3 * SECOND;
        for guid in [host_info(1).port_guid, Guid(GUID), host_info(9).port_guid] {
            join(&mut script, guid);
        }
        step(&mut script);
        // The second leaf has no exit to `h5`.
        for (switch, mask) in (0..).zip([0b10_0100, 0b10_0000, 0b10_0100, 0b1110, 0]) {
            let port_masks = std::array::from_fn(|at| if at == 1 { mask } else { 0 });
            let table = MulticastForwardingTable { port_masks };
            script.set(&place(switch), 0, &table, &table);
        }
        report(&script)
    };
    assert_eq!(after(|_| {}).targets("multicast_tree"), ["h5[1]"]);
    let leave: [fn(&mut Script); 2] = [
        |it| {
            read(it, 5, 1, &in_state(PortState::Down));
            read(it, 5, 1, &in_state(PortState::Active));
        },
        |it| {
            read_states(it, 5, &[0, 1, 2]);
            read_states(it, 5, &[0, 2]);
        },
    ];
    for step in leave {
        assert_eq!(after(step).outcome("multicast_tree"), "passed");
    }
}

#[test]
fn a_refused_join_is_not_blamed_on_the_physical_ports_partitions() {
    let details = |guid| {
        let mut script = fabric();
        join(&mut script, host_info(1).port_guid);
        let p_keys = std::array::from_fn(|at| PKey(if at == 0 { 0x8002 } else { 0 }));
        script.get(&host_place(5), 0, &PKeyTable { p_keys });
        let Member { mgid, port_gid, join_state, .. } = member(guid);
        let query = Query::new().with(Member::MGID, mgid).with(Member::PORT_GID, port_gid);
        let query = query.with(Member::JOIN_STATE, join_state);
        let request = script.ask("lid 1", query.request(Method::Set).unwrap());
        script.send("lid 1", &request.response().with_status(SaStatus::RequestInvalid));
        report(&script).finding("error_status")["details"].to_string()
    };
    assert!(details(host_info(5).port_guid).contains("not in the group's partition"));
    let said = details(Guid(GUID));
    assert!(said.contains("h5 port 1") && said.contains("Check that"), "{said}");
}
