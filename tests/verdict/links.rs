//! Links and switches that fall, stay inactive or run slowly.

use mad_codec::Mad;
use mad_codec::ib::smp::{LinkSpeeds, LinkWidths, NodeInfo, PortInfo, PortState};

use super::Report;
use crate::fabric::script::{SECOND, Script, host, port, switch};

/// Two leaves and two spines. Alpha captures on port 1 of `near`, and ports 1 to 4 of `far` have
/// hosts. Ports 7 and 8 of each leaf lead to ports 1 and 2 of the spines.
#[derive(Clone)]
pub struct Tree {
    /// What a port says of itself, by its node's name and its number, if not the usual.
    odd: Vec<(&'static str, u8, PortInfo)>,
    has_far: bool,
}

const HOSTS: [&str; 4] = ["h1", "h2", "h3", "h4"];

fn usual(state: PortState) -> PortInfo {
    let (widths, speeds) = (LinkWidths(LinkWidths::X1.0 | LinkWidths::X4.0), LinkSpeeds(0b111));
    PortInfo {
        link_width_supported: widths,
        link_width_enabled: widths,
        link_speed_supported: speeds,
        link_speed_enabled: speeds,
        ..port(0, state)
    }
}

impl Tree {
    pub fn sound() -> Self {
        Self { odd: Vec::new(), has_far: true }
    }

    /// Both ends of the link between `far` and its `n`th host say this.
    fn with_host_link(mut self, n: u8, info: PortInfo) -> Self {
        self.odd.extend([("far", n, info), (HOSTS[usize::from(n) - 1], 1, info)]);
        self
    }

    pub fn without_far() -> Self {
        let down = |spine| (spine, 2, usual(PortState::Down));
        Self { odd: ["spine7", "spine8"].map(down).into(), has_far: false }
    }

    fn says(&self, name: &str, number: u8) -> PortInfo {
        let odd = self.odd.iter().find(|it| (it.0, it.1) == (name, number));
        odd.map_or(usual(PortState::Active), |it| it.2)
    }

    fn host(&self, script: &mut Script, route: &str, name: &str, lid: u16) {
        script.get(route, 0, &host(0x100 * u64::from(lid)));
        script.describe(route, name);
        script.port(route, 1, &PortInfo { lid: mad_codec::Lid(lid), ..self.says(name, 1) });
    }

    fn switch(&self, script: &mut Script, route: &str, name: &str, info: NodeInfo, used: &[u8]) {
        script.node(route, &info, name, info.node_guid.0 as u16);
        for number in 1..=8 {
            let unused = usual(PortState::Down);
            let info = if used.contains(&number) { self.says(name, number) } else { unused };
            script.port(route, number.into(), &info);
        }
    }

