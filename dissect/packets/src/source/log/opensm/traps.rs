//! Traps. OpenSM logs one when it arrives, and again with other fields when it passes it on.

use mad_codec::ib::common::{BadKey, BadMKey, Notice, PortThreshold, SwitchBadPKey, TrapNumber};
use mad_codec::{Attribute, Guid, Lid, MadHeader, Method, Protocol};

use super::Message;
use crate::logged::Event;
use crate::source::log::draft::*;
use crate::source::log::queue::{Queue, Role, Waiting};
use crate::source::log::scan::{self, after, between};

type Fields = &'static [(&'static str, Place)];

const IS_GENERIC: Place = place!(Notice::IS_GENERIC);
const NUMBER: Place = place!(Notice::TRAP_NUMBER);
const DETAILS: Place = place!(Notice::DATA_DETAILS);

/// A vendor's notice has its vendor and device where a generic one has its producer and number.
const NOTICE: Fields = &[
    (" type:", place!(Notice::TYPE)),
    (" num:", NUMBER),
    (" Producer:", place!(Notice::PRODUCER_TYPE)),
    (" vend:", place!(Notice::PRODUCER_TYPE)),
    (" dev:", NUMBER),
];

/// What OpenSM calls the traps of nodes, where it leaves out their numbers.
const NAMES: &[(&str, u16)] = &[
    ("Link state change", 128),
    ("Local Link integrity", 129),
    ("Excessive Buffer Overrun", 130),
    ("Flow Control Update", 131),
    ("CapabilityMask", 144),
    ("System Image GUID", 145),
    ("Bad M_Key", 256),
    ("Bad P_Key (switch", 259),
    ("Bad P_Key", 257),
    ("Bad Q_Key", 258),
];

fn details(number: u16) -> Fields {
    match number {
        129..=131 => const { &[("ort ", place!(PortThreshold::PORT))] },
        256 => {
            const {
                &[
                    ("Method ", place!(BadMKey::METHOD)),
                    ("Attribute ", place!(BadMKey::ATTR_ID)),
                    ("AttrMod ", place!(BadMKey::ATTR_MOD)),
                    (", M_Key ", place!(BadMKey::M_KEY)),
                ]
            }
        }
        // One of its two messages has only 12 bits of the sender's queue pair, so that is left out.
        257 | 258 => {
            const {
                &[
                    ("_Key", place!(BadKey::KEY)),
                    ("LID1", place!(BadKey::SLID)),
                    ("LID2", place!(BadKey::DLID)),
                    (" SL", place!(BadKey::SL)),
                    ("QP2", place!(BadKey::DEST_QP)),
                ]
            }
        }
        // OpenSM reads this trap's P_Key from the place that it has in trap 257.
        259 => {
            const {
                &[
                    (" port ", place!(SwitchBadPKey::PORT)),
                    ("data_valid ", place!(SwitchBadPKey::DATA_VALID)),
                    ("LID1", place!(SwitchBadPKey::SLID)),
                    ("LID2", place!(SwitchBadPKey::DLID)),
                ]
            }
        }
        _ => &[],
    }
}

/// Says whether the message was about a trap.
pub(super) fn take(message: &Message, queue: &mut Queue) -> bool {
    let text = &*message.text;
    if !scan::has(text, " Notice ") && !scan::has(text, "_Key:") {
        return false;
    }
    if let Some(words) = after(text, "Received ").filter(|it| scan::has(it, " Notice type:")) {
        received(message, words, queue);
    } else if let Some(words) = after(text, "Reporting ").filter(|it| scan::has(it, " Notice ")) {
        reported(message, words, queue);
    } else if let Some(words) = after(text, "Bad ").filter(|it| scan::has(it, " from LID1:")) {
        let mut mad = trap(Some(if words.starts_with('P') { 257 } else { 258 }));
        set_details(&mut mad, words);
        amend(message, Draft::of_mad(&message.stamp, Event::Seen, mad), false, queue);
    } else {
        return false;
    }
    true
}

/// The dump of a TrapRepress has no LID. It goes to where its trap came from.
pub(super) fn address_repress(message: &Message, mad: &mut Partial, queue: &mut Queue) {
    if mad.get(MadHeader::METHOD) == Some(Method::TrapRepress) {
        let traps =
            queue.near(message.stamp.time).filter(|it| matches!(it.role, Role::Trap { .. }));
        let trap =
            traps.filter_map(|it| it.draft.mad.as_ref()).rfind(|it| it.own_tid() == mad.own_tid());
        mad.destination = trap.and_then(|trap| trap.source);
    }
}

