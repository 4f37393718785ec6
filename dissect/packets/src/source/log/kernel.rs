//! What Linux prints of rejected connections and failed joins, and the trace events of its CM.

use mad_codec::ib::cm::nvme::NvmeReject;
use mad_codec::ib::cm::{CmDrep, CmDreq, CmRej, CmRep, CmReq, CmRtu, RejectReason};
use mad_codec::ib::sa::McMemberRecord as Member;
use mad_codec::{Attribute, Layout, MadHeader, Method, Protocol};

use super::clock::Stamp;
use super::draft::*;
use super::dump::MGID;
use super::queue::Queue;
use super::scan::{self, after, has};
use crate::fields::errno::{self, Errno, Reporter};
use crate::fields::explain::reject_reason;
use crate::fields::mgid::Mgid;
use crate::logged::Event;

const CM_DATA: usize = MadHeader::LEN;

/// These messages all start with the two IDs, except that a REQ has no remote one.
const LOCAL_ID: Place = place!(CM_DATA, CmRej::LOCAL_COMM_ID);
const REMOTE_ID: Place = place!(CM_DATA, CmRej::REMOTE_COMM_ID);
const REASON: Place = place!(CM_DATA, CmRej::REASON);

const NVME_STATUS: Place = place!(CM_DATA + CmRej::PRIVATE_DATA.offset() / 8, NvmeReject::STATUS);

const NVME_REJECT: &str = "Connect rejected: status";
const SRP_REJECT: &str = "REJ reason";
const JOIN: &str = "multicast join failed for";
const TRACES: [&str; 2] = ["icm_send_", "icm_issue_"];

const MESSAGES: &[(&str, u16)] = &[
    ("req", CmReq::ID),
    ("rep", CmRep::ID),
    ("rtu", CmRtu::ID),
    ("rej", CmRej::ID),
    ("dreq", CmDreq::ID),
    ("drep", CmDrep::ID),
];

pub(super) fn knows(text: &str) -> bool {
    [NVME_REJECT, SRP_REJECT, JOIN].iter().chain(&TRACES).any(|phrase| has(text, phrase))
}

/// Says whether the line was understood.
pub(super) fn take(stamp: &Stamp, text: &str, queue: &mut Queue) -> bool {
    let draft = if let Some(words) = after(text, JOIN) {
        join(stamp, text, words)
    } else if let Some(words) = after(text, NVME_REJECT).or_else(|| after(text, SRP_REJECT)) {
        reject(stamp, text, words)
    } else {
        TRACES.iter().find_map(|key| trace(stamp, after(text, key)?))
    };
    let Some(mut draft) = draft else { return false };
    if let Some(mad) = draft.mad.as_mut().filter(|mad| mad.view().protocol() == Protocol::CommMgt) {
        // Connections are told apart by their IDs.
        queue.make_up_tid(mad);
        let spare = mad.view().tid();
        [LOCAL_ID, REMOTE_ID].into_iter().for_each(|place| mad.assume(place, spare));
    }
    queue.push_whole(draft);
    true
}

/// The device that a line is about, such as `nvme0`.
fn device(text: &str) -> &str {
    text.split_once(": ").and_then(|(name, _)| name.rsplit(' ').next()).unwrap_or_default()
}

fn errno_words(number: i64, reporter: Reporter) -> String {
    match Errno::of(number) {
        Some(errno) => {
            errno.meaning(reporter).map_or(errno.to_string(), |it| format!("{errno}: {it}"))
        }
        None => format!("errno {}", number.unsigned_abs()),
    }
}

fn first_word(words: &str) -> &str {
    words.split([' ', ',', '.']).next().unwrap_or_default()
}

/// `ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -22`
fn join(stamp: &Stamp, text: &str, words: &str) -> Option<Draft> {
    let number = errno::signed(first_word(after(words, "status")?))?;
    let mut mad = Partial::of(Protocol::SubnAdm, Method::Set, Member::ID);
    mad.set_gid(MGID, Some(words));
    let group = scan::gid(words).and_then(Mgid::of).map(|group| format!(", {group}"));
    let what = format!("{}{}", device(text), group.unwrap_or_default());
    let (event, text) = match Errno::of(number).map(|errno| errno.name) {
        Some("ETIMEDOUT") => (Event::Unanswered, what),
        Some("EINVAL") if has(text, "sendonly ") => {
            (Event::Seen, what + ": refused to a mere sender, as is usual while nobody listens")
        }
        Some("EINVAL") => (Event::Refused, what),
        // No request need have been sent.
        _ => {
            let why = errno_words(number, Reporter::SaClient);
            return Some(Draft::error(stamp, &format!("a join failed on {what}: {why}")));
        }
    };
    Some(Draft { text, ..Draft::of_mad(stamp, event, mad) })
}

/// `nvme nvme0: Connect rejected: status 28 (consumer defined) nvme status 6 (resource not found).`,
/// or `scsi host2:   REJ reason 0x8`
fn reject(stamp: &Stamp, text: &str, words: &str) -> Option<Draft> {
    let (word, device) = (first_word(words), device(text));
    let reason = match errno::signed(word) {
        // iWARP gives an errno here, and has no MADs.
        Some(number @ ..0) => {
            let why = errno_words(number, Reporter::Cm);
            return Some(Draft::error(stamp, &format!("{device} could not connect: {why}")));
        }
        Some(number) => number.try_into().ok()?,
        None if word == "stale" => RejectReason::StaleConnection.into(),
        None => reject_reason(word)?,
    };
    let mut mad = Partial::of(Protocol::CommMgt, Method::Send, CmRej::ID);
    mad.set(REASON, reason);
    if let Some(status) =
        scan::number_after(words, "nvme status").and_then(|it| u16::try_from(it).ok())
    {
        // The field is little-endian.
        mad.set(NVME_STATUS, status.swap_bytes());
    }
    Some(Draft { text: device.into(), ..Draft::of_mad(stamp, Event::Seen, mad) })
}

/// `rej: local_id=1000002 remote_id=0 state=IDLE reason=REJ_TIMEOUT`
fn trace(stamp: &Stamp, words: &str) -> Option<Draft> {
    let (name, values) = words.split_once(':')?;
    let &(_, attr_id) = MESSAGES.iter().find(|(own, _)| *own == name.trim_start_matches("dup_"))?;
    let mut mad = Partial::of(Protocol::CommMgt, Method::Send, attr_id);
    mad.scan(values, 0, &[("local_id=", LOCAL_ID)]);
    if attr_id != CmReq::ID {
        mad.scan(values, 0, &[("remote_id=", REMOTE_ID)]);
    }
    let reason = after(values, "reason=").map(first_word).and_then(reject_reason);
    reason.inspect(|&reason| mad.set(REASON, reason));
    Some(Draft::of_mad(stamp, Event::Seen, mad))
}
