//! Sends that got no answer, and SMPs that came back with an error. OpenSM tells each in up to five
//! messages, all from one thread.

use mad_codec::ib::smp::PortInfo;
use mad_codec::{
    Attribute, Lid, MadHeader, Method, MgmtClass, Protocol, Registry, Status, StatusCode,
};

use super::Message;
use crate::Buffer;
use crate::fields::summary::push_mad_operation;
use crate::logged::Event;
use crate::source::log::draft::*;
use crate::source::log::dump::set_smp_status;
use crate::source::log::queue::{Queue, Role, Waiting};
use crate::source::log::scan::{self, after, between, has};
use crate::track::Operation;

/// The keys of `ERR 5410` and `ERR 5411`, and those that `ERR 5409` had up to 3.3.3.
const SEND_FIELDS: &[(&str, Place)] = &[
    ("Class ", CLASS),
    ("Method ", METHOD),
    ("Attr ", ATTR_ID),
    ("TID ", TID),
    ("class ", CLASS),
    ("method=", METHOD),
    ("attr=", ATTR_ID),
    ("trans_id=", TID),
];

/// Says whether the message was one of these.
pub(super) fn take(registry: &Registry, message: &Message, queue: &mut Queue) -> bool {
    let (code, words) = message.code();
    let is_completed = || has(words, "end completed with error");
    let is_directed = words.starts_with("DR SMP");
    match code {
        "5409" | "5410" | "5411" if is_completed() => {
            start(message, transport(words, is_directed), queue)
        }
        "5410" | "5411" if words.starts_with("class ") || is_directed => {
            amend(message, transport(words, is_directed), false, queue)
        }
        "" if has(words, "Received SMP on a") => amend(message, path(words), false, queue),
        "3113" => amend(message, named(registry, Protocol::Subn, words), true, queue),
        "1A06" => amend(message, named(registry, Protocol::SubnAdm, words), true, queue),
        "3119" | "3120" => {
            let method = if code == "3119" { Method::Set } else { Method::Get };
            let mut mad = Partial::like(Protocol::Subn, method);
            mad.set(METHOD, u8::from(method));
            mad.scan(words, 0, &[("attribute ", ATTR_ID)]);
            amend(message, mad, false, queue)
        }
        "" if message.level.is_none() && is_second_line(words) => {
            second_line(registry, message, queue)
        }
        "3111" => error_status(registry, message, queue),
        "0F10" => return judge_port_set(message, Event::Seen, queue),
        "" if has(words, "during ACTIVE transition") => {
            judge_port_set(message, Event::AlreadyActive, queue);
        }
        // The performance manager and others name the node that did not answer.
        _ => {
            let is_callback = !code.is_empty() && has(&message.text, "send_err");
            let send = message.previous(queue).filter(|it| is_callback && is_send(it));
            return send.map(|send| send.draft.text = scan::without_keys(words)).is_some();
        }
    }
    true
}

/// A dump that is not one of all passing SMPs repeats the SMP of the error before it.
pub(super) fn take_dump(message: &Message, mut mad: Partial, queue: &mut Queue) {
    match message.previous(queue).filter(|it| it.may_be(&mad)) {
        Some(Waiting {
            role: Role::ErrorStatus { .. },
            draft: Draft { mad: Some(own), .. },
            ..
        }) => {
            // Only the dump tells the direction bit from the status.
            mad.add(own);
            **own = mad;
        }
        Some(Waiting {
            role: Role::FailedSend { .. } | Role::Dump,
            draft: Draft { mad: Some(own), .. },
            ..
        }) => own.add(&mad),
        _ => {
            queue.push(Draft::of_mad(&message.stamp, Event::Seen, mad), Role::Whole, message.thread)
        }
    }
}

/// Whether a line is one that follows the first of an error.
pub(in crate::source::log) fn is_second_line(text: &str) -> bool {
    (text.starts_with("Subn") && has(text, "), attr_mod 0x"))
        || ((text.starts_with("Method 0x") || text.starts_with("Class 0x"))
            && has(text, ", Attr 0x"))
}