fn trap(number: Option<u16>) -> Partial {
    // The class is that of an SMP as a rule, but other agents send traps too.
    let mut mad = Partial::like(Protocol::Subn, Method::Trap);
    mad.set(METHOD, u8::from(Method::Trap));
    mad.set(ATTR_ID, Notice::ID);
    if let Some(number) = number {
        let start = mad.view().data_offset();
        mad.set(IS_GENERIC.from(start), true);
        mad.set(NUMBER.from(start), number);
    }
    mad
}

fn numbered(words: &str) -> Partial {
    let mut mad = trap(None);
    let start = mad.view().data_offset();
    mad.set(IS_GENERIC.from(start), words.starts_with("Generic"));
    mad.scan(words, start, NOTICE);
    mad
}

fn number(mad: &Partial) -> Option<u16> {
    let notice = mad.view().placed_attribute()?.views().next()?;
    notice
        .get(Notice::TRAP_NUMBER)
        .filter(|_| notice.get(Notice::IS_GENERIC) == Some(true))
        .map(u16::from)
}

fn set_details(mad: &mut Partial, words: &str) {
    let start = DETAILS.from(mad.view().data_offset()).start();
    mad.scan(words, start, number(mad).map_or(&[], details));
}

/// `Generic Notice type:1 num:131 (…) Producer:2 (Switch) from LID:12 Port 3 TID:0x0000000000000007`
fn received(message: &Message, words: &str, queue: &mut Queue) {
    let mut mad = numbered(words);
    let tail = after(words, "from LID").unwrap_or_default();
    mad.source =
        scan::number(tail).and_then(|lid| lid.try_into().ok()).filter(|&lid| lid != 0).map(Lid);
    mad.scan(tail, 0, &[("TID:", TID)]);
    set_details(&mut mad, tail);
    let role = Role::Trap { is_closed: false };
    let is_dump = |it: &&mut Waiting| {
        let method = it.draft.mad.as_ref().and_then(|own| own.get(MadHeader::METHOD));
        it.role == Role::Dump && method == Some(Method::Trap) && it.may_be(&mad)
    };
    let dump = queue.near(message.stamp.time).find(is_dump);
    let draft = Draft::of_mad(&message.stamp, Event::Seen, mad);
    match dump {
        Some(dump) => {
            (dump.role, dump.thread) = (role, message.thread);
            dump.draft.add(draft);
        }
        None => queue.push(draft, role, message.thread),
    }
}

/// `Urgent Notice "Link state change" from switch LID 2, GUID 0x0000000000200001`, or as [`received`].
fn reported(message: &Message, words: &str, queue: &mut Queue) {
    let mut mad = match between(words, "\"", "\"") {
        Some(name) => match NAMES.iter().find(|(own, _)| name.starts_with(own)) {
            Some(&(_, number)) => trap(Some(number)),
            None => return,
        },
        None => numbered(words),
    };
    // The manager raises the events of ports, groups and paths itself, and may send them to nobody.
    if number(&mad).is_some_and(|number| number < u16::from(TrapNumber::LinkStateChanged)) {
        return;
    }
    let tail = after(words, " from ").and_then(|it| after(it, "LID")).unwrap_or_default();
    let issuer = place!(mad.view().data_offset(), Notice::ISSUER_LID);
    scan::number(tail).inspect(|&lid| mad.set(issuer, lid));
    set_details(&mut mad, tail);
    let guid = after(tail, " GID:").and_then(scan::gid).map(|gid| gid.guid());
    let port_guid = scan::number_after(tail, " GUID ").map(Guid).or(guid);
    amend(
        message,
        Draft { port_guid, ..Draft::of_mad(&message.stamp, Event::Seen, mad) },
        true,
        queue,
    );
}

/// Adds to the trap that the thread is at, or starts one.
fn amend(message: &Message, draft: Draft, is_closed: bool, queue: &mut Queue) {
    let number_of = |draft: &Draft| draft.mad.as_deref().and_then(number);
    let open = queue.near(message.stamp.time).rfind(|it| {
        (it.thread, it.role) == (message.thread, Role::Trap { is_closed: false })
            && number_of(&it.draft) == number_of(&draft)
    });
    match open {
        Some(trap) => {
            trap.role = Role::Trap { is_closed };
            trap.draft.add(draft);
        }
        None => queue.push(draft, Role::Trap { is_closed }, message.thread),
    }
}
