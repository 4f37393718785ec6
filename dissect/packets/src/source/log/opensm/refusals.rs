//! Requests to the SA. One thread dumps a request's headers. Another then dumps its record, says why
//! it refuses it, and dumps the headers of the response, whose TID ties it all together.

use foldhash::fast::RandomState;
use hashlink::LruCache;
use mad_codec::ib::common::{Mtu, Rate};
use mad_codec::ib::sa::McMemberRecord as Member;
use mad_codec::{Attribute, Guid, Layout, Lid, Method, Protocol, Registry, SaStatus, Status};

use super::{Message, sends};
use crate::Timestamp;
use crate::logged::Event;
use crate::source::log::draft::*;
use crate::source::log::dump::{MGID, PORT_GID, SCOPE_STATE};
use crate::source::log::queue::{Queue, Role, is_near};
use crate::source::log::scan::{self, after, between, has};

/// OpenSM has a thread for each processor.
const MAX_THREADS: usize = 1024;

/// What a join must give to create its group. Newer versions leave it out of the error.
const NEEDED_TO_CREATE: u64 = 0x130c7;

/// Errors that give a reason in their own words, and those that may then follow for the same request.
const REASONS: &[(&[&str], &[&str])] = &[
    (&["1B01", "1B24", "1B28"], &["1B22"]),
    (&["1B30", "1B31", "1B32", "1B33", "1B34", "1B35", "1B36"], &["1B1A", "1B1C"]),
];

/// What the thread that serves a request has said of it so far.
#[derive(Default)]
struct Work {
    time: Timestamp,
    /// The first record since its last response, and the latest. It dumps the result of a join too.
    first: Option<Box<Partial>>,
    latest: Option<Box<Partial>>,
    reason: Option<String>,
}

pub(super) struct Refusals(LruCache<u32, Work, RandomState>);

impl Default for Refusals {
    fn default() -> Self {
        Self(LruCache::with_hasher(MAX_THREADS, RandomState::default()))
    }
}

/// The method that an error is about, the status that OpenSM then sends, and why.
fn refusal(code: &str, words: &str) -> Option<(Method, Option<SaStatus>, &'static str)> {
    use Method::{Delete, Get, Set};
    use SaStatus::*;
    let (method, status, why) = match code {
        "1B10" => {
            (Set, RequestInvalid, "the group does not exist, and only a full member can create it")
        }
        "1B11" => (Set, InsufficientComponents, "the group does not exist"),
        "1B12" => {
            (Set, RequestInvalid, "the join or the port's rate or MTU does not fit the group")
        }
        "1B13" => (Set, RequestInvalid, "the requester may not change this membership"),
        "1B14" if has(words, "partition") => {
            (Set, RequestInvalid, "the port is not in the group's partition")
        }
        "1B1A" | "1B1C" => {
            (Set, RequestInvalid, "the join asks for other values than the group has")
        }
        "1B1B" => (Set, RequestInvalid, "the partition has no broadcast group"),
        "1B22" => (Set, RequestInvalid, "the MGID is not valid"),
        "1B26" => (
            Set,
            RequestInvalid,
            "the subnet cannot give the group the rate or MTU that it asks for",
        ),
        "1B25" => {
            (Delete, RequestInvalid, "the requester cannot leave a group that it has not joined so")
        }
        "1B19" => (Set, NoResources, "no multicast LID is free"),
        "1B06" | "1B08" | "1B14" | "1B23" => {
            (Set, NoResources, "the manager could not add the group or the member")
        }
        "1B40" => (Set, InvalidGid, "the port's GID is of another subnet"),
        "1B41" => (Delete, InvalidGid, "the port's GID is of another subnet"),
        "4C05" if words.starts_with("Got ") => {
            (Get, TooManyRecords, "a Get matches more than one record")
        }
        // The status for these two changed in 3.3.10.
        "1B18" => return Some((Set, None, "this is no whole join")),
        "1B20" => return Some((Delete, None, "this is no whole request to leave")),
        _ if REASONS.iter().any(|(reasons, _)| reasons.contains(&code)) => {
            (Set, RequestInvalid, "")
        }
        _ => return None,
    };
    Some((method, Some(status), why))
}

