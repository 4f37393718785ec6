//! What libibmad and libibnetdisc print for the diagnostic tools. With `-d`, a line about the request
//! comes before those about its fate.

use std::ops::Range;

use hashlink::LinkedHashMap;
use mad_codec::{Lid, Method, MgmtClass, Protocol};

use super::clock::Stamp;
use super::draft::*;
use super::queue::Queue;
use super::scan::{self, after, between, has};
use crate::fields::errno::Errno;
use crate::logged::Event;
use crate::track::Operation;

/// Beyond this many programs at once, the oldest's request is taken to have no more lines.
const MAX_CALLS: usize = 256;

/// What shows that a line is a tool's.
const PHRASES: &[&str] =
    &["ibwarn: [", "ibpanic: [", ") bad status ", "Query result returned", ": iberror: "];

/// The functions that announce a request, by the start of their names. Not all say its method.
const REQUESTS: &[(&str, Protocol, Option<Method>)] = &[
    ("smp_query", Protocol::Subn, Some(Method::Get)),
    ("smp_set", Protocol::Subn, Some(Method::Set)),
    ("pma_query", Protocol::Perf, Some(Method::Get)),
    ("performance_reset", Protocol::Perf, Some(Method::Set)),
    ("cc_query", Protocol::Congestion, Some(Method::Get)),
    ("cc_config", Protocol::Congestion, Some(Method::Set)),
    ("sa_rpc_call", Protocol::SubnAdm, None),
];

#[derive(Default)]
pub(super) struct Tools {
    /// The request that each process is at.
    calls: LinkedHashMap<u64, Draft>,
    /// A response whose data is being dumped, and the bytes still to come.
    response: Option<(Draft, Range<usize>)>,
    /// Whether the line before told of a failure, which a tool then repeats as it exits.
    has_failed: bool,
}

impl Tools {
    pub fn knows(text: &str) -> bool {
        PHRASES.iter().any(|phrase| has(text, phrase))
    }

    /// Takes a line of the dump of a response's data, if one is due.
    pub fn take_row(&mut self, row: &str, queue: &mut Queue) -> bool {
        let Some((Draft { mad: Some(mad), .. }, data)) = &mut self.response else { return false };
        let take = |byte| _ = data.next().inspect(|&at| mad.set_byte(at, byte));
        let is_row = row.ends_with("mad data") || scan::hex_row(row, take);
        if !is_row || data.start == data.end {
            self.end_response(queue);
        }
        is_row
    }

    /// Says whether the line was understood.
    pub fn take(&mut self, stamp: &Stamp, text: &str, queue: &mut Queue) -> bool {
        self.end_response(queue);
        let had_failed = std::mem::replace(&mut self.has_failed, true);
        if let Some(status) = after(text, ") bad status ") {
            discovery(stamp, text, status, queue);
        } else if let Some(status) = scan::number_after(text, "Query result returned") {
            let mut mad = Partial::like(Protocol::SubnAdm, Method::GetResp);
            mad.set(CLASS, u8::from(MgmtClass::SubnAdm));
            mad.set(STATUS, status);
            queue.push_whole(Draft::of_mad(stamp, Event::Seen, mad));
        } else if let Some(rest) = after(text, "ibwarn: [") {
            let (function, words) =
                after(rest, "]").and_then(|it| it.split_once(':')).unwrap_or_default();
            let process = scan::number(rest).unwrap_or_default();
            self.has_failed = self.warning(stamp, process, function, words.trim_start(), queue);
        } else if !had_failed {
            queue.push_whole(Draft::error(stamp, text));
        }
        true
    }

