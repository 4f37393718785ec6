//! Frames that hold no packet, but something that the capture or its program was told.
//! `docs/capturing.md` has their format.

use mad_codec::link::ErfType;
use mad_codec::{Layout, MadHeader, MadView, Method, MgmtClass};

use crate::link::{Content, Link, erf};
use crate::{Evidence, Frame, LinkType, Timestamp};

/// The tags of an ERF provenance record. Endace has given the last one no meaning.
const INFO_SECTION: u16 = 0xff06;
const COMMENT: u16 = 1;
const DETAILS: u16 = 0x6d64;

/// The comment tells both Wireshark's user and this code which mark it is.
const TIMEOUT_COMMENT: &[u8] = b"maddump: a send timed out";
const END_COMMENT: &[u8] = b"maddump: the recording ends";
const DROPPED_COMMENT: &[u8] = b"maddump: packets were dropped";
const STOP_COMMENT: &[u8] = b"maddump: the capture stops";

/// What a recording states between its packets. It holds at the time of its frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// The sender was told that a send got no response, after any resends by the kernel.
    Timeout(Timeout),
    /// The input ended. The frames since the previous such mark are the whole of a recording.
    End {
        /// Messages, timeouts among them, that could not be recorded.
        dropped: u64,
    },
    /// Something was lost about here.
    Dropped {
        /// Above the kernel these are messages. In it they are trace events, of which a MAD takes
        /// one or more.
        count: u64,
    },
    /// A capture of a host stopped. Unlike at an [`End`](Self::End), the programs carry on.
    Stop,
}

/// A send that timed out. Linux hands back only its base header, and ibsim not its receiver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timeout {
    /// The sender's LID.
    pub source: u32,
    header: [u8; MadHeader::LEN],
}

/// What a send has in common with its [`Timeout`]. Frame numbers would not survive a merge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SendId {
    class: MgmtClass,
    method: Method,
    /// The kernel owns the upper half.
    tid: u32,
    attr_id: u16,
    attr_mod: u32,
}

impl SendId {
    /// That of a MAD.
    #[inline]
    pub fn of(mad: &MadView) -> Self {
        let (class, method, tid) = (mad.class(), mad.method(), mad.tid() as u32);
        Self { class, method, tid, attr_id: mad.attr_id(), attr_mod: mad.attr_mod() }
    }
}

impl Timeout {
    /// The timeout of `mad`, unless that is shorter than a base header.
    pub fn new(source: u32, mad: &[u8]) -> Option<Self> {
        let mut header = [0; MadHeader::LEN];
        // So that a scrubbed mark has no stale bytes.
        MadHeader { additional_status: 0, ..MadHeader::decode(mad).ok()? }
            .encode_into(&mut header)
            .ok()?;
        Some(Self { source, header })
    }

    /// The base header of what was sent.
    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// It is about the latest send before it with this identity.
    pub fn send_id(&self) -> SendId {
        SendId::of(&MadView::lenient(&self.header))
    }
}

impl Mark {
    /// The mark that a frame holds, if it does.
    #[inline]
    pub fn of(frame: &Frame, link: &Link) -> Option<Self> {
        let may_be_mark = matches!(link.content, Content::Erf(ErfType::Metadata));
        may_be_mark.then(|| Self::parse(link.packet(frame.data)))?
    }

    fn parse(mut tags: &[u8]) -> Option<Self> {
        take_tag(&mut tags, INFO_SECTION)?;
        let comment = take_tag(&mut tags, COMMENT)?;
        let details = take_tag(&mut tags, DETAILS)?;
        let count = || details.first_chunk().copied().map(u64::from_be_bytes);
        match comment {
            TIMEOUT_COMMENT => {
                let (source, header) = details.split_first_chunk()?;
                Timeout::new(u32::from_be_bytes(*source), header).map(Self::Timeout)
            }
            END_COMMENT => Some(Self::End { dropped: count()? }),
            DROPPED_COMMENT => Some(Self::Dropped { count: count()? }),
            STOP_COMMENT => Some(Self::Stop),
            _ => None,
        }
    }

    /// Builds the mark's frame in `buffer`, which it clears first. The frame's number is 0.
    pub fn frame<'a>(&self, time: Timestamp, buffer: &'a mut Vec<u8>) -> Frame<'a> {
        let (comment, details) = match self {
            Self::Timeout(Timeout { source, header }) => {
                (TIMEOUT_COMMENT, [&source.to_be_bytes()[..], header].concat())
            }
            Self::End { dropped } => (END_COMMENT, dropped.to_be_bytes().into()),
            Self::Dropped { count } => (DROPPED_COMMENT, count.to_be_bytes().into()),
            Self::Stop => (STOP_COMMENT, Vec::new()),
        };
        provenance(&[(COMMENT, comment), (DETAILS, &details)], time, buffer)
    }
}

/// A frame for an event of a log that has no MAD. Its comment is for Wireshark's user.
pub(crate) fn logged_event(time: Timestamp, buffer: &mut Vec<u8>) -> Frame<'_> {
    provenance(&[(COMMENT, b"maddump: an event of a log")], time, buffer)
}

fn provenance<'a>(tags: &[(u16, &[u8])], time: Timestamp, buffer: &'a mut Vec<u8>) -> Frame<'a> {
    let tags_len: usize =
        tags.iter().map(|(_, value)| TAG_HEADER_LEN + value.len().next_multiple_of(4)).sum();
    // A section starts with its number, which is none here, and its length with that start.
    let len = 2 * TAG_HEADER_LEN + tags_len;
    buffer.clear();
    erf::push_header(buffer, time, ErfType::Metadata, len, len).expect("a mark is short");
    push_tag(INFO_SECTION, [0, len as u16].map(u16::to_be_bytes).as_flattened(), buffer);
    tags.iter().for_each(|&(code, value)| push_tag(code, value, buffer));
    Frame {
        number: 0,
        time,
        link_type: LinkType::ERF,
        original_len: buffer.len() as u32,
        data: buffer,
        evidence: Evidence::RECORDED,
    }
}

/// A tag is its code, its length, and a value that is padded to four bytes.
const TAG_HEADER_LEN: usize = 4;

fn push_tag(code: u16, value: &[u8], out: &mut Vec<u8>) {
    out.extend([code, value.len() as u16].map(u16::to_be_bytes).as_flattened());
    out.extend(value);
    out.resize(out.len().next_multiple_of(4), 0);
}

fn take_tag<'a>(tags: &mut &'a [u8], code: u16) -> Option<&'a [u8]> {
    let (len, rest) = tags.strip_prefix(&code.to_be_bytes())?.split_first_chunk()?;
    let len = usize::from(u16::from_be_bytes(*len));
    *tags = rest.get(len.next_multiple_of(4)..)?;
    Some(&rest[..len])
}
