//! Records of services and subscriptions.

use crate::declare::*;
use crate::ib::common::{InformInfo, ServiceId};

/// A service that a port advertises.
#[deku_layout(bytes = 176)]
pub struct ServiceRecord {
    /// ID with which to connect to it.
    #[layout(summary = "service")]
    pub service_id: ServiceId,
    /// Port that offers it.
    #[layout(summary = "at", nonzero)]
    pub service_gid: Gid,
    /// Partition in which it is offered.
    pub service_p_key: PKey,
    pub reserved_26: u16,
    /// Seconds until the record lapses, or all ones for never.
    pub service_lease: u32,
    /// Authorises the use of the name.
    pub service_key: ServiceKey,
    /// Name of the service.
    #[layout(summary = "")]
    pub service_name: Text<64>,
    /// The service's own data, in bytes.
    #[layout(hex, components = 16, sensitive = Opaque)]
    pub service_data8: [u8; 16],
    /// The service's own data, in 16-bit words.
    #[layout(hex, components = 8, sensitive = Opaque)]
    pub service_data16: [u16; 8],
    /// The service's own data, in 32-bit words.
    #[layout(hex, components = 4, sensitive = Opaque)]
    pub service_data32: [u32; 4],
    /// The service's own data, in 64-bit words.
    #[layout(hex, components = 2, sensitive = Opaque)]
    pub service_data64: [u64; 2],
}

/// The key that is needed to advertise a service under a name.
#[deku_layout(bytes = 80)]
pub struct ServiceAssociationRecord {
    /// The key.
    pub service_key: ServiceKey,
    /// Name of the service.
    #[layout(summary = "")]
    pub service_name: Text<64>,
}

/// A subscription to notices.
#[deku_layout(bytes = 60)]
pub struct InformInfoRecord {
    /// Port that subscribed.
    #[layout(summary = "")]
    pub subscriber_gid: Gid,
    /// Tells the port's subscriptions apart.
    pub enumeration: u16,
    pub reserved_18: Bytes<6>,
    /// What it subscribed to.
    #[layout(summary = "")]
    pub inform_info: InformInfo,
}