    /// Says whether it told of a failure.
    fn warning(
        &mut self,
        stamp: &Stamp,
        process: u64,
        function: &str,
        words: &str,
        queue: &mut Queue,
    ) -> bool {
        if let Some(request) = announced(function, words) {
            let earlier = self.calls.insert(process, Draft::of_mad(stamp, Event::Seen, request));
            let oldest = (self.calls.len() > MAX_CALLS).then(|| self.calls.pop_front()).flatten();
            earlier.into_iter().chain(oldest.map(|it| it.1)).for_each(|it| queue.push_whole(it));
            return false;
        }
        let unknown = || Draft::of_mad(stamp, Event::Seen, addressed(None, ""));
        let cause = words.rsplit([':', ';']).next().and_then(Errno::printed);
        let has_timed_out = cause.is_some_and(|errno| errno.name == "ETIMEDOUT");
        if let Some(tries) = scan::number_after(words, "timeout after") {
            let call = self.calls.entry(process).or_insert_with(unknown);
            (call.event, call.tries) = (Event::Unanswered, tries.try_into().unwrap_or(u8::MAX));
        } else if let Some(retries) = words.strip_prefix("retry ").and_then(scan::number) {
            let call = self.calls.entry(process).or_insert_with(unknown);
            call.tries = u8::try_from(retries).unwrap_or(u8::MAX).saturating_add(1);
        } else if words.starts_with("recv failed") || words.starts_with("send failed") {
            let call = self.calls.entry(process).or_insert_with(unknown);
            match has_timed_out {
                true => call.event = Event::Unanswered,
                false => (call.event, call.text) = (Event::Error, words.into()),
            }
        } else if words.starts_with("_do_madrpc failed") {
            let mut call = self.end_call(stamp, process, words);
            call.event = if call.event == Event::Error { call.event } else { Event::Unanswered };
            queue.push_whole(call);
        } else if let Some(status) = scan::number_after(words, "completed with error status") {
            let mut response = self.respond(stamp, process, words, queue);
            response.mad.iter_mut().for_each(|mad| set_status(mad, status));
            queue.push_whole(response);
        } else if let Some((start, len)) =
            scan::number_after(words, "data offs").zip(scan::number_after(words, " sz "))
        {
            let mut response = self.respond(stamp, process, words, queue);
            // The library dumps the data only of a success.
            response.mad.iter_mut().for_each(|mad| set_status(mad, 0));
            let [start, len] = [start, len].map(|it| it.min(u16::MAX.into()) as usize);
            self.response = Some((response, start..start + len));
            return false;
        } else if function == "sa_query" && has_timed_out {
            let mut mad = Partial::like(Protocol::SubnAdm, Method::GetTable);
            mad.set(CLASS, u8::from(MgmtClass::SubnAdm));
            mad.scan(words, 0, &[("attr ", ATTR_ID)]);
            queue.push_whole(Draft::of_mad(stamp, Event::Unanswered, mad));
        } else if ["fail", "can't", "cannot", "No SM"].iter().any(|word| has(words, word)) {
            queue.push_whole(Draft::error(stamp, &format!("{function}: {words}")));
        } else {
            return false;
        }
        if self.calls.len() > MAX_CALLS {
            self.calls.pop_front().into_iter().for_each(|(_, oldest)| queue.push_whole(oldest));
        }
        true
    }

    /// The process's request, with the address that its last line gives.
    fn end_call(&mut self, stamp: &Stamp, process: u64, words: &str) -> Draft {
        let told = Draft::of_mad(
            stamp,
            Event::Seen,
            addressed(None, after(words, "dport (").unwrap_or_default()),
        );
        match self.calls.remove(&process) {
            Some(mut call) => {
                call.add(told);
                call
            }
            None => told,
        }
    }

    /// Ends the process's request, which has a frame if it was announced, and starts its response.
    fn respond(&mut self, stamp: &Stamp, process: u64, words: &str, queue: &mut Queue) -> Draft {
        let was_announced = self.calls.contains_key(&process);
        let mut call = self.end_call(stamp, process, words);
        let mut response = Draft::new(stamp, Event::Seen);
        if let Some(request) = &mut call.mad {
            queue.make_up_tid(request);
            response.mad = Some(request.response().into());
        }
        if was_announced {
            queue.push_whole(call);
        }
        response
    }