/// Such a line without the first, as in a question or at the start of a file that was cut.
fn second_line(registry: &Registry, message: &Message, queue: &mut Queue) {
    let words = &message.text;
    if !words.starts_with("Subn") {
        // Only the line about a directed route leaves out the class.
        let is_directed = words.starts_with("Method");
        return start(message, transport(words, is_directed), queue);
    }
    let mut mad = named(registry, Protocol::Subn, words);
    if !mad.view().is_response() {
        return start(message, mad, queue);
    }
    set_paths(&mut mad, words, true);
    let what = Buffer::string(|out| push_mad_operation(&mad.view(), out));
    let text = format!("a {what} had an error status, which the line before this one gives");
    queue.push_whole(Draft { mad: Some(mad.into()), ..Draft::error(&message.stamp, &text) });
}

fn is_send(waiting: &Waiting) -> bool {
    matches!(waiting.role, Role::FailedSend { .. })
}

fn start(message: &Message, mad: Partial, queue: &mut Queue) {
    let mut draft = Draft { mad: Some(mad.into()), ..message.draft(Event::Unanswered) };
    // A send may also be cancelled, or fail at once.
    if let Some(cause) = between(&message.text, "error (IB_", ")").filter(|&it| it != "TIMEOUT") {
        (draft.event, draft.text) = (Event::Error, format!("the send failed with IB_{cause}"));
    }
    let is_closed = !matches!(&*draft.code, "5409" | "5410" | "5411" | "");
    queue.push(draft, Role::FailedSend { is_closed }, message.thread);
}

/// Adds to the failed send that the message is about. `closes` marks the one that a send has only once.
fn amend(message: &Message, mad: Partial, closes: bool, queue: &mut Queue) {
    let fits = |send: &Waiting| {
        let has_path = || send.draft.mad.as_ref().is_some_and(|own| own.has(HOP_COUNT));
        let is_repeat = (closes && send.role == Role::FailedSend { is_closed: true })
            || (mad.has(HOP_COUNT) && has_path());
        is_send(send) && send.may_be(&mad) && !is_repeat
    };
    // Without its header, as in a paste, only the TID leads to the send.
    let (thread, tid) = (message.thread, mad.own_tid());
    let is_related = |send: &&mut Waiting| {
        let own_tid = send.draft.mad.as_ref().and_then(|own| own.own_tid());
        match tid.zip(own_tid) {
            Some((tid, own)) => tid == own && is_send(send),
            None => send.thread == thread,
        }
    };
    let send = queue.near(message.stamp.time).rfind(is_related).filter(|send| fits(send));
    match send {
        Some(send) => {
            send.role = if closes { Role::FailedSend { is_closed: true } } else { send.role };
            send.draft.add(Draft { mad: Some(mad.into()), ..message.draft(Event::Unanswered) });
        }
        None => start(message, mad, queue),
    }
}

/// `DR SMP Send completed with error (IB_TIMEOUT) -- dropping Method 0x1, Attr 0x15, TID 0x3002`
fn transport(words: &str, is_directed: bool) -> Partial {
    let mut mad = Partial::like(Operation::NO_PROTOCOL, Method::Get);
    mad.scan(words, 0, SEND_FIELDS);
    if is_directed {
        mad.set(CLASS, u8::from(MgmtClass::SubnDirected));
    }
    mad.destination = lid(words);
    mad
}

fn lid(words: &str) -> Option<Lid> {
    scan::number_after(words, " LID ")?.try_into().ok().map(Lid)
}

/// `Received SMP on a 3 hop path: Initial path = 0,1,7,9, Return path = 0,0,0,0`
fn path(words: &str) -> Partial {
    let mut mad = Partial::like(Protocol::Subn, Method::Get);
    mad.set(CLASS, u8::from(MgmtClass::SubnDirected));
    mad.scan(words, 0, &[("SMP on a", HOP_COUNT)]);
    set_paths(&mut mad, words, false);
    mad
}

