//! IP addressing, as the RDMA connection manager adds it to a request.

use crate::declare::*;
use crate::ib::common::ServiceId;

/// The IP addresses of a connection. The destination port is in the service ID.
#[deku_layout(bytes = 36)]
pub struct IpHeader {
    /// Major version of this header, which is 0.
    #[deku(bits = 4)]
    pub major_version: u8,
    /// Minor version of this header.
    #[deku(bits = 4)]
    pub minor_version: u8,
    /// 4 or 6.
    #[deku(bits = 4)]
    pub ip_version: u8,
    #[deku(bits = 4)]
    pub reserved_1: u8,
    /// The sender's port.
    #[layout(summary = "from port")]
    pub source_port: u16,
    /// The sender's address.
    #[layout(summary = "of")]
    pub source_ip: IpAddress,
    /// The address that it connects to.
    #[layout(summary = "to")]
    pub dest_ip: IpAddress,
}

/// Whether a request's private data starts with an [`IpHeader`].
///
/// The service ID alone does not tell: with native InfiniBand addresses there is no header.
pub(super) fn starts(service_id: ServiceId, private_data: &[u8]) -> bool {
    service_id.port().is_some()
        && matches!(private_data, [0x00..=0x0f, ip, ..] if matches!(ip >> 4, 4 | 6))
}
