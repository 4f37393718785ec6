//! Frames for the MADs that were seen in a host's kernel, which also say at which port and in which
//! direction. `docs/capturing.md` has their format.

use etherparse::{EtherType, Ethernet2Header};
use mad_codec::Layout;
use mad_codec::link::{Erf, ErfType};

use crate::link::{ERF_ETHERNET_PAD_LEN, erf};
use crate::{Aspect, Evidence, Frame, LinkType, Vantage};

/// The most that is seen in the kernel: the adapter adds the CRCs and most of the link headers.
pub const EVIDENCE: Evidence =
    Evidence::at(Vantage::InKernel).without(Aspect::Crcs).without(Aspect::LinkDetails);

/// The type of the ERF extension headers that name a port. Endace has given it no meaning.
const NAME: u8 = b'n';

/// Whether the host sent a MAD or received it. The number is that of the record's ERF interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// It came in.
    Received = 0,
    /// It went out.
    Sent = 1,
}

impl Direction {
    /// That of a MAD's frame, if it was seen in the kernel.
    #[inline]
    pub fn of(frame: &Frame) -> Option<Self> {
        let interface = is_probed(frame).then(|| Erf::INTERFACE.read(frame.data))??;
        Some(if interface == Self::Sent as u8 { Self::Sent } else { Self::Received })
    }
}

/// The port of the host that a MAD passed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Port {
    /// Such as `mlx5_0`.
    pub device: String,
    /// From 1, or 0 on a switch.
    pub number: u8,
}

impl Port {
    /// That of a frame that was seen in the kernel, unless it has been scrubbed.
    #[inline]
    pub fn of(frame: &Frame) -> Option<Self> {
        is_probed(frame).then(|| Self::parse(frame.data))?
    }

    fn parse(record: &[u8]) -> Option<Self> {
        let pieces = erf::extensions(record).filter(|extension| extension[0] == NAME);
        let bytes: Vec<u8> = pieces.flat_map(|piece| piece.into_iter().skip(1)).collect();
        let (&number, name) = bytes.split_first()?;
        let device = String::from_utf8_lossy(name).trim_end_matches('\0').into();
        Some(Self { device, number })
    }

    fn extensions(&self) -> Vec<erf::Extension> {
        let bytes = [&[self.number], self.device.as_bytes()].concat();
        let extension = |piece: &[u8]| {
            let mut extension = [NAME, 0, 0, 0, 0, 0, 0, 0];
            extension[1..=piece.len()].copy_from_slice(piece);
            extension
        };
        bytes.chunks(size_of::<erf::Extension>() - 1).map(extension).collect()
    }
}

#[inline]
fn is_probed(frame: &Frame) -> bool {
    frame.evidence.vantage == Vantage::InKernel && frame.link_type == LinkType::ERF
}

/// Makes of a [built](crate::link::build) frame, or of a mark, an ERF record that states `evidence`
/// and where the MAD passed. It is built in `buffer`. None if it is too long for a record.
pub fn frame<'a>(
    built: &Frame,
    evidence: Evidence,
    passed: Option<(&Port, Direction)>,
    buffer: &'a mut Vec<u8>,
) -> Option<Frame<'a>> {
    let (record_type, packet) = match built.link_type {
        LinkType::ERF => (Erf::RECORD_TYPE.read(built.data)?, built.data.get(Erf::LEN..)?),
        // The MAC addresses are made up, so they are left out where they can be.
        _ => match Ethernet2Header::from_slice(built.data).ok()? {
            (header, ip) if header.ether_type == EtherType::IPV4 => (ErfType::Ipv4, ip),
            (header, ip) if header.ether_type == EtherType::IPV6 => (ErfType::Ipv6, ip),
            _ => (ErfType::Ethernet, built.data),
        },
    };
    let pad_len = if record_type == ErfType::Ethernet { ERF_ETHERNET_PAD_LEN } else { 0 };
    buffer.clear();
    erf::push_header(buffer, built.time, record_type, pad_len + packet.len(), packet.len())?;
    let mut extensions = vec![erf::in_kernel(evidence)];
    if let Some((port, direction)) = passed {
        Erf::INTERFACE.write(buffer, &(direction as u8)).then_some(())?;
        extensions.extend(port.extensions());
    }
    buffer.resize(buffer.len() + pad_len, 0);
    buffer.extend_from_slice(packet);
    erf::insert_extensions(buffer, &extensions).then_some(())?;
    let original_len = buffer.len() as u32;
    Some(Frame { link_type: LinkType::ERF, original_len, data: buffer, evidence, ..*built })
}
