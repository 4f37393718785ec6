//! Reads the ports' counters, which can be reached only by LID.

use foldhash::HashMap;
use mad_codec::ib::pm::{PortCounters, PortCountersExtended};
use mad_codec::{Lid, Protocol};
use mad_dissect::track::offers;

use super::discovery::Agent;
use super::interview::{Interview, Question};

/// A performance agent that answers.
pub struct Counted {
    lid: Lid,
    ports: Vec<u8>,
    has_extended: bool,
}

/// Asks each agent that a LID leads to which counters it has.
pub fn find(interview: &mut Interview, agents: &[Agent]) -> anyhow::Result<Vec<Counted>> {
    let mut holders = HashMap::<Lid, usize>::default();
    agents.iter().filter_map(Agent::lid).for_each(|lid| *holders.entry(lid).or_default() += 1);
    let can_send = agents.first().is_some_and(Agent::passes_data);
    let questions =
        agents.iter().filter(|agent| can_send && agent.passes_data()).filter_map(|agent| {
            // Where two ports have one LID, nothing says whose counters came back.
            let lid = agent.lid().filter(|lid| holders[lid] == 1)?;
            Some(Question::get_class_port_info(Protocol::Perf, lid).tagged((lid, agent)))
        });
    let mut counted = Vec::new();
    interview.ask("counters", questions, |(lid, agent), response| {
        let has_extended = response.attribute().is_ok_and(|it| offers::has_extended_counters(&it));
        counted.push(Counted { lid, ports: counting_ports(agent), has_extended });
        Ok(Vec::new())
    })?;
    Ok(counted)
}

pub fn read(interview: &mut Interview, counted: &[Counted]) -> anyhow::Result<()> {
    interview.ask_all("counters", counted, |&Counted { lid, ref ports, has_extended }| {
        let of_port = |&port_select| {
            let basic = PortCounters { port_select, ..Default::default() };
            let extended = PortCountersExtended { port_select, ..Default::default() };
            let extended = has_extended.then(|| Question::get_selected(lid, &extended));
            [Question::get_selected(lid, &basic), extended.flatten()]
        };
        ports.iter().flat_map(of_port).flatten().collect()
    })
}

/// A port that is down still has the counts from before. Port 0 has some only if it is enhanced.
fn counting_ports(agent: &Agent) -> Vec<u8> {
    let is_enhanced = agent.switch.as_ref().is_some_and(|switch| switch.enhanced_port0);
    agent.ports.keys().copied().filter(|&number| number != 0 || is_enhanced).collect()
}
