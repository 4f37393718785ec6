//! What each stage does with a batch, apart from threads and turns.

use std::io;

use mad_codec::{MadHeader, MadView, Method, Registry};

use super::{Outcomes, Pipeline, Summary};
use crate::link::{self, Content, Link};
use crate::output::{Batch, Icrcs};
use crate::source::Block;
use crate::track::{Fingerprint, Tracked};

/// Which MADs the tracker sees.
#[derive(Clone, Copy)]
pub(super) enum Tracking {
    None,
    /// Those of the classes that have RMPP.
    Transfers,
    All,
}

pub(super) fn parse_links(block: &Block, icrcs: Icrcs, links: &mut Vec<Link>) {
    link::parse_all(block.frames(), links);
    if icrcs == Icrcs::None {
        return;
    }
    let is_response = |mad| MadHeader::METHOD.read(mad).is_some_and(Method::is_response);
    for (frame, link) in block.frames().zip(links) {
        if link.mad(frame.data).is_some_and(|mad| icrcs == Icrcs::All || is_response(mad)) {
            link.prepare_icrc(frame.data);
        }
    }
}

/// The MAD of each frame, which is looked up once for all the stages.
#[inline(never)]
pub(super) fn find_mads<'a>(
    registry: &'static Registry,
    block: &'a Block,
    links: &[Link],
) -> Vec<Option<MadView<'a>>> {
    let mut mads = Vec::with_capacity(links.len());
    for (frame, link) in block.frames().zip(links) {
        mads.push(link.view(registry, frame.data));
    }
    mads
}

/// Gives each MAD that is to be tracked a fingerprint.
#[inline(never)]
pub(super) fn fingerprint(
    batch: &Batch,
    tracking: Tracking,
    prints: &mut Vec<Option<Fingerprint>>,
) {
    prints.resize(batch.mads.len(), None);
    for (index, print) in prints.iter_mut().enumerate() {
        *print = match (tracking, &batch.mads[index]) {
            (Tracking::None, _) => None,
            (Tracking::Transfers, Some(mad)) if !mad.has_rmpp_header() => None,
            _ => batch.seen(index).as_ref().map(Fingerprint::of),
        };
    }
}

#[inline(never)]
pub(super) fn track(
    batch: &Batch,
    prints: &[Option<Fingerprint>],
    tracked: &mut [Tracked],
    summary: &mut Summary,
) {
    if let Some(first) = batch.block.frames().next().filter(|_| summary.frames() == 0) {
        summary.first_time = first.time;
    }
    summary.census.count(batch.links);
    let tracker = &mut summary.tracker;
    prints.iter().flatten().for_each(|print| tracker.prefetch(print));
    for (index, (time, tracked)) in batch.block.times().zip(tracked).enumerate() {
        match prints[index].as_ref().and_then(|print| Some((batch.seen(index)?, print))) {
            Some((ref seen, print)) => tracker.observe_into(time, Some((seen, print)), tracked),
            None => tracker.observe_into(time, None, tracked),
        }
    }
}

pub(super) fn complete(
    block: &Block,
    tracked: &mut [Tracked],
    outcomes: &mut Outcomes,
) -> io::Result<()> {
    for (frame, tracked) in block.frames().zip(tracked) {
        tracked.txn.as_mut().map_or(Ok(()), |txn| outcomes.complete(frame.number, txn))?;
    }
    Ok(())
}

/// Fills in `is_selected`, which `batch` still lacks.
pub(super) fn select(pipeline: &Pipeline, batch: &Batch, is_selected: &mut Vec<bool>) {
    // A frame too damaged to tell may have been a MAD.
    let may_be_mad = |content| matches!(content, Content::Mad | Content::Damaged);
    let is_shown =
        |link: &Link| pipeline.all_frames || may_be_mad(link.content) || link.is_logged();
    is_selected.clear();
    is_selected.extend(batch.links.iter().map(is_shown));
    let Some(filter) = &pipeline.filter else { return };
    for (index, is_selected) in is_selected.iter_mut().enumerate() {
        *is_selected = *is_selected && filter.matches(&batch.packet(index, true));
    }
}

/// Leaves selected only as many packets as the count allows.
pub(super) fn count(is_selected: &mut [bool], remaining: &mut u64) {
    for is_selected in is_selected {
        *is_selected &= *remaining > 0;
        *remaining -= u64::from(*is_selected);
    }
}
