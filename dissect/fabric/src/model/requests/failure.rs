//! The ways in which a response says no.

use std::fmt;

use mad_codec::ib::cm::{AlternatePathStatus, CmApr, CmRej, CmSidrRep, RejectReason, SidrStatus};
use mad_codec::layout::View;
use mad_codec::{Attribute, MadView, Protocol, Status};

/// How a response says no. The CM does so in the body of a message, and not in its status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Failure {
    Status(Status),
    Connection(RejectReason),
    /// A REJ that the capture cut off before its reason.
    CutRejection,
    Lookup(SidrStatus),
    AlternatePath(AlternatePathStatus),
}

impl Failure {
    #[inline]
    pub(super) fn of(mad: &MadView) -> Option<Self> {
        if !mad.status().is_success() {
            return Some(Self::Status(mad.status()));
        }
        if mad.protocol() == Protocol::CommMgt && mad.attr_id() == CmRej::ID {
            let reason = cm_message(mad).and_then(|message| message.get(CmRej::REASON));
            return Some(reason.map_or(Self::CutRejection, Self::Connection));
        }
        let message = cm_message(mad)?;
        let lookup = message.get(CmSidrRep::STATUS).filter(|&it| it != SidrStatus::Success);
        let path = message.get(CmApr::STATUS).filter(|&it| it != AlternatePathStatus::Success);
        lookup.map(Self::Lookup).or(path.map(Self::AlternatePath))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(f, "status {status}"),
            Self::Connection(reason) => write!(f, "{reason} (reason {})", u16::from(reason)),
            Self::CutRejection => f.write_str("the capture cut off the reason"),
            Self::Lookup(status) => write!(f, "{status} (status {})", u8::from(status)),
            Self::AlternatePath(status) => write!(f, "{status} (status {})", u8::from(status)),
        }
    }
}

pub(super) fn cm_message<'a>(mad: &MadView<'a>) -> Option<View<'a>> {
    (mad.protocol() == Protocol::CommMgt).then(|| mad.placed_attribute()?.views().next())?
}
