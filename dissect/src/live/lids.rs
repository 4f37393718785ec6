//! What the recorder and the kernel's probes both need to address a packet.

use mad_codec::Lid;

pub const PERMISSIVE: u32 = Lid::PERMISSIVE.0 as u32;

/// Whether Omni-Path needs a 16B packet for this LID.
pub fn is_long(lid: u32) -> bool {
    const LAST_SHORT_LID: u32 = 0xbfff;
    lid > LAST_SHORT_LID && lid != PERMISSIVE
}

/// The source and the destination.
pub fn in_wire_order<T>(received: bool, [local, peer]: [T; 2]) -> [T; 2] {
    if received { [peer, local] } else { [local, peer] }
}
