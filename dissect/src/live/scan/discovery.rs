//! Walks the fabric along directed routes, which work with no LIDs and no forwarding tables.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use foldhash::HashSet;
use mad_codec::ib::smp::{
    ExtendedSpeeds, LinkSpeeds, MlnxExtendedPortInfo, NodeDescription, NodeInfo, NodeType,
    PortInfo, PortState, SwitchInfo,
};
use mad_codec::{Guid, Lid, Mad, Route};
use mad_umad::{Client, Error};

use super::interview::{Interview, Question};

/// A subnet has no LIDs for more.
const MAX_AGENTS: usize = 0xbfff;

/// Mellanox and Bull, whose ports may run at FDR10 while PortInfo says QDR.
const FDR10_VENDORS: [u32; 2] = [0x0002c9, 0x00119f];

/// What answers at the end of a route: a switch, or one port of a host.
pub struct Agent {
    pub route: Route<64>,
    /// The port that leads to it.
    pub behind: Option<Exit>,
    pub node: NodeInfo,
    pub switch: Option<SwitchInfo>,
    /// Those that gave their PortInfo.
    pub ports: BTreeMap<u8, PortInfo>,
}

/// A port of the agent that has this position among all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Exit {
    pub agent: usize,
    pub port: u8,
}

impl Agent {
    pub fn is_switch(&self) -> bool {
        self.node.node_type == NodeType::Switch
    }

    /// The port that has the agent's LID and capabilities.
    pub fn own_port(&self) -> Option<&PortInfo> {
        self.ports.get(&if self.is_switch() { 0 } else { self.node.local_port_num })
    }

    pub fn lid(&self) -> Option<Lid> {
        self.own_port().map(|port| port.lid).filter(|lid| (1..=MAX_AGENTS).contains(&lid.0.into()))
    }

    /// Until a link is Active, only SMPs cross it.
    pub fn passes_data(&self) -> bool {
        self.linked_ports().any(|number| self.ports[&number].port_state == PortState::Active)
    }

    /// The ports that have a link, without a switch's port 0.
    pub fn linked_ports(&self) -> impl Iterator<Item = u8> + Clone {
        self.ports.iter().filter(|&(&number, port)| has_link(number, port)).map(|(&it, _)| it)
    }
}

fn has_link(number: u8, port: &PortInfo) -> bool {
    number != 0 && port.port_state != PortState::Down
}

/// What an answer is about. An agent goes by its position.
enum Topic {
    Node(Route<64>, Option<Exit>),
    Switch(usize),
    Port(Exit),
    /// Only the capture needs it.
    Other,
}

#[derive(Default)]
struct Walk {
    agents: Vec<Agent>,
    switches: HashSet<Guid>,
}

/// Checks that the local port has a link and answers, before an older capture is given up for this
/// one. A scan of that port alone would look like a healthy fabric.
pub fn greet(client: &mut Client) -> anyhow::Result<()> {
    let port = client.port().to_string();
    ensure!(
        client.port().state != PortState::Down,
        "{port} is down: choose another with -C and -P"
    );
    match client.get::<NodeInfo>(Route::default(), 0) {
        Ok(_) => Ok(()),
        Err(Error::Timeout { .. }) => bail!("{port} does not answer an SMP: it may need an M_Key"),
        Err(Error::Status(error)) => bail!("{port} may be no InfiniBand port: {error}"),
        Err(error) => Err(error.into()),
    }
}

/// All agents that answer, nearest first. The first is the local one.
pub fn discover(interview: &mut Interview) -> anyhow::Result<Vec<Agent>> {
    let mut walk = Walk::default();
    interview.ask("topology", [who_is_at(Route::default(), None)], |topic, response| {
        let further = walk.learn(topic, &response).unwrap_or_default();
        ensure!(
            walk.agents.len() <= MAX_AGENTS,
            "over {MAX_AGENTS} ports answer, which is more than a subnet can have"
        );
        Ok(further)
    })?;
    Ok(walk.agents)
}

fn who_is_at(route: Route<64>, exit: Option<Exit>) -> Question<Topic> {
    Question::get::<NodeInfo>(route, 0).tagged(Topic::Node(route, exit))
}

impl Walk {
    fn learn(&mut self, topic: Topic, response: &Mad) -> Option<Vec<Question<Topic>>> {
        match topic {
            Topic::Node(route, exit) => self.meet(route, exit, response.attribute().ok()?),
            Topic::Port(exit) => Some(self.note_port(exit, response.attribute().ok()?)),
            Topic::Switch(agent) => {
                self.agents[agent].switch = response.attribute().ok();
                None
            }
            Topic::Other => None,
        }
    }

    /// A host is asked anew at each of its ports, so that two with one GUID both show.
    fn meet(
        &mut self,
        route: Route<64>,
        behind: Option<Exit>,
        node: NodeInfo,
    ) -> Option<Vec<Question<Topic>>> {
        let (agent, entry) = (self.agents.len(), node.local_port_num);
        let mut questions = vec![Question::get::<NodeDescription>(route, 0).tagged(Topic::Other)];
        let mut ports = entry..=entry;
        if node.node_type == NodeType::Switch {
            self.switches.insert(node.node_guid).then_some(())?;
            questions.push(Question::get::<SwitchInfo>(route, 0).tagged(Topic::Switch(agent)));
            ports = 0..=node.num_ports;
            // The local port is the only one that is met before its switch.
            if let (Some(Exit { agent: 0, .. }), [local]) = (behind, &mut self.agents[..]) {
                local.behind = Some(Exit { agent, port: entry });
            }
        }
        questions.extend(ports.map(|port| {
            Question::get::<PortInfo>(route, port.into()).tagged(Topic::Port(Exit { agent, port }))
        }));
        self.agents.push(Agent { route, behind, node, switch: None, ports: BTreeMap::new() });
        Some(questions)
    }

    fn note_port(&mut self, exit: Exit, port: PortInfo) -> Vec<Question<Topic>> {
        let (agent, mut questions) = (&mut self.agents[exit.agent], Vec::new());
        if has_link(exit.port, &port) {
            if may_be_fdr10(&agent.node, &port) {
                let question = Question::get::<MlnxExtendedPortInfo>(agent.route, exit.port.into());
                questions.push(question.tagged(Topic::Other));
            }
            // A host passes nothing on, and the link by which a switch was entered is known.
            let is_local = exit.agent == 0;
            if is_local || agent.is_switch() && exit.port != agent.node.local_port_num {
                questions.extend(agent.route.then(exit.port).map(|it| who_is_at(it, Some(exit))));
            }
        }
        agent.ports.insert(exit.port, port);
        questions
    }
}

fn may_be_fdr10(node: &NodeInfo, port: &PortInfo) -> bool {
    FDR10_VENDORS.contains(&node.vendor_id)
        && port.link_speed_active == LinkSpeeds::QDR
        && port.link_speed_ext_active == ExtendedSpeeds::default()
}
