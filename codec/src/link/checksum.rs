//! The invariant and variant CRCs of InfiniBand and RoCE.

use crc::{Algorithm, Crc, Table};

use super::{LinkNextHeader, Lrh};

/// Bytes in an invariant CRC.
pub const ICRC_LEN: usize = 4;

/// Bytes in a variant CRC.
pub const VCRC_LEN: usize = 2;

static VCRC: Crc<u16, Table<16>> = Crc::<u16, Table<16>>::new(&Algorithm {
    width: 16,
    poly: 0x100b,
    init: 0xffff,
    refin: true,
    refout: true,
    xorout: 0xffff,
    check: 0x0a3d,
    residue: 0,
});

/// What comes before the BTH, which decides the bits that the ICRC leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encapsulation {
    /// An LRH and perhaps a GRH. The packet starts at the LRH.
    InfiniBand,
    /// A GRH, at which the packet starts.
    RoceV1,
    /// IPv4 or IPv6, at which the packet starts, and UDP.
    RoceV2,
}

/// A header's length, and the bits at its start that may change on the way and so count as ones.
type Variant = (usize, &'static [u8]);

const ONES: [u8; 8] = [0xff; 8];
const ABSENT: Variant = (0, &[]);
/// The virtual lane.
const LOCAL_LRH: Variant = (8, &[0xf0]);
/// A router replaces all of it.
const GLOBAL_LRH: Variant = (8, &ONES);
/// The traffic class, flow label and hop limit.
const GRH_OR_IPV6: Variant = (40, &[0x0f, 0xff, 0xff, 0xff, 0, 0, 0, 0xff]);
/// The type of service, time to live and checksum.
const IPV4_BITS: &[u8] = &[0, 0xff, 0, 0, 0, 0, 0, 0, 0xff, 0, 0xff, 0xff];
/// The checksum.
const UDP: Variant = (8, &[0, 0, 0, 0, 0, 0, 0xff, 0xff]);
/// The congestion notices and the rest of their byte.
const BTH: Variant = (12, &[0, 0, 0, 0, 0xff]);

/// What stands in for the LRH, the longest IPv4 header, UDP and the BTH.
const MAX_HEADERS_LEN: usize = ONES.len() + 60 + UDP.0 + BTH.0;

const IP_PROTOCOL_UDP: u8 = 17;

/// The invariant CRC of `packet`, which ends just before it, in the order of its bytes on the wire.
///
/// `None` if the headers are incomplete or are not those of an InfiniBand transport.
pub fn icrc(encapsulation: Encapsulation, packet: &[u8]) -> Option<[u8; ICRC_LEN]> {
    let (outer, inner) = match (encapsulation, packet) {
        (Encapsulation::InfiniBand, _) => match Lrh::LNH.read(packet)? {
            LinkNextHeader::Bth => (LOCAL_LRH, ABSENT),
            LinkNextHeader::Grh => (GLOBAL_LRH, GRH_OR_IPV6),
            _ => return None,
        },
        (Encapsulation::RoceV1, _) => (GRH_OR_IPV6, ABSENT),
        (Encapsulation::RoceV2, [first @ 0x45..=0x4f, ..]) => {
            ((usize::from(first & 0xf) * 4, IPV4_BITS), UDP)
        }
        (Encapsulation::RoceV2, [0x60..=0x6f, _, _, _, _, _, IP_PROTOCOL_UDP, ..]) => {
            (GRH_OR_IPV6, UDP)
        }
        (Encapsulation::RoceV2, _) => return None,
    };
    let (headers, rest) = packet.split_at_checked(outer.0 + inner.0 + BTH.0)?;
    // RoCE has ones in place of the LRH.
    let mut start = if encapsulation == Encapsulation::InfiniBand { 0 } else { ONES.len() };
    let masked = &mut [0xff; MAX_HEADERS_LEN][..start + headers.len()];
    masked[start..].copy_from_slice(headers);
    for (len, variant) in [outer, inner, BTH] {
        masked[start..].iter_mut().zip(variant).for_each(|(byte, ones)| *byte |= ones);
        start += len;
    }
    let mut digest = crc32fast::Hasher::new();
    digest.update(masked);
    digest.update(rest);
    Some(digest.finalize().to_le_bytes())
}

/// The variant CRC of an InfiniBand packet from its LRH through its ICRC, in the order of its bytes on the wire.
///
/// ```
/// assert_eq!(mad_codec::link::vcrc(b"123456789"), [0x3d, 0x0a]);
/// ```
pub fn vcrc(packet: &[u8]) -> [u8; VCRC_LEN] {
    VCRC.checksum(packet).to_le_bytes()
}
