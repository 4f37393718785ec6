//! The private data of NVMe over Fabrics, which is little-endian.
//!
//! Only a REQ says which service a connection is for. So [`read`] must be told whether the REQ of a
//! REP or a REJ was one that [`opens`] a connection of NVMe's.
//!
//! ```
//! use mad_codec::ib::cm::nvme::{self, NvmeReject, NvmeStatus};
//! use mad_codec::ib::cm::{CmRej, RejectReason};
//! use mad_codec::{Mad, MadView, Method};
//!
//! let mut reject = CmRej { reason: RejectReason::ConsumerReject, ..CmRej::default() };
//! reject.private_data.0[..4].copy_from_slice(&[0, 0, 6, 0]);
//! let bytes = Mad::request(Method::Send, &reject)?.encode()?;
//!
//! let data = nvme::read(&MadView::new(&bytes)?, true).unwrap();
//! assert_eq!(data.get(NvmeReject::STATUS), Some(NvmeStatus::NoResources));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use super::{CmMessage, CmRej, CmRep, CmReq, IpHeader, RejectReason, ip_header};
use crate::declare::*;
use crate::ib::common::PortSpace;
use crate::layout::{Table, View, is_zero};
use crate::{Attribute, MadView, Protocol};

/// The port that NVMe over Fabrics is assigned.
pub const PORT: u16 = 4420;

/// The three forms of the layer `nvme`.
pub const TABLES: &[&Table] = &[NvmeRequest::TABLE, NvmeReply::TABLE, NvmeReject::TABLE];

/// NVMe over Fabrics, in the private data. A host asks for a queue.
#[deku_layout(bytes = 32, name = "nvme")]
#[deku(endian = "little", bit_order = "lsb")]
pub struct NvmeRequest {
    /// Format of this data, which is 0.
    pub format: u16,
    /// The queue. 0 is the admin queue, and the others are for I/O.
    #[layout(summary = "queue")]
    pub qid: u16,
    /// Entries in the host's receive queue.
    #[layout(summary)]
    pub hrqsize: u16,
    /// Entries in the host's send queue, less one.
    #[layout(summary)]
    pub hsqsize: u16,
    /// The controller that an I/O queue is for. Older hosts leave it 0.
    #[layout(summary = "controller", nonzero)]
    pub cntlid: u16,
    pub reserved_10: Bytes<22>,
}

/// NVMe over Fabrics, in the private data. A target grants a queue.
#[deku_layout(bytes = 32, name = "nvme")]
#[deku(endian = "little", bit_order = "lsb")]
pub struct NvmeReply {
    /// Format of this data, which is 0.
    pub format: u16,
    /// Entries in the controller's receive queue.
    #[layout(summary)]
    pub crqsize: u16,
    pub reserved_4: Bytes<28>,
}

/// NVMe over Fabrics, in the private data. A target refuses a queue.
#[deku_layout(bytes = 4, name = "nvme")]
#[deku(endian = "little", bit_order = "lsb")]
pub struct NvmeReject {
    /// Format of this data, which is 0.
    pub format: u16,
    /// Why the target refused. Linux logs it as "nvme status".
    #[layout(summary, numbered)]
    pub status: NvmeStatus,
}

codes! {
    /// Why an NVMe target refused a connection.
    pub enum NvmeStatus: u16 {
        /// The request's private data is too short.
        InvalidLength = 1 => "invalid length",
        /// Its format is not known.
        InvalidFormat = 2 => "invalid record format",
        /// The queue is not allowed.
        InvalidQid = 3 => "invalid queue ID",
        /// The host's send queue is too large.
        InvalidHsqsize = 4 => "invalid size of the host's send queue",
        /// The size of the host's receive queue is refused.
        InvalidHrqsize = 5 => "invalid size of the host's receive queue",
        /// The target could not set up the queue.
        NoResources = 6 => "resource not found",
        /// The depth for inbound RDMA reads is refused.
        InvalidIrd = 7 => "invalid IRD",
        /// The depth for outbound RDMA reads is refused.
        InvalidOrd = 8 => "invalid ORD",
        /// No controller has this ID.
        InvalidCntlid = 9 => "invalid controller ID",
    }
}

