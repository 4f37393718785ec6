//! The header that a umad device puts before each MAD.

use super::host;
use crate::declare::*;
use crate::{DecodeError, MgmtClass};

/// Which of the header's two forms a file descriptor uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UmadHeaderSize {
    /// 56 bytes, which end before `pkey_index`.
    Original,
    /// 64 bytes, after the [`ENABLE_PKEY`](super::ENABLE_PKEY) or
    /// [`REGISTER_AGENT2`](super::REGISTER_AGENT2) ioctl.
    WithPKeyIndex,
}

impl UmadHeaderSize {
    /// The size in bytes.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Original => 56,
            Self::WithPKeyIndex => FULL_LEN,
        }
    }
}

const FULL_LEN: usize = 64;

/// `struct ib_user_mad_hdr`. Its address is the peer's: where a MAD goes, or where it came from.
#[derive(Debug, Clone, Default, PartialEq, Eq, DekuRead, DekuWrite)]
pub struct UmadHeader {
    /// The agent, as registration numbered it.
    pub id: u32,
    /// 0, or `ETIMEDOUT` when this is a send that got no response, with its base header alone.
    pub status: u32,
    /// How long to wait for a response, or 0 if none is expected.
    pub timeout_ms: u32,
    /// How often to send again.
    pub retries: u32,
    /// On receipt, the size of this header and the whole message.
    pub length: u32,
    /// The peer's queue pair.
    #[deku(endian = "big")]
    pub qpn: Qpn,
    /// The peer's Q_Key.
    #[deku(endian = "big")]
    pub qkey: QKey,
    /// The peer's LID.
    #[deku(endian = "big")]
    pub lid: Lid,
    /// Service level.
    pub sl: u8,
    /// The low bits of the local LID.
    pub path_bits: u8,
    /// Not 0 if the packet has a GRH, which the next five fields describe.
    pub grh_present: u8,
    /// Index of the local GID.
    pub gid_index: u8,
    /// Hop limit.
    pub hop_limit: u8,
    /// Traffic class.
    pub traffic_class: u8,
    /// The peer's GID.
    pub gid: Gid,
    /// Flow label.
    #[deku(endian = "big")]
    pub flow_label: u32,
    /// Index of the P_Key.
    pub pkey_index: u16,
    /// Reserved.
    pub reserved_58: Bytes<6>,
}

impl UmadHeader {
    /// The header with which agent `id` sends to `lid`, with the queue pair and Q_Key of `class`.
    pub fn to(id: u32, lid: Lid, class: MgmtClass) -> Self {
        let qkey = if class.is_subnet_management() { QKey(0) } else { QKey::GENERAL_SERVICES };
        Self { id, lid, qpn: queue_pair(class), qkey, ..Self::default() }
    }

    /// Splits what a `read` gave into the header and the MAD.
    ///
    /// # Errors
    /// If `bytes` is shorter than the header.
    pub fn decode(size: UmadHeaderSize, bytes: &[u8]) -> Result<(Self, &[u8]), DecodeError> {
        let header = host::read::<_, FULL_LEN>("umad", size.bytes(), bytes)?;
        Ok((header, &bytes[size.bytes()..]))
    }

    /// What to `write`: this header, then `mad`.
    pub fn encode(&self, size: UmadHeaderSize, mad: &[u8]) -> Vec<u8> {
        [&host::write::<FULL_LEN>(self)[..size.bytes()], mad].concat()
    }
}

pub(super) fn queue_pair(class: MgmtClass) -> Qpn {
    Qpn((!class.is_subnet_management()).into())
}
