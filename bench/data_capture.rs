//! Writes a capture that is 99% data packets: `data_capture MADS OUT COUNT`.
//!
//! Each of the first COUNT frames of MADS is followed by 99 packets of an RDMA Write stream with an
//! MTU of 2048, every third of them an acknowledgement.

use anyhow::Context;
use mad_codec::link::{Bth, Erf, ErfType, ICRC_LEN, LinkNextHeader, Lrh, VCRC_LEN};
use mad_codec::{Layout, Lid, Qpn};
use mad_dissect::output::{OutputFile, Writer};
use mad_dissect::source::Frames;
use mad_dissect::{Frame, LinkType};
use std::path::Path;

const WRITE_MIDDLE: u8 = 0x07;
const ACKNOWLEDGE: u8 = 0x11;

fn packet(opcode: u8, payload_len: usize) -> anyhow::Result<Vec<u8>> {
    let len = Lrh::LEN + Bth::LEN + payload_len + ICRC_LEN;
    let wire_length = u16::try_from(len + VCRC_LEN)?;
    let erf = Erf {
        record_type: ErfType::InfiniBand,
        record_length: wire_length + Erf::LEN as u16,
        wire_length,
        ..Erf::default()
    };
    let lrh = Lrh {
        lnh: LinkNextHeader::Bth,
        slid: Lid(1),
        dlid: Lid(2),
        packet_length: len as u16 / 4,
        ..Lrh::default()
    };
    let bth = Bth { opcode: opcode.into(), dest_qp: Qpn(0x48), ..Bth::default() };
    Ok([erf.encode()?, lrh.encode()?, bth.encode()?, vec![0x5a; payload_len + ICRC_LEN + VCRC_LEN]]
        .concat())
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, mads, out, count] = &arguments[..] else {
        anyhow::bail!("usage: data_capture MADS OUT COUNT")
    };
    let stream =
        [packet(WRITE_MIDDLE, 2048)?, packet(WRITE_MIDDLE, 2048)?, packet(ACKNOWLEDGE, 4)?];
    let (mut reader, mut writer) = (
        Frames::new(mad_dissect::source::open(&Default::default(), Path::new(mads))?),
        Writer::new(OutputFile::create(Path::new(out), &[])?),
    );
    for _ in 0..count.parse()? {
        let mad = reader.next_frame()?.context("too few MADs")?;
        writer.write(&mad)?;
        for data in stream.iter().cycle().take(99) {
            writer.write(&Frame {
                link_type: LinkType::ERF,
                original_len: data.len() as u32,
                data,
                ..mad
            })?;
        }
    }
    Ok(writer.finish()?.commit()?)
}