/// NVMe's layout for this REQ, REP or REJ, laid over the private data whatever that holds. A REQ
/// has it after its [`IpHeader`], and so not without one.
#[inline]
pub fn placed<'a>(mad: &MadView<'a>) -> Option<View<'a>> {
    (mad.protocol() == Protocol::CommMgt).then(|| place(mad))?
}

fn place<'a>(mad: &MadView<'a>) -> Option<View<'a>> {
    let data = mad.data();
    let (table, start) = match mad.attr_id() {
        CmReq::ID => {
            let start = CmReq::PRIVATE_DATA.offset() / 8;
            let has_header = ip_header::starts(CmReq::SERVICE_ID.read(data)?, data.get(start..)?);
            has_header.then_some((NvmeRequest::TABLE, start + IpHeader::LEN))?
        }
        CmRep::ID => (NvmeReply::TABLE, CmRep::PRIVATE_DATA.offset() / 8),
        CmRej::ID => (NvmeReject::TABLE, CmRej::PRIVATE_DATA.offset() / 8),
        _ => return None,
    };
    let range = mad.data_range();
    let view = View::at(table, &mad.bytes()[..range.end], range.start + start);
    view.check_len().is_ok().then_some(view.with_given(mad.given()))
}

/// Whether `mad` is a REQ for NVMe over Fabrics: one to its [`PORT`], or one to another port whose
/// private data has just the shape of a host's request.
pub fn opens(mad: &MadView<'_>) -> bool {
    let is_request = mad.protocol() == Protocol::CommMgt && mad.attr_id() == CmReq::ID;
    let has_shape = |view: View<'_>| {
        // Both sizes give one depth, which one counts from 1 and the other from 0.
        view.decode::<NvmeRequest>().is_ok_and(|request| {
            request.format == 0
                && request.hsqsize > 0
                && request.hsqsize.checked_add(1) == Some(request.hrqsize)
        }) && is_alone(&view)
    };
    match CmReq::SERVICE_ID.read(mad.data()).filter(|_| is_request).and_then(|id| id.port()) {
        Some((PortSpace::Tcp, port)) => port == PORT || place(mad).is_some_and(has_shape),
        _ => false,
    }
}

/// NVMe's data in `mad`, if it has any. `is_opened` says whether the REQ of its connection was
/// NVMe's, and a REQ itself does not need it. Nor does a REJ of whose private data the status is
/// [given](MadView::given) and the rest is not: its source, such as a log, has read it as NVMe's.
#[inline]
pub fn read<'a>(mad: &MadView<'a>, is_opened: bool) -> Option<View<'a>> {
    placed(mad).filter(|view| holds(mad, view, is_opened))
}

fn holds(mad: &MadView<'_>, view: &View<'_>, is_opened: bool) -> bool {
    let is_expected = match mad.attr_id() {
        CmReq::ID => opens(mad),
        // Any other reject is the connection manager's own, or the host's.
        CmRej::ID => {
            let rest = view.range().end..mad.bytes().len();
            let is_named = view.get(NvmeReject::STATUS).is_some() && !mad.given().has_bytes(rest);
            (is_opened || is_named)
                && CmRej::REASON.read(mad.data()) == Some(RejectReason::ConsumerReject)
                && CmRej::MESSAGE_REJECTED.read(mad.data()) != Some(CmMessage::Rep)
        }
        _ => is_opened,
    };
    // All three start with the format.
    is_expected && NvmeReject::FORMAT.read(view.bytes()) == Some(0) && !is_zero(view.bytes())
}

/// Whether the private data is zero in the reserved bytes of this view, and after it.
pub fn is_alone(view: &View<'_>) -> bool {
    view.items().all(|item| !item.field.reserved) && is_zero(&view.room()[view.bytes().len()..])
}
