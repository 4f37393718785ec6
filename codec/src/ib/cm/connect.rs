//! The three messages that set up a connection, and the one that asks for more time.

use super::{IpHeader, ip_header};
use crate::declare::*;
use crate::ib::common::{Mtu, Rate, ServiceId};

/// Asks for a connection.
#[deku_layout(bytes = 232)]
pub struct CmReq {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    pub reserved_4: u8,
    /// OUI of the vendor whose enhanced connection options are in the attribute modifier.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_id: u32,
    /// Service to connect to.
    #[layout(summary = "service")]
    pub service_id: ServiceId,
    /// The sender's adapter.
    pub local_ca_guid: Guid,
    pub reserved_24: u32,
    /// The sender's Q_Key, for reliable datagrams.
    pub local_q_key: QKey,
    /// The sender's queue pair.
    #[deku(bits = 24)]
    #[layout(summary = "QP")]
    pub local_qpn: Qpn,
    /// RDMA reads and atomics that the sender can serve at once.
    pub responder_resources: u8,
    /// The sender's end-to-end context, for reliable datagrams.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub local_eecn: u32,
    /// RDMA reads and atomics that the sender may have outstanding.
    pub initiator_depth: u8,
    /// The receiver's end-to-end context, for reliable datagrams.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub remote_eecn: u32,
    /// Time that the receiver has to answer.
    #[deku(bits = 5)]
    pub remote_cm_response_timeout: Timeout,
    /// Kind of connection.
    #[deku(bits = 2)]
    pub transport_service_type: TransportService,
    /// The sender gives credits for its receive queue.
    #[deku(bits = 1)]
    pub end_to_end_flow_control: bool,
    /// First packet sequence number that the sender expects.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub starting_psn: u32,
    /// Time that the sender takes to answer.
    #[deku(bits = 5)]
    pub local_cm_response_timeout: Timeout,
    /// Times to resend data after a timeout or a sequence error.
    #[deku(bits = 3)]
    pub retry_count: u8,
    /// Partition of the connection.
    pub p_key: PKey,
    /// Largest payload on either path.
    #[deku(bits = 4)]
    pub path_packet_payload_mtu: Mtu,
    /// The reliable datagram channel is already there.
    #[deku(bits = 1)]
    pub rdc_exists: bool,
    /// Times to resend data when the other end is not ready. 7 is for ever.
    #[deku(bits = 3)]
    pub rnr_retry_count: u8,
    /// Times that either end resends a message of this exchange.
    #[deku(bits = 4)]
    pub max_cm_retries: u8,
    /// The sender's queue pair uses a shared receive queue.
    #[deku(bits = 1)]
    pub srq: bool,
    /// 1 for XRC, when the transport is an extended one.
    #[deku(bits = 3)]
    pub extended_transport_type: u8,
    /// Path that the connection uses.
    pub primary_path: CmPath,
    /// Path to fail over to, or zeros.
    pub alternate_path: CmPath,
    /// The application's data, after the IP header if there is one.
    #[layout(holds = IP_HEADER)]
    pub private_data: Bytes<92>,
}

const IP_HEADER: Choice = Choice::layouts(&[IpHeader::TABLE], |req| {
    let private_data = req.get(CmReq::PRIVATE_DATA)?;
    ip_header::starts(req.get(CmReq::SERVICE_ID)?, &private_data.0).then_some(IpHeader::TABLE)
});

/// A path that a REQ proposes.
#[deku_layout(bytes = 44)]
pub struct CmPath {
    /// LID of the sender's port. RoCE has 65535 or 0.
    pub local_lid: Lid,
    /// LID of the receiver's port.
    pub remote_lid: Lid,
    /// GID of the sender's port.
    pub local_gid: Gid,
    /// GID of the receiver's port.
    pub remote_gid: Gid,
    /// Flow label for the GRH.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub flow_label: u32,
    #[deku(bits = 6)]
    pub reserved_38: u8,
    /// Fastest rate at which to send.
    #[deku(bits = 6)]
    pub packet_rate: Rate,
    /// Traffic class for the GRH.
    pub traffic_class: u8,
    /// Hop limit for the GRH.
    pub hop_limit: u8,
    /// Service level.
    #[deku(bits = 4)]
    pub sl: u8,
    /// Both ports are in one subnet, and packets need no GRH.
    #[deku(bits = 1)]
    pub subnet_local: bool,
    #[deku(bits = 3)]
    pub reserved_42: u8,
    /// Time that the receiver should wait for its data to be acknowledged.
    #[deku(bits = 5)]
    pub local_ack_timeout: Timeout,
    #[deku(bits = 3)]
    pub reserved_43: u8,
}

