//! Responses that stand before their requests, because their clock was behind.

use std::collections::VecDeque;

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;

use super::Seen;
use super::clock::{WaryClock, is_near};
use super::exchanges::{MAX_OPEN, MAX_SHARING};
use super::key::{Key, Likeness, Subject};
use crate::Timestamp;

/// A response whose request may be yet to come.
#[derive(Debug, Clone, Copy)]
pub(super) struct EarlyResponse {
    pub frame: u64,
    key: Key,
    subject: Subject,
    time: Timestamp,
}

#[derive(Debug, Default)]
pub(super) struct EarlyResponses {
    /// Under the key of any port. The list that grew last comes last.
    lists: LinkedHashMap<Key, VecDeque<EarlyResponse>, RandomState>,
    count: usize,
    /// Whether a request has come for any of them.
    pub shows_skew: bool,
}

impl EarlyResponses {
    pub fn insert(&mut self, key: Key, seen: &Seen, subject: Subject) {
        let (frame, time) = (seen.frame.number, seen.frame.time);
        let mut list = self.lists.remove(&key.of_any_port()).unwrap_or_default();
        if list.len() == MAX_SHARING {
            list.pop_front();
        } else {
            self.count += 1;
        }
        list.push_back(EarlyResponse { frame, key, subject, time });
        self.lists.insert(key.of_any_port(), list);
    }

    /// Forgets those whose request can come no more.
    #[inline]
    pub fn expire(&mut self, clock: &WaryClock) {
        let is_old = |it: &EarlyResponse| clock.has_left(it.time);
        while let Some((_, list)) = self.lists.front()
            && (list.back().is_none_or(is_old) || self.count > MAX_OPEN)
        {
            self.count -= list.len();
            self.lists.pop_front();
        }
    }

    /// Takes the response to this request, if it has come already.
    #[inline(always)]
    pub fn take(
        &mut self,
        key: Key,
        seen: &Seen,
        request: &Subject,
        whole_tids: bool,
    ) -> Option<EarlyResponse> {
        if self.count == 0 {
            return None;
        }
        let list = self.lists.get_mut(&key.of_any_port())?;
        let rate = |response: &EarlyResponse| {
            let likeness = request.likeness(&response.subject, true);
            let is_for_sender = key == response.key || key == key.of_any_port();
            let suits = key.is_cm()
                || likeness.is_close() && (!whole_tids || likeness >= Likeness::SAME_TID);
            (is_for_sender && suits && is_near(response.time, seen.frame.time)).then_some(likeness)
        };
        // Among equals the oldest, which `max_by_key` finds by meeting it last.
        let rated = list.iter().enumerate().rev().filter_map(|(at, it)| Some((at, rate(it)?)));
        let (best, _) = rated.max_by_key(|&(_, likeness)| likeness)?;
        (self.count, self.shows_skew) = (self.count - 1, true);
        list.remove(best)
    }
}
