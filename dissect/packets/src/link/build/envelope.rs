//! Everything about a frame that its MAD does not say.

use std::fmt;

use mad_codec::{Gid, Lid, MadHeader, MadView, MgmtClass, PKey, QKey};

use crate::link::{Address, GSI_QP, MANAGEMENT_VL, SMI_QP};

/// The form of a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// As ibdump writes it. The addresses are LIDs.
    InfiniBand,
    /// On Ethernet. The addresses are GIDs.
    RoceV1,
    /// On Ethernet. The addresses are both IPv4 or both IPv6.
    RoceV2,
    /// As opapacketcapture writes it. The addresses are LIDs of 16 bits.
    Opa9b,
    /// As opapacketcapture writes it. The addresses are LIDs of 24 bits.
    Opa16b,
}

impl fmt::Display for Framing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InfiniBand => "InfiniBand",
            Self::RoceV1 => "RoCEv1",
            Self::RoceV2 => "RoCEv2",
            Self::Opa9b => "Omni-Path 9B",
            Self::Opa16b => "Omni-Path 16B",
        })
    }
}

/// The fields of a GRH that its sender chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GlobalRoute {
    /// The sender's GID.
    pub sgid: Gid,
    /// The receiver's GID.
    pub dgid: Gid,
    /// The class of service between subnets.
    pub traffic_class: u8,
    /// Marks packets that must stay in order.
    pub flow_label: u32,
    /// How many routers the packet may pass.
    pub hop_limit: u8,
}

impl GlobalRoute {
    /// A route within one subnet.
    pub fn new(sgid: Gid, dgid: Gid) -> Self {
        Self { sgid, dgid, traffic_class: 0, flow_label: 0, hop_limit: 0 }
    }
}

/// How a MAD travels. Start from [`Envelope::for_mad`], and change what is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Envelope {
    /// Which link headers the frame has.
    pub framing: Framing,
    /// The sender.
    pub source: Address,
    /// The receiver.
    pub destination: Address,
    /// Adds a GRH on InfiniBand and Omni-Path. RoCEv1 takes all but the GIDs from it.
    pub route: Option<GlobalRoute>,
    /// The service level.
    pub sl: u8,
    /// The virtual lane, which on Omni-Path is also the service channel.
    pub vl: u8,
    /// The partition key.
    pub p_key: u16,
    /// The sender's queue pair.
    pub source_qp: u32,
    /// The receiver's queue pair.
    pub dest_qp: u32,
    /// The key that the receiving queue pair checks.
    pub q_key: u32,
    /// The packet sequence number.
    pub psn: u32,
    /// Whether the capturing port received the packet. Only Omni-Path's frames say so.
    pub received: bool,
    /// The number of the capturing port. Only Omni-Path's frames give it.
    pub port: u8,
}

impl Envelope {
    /// What the MAD's version, class and method imply. A request goes from LID 1 to LID 2 and a
    /// response comes back, so that they pair; a directed route has the permissive LID at both ends.
    pub fn for_mad(mad: &[u8]) -> Self {
        let mad = MadView::lenient(mad);
        let is_smp = mad.class().is_subnet_management();
        let (source, destination) = match (mad.class(), mad.is_response()) {
            (MgmtClass::SubnDirected, _) => (Lid::PERMISSIVE.0, Lid::PERMISSIVE.0),
            (_, false) => (1, 2),
            (_, true) => (2, 1),
        };
        let qp = if is_smp { SMI_QP } else { GSI_QP };
        Self {
            framing: if mad.base_version() == MadHeader::OPA_VERSION {
                Framing::Opa9b
            } else {
                Framing::InfiniBand
            },
            source: Address::Lid(source.into()),
            destination: Address::Lid(destination.into()),
            route: None,
            sl: 0,
            vl: if is_smp { MANAGEMENT_VL } else { 0 },
            p_key: PKey::DEFAULT.0,
            source_qp: qp,
            dest_qp: qp,
            q_key: if is_smp { 0 } else { QKey::GENERAL_SERVICES.0 },
            psn: 0,
            received: mad.is_response(),
            port: 1,
        }
    }

    /// The same between two LIDs, unless it has the permissive ones of a directed route.
    #[must_use]
    pub fn between(self, source: Lid, destination: Lid) -> Self {
        let [source, destination, permissive] =
            [source, destination, Lid::PERMISSIVE].map(|lid| Address::Lid(lid.0.into()));
        if self.source == permissive { self } else { Self { source, destination, ..self } }
    }
}