codes! {
    /// Kind of connection.
    pub enum TransportService: u8 {
        /// Reliable connection.
        Rc = 0 => "RC",
        /// Unreliable connection.
        Uc = 1 => "UC",
        /// Reliable datagram.
        Rd = 2 => "RD",
        /// As the extended transport type says.
        Extended = 3,
    }
}

/// Accepts a connection.
#[deku_layout(bytes = 232)]
pub struct CmRep {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// The sender's Q_Key, for reliable datagrams.
    pub local_q_key: QKey,
    /// The sender's queue pair.
    #[deku(bits = 24)]
    #[layout(summary = "QP")]
    pub local_qpn: Qpn,
    /// First byte of the OUI of the vendor whose enhanced connection options are in the attribute
    /// modifier.
    #[layout(hex)]
    pub vendor_id_high: u8,
    /// The sender's end-to-end context, or its queue pair for XRC.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub local_eecn: u32,
    /// Second byte of that OUI.
    #[layout(hex)]
    pub vendor_id_middle: u8,
    /// First packet sequence number that the sender expects.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub starting_psn: u32,
    /// Third byte of that OUI.
    #[layout(hex)]
    pub vendor_id_low: u8,
    /// RDMA reads and atomics that the sender can serve at once.
    pub responder_resources: u8,
    /// RDMA reads and atomics that the sender may have outstanding.
    pub initiator_depth: u8,
    /// Longest time that the sender's adapter takes to acknowledge data.
    #[deku(bits = 5)]
    pub target_ack_delay: Timeout,
    /// What became of the alternate path.
    #[deku(bits = 2)]
    pub failover_accepted: Failover,
    /// The sender gives credits for its receive queue.
    #[deku(bits = 1)]
    pub end_to_end_flow_control: bool,
    /// Times to resend data when the other end is not ready. 7 is for ever.
    #[deku(bits = 3)]
    pub rnr_retry_count: u8,
    /// The sender's queue pair uses a shared receive queue.
    #[deku(bits = 1)]
    pub srq: bool,
    #[deku(bits = 4)]
    pub reserved_27: u8,
    /// The sender's adapter.
    pub local_ca_guid: Guid,
    /// The application's data.
    pub private_data: Bytes<196>,
}

codes! {
    /// What became of the alternate path of a REQ.
    pub enum Failover: u8 {
        /// It was accepted, or there was none.
        Accepted = 0,
        /// The adapter cannot fail over.
        NotSupported = 1,
        /// The adapter can fail over, but not to this path.
        Rejected = 2,
    }
}

/// Ready to use: completes a connection.
#[deku_layout(bytes = 232)]
pub struct CmRtu {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// The application's data.
    pub private_data: Bytes<224>,
}

/// Message receipt acknowledgement: the answer will take longer than the other end would wait.
#[deku_layout(bytes = 232)]
pub struct CmMra {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// Message that was received. Any other than a REQ or REP is a LAP.
    #[deku(bits = 2)]
    #[layout(summary = "of")]
    pub message_mraed: CmMessage,
    #[deku(bits = 6)]
    pub reserved_8: u8,
    /// How much longer to wait.
    #[deku(bits = 5)]
    #[layout(summary = "wait")]
    pub service_timeout: Timeout,
    #[deku(bits = 3)]
    pub reserved_9: u8,
    /// The application's data.
    pub private_data: Bytes<222>,
}

codes! {
    /// The message that an MRA or a REJ answers.
    pub enum CmMessage: u8 {
        /// A request.
        Req = 0 => "REQ",
        /// A reply.
        Rep = 1 => "REP",
        /// Another message, or none.
        Unspecified = 2 => "another message",
    }
}
