//! The script of a fat tree: three leaves of four hosts each, under two spines.

use mad_codec::Lid;
use mad_codec::ib::smp::{LinearForwardingTable, NodeInfo, PortState, SwitchInfo};

use super::script::{Script, host, port, switch};

pub const LEAVES: u8 = 3;
pub const HOSTS: u8 = 12;
/// The leaves are switches 0 to 2, and reach the spines by ports 5 and 6.
pub const SPINES: [u8; 2] = [3, 4];

/// The route to a switch.
pub fn place(switch: u8) -> String {
    match switch {
        0 => "0,1".into(),
        1 | 2 => format!("0,1,5,{}", switch + 1),
        _ => format!("0,1,{}", switch + 2),
    }
}

/// A host's leaf, and its port there.
pub fn seat(host: u8) -> (u8, u8) {
    (host / 4, host % 4 + 1)
}

pub fn host_place(host: u8) -> String {
    if host == 0 { "0".into() } else { format!("{},{}", place(seat(host).0), seat(host).1) }
}

/// Host `n` is called `hn`, and has LID `1 + n`.
pub fn host_lid(host: u8) -> usize {
    1 + usize::from(host)
}

pub fn switch_lid(switch: u8) -> usize {
    20 + usize::from(switch)
}

pub fn host_info(index: u8) -> NodeInfo {
    host(0x100 + 2 * u64::from(index))
}

pub fn switch_info() -> SwitchInfo {
    SwitchInfo { linear_fdb_top: Lid(63), partition_enforcement_cap: 64, ..SwitchInfo::default() }
}

/// A discovery from `h0`, with no tables. Switch `n` is called `sn`.
pub fn discovery() -> Script {
    let mut script = Script::default();
    let info = |index: u8, entry| NodeInfo {
        num_ports: if index < LEAVES { 6 } else { LEAVES },
        ..switch(0x50 + u64::from(index), entry)
    };
    let add_host = |script: &mut Script, index: u8| {
        let (name, lid) = (format!("h{index}"), host_lid(index) as u16);
        script.node(&host_place(index), &host_info(index), &name, lid);
    };
    add_host(&mut script, 0);
    for (index, entry) in [(0, 1), (3, 1), (4, 1), (1, 5), (2, 5)] {
        let (place, info) = (place(index), info(index, entry));
        script.node(&place, &info, &format!("s{index}"), switch_lid(index) as u16);
        script.get(&place, 0, &switch_info());
        (1..=info.num_ports)
            .for_each(|it| script.port(&place, it.into(), &port(0, PortState::Active)));
    }
    (1..LEAVES).for_each(|leaf| script.get(&format!("0,1,6,{}", leaf + 1), 0, &info(leaf, 6)));
    (1..HOSTS).for_each(|index| add_host(&mut script, index));
    script
}

/// Routes as updn makes them, with none from spine to spine.
pub fn sound_table(switch: u8) -> [u8; 64] {
    let mut ports = [255; 64];
    let towards = |leaf: u8, spine: u8| if switch < LEAVES { 5 + spine } else { leaf + 1 };
    for host in 0..HOSTS {
        let (leaf, port) = seat(host);
        ports[host_lid(host)] = if leaf == switch { port } else { towards(leaf, host % 2) };
    }
    (0..LEAVES).for_each(|leaf| ports[switch_lid(leaf)] = towards(leaf, 0));
    if switch < LEAVES {
        SPINES.iter().for_each(|&spine| ports[switch_lid(spine)] = spine + 2);
    }
    ports[switch_lid(switch)] = 0;
    ports
}

/// A discovery, and then a reading of each switch's table as `edit` leaves it.
pub fn routed(edit: impl Fn(u8, &mut [u8; 64])) -> Script {
    let mut script = discovery();
    for switch in 0..LEAVES + 2 {
        let mut ports = sound_table(switch);
        edit(switch, &mut ports);
        script.get(&place(switch), 0, &LinearForwardingTable { ports });
    }
    script
}