impl Refusals {
    fn work(&mut self, message: &Message) -> &mut Work {
        let time = message.stamp.time;
        let work = self.0.entry(message.thread).or_insert_with(Work::default);
        if !is_near(std::mem::replace(&mut work.time, time), time) {
            *work = Work { time, ..Work::default() };
        }
        work
    }

    pub fn take_record(&mut self, message: &Message, record: Partial) {
        let work = self.work(message);
        work.first.get_or_insert_with(|| record.clone().into());
        work.latest = Some(record.into());
    }

    /// Says whether the message was about a refusal.
    pub fn take(&mut self, registry: &Registry, message: &Message, queue: &mut Queue) -> bool {
        let (code, words) = message.code();
        if let Some(reason) = code.is_empty().then(|| shortfall(words)).flatten() {
            self.work(message).reason = Some(reason);
            return true;
        }
        let Some((method, status, why)) = refusal(code, words) else { return false };
        let mut request = request(registry, message, method);
        let Work { latest, reason, .. } = self.work(message);
        let (record, reason) = (latest.take(), reason.take());
        // OpenSM refuses a Get, or a request with too few fields, before it dumps the record.
        if let Some((own, record)) = request.mad.as_mut().zip(record)
            && status.is_some()
            && method != Method::Get
        {
            own.add(&record);
        }
        let lack = request.mad.as_ref().and_then(|mad| lack(code, words, mad));
        let why = match (reason, lack) {
            (Some(reason), _) => reason,
            (None, Some(lack)) => format!("{why}: {lack}"),
            (None, None) if why.is_empty() => scan::without_keys(words),
            (None, None) => why.into(),
        };
        if is_sequel(message, queue) {
            own(message, Role::Refused, queue)
                .into_iter()
                .for_each(|told| told.add(request.clone()));
            return true;
        }
        let Some(status) = status else {
            let draft = Draft { event: Event::Refused, code: code.into(), text: why, ..request };
            queue.push(draft, Role::Refused, message.thread);
            return true;
        };
        let mut response = Draft { text: why, ..message.draft(Event::Seen) };
        if let Some(mad) = &mut request.mad {
            queue.make_up_tid(mad);
            let answer = response.mad.insert(mad.response().into());
            answer.set(STATUS, Status::from(status).0);
        }
        queue.push(request, Role::Refused, message.thread);
        queue.push(response, Role::Refusal, message.thread);
        true
    }

    pub fn take_headers(
        &mut self,
        message: &Message,
        mad: Partial,
        is_passing: bool,
        queue: &mut Queue,
    ) {
        let (tid, is_response) = (mad.own_tid(), mad.view().is_response());
        // A dump that follows an error repeats the MAD of the dump or the failed send before it.
        let repeats = |role| matches!(role, Role::Dump | Role::FailedSend { .. }) && !is_passing;
        let earlier = message.previous(queue).filter(|it| repeats(it.role) && it.may_be(&mad));
        let mut draft = Draft::of_mad(&message.stamp, Event::Seen, mad);
        if let Some(earlier) = earlier {
            return earlier.draft.add(draft);
        }
        if !is_response {
            return queue.push(draft, Role::Dump, message.thread);
        }
        let record = std::mem::take(self.work(message)).first;
        let mut told = Draft { mad: record, ..Draft::default() };
        for (role, heir) in [(Role::Refusal, &mut draft), (Role::Refused, &mut told)] {
            if let Some(waiting) = message.previous(queue).filter(|it| it.role == role) {
                waiting.role = Role::Dropped;
                let dropped = std::mem::take(&mut waiting.draft);
                waiting.draft.stamp.time = dropped.stamp.time;
                heir.mad = heir.mad.take().or_else(|| dropped.mad.clone());
                heir.add(dropped);
            }
        }
        let request = queue.near(message.stamp.time).rfind(|it| {
            let is_request = |mad: &Partial| mad.own_tid() == tid && !mad.view().is_response();
            it.role == Role::Dump && it.draft.mad.as_deref().is_some_and(is_request)
        });
        if let Some(request) =
            request.filter(|it| told.mad.as_ref().is_some_and(|mad| it.may_be(mad)))
        {
            request.draft.add(told);
        }
        queue.push(draft, Role::Whole, message.thread);
    }
}

