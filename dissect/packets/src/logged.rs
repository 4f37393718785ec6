//! What a log says of an event, besides the fields of its MAD. It follows the packet in the frame's
//! ERF record, so it lasts through `-w`. `docs/logs.md` has the format.

use mad_codec::layout::Given;
use mad_codec::{Guid, MAD_LEN};
use nom::Parser;
use nom::bytes::complete::take;
use nom::multi::length_data;
use nom::number::complete::{be_u16, be_u64, u8};

use crate::link::{Link, erf};
use crate::{Frame, Vantage};

/// A longer text is cut, so that every entry fits in an ERF record.
const MAX_TEXT_LEN: usize = 1024;

/// One event of a log. A text that the log does not give is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// What happened.
    pub event: Event,
    /// Its first line, from 1.
    pub line: u64,
    /// How often the request was sent, or 0 if the log does not say.
    pub tries: u8,
    /// The port that it is about.
    pub port_guid: Option<Guid>,
    /// Its time, as the log has it.
    pub time: &'a str,
    /// OpenSM's number for the error, such as `3113`.
    pub code: &'a str,
    /// The description of the port's node.
    pub node: &'a str,
    /// What else the log says, without any key.
    pub text: &'a str,
}

macro_rules! events {
    ($($(#[$attribute:meta])* $event:ident = $number:literal $name:literal: $meaning:literal,)*) => {
        /// The kinds of event. The first five come with a MAD, and an error may.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Event {
            $($(#[$attribute])* #[doc = $meaning] $event = $number,)*
        }

        impl Event {
            /// As the field `log.event` has it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$event => $name,)*
                }
            }

            /// What it means, in a sentence or two.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$event => $meaning,)*
                }
            }

            fn numbered(number: u8) -> Option<Self> {
                match number {
                    $($number => Some(Self::$event),)*
                    _ => None,
                }
            }
        }
    };
}

// Captures store these numbers, so they must not change.
events! {
    #[default]
    Seen = 0 "seen": "A MAD was sent or received, and the log need not show its answer.",
    Dumped = 1 "dumped": "An SMP passed, in a log that dumps them all and so shows the answers too.",
    Unanswered = 2 "unanswered": "The sender gave up waiting for an answer.",
    Refused = 3 "refused": "A request was refused, with a status that the log does not give.",
    AlreadyActive = 4 "already active": "A port refused to become Active because it was, which is no fault.",
    Error = 5 "error": "Something else failed.",
    Started = 6 "started": "The subnet manager started.",
    Discovering = 7 "discovering": "The subnet manager is looking for others, to settle which is master.",
    Standby = 8 "standby": "The subnet manager left the subnet to another, which it now polls.",
    Master = 9 "master": "The subnet manager took charge of the subnet.",
    Inactive = 10 "inactive": "The subnet manager was told to stop managing.",
    SubnetUp = 11 "subnet up": "The subnet manager has configured all that it could reach. It says so after each full sweep.",
    Exiting = 12 "exiting": "The subnet manager ended.",
    PortRemoved = 13 "port removed": "The subnet manager no longer reaches a port.",
    PortFound = 14 "port found": "The subnet manager found a port that it did not know, or had lost.",
}

impl<'a> Entry<'a> {
    /// The entry of a frame that is from a log.
    #[inline]
    pub fn of(frame: &Frame<'a>, link: &Link) -> Option<Self> {
        (frame.evidence.vantage == Vantage::Log).then(|| Self::parse(link.trailer(frame.data)))?
    }

    #[cold]
    fn parse(trailer: &'a [u8]) -> Option<Self> {
        let text = || length_data(be_u16).map_res(str::from_utf8);
        let parsed: nom::IResult<_, _, ()> =
            (take(MAD_LEN), u8, u8, be_u64, be_u64, text(), text(), text(), text()).parse(trailer);
        let (_, (_mask, event, tries, line, guid, time, code, node, text)) = parsed.ok()?;
        // An event of a later release may be a failure.
        let event = Event::numbered(event).unwrap_or(Event::Error);
        let port_guid = (guid != 0).then_some(Guid(guid));
        Some(Self { event, line, tries, port_guid, time, code, node, text })
    }

    /// Adds the entry to the ERF `record` of a frame, whose MAD has the bits in `mask`.
    pub(crate) fn attach(&self, mask: &[u8; MAD_LEN], frame: &Frame, record: &mut Vec<u8>) {
        let Self { event, line, tries, port_guid, time, code, node, text } = *self;
        record.extend(mask);
        record.extend([event as u8, tries]);
        record.extend(line.to_be_bytes());
        record.extend(port_guid.map_or(0, |guid| guid.0).to_be_bytes());
        for text in [time, code, node, text] {
            let len = (0..=text.len().min(MAX_TEXT_LEN)).rfind(|&len| text.is_char_boundary(len));
            let len = len.unwrap_or_default();
            record.extend((len as u16).to_be_bytes());
            record.extend(&text.as_bytes()[..len]);
        }
        erf::mark_as_logged(record, frame.evidence);
    }
}

/// The bits that a frame's `trailer` gives of its MAD.
#[cold]
pub(crate) fn given(trailer: &[u8]) -> Given<'_> {
    Given::only(trailer.first_chunk().unwrap_or(&[0; MAD_LEN]))
}
