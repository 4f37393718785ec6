//! Joins the ways in which a port was read, so that each of its counters appears once.

use std::collections::BTreeMap;

use mad_dissect::track::offers::{Offer, Validity};

use super::layouts::{SENT, WAIT};
use super::series::Series;
use super::sheet::Sheet;
use super::{ALL_PORTS, Record};
use crate::model::parties::{Parties, Party};
use crate::model::rows::Id;
use crate::model::{Fabric, NodeId, PortId};

/// Omni-Path's sum of a port's error counters.
const ERROR_SUMMARY: &str = "port_error_counter_summary";

/// What is known of the counters of one port, or of the sum of a node's ports.
#[derive(Debug)]
pub(crate) struct PortCounters {
    /// An address at which it was read.
    pub party: Party,
    /// The frame of the last reading there.
    pub frame: u64,
    pub node: Option<NodeId>,
    /// `None` stands for the sum. That has only the counters that no single port accounts for.
    pub number: Option<u64>,
    /// How often its error counters were read.
    pub readings: u64,
    /// The error counters that were not always zero.
    pub errors: Vec<Series>,
    /// The ticks in which it had data and could not send.
    pub wait: Option<Box<Series>>,
    /// The data that it sent meanwhile, or else that all the node's ports did.
    pub sent: Option<u64>,
}

impl PortCounters {
    /// The port, if the topology has it.
    pub fn id(&self, fabric: &Fabric) -> Option<PortId> {
        fabric.topology().port(self.node?, self.number?.try_into().ok()?)
    }

    /// `sum` is that of the node's ports, if it was read.
    fn new(
        party: Party,
        node: Option<NodeId>,
        number: Option<u64>,
        tally: &Tally,
        sum: Option<&Tally>,
    ) -> Self {
        let (mut errors, others): (Vec<_>, Vec<_>) =
            one_of_each(&tally.series).into_iter().partition(|it| it.field.error_counter);
        let readings = errors.iter().map(|it| it.readings).max().unwrap_or(0);
        errors.retain(|it| it.highest.is_selected && it.highest.value > 0);
        if let Some(index) = errors.iter().position(|it| it.field.name == ERROR_SUMMARY) {
            let summary = errors.remove(index);
            if !errors.iter().any(|part| accounts_for(part, &summary)) {
                errors.push(summary);
            }
        }
        errors.shrink_to_fit();
        let wait = others.into_iter().find(|it| it.field.name == WAIT).map(Box::new);
        let sent = wait.as_ref().and_then(|wait| tally.sent(wait).or_else(|| sum?.sent(wait)));
        Self { party, frame: tally.frame, node, number, readings, errors, wait, sent }
    }
}

/// A node, or an address whose node is unknown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Node(NodeId),
    Unknown(Id),
}

pub(super) fn gather(record: &Record, fabric: &Fabric, parties: &Parties) -> Vec<PortCounters> {
    let port_behind = |agent, frame| match parties.party(Some(agent))? {
        // What answers at a virtual port's LID need not be the physical port's counters.
        Party::Port(target) => fabric.port_behind(target, frame).filter(|&port| {
            let last = target.as_lid().and_then(|lid| fabric.topology().last_virtual_holder(lid));
            last.is_none_or(|it| it.port != port)
        }),
        Party::Host(_) => None,
    };
    let owner = |agent, frame| {
        port_behind(agent, frame).map_or(Owner::Unknown(agent), |port| Owner::Node(port.node))
    };
    // Tools ask one port of an adapter what all of them offer.
    let mut offers = Vec::from_iter(&record.offers);
    offers.sort_by_key(|(_, (_, frame))| frame);
    let offers: BTreeMap<_, _> =
        offers.into_iter().map(|(&agent, &(offer, frame))| (owner(agent, frame), offer)).collect();

    let mut owners = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for sheet in record.sheets.rows.iter().filter(|sheet| !sheet.is_incomplete) {
        let (agent, frame) = (sheet.agent, sheet.last.at.frame);
        let behind = port_behind(agent, frame);
        let has_moved = behind != port_behind(agent, sheet.first.at.frame);
        let ports = owners.entry(owner(agent, frame)).or_default();
        ports.entry(port_number(sheet, behind, fabric)).or_default().push((sheet, has_moved));
    }

    let mut all = Vec::new();
    for (owner, ports) in owners {
        let offer = offers.get(&owner).copied().unwrap_or_default();
        let node = if let Owner::Node(node) = owner { Some(node) } else { None };
        let tallies = ports.into_iter().map(|(number, sheets)| (number, Tally::of(&sheets, offer)));
        all.extend(ports_of_node(node, tallies.collect(), parties));
    }
    all
}