    pub fn discover(&self, script: &mut Script) {
        script.time += 10 * SECOND;
        self.host(script, "0", "alpha", 1);
        self.switch(script, "0,1", "near", switch(20, 1), &[1, 7, 8]);
        self.switch(script, "0,1,7", "spine7", switch(27, 1), &[1, 2]);
        self.switch(script, "0,1,8", "spine8", switch(28, 1), &[1, 2]);
        if !self.has_far {
            return;
        }
        self.switch(script, "0,1,7,2", "far", switch(21, 7), &[1, 2, 3, 4, 7, 8]);
        if self.says("spine8", 2).port_state != PortState::Down {
            script.get("0,1,8,2", 0, &switch(21, 8));
        }
        for (number, name) in (1..).zip(HOSTS) {
            if self.says("far", number).port_state != PortState::Down {
                self.host(script, &format!("0,1,7,2,{number}"), name, 1 + u16::from(number));
            }
        }
    }
}

pub fn script_of(states: &[Tree]) -> Script {
    let mut script = Script::default();
    states.iter().for_each(|tree| tree.discover(&mut script));
    script
}

fn report(states: &[Tree]) -> Report {
    Report::of(script_of(states).capture())
}

pub fn pulled() -> Tree {
    Tree::sound().with_host_link(2, usual(PortState::Down))
}

#[test]
fn a_pulled_cable_is_one_cause_with_both_ends() {
    let report = report(&[Tree::sound(), pulled()]);
    assert_eq!(report.causes(), ["link_down"]);
    assert_eq!(report.targets("link_down"), ["far[2]", "h2[1]"]);
    assert_eq!(report.effects(), ["unreachable", "port_fell"]);
    assert_eq!(report.targets("unreachable"), ["h2"]);
}

#[test]
fn a_port_that_was_never_up_or_only_came_up_is_no_fault() {
    report(&[pulled(), pulled()]).assert_healthy();
    let sound = report(&[Tree::sound(), Tree::sound()]);
    sound.assert_healthy();
    assert_eq!(
        [sound.outcome("link_down"), sound.outcome("connection_rejected")],
        ["passed", "no_data"]
    );
}

#[test]
fn a_link_flaps_from_its_third_fall_on() {
    let falls = |times| {
        report(&[vec![[Tree::sound(), pulled()]; times].concat(), vec![Tree::sound()]].concat())
    };
    assert_eq!(falls(2).causes(), ["link_down"]);
    // More falls than a link's history keeps are still counted.
    for times in [3, 40] {
        let report = falls(times);
        assert_eq!(report.causes(), ["flapping_link"]);
        assert_eq!(report.targets("flapping_link"), ["far[2]", "h2[1]"]);
        assert_eq!(report.finding("flapping_link")["count"], times);
    }
}

#[test]
fn a_switch_is_down_only_if_all_its_links_are() {
    let dead = report(&[Tree::sound(), Tree::without_far()]);
    assert_eq!(
        (dead.causes(), dead.targets("switch_down")),
        (vec!["switch_down"], vec!["far".into()])
    );
    assert_eq!(dead.targets("unreachable"), ["far", "h1", "h2", "h3", "h4"]);

    let ends =
        [("spine8", 2), ("far", 8)].map(|(name, number)| (name, number, usual(PortState::Down)));
    let one_uplink = report(&[Tree::sound(), Tree { odd: ends.into(), has_far: true }]);
    assert_eq!((one_uplink.causes(), one_uplink.effects()), (vec!["link_down"], vec!["port_fell"]));
    assert_eq!(one_uplink.targets("link_down"), ["far[8]", "spine8[2]"]);
}

#[test]
fn a_link_is_left_inactive_only_if_the_sweep_is_over() {
    let mut script = script_of(&[Tree::sound().with_host_link(3, usual(PortState::Armed))]);
    let report = Report::of(script.capture());
    assert_eq!(report.causes(), ["link_not_active"]);
    assert_eq!(report.targets("link_not_active"), ["far[3]", "h3[1]"]);

    script.ask("0,1,7,2,3", Mad::get::<PortInfo>());
    let cut = Report::of(script.capture());
    assert_eq!((cut.causes(), &cut.0["healthy"]), (vec![], &false.into()));
}

#[test]
fn a_link_is_degraded_below_what_it_enables_or_its_equals_have() {
    let narrow = PortInfo { link_width_active: LinkWidths::X1, ..usual(PortState::Active) };
    let told = PortInfo { link_width_enabled: LinkWidths::X1, ..narrow };
    let unable = PortInfo { link_width_supported: LinkWidths::X1, ..told };
    for info in [narrow, told] {
        let report = report(&[Tree::sound().with_host_link(4, info)]);
        assert_eq!(report.causes(), ["degraded_link"]);
        assert_eq!(report.targets("degraded_link"), ["far[4]", "h4[1]"]);
    }
    report(&[Tree::sound().with_host_link(4, unable)]).assert_healthy();
    // Where most hosts are set so, it is meant.
    let all = (1..=4).fold(Tree::sound(), |tree, n| tree.with_host_link(n, told));
    report(&[all]).assert_healthy();
}

#[test]
fn a_host_that_loses_one_of_two_ports_is_named_with_that_port() {
    let dual = |entry| NodeInfo {
        num_ports: 2,
        local_port_num: entry,
        port_guid: mad_codec::Guid(0xb0 + u64::from(entry)),
        ..host(0xb0)
    };
    let mut script = Script::default();
    for second in [PortState::Active, PortState::Down] {
        script.time += 10 * SECOND;
        script.sweep_to_switch();
        script.port("0,1", 2, &port(0, PortState::Active));
        script.port("0,1", 3, &port(0, second));
        script.node("0,1,2", &dual(1), "beta", 3);
        if second == PortState::Active {
            script.node("0,1,3", &dual(2), "beta", 4);
        }
    }
    let report = Report::of(script.capture());
    assert_eq!(report.targets("link_down"), ["beta[2]", "switch[3]"]);
    assert_eq!(report.targets("unreachable"), ["beta[2]"]);
}