    fn end_response(&mut self, queue: &mut Queue) {
        self.response.take().into_iter().for_each(|(response, _)| queue.push_whole(response));
    }

    pub fn finish(&mut self, queue: &mut Queue) {
        self.end_response(queue);
        self.calls.drain().for_each(|(_, call)| queue.push_whole(call));
    }
}

/// `smp_query_via: attr 0xff90 mod 0x0 route Lid 7`, or `pma_query_via: lid 3 port 1`
fn announced(function: &str, words: &str) -> Option<Partial> {
    let &(_, protocol, method) = REQUESTS.iter().find(|(name, ..)| function.starts_with(name))?;
    let address = after(words, " route ").or(words.strip_prefix("lid ").map(|_| words))?;
    let mut mad = addressed(Some(protocol), address);
    method.inspect(|&method| mad.set(METHOD, u8::from(method)));
    mad.scan(words, 0, &[("attr ", ATTR_ID), (" mod ", ATTR_MOD)]);
    Some(mad)
}

/// A request to `Lid 7`, to `DR path slid 0; dlid 0; 0,1,7`, or to such a route from a LID.
fn addressed(protocol: Option<Protocol>, address: &str) -> Partial {
    let mut mad = Partial::like(protocol.unwrap_or(Operation::NO_PROTOCOL), Method::Get);
    protocol.inspect(|protocol| mad.set(CLASS, u8::from(protocol.class())));
    let lid = address.strip_prefix("Lid ").or(address.strip_prefix("lid ")).and_then(scan::number);
    mad.destination = lid.and_then(|lid| lid.try_into().ok()).map(Lid);
    if let Some(path) = after(address, "DR path") {
        let ports = path.rsplit("; ").find_map(scan::route);
        ports.inspect(|ports| mad.set_path(INITIAL_PATH, ports));
        for (key, place) in [("slid ", DR_SLID), ("dlid ", DR_DLID)] {
            // The library sends 0 as the permissive LID.
            let lid = scan::number_after(path, key);
            lid.inspect(|&lid| {
                mad.set(place, if lid == 0 { Lid::PERMISSIVE.0.into() } else { lid })
            });
        }
    }
    mad
}

fn set_status(mad: &mut Partial, status: u64) {
    let is_directed = mad.view().class() == MgmtClass::SubnDirected;
    mad.set(if is_directed { DIRECTED_STATUS } else { STATUS }, status);
}

/// `umad (DR path slid 0; dlid 0; 0,1,7,9 Attr 0x11:0) bad status 110; Connection timed out`, which
/// gives an errno. With `mad` for `umad` it gives the response's status. A discovery sends only Gets.
fn discovery(stamp: &Stamp, text: &str, status: &str, queue: &mut Queue) {
    let mut mad =
        addressed(Some(Protocol::Subn), between(text, "mad (", " Attr ").unwrap_or_default());
    mad.set(METHOD, u8::from(Method::Get));
    let attribute = after(text, " Attr ").unwrap_or_default();
    mad.scan(attribute, 0, &[("", ATTR_ID), (":", ATTR_MOD)]);
    let number = scan::number(status).unwrap_or_default();
    let draft = if !has(text, "umad (") {
        queue.make_up_tid(&mut mad);
        let mut response = mad.response();
        set_status(&mut response, number);
        queue.push_whole(Draft::of_mad(stamp, Event::Seen, mad));
        Draft::of_mad(stamp, Event::Seen, response)
    } else if Errno::of(number as i64).is_some_and(|errno| errno.name == "ETIMEDOUT") {
        Draft::of_mad(stamp, Event::Unanswered, mad)
    } else {
        Draft {
            mad: Some(mad.into()),
            ..Draft::error(stamp, &format!("the send failed with errno {status}"))
        }
    };
    queue.push_whole(draft);
}