/// The port that a sheet is about, or `None` for the sum. `behind` has the address that answered.
fn port_number(sheet: &Sheet, behind: Option<PortId>, fabric: &Fabric) -> Option<u64> {
    let adapter = behind.filter(|port| !fabric.topology()[port.node].is_switch());
    match (sheet.port, adapter) {
        (0, Some(port)) => Some(port.number.into()),
        (ALL_PORTS, Some(port)) if fabric.topology()[port.node].port_count() == 1 => Some(1),
        (ALL_PORTS, _) => None,
        (number, _) => Some(number),
    }
}

fn ports_of_node(
    node: Option<NodeId>,
    mut tallies: BTreeMap<Option<u64>, Tally>,
    parties: &Parties,
) -> Vec<PortCounters> {
    let sum = tallies.remove(&None);
    let finish = |number, tally: &Tally| {
        let party = *parties.party(Some(tally.agent)).filter(|_| tally.is_selected)?;
        Some(PortCounters::new(party, node, number, tally, sum.as_ref()))
    };
    let mut ports = Vec::new();
    for (number, mut tally) in tallies {
        // A switch may leave its own port out of the sum.
        if let Some(sum) = sum.as_ref().filter(|_| number != Some(0)) {
            tally.start_from(sum);
        }
        ports.extend(finish(number, &tally));
    }
    if let Some(mut sum) = sum.as_ref().and_then(|tally| finish(None, tally)) {
        let is_explained = |whole: &Series| {
            let mut parts = ports.iter().flat_map(|it| it.errors.iter().chain(it.wait.as_deref()));
            parts.any(|part| part.field.name == whole.field.name && accounts_for(part, whole))
        };
        sum.errors.retain(|whole| !is_explained(whole));
        sum.wait.take_if(|whole| is_explained(whole));
        ports.push(sum);
    }
    ports
}

/// Whether `part`, which is summed up in `whole`, shows what that shows.
fn accounts_for(part: &Series, whole: &Series) -> bool {
    part.risen > 0 || whole.risen == 0
}

/// The sheets of one port together, with a series for each register.
#[derive(Default)]
struct Tally {
    agent: Id,
    frame: u64,
    is_selected: bool,
    series: Vec<Series>,
}

impl Tally {
    /// Each sheet comes with whether its address passed to this port from another.
    fn of(sheets: &[(&Sheet, bool)], offer: Offer) -> Self {
        let mut tally = Self::default();
        for &(sheet, has_moved) in sheets {
            (tally.agent, tally.frame) = (sheet.agent, sheet.last.at.frame);
            tally.is_selected |= sheet.is_selected;
            for series in sheet.all_series() {
                let series =
                    if has_moved { Series::new(series.field, series.last) } else { series };
                match offer.validity(sheet.table, series.field) {
                    Validity::Certain => tally.add(series),
                    Validity::Assumed => tally.add(Series { is_assumed: true, ..series }),
                    Validity::NotOffered => {}
                }
            }
        }
        tally
    }

    fn add(&mut self, series: Series) {
        match self.series.iter_mut().find(|known| known.is_like(&series)) {
            Some(known) => known.merge(series),
            None => self.series.push(series),
        }
    }

    /// No port's counter was higher than the sum. That matters since ibqueryerrors reads single
    /// ports only once the sum shows errors.
    fn start_from(&mut self, sum: &Self) {
        for part in self.series.iter_mut().filter(|it| it.field.name != SENT) {
            let Some(whole) = sum.series.iter().find(|it| it.is_like(part)) else { continue };
            // Some agents stop a sum below its maximum, so one that stands still bounds nothing.
            let is_bound =
                whole.risen > 0 || (whole.last.value == 0 && whole.last.at < part.first.at);
            if is_bound && whole.lowest.at < part.first.at && whole.lowest.value < part.first.value
            {
                part.start_from(whole.lowest);
            }
        }
    }

    /// The data sent, by a counter that ran freely for nearly as long as `wait` was watched.
    fn sent(&self, wait: &Series) -> Option<u64> {
        let is_whole = |it: &&Series| it.is_compared() && !it.has_gap && !it.is_saturated();
        let sent = self.series.iter().filter(|it| it.field.name == SENT).filter(is_whole);
        sent.filter(|it| it.nanos() >= wait.nanos() / 10 * 9).map(|it| it.risen).max()
    }
}

/// Of a counter's registers, the one that rose most or else the widest.
fn one_of_each(series: &[Series]) -> Vec<Series> {
    let rank = |it: &Series| (it.risen, it.highest.is_selected, it.is_compared(), it.field.bits);
    let mut best: Vec<Series> = Vec::new();
    for series in series {
        match best.iter_mut().find(|known| known.field.name == series.field.name) {
            Some(known) if rank(series) > rank(known) => *known = series.clone(),
            Some(_) => {}
            None => best.push(series.clone()),
        }
    }
    best
}