fn set_paths(mad: &mut Partial, words: &str, has_returned: bool) {
    // Older versions printed what the kernel gave back, which is the base header and then zeros.
    let is_real = |route: &Vec<u8>| route.len() == 1 || route.iter().any(|&port| port != 0);
    if let Some(route) = after(words, "Initial path").and_then(scan::route).filter(is_real) {
        mad.set_path(INITIAL_PATH, &route);
        let back = after(words, "Return path").and_then(scan::route);
        back.filter(|back| has_returned && back.len() == route.len())
            .inspect(|back| mad.set_path(RETURN_PATH, back));
    }
}

/// `SubnGet(PortInfo), attr_mod 0x0, TID 0x3002`
fn named(registry: &Registry, protocol: Protocol, words: &str) -> Partial {
    let mut mad = Partial::like(protocol, Method::Get);
    if protocol == Protocol::SubnAdm {
        mad.set(CLASS, u8::from(protocol.class()));
        mad.destination = lid(words);
    }
    if let Some((method, rest)) = after(words, protocol.name()).and_then(|it| it.split_once('(')) {
        method.parse().ok().inspect(|&method: &Method| mad.set(METHOD, u8::from(method)));
        let name = rest.split(')').next().unwrap_or_default();
        attribute(registry, protocol, name).inspect(|&id| mad.set(ATTR_ID, id));
    }
    mad.scan(words, 0, &[("attr_mod ", ATTR_MOD), ("TID ", TID)]);
    mad
}

/// OpenSM calls any attribute that it does not know `UNKNOWN`, which is no name here.
pub(super) fn attribute(registry: &Registry, protocol: Protocol, name: &str) -> Option<u16> {
    registry.attribute_named(protocol, name).map(|attribute| attribute.id)
}

/// `Received MAD with error status = 0x1C SubnGetResp(SwitchInfo), attr_mod 0x0, TID 0x3001 Initial path: …`
fn error_status(registry: &Registry, message: &Message, queue: &mut Queue) {
    let words = message.code().1;
    let mut mad = named(registry, Protocol::Subn, words);
    mad.assume(METHOD, u8::from(Method::GetResp));
    mad.scan(words, 0, &[("additional status", ADDITIONAL_STATUS)]);
    set_paths(&mut mad, words, true);
    let mut draft = message.draft(Event::Seen);
    match scan::number_after(words, "status =") {
        Some(status) => set_smp_status(&mut mad, status),
        None => draft = Draft { code: draft.code, ..Draft::error(&message.stamp, words) },
    }
    let role = Role::ErrorStatus { is_closed: false };
    let is_same = |dump: &&mut Waiting| {
        let status = dump.draft.mad.as_ref().map(|own| own.view().status());
        dump.role == Role::Dump && dump.may_be(&mad) && status == Some(mad.view().status())
    };
    match message.previous(queue).filter(is_same) {
        Some(dump) => (dump.role, dump.draft.code) = (role, draft.code),
        None => queue.push(Draft { mad: Some(mad.into()), ..draft }, role, message.thread),
    }
}

/// Another thread then says whether a refused Set of PortInfo matters. It takes them in order.
fn judge_port_set(message: &Message, event: Event, queue: &mut Queue) -> bool {
    let is_meant = |mad: &Partial| {
        mad.get(MadHeader::ATTR_ID).is_none_or(|id| id == PortInfo::ID)
            && (event != Event::AlreadyActive
                || mad.view().status() == Status::from(StatusCode::InvalidValue))
    };
    let Some(response) = queue.near(message.stamp.time).find(|it| {
        it.role == Role::ErrorStatus { is_closed: false }
            && it.draft.mad.as_deref().is_some_and(is_meant)
    }) else {
        return false;
    };
    response.role = Role::ErrorStatus { is_closed: true };
    if event == Event::AlreadyActive {
        response.draft.event = event;
    }
    true
}
