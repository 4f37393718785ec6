//! What each stage does with a batch, apart from threads and turns.

use std::io;

use mad_codec::{MadHeader, Method, Registry};

use super::{Outcomes, Pipeline, Summary};
use crate::Frame;
use crate::link::{self, Content, Link};
use crate::output::{Batch, Found, Icrcs};
use crate::source::Block;
use crate::track::{Fingerprint, Seen, Tracked};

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

/// The MAD of each frame, with a fingerprint if it is tracked.
pub(super) fn find_mads<'a>(
    registry: &'static Registry,
    block: &'a Block,
    links: &'a [Link],
    tracking: Tracking,
) -> Vec<Option<Found<'a>>> {
    let find = |(frame, link): (Frame<'a>, &'a Link)| {
        let seen = Seen { frame, link, mad: link.view(registry, frame.data)? };
        let is_tracked = seen.has_base_header()
            && match tracking {
                Tracking::None => false,
                Tracking::Transfers => seen.mad.has_rmpp_header(),
                Tracking::All => true,
            };
        Some(Found {
            fingerprint: is_tracked.then(
                #[inline(always)]
                || Fingerprint::of(&seen),
            ),
            seen,
        })
    };
    block.frames().zip(links).map(find).collect()
}

pub(super) fn track(
    block: &Block,
    links: &[Link],
    mads: &[Option<Found>],
    tracked: &mut [Tracked],
    summary: &mut Summary,
) {
    if let Some(first) = block.frames().next().filter(|_| summary.frames() == 0) {
        summary.first_time = first.time;
    }
    summary.census.count(links);
    for ((time, found), tracked) in block.times().zip(mads).zip(tracked) {
        let mad = found.as_ref().and_then(|it| Some((&it.seen, it.fingerprint.as_ref()?)));
        summary.tracker.observe_into(time, mad, tracked);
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
