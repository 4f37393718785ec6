//! The headers of subnet management packets.

use super::{MadHeader, Status};
use crate::declare::*;
use crate::layout::Field;

/// The header of an SMP that is routed by LID.
#[deku_layout(bytes = 40, name = "smp")]
pub struct SmpHeader {
    /// Management key.
    pub m_key: Key,
    pub reserved_8: Bytes<32>,
}

/// The header of an SMP that follows a directed route. Its data lies before the paths.
#[deku_layout(bytes = 232, name = "smp")]
pub struct DirectedSmpHeader {
    /// Management key.
    pub m_key: Key,
    /// The requester's LID, or permissive if the directed part starts there.
    pub dr_slid: Lid,
    /// The target's LID, or permissive if the directed part ends there.
    pub dr_dlid: Lid,
    pub reserved_12: Bytes<28>,
    /// The port by which each hop leaves.
    #[deku(pad_bytes_before = "64")]
    pub initial_path: Route<64>,
    /// The port by which each hop arrived.
    pub return_path: Route<64>,
}

/// The header of an Omni-Path SMP that is routed by LID.
#[deku_layout(bytes = 8, name = "opa_smp")]
pub struct OpaSmpHeader {
    /// Management key.
    pub m_key: Key,
}

/// The header of an Omni-Path SMP that follows a directed route.
#[deku_layout(bytes = 152, name = "opa_smp")]
pub struct OpaDirectedSmpHeader {
    /// Management key.
    pub m_key: Key,
    /// The requester's LID, or permissive if the directed part starts there.
    pub dr_slid: OpaLid,
    /// The target's LID, or permissive if the directed part ends there.
    pub dr_dlid: OpaLid,
    /// The port by which each hop leaves.
    pub initial_path: Route<64>,
    /// The port by which each hop arrived.
    pub return_path: Route<64>,
    pub reserved_144: Bytes<8>,
}

/// What a directed-route SMP has in place of the base header's `status` and `class_specific`.
#[deku_layout(bytes = 4)]
pub struct DirectedControl {
    /// Direction of a directed-route SMP: 0 outbound, 1 returning.
    #[deku(bits = 1)]
    #[layout(means = |back, out| out.write_str(if back == 0 { "outbound" } else { "returning" }))]
    pub direction: bool,
    /// Outcome of the request.
    #[deku(bits = 15)]
    pub status: Status,
    /// The entry of a directed route that is in use.
    pub hop_pointer: u8,
    /// Length of a directed route.
    pub hop_count: u8,
}

impl DirectedControl {
    /// Its first byte in a MAD.
    pub const START: usize = MadHeader::STATUS.offset() / 8;

    pub(crate) fn of(header: &MadHeader) -> Self {
        let word = u32::from(header.status.0) << 16 | u32::from(header.class_specific);
        Self::decode(&word.to_be_bytes()).unwrap_or_default()
    }

    /// A status bit that has no room is dropped.
    pub(crate) fn store_in(&self, header: &mut MadHeader) {
        let mut word = [0; Self::LEN];
        self.encode_into(&mut word).ok();
        let word = u32::from_be_bytes(word);
        (header.status, header.class_specific) = (Status((word >> 16) as u16), word as u16);
    }
}

/// The base header as a directed-route SMP uses it.
pub(crate) static DIRECTED_BASE_TABLE: Table = MadHeader::TABLE.with_fields(&DIRECTED_BASE_FIELDS);

static DIRECTED_BASE_FIELDS: [Field; 12] = {
    let [base_version, class, class_version, method, _, _, tid, attr_id, more, attr_mod] =
        *MadHeader::TABLE.fields.first_chunk().unwrap();
    let [direction, status, pointer, count] = *DirectedControl::TABLE.fields.first_chunk().unwrap();
    let by = 8 * DirectedControl::START;
    [
        base_version,
        class,
        class_version,
        method,
        direction.moved(by),
        status.moved(by),
        pointer.moved(by),
        count.moved(by),
        tid,
        attr_id,
        more,
        attr_mod,
    ]
};
