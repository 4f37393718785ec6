//! Writes frames as a capture that Wireshark opens.

use std::io::{self, Write};
use std::mem;

use foldhash::HashMap;
use mad_codec::Lid;
use mad_codec::link::ErfType;
use pcap_file::Endianness;
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::EnhancedPacketBlock;
use pcap_file::pcapng::blocks::interface_description::{
    InterfaceDescriptionBlock, InterfaceDescriptionOption, InterfaceTsResolution,
};
use pcap_file::pcapng::blocks::section_header::{SectionHeaderBlock, SectionHeaderOption};

use super::{Batch, Kept, Needs, Output};
use crate::link::build::{self, Envelope};
use crate::link::erf;
use crate::{Evidence, Frame, LinkType, MAX_FRAME_LEN, Timestamp};

/// Writes frames unchanged as pcapng, with times in nanoseconds. Each link type has an interface
/// for each [`Evidence`], which the interface's description states.
///
/// Wireshark refuses [`LinkType::INFINIBAND`], so those frames alone gain an ERF header.
pub struct Writer<W: Write> {
    out: W,
    /// Holds a frame's blocks until they go to `out` in one write.
    blocks: PcapNgWriter<Vec<u8>>,
    interfaces: HashMap<(LinkType, Evidence), u32>,
    wrapped: Vec<u8>,
    kept: Kept,
}

impl<W: Write> Writer<W> {
    /// Starts a capture. Nothing is written before the first frame.
    pub fn new(out: W) -> Self {
        // The name tells the reader that a block's time of zero is meant.
        let options = vec![SectionHeaderOption::UserApplication("maddump".into())];
        let section =
            SectionHeaderBlock { endianness: Endianness::native(), options, ..Default::default() };
        let blocks = PcapNgWriter::with_section_header(Vec::new(), section)
            .expect("a Vec takes the section header");
        let (interfaces, kept) = Default::default();
        Self { out, blocks, interfaces, wrapped: Vec::new(), kept }
    }

    /// Adds a frame.
    pub fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let mut wrapped = mem::take(&mut self.wrapped);
        let frame = wrap_infiniband(*frame, &mut wrapped);
        let packet = EnhancedPacketBlock {
            interface_id: self.interface(frame.link_type, frame.evidence)?,
            timestamp: frame.time.to_duration(),
            original_len: frame.original_len.max(frame.data.len() as u32),
            data: frame.data.into(),
            options: Vec::new(),
        };
        self.blocks.write_pcapng_block(packet).map_err(io::Error::other)?;
        self.wrapped = wrapped;
        self.write_blocks()
    }

    /// Adds a MAD that a program sent or received, in a packet whose other headers are the usual ones.
    /// [`build::frame`] makes any other packet.
    pub fn write_mad(&mut self, time: Timestamp, from: Lid, to: Lid, mad: &[u8]) -> io::Result<()> {
        let (envelope, mut buffer) = (Envelope::for_mad(mad).between(from, to), Vec::new());
        let frame = build::frame(&envelope, time, mad, &mut buffer).map_err(io::Error::other)?;
        self.write(&Frame { evidence: Evidence::RECORDED, ..frame })
    }

    /// Flushes the destination.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Completes the capture, flushes the destination and returns it.
    pub fn finish(mut self) -> io::Result<W> {
        // libpcap refuses a file that describes no interface.
        if self.interfaces.is_empty() {
            self.interface(LinkType::ERF, Evidence::CAPTURED)?;
        }
        self.write_blocks()?;
        self.flush()?;
        Ok(self.out)
    }

    /// The destination.
    pub fn get_ref(&self) -> &W {
        &self.out
    }

    /// Returns the destination as it is: with every frame so far, or with nothing if there was none.
    pub fn into_inner(self) -> W {
        self.out
    }

    /// The number of the interface for such frames, which is described on first use.
    fn interface(&mut self, link_type: LinkType, evidence: Evidence) -> io::Result<u32> {
        if let Some(&id) = self.interfaces.get(&(link_type, evidence)) {
            return Ok(id);
        }
        let mut options = vec![InterfaceDescriptionOption::IfTsResol(InterfaceTsResolution::NANO)];
        if evidence != Evidence::CAPTURED {
            options.push(InterfaceDescriptionOption::IfDescription(evidence.to_string().into()));
        }
        let (linktype, snaplen) = (link_type.0.into(), MAX_FRAME_LEN as u32);
        let description = InterfaceDescriptionBlock { linktype, snaplen, options };
        self.blocks.write_pcapng_block(description).map_err(io::Error::other)?;
        let id = self.interfaces.len() as u32;
        self.interfaces.insert((link_type, evidence), id);
        Ok(id)
    }

    fn write_blocks(&mut self) -> io::Result<()> {
        let blocks = self.blocks.get_mut();
        let written = self.out.write_all(blocks);
        blocks.clear();
        written
    }
}

impl<W: Write + Send> Output for Writer<W> {
    fn needs(&self) -> Needs {
        Needs::FRAMES
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let frames: Vec<_> = self.kept.frames(batch).collect();
        frames.iter().try_for_each(|frame| self.write(frame))
    }
}

fn wrap_infiniband<'a>(frame: Frame<'a>, wrapped: &'a mut Vec<u8>) -> Frame<'a> {
    if frame.link_type != LinkType::INFINIBAND {
        return frame;
    }
    let wire_len = frame.data.len().max(frame.original_len as usize);
    wrapped.clear();
    if erf::push_header(wrapped, frame.time, ErfType::InfiniBand, frame.data.len(), wire_len)
        .is_none()
    {
        return frame;
    }
    let original_len = (wrapped.len() + wire_len) as u32;
    wrapped.extend_from_slice(frame.data);
    Frame { link_type: LinkType::ERF, original_len, data: wrapped, ..frame }
}
