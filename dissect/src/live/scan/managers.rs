//! Asks the subnet managers for their state.

use foldhash::HashSet;
use mad_codec::ib::smp::{CapabilityMask, SmInfo};

use super::discovery::Agent;
use super::interview::{Interview, MAX_FAILURES, Question};

/// Asks each port that says that it has a manager, or that another port names as its master.
///
/// One answer each cannot show that two are master at once, nor one silence that a manager is gone.
/// So all are asked in turn, several times.
pub fn poll(interview: &mut Interview, agents: &[Agent]) -> anyhow::Result<()> {
    let masters =
        HashSet::from_iter(agents.iter().filter_map(Agent::own_port).map(|it| it.master_sm_lid));
    let has_manager = |agent: &&Agent| {
        agent.own_port().is_some_and(|port| port.capability_mask.contains(CapabilityMask::SM))
            || agent.lid().is_some_and(|lid| masters.contains(&lid))
    };
    let managers = Vec::from_iter(agents.iter().filter(has_manager));
    (0..MAX_FAILURES).try_for_each(|_| {
        interview.ask_all("managers", &managers, |it| vec![Question::get::<SmInfo>(it.route, 0)])
    })
}