/// Whether an error is about the refusal that the one before it has told.
fn is_sequel(message: &Message, queue: &mut Queue) -> bool {
    let Some(earlier) = message.previous(queue).filter(|it| it.role == Role::Refusal) else {
        return false;
    };
    let (first, second) = (&*earlier.draft.code, message.code().0);
    REASONS.iter().any(|(reasons, sequels)| reasons.contains(&first) && sequels.contains(&second))
}

/// The thread's latest draft in this role.
fn own<'q>(message: &Message, role: Role, queue: &'q mut Queue) -> Option<&'q mut Draft> {
    let found =
        queue.near(message.stamp.time).rfind(|it| (it.thread, it.role) == (message.thread, role));
    found.map(|it| &mut it.draft)
}

/// As much of the request as the error gives.
fn request(registry: &Registry, message: &Message, method: Method) -> Draft {
    let words = message.code().1;
    let mut mad = Partial::of(Protocol::SubnAdm, method, Member::ID);
    if method == Method::Get {
        mad.forget(ATTR_ID);
        let name = between(words, "SubnAdmGet(", ")").unwrap_or_default();
        sends::attribute(registry, Protocol::SubnAdm, name).inspect(|&id| mad.set(ATTR_ID, id));
        mad.source =
            scan::number_after(words, "requester LID").and_then(|it| it.try_into().ok()).map(Lid);
    }
    let keys = [
        ("component mask", COMPONENT_MASK),
        ("comp_mask", COMPONENT_MASK),
        ("scope_state", SCOPE_STATE),
    ];
    mad.scan(words, 0, &keys);
    mad.set_gid(MGID, after(words, "MGID"));
    mad.set_gid(PORT_GID, after(words, "PortGID"));
    let port = after(words, "ort 0x");
    let port_gid = after(words, "PortGID").and_then(scan::gid);
    // A description may have brackets of its own.
    let node = port.and_then(|it| it.split_once(' ')?.1.strip_prefix('(')).map(|node| {
        let end = [") failed", ") for MGID", "), sending"].iter().find_map(|end| node.find(end));
        &node[..end.or(node.rfind(')')).unwrap_or(node.len())]
    });
    Draft {
        port_guid: port
            .and_then(|it| scan::digits(it, 16))
            .map(Guid)
            .or(port_gid.map(|it| it.guid())),
        node: node.unwrap_or_default().into(),
        ..Draft::of_mad(&message.stamp, Event::Seen, mad)
    }
}

/// The fields that OpenSM expected, and that the request does not give.
fn lack(code: &str, words: &str, request: &Partial) -> Option<String> {
    let expected = scan::number_after(words, "expected comp mask");
    let expected = expected.or((code == "1B11").then_some(NEEDED_TO_CREATE))?;
    let (missing, mut names) = (expected & !request.view().component_mask()?, Vec::new());
    Member::TABLE.for_each_component(&mut |component| {
        names.extend((component.mask & missing != 0).then_some(component.field.name))
    });
    (!names.is_empty()).then(|| format!("the request lacks {}", names.join(", ")))
}

/// `Port's RATE 2 is less than 3`, in hex and at the verbose level.
fn shortfall(words: &str) -> Option<String> {
    let (what, codes) = after(words, "Port's ")?.split_once(' ')?;
    let code = |text| u8::try_from(scan::digits(text, 16)?).ok();
    let (own, needed) = (code(codes)?, code(after(codes, "is less than")?)?);
    Some(match what {
        "RATE" => {
            format!("the port runs at {}, and the group at {}", Rate::from(own), Rate::from(needed))
        }
        "MTU" => {
            format!("the port's MTU is {}, and the group's {}", Mtu::from(own), Mtu::from(needed))
        }
        _ => return None,
    })
}
