//! Service ID resolution: finding the queue pair of a datagram service.

use super::{IpHeader, ip_header};
use crate::declare::*;
use crate::ib::common::ServiceId;

/// Asks which queue pair offers a datagram service.
#[deku_layout(bytes = 232)]
pub struct CmSidrReq {
    /// Chosen by the sender, and repeated in the reply.
    #[layout(hex, summary = "request")]
    pub request_id: u32,
    /// Partition in which the service is wanted.
    pub p_key: PKey,
    pub reserved_6: u16,
    /// The service.
    #[layout(summary = "service")]
    pub service_id: ServiceId,
    /// The application's data, after the IP header if there is one.
    #[layout(holds = IP_HEADER)]
    pub private_data: Bytes<216>,
}

const IP_HEADER: Choice = Choice::layouts(&[IpHeader::TABLE], |req| {
    let private_data = req.get(CmSidrReq::PRIVATE_DATA)?;
    ip_header::starts(req.get(CmSidrReq::SERVICE_ID)?, &private_data.0).then_some(IpHeader::TABLE)
});

/// Gives the queue pair of a datagram service.
#[deku_layout(bytes = 232)]
pub struct CmSidrRep {
    /// ID of the request.
    #[layout(hex, summary = "request")]
    pub request_id: u32,
    /// Whether the service was found.
    #[layout(summary = "status", numbered)]
    pub status: SidrStatus,
    /// Bytes of additional information.
    pub additional_info_length: u8,
    /// First two bytes of the OUI of the vendor whose enhanced connection options are in the
    /// attribute modifier.
    #[layout(hex)]
    pub vendor_id_high: u16,
    /// Queue pair of the service.
    #[deku(bits = 24)]
    #[layout(summary = "QP", nonzero)]
    pub qpn: Qpn,
    /// Third byte of that OUI.
    #[layout(hex)]
    pub vendor_id_low: u8,
    /// The service.
    pub service_id: ServiceId,
    /// Q_Key of the queue pair.
    pub q_key: QKey,
    /// Depends on the status. A redirect has a ClassPortInfo.
    pub additional_info: Bytes<72>,
    /// The application's data.
    pub private_data: Bytes<136>,
}

codes! {
    /// Outcome of a service ID resolution.
    pub enum SidrStatus: u8 {
        /// The queue pair and Q_Key are valid.
        Success = 0 => "success",
        /// Nothing listens on this service or port.
        UnsupportedServiceId = 1 => "service ID not supported",
        /// The application refused.
        Rejected = 2 => "rejected",
        /// No queue pair is free.
        NoQp = 3 => "no QP available",
        /// Ask where the additional information says.
        Redirect = 4 => "redirect",
        /// This version of the protocol is not supported.
        UnsupportedClassVersion = 5 => "unsupported class version",
    }
}
