//! One small capture with every framing: frames of the corpus, and variants that it lacks.
//!
//! It has no MAD that a snap length cut, since tshark decodes nothing of one.

use crate::support::{captures, corpus, for_each_frame};
use mad_dissect::link;
use mad_dissect::output::Writer;
use mad_dissect::{Frame, LinkType, Timestamp};
use std::collections::HashSet;
use tempfile::NamedTempFile;

/// It is odd, so that it takes both requests and responses.
const STRIDE: usize = 201;
const ERF_LEN: usize = 16;
const MAC_ADDRESSES_LEN: usize = 12;

struct Record {
    link_type: LinkType,
    time: Timestamp,
    data: Vec<u8>,
}

impl Record {
    fn frame(&self) -> Frame<'_> {
        let Self { link_type, time, ref data } = *self;
        Frame {
            number: 0,
            time,
            link_type,
            original_len: data.len() as u32,
            data,
            evidence: Default::default(),
        }
    }

    /// The same for frames with the same headers, and a MAD of the same base version and class.
    fn shape(&self) -> String {
        let link = link::parse(&self.frame());
        let layers: Vec<_> = link.layers(&self.data).map(|view| view.table().name).collect();
        let class = link.mad(&self.data).and_then(|mad| mad.get(..2));
        format!("{:?}", (self.link_type, layers, link.content, link.mad_offset(), class))
    }
}

/// The capture, and each frame's bytes after any ERF header.
pub fn capture() -> (NamedTempFile, Vec<Vec<u8>>) {
    let mut records = variants();
    let mut shapes = HashSet::new();
    for path in captures() {
        for (index, record) in read(&path).into_iter().enumerate() {
            if shapes.insert(record.shape()) || index % STRIDE == 0 {
                records.push(record);
            }
        }
    }
    let file = NamedTempFile::new().unwrap();
    let (mut writer, mut packets) = (Writer::new(file.as_file()), Vec::new());
    for frame in records.iter().map(Record::frame) {
        writer.write(&frame).unwrap();
        packets.push(link::parse(&frame).packet(frame.data).into());
    }
    writer.finish().unwrap();
    (file, packets)
}

fn read(path: &std::path::Path) -> Vec<Record> {
    let mut records = Vec::new();
    for_each_frame(path, |Frame { link_type, time, data, .. }| {
        records.push(Record { link_type, time, data: data.into() })
    });
    records
}

fn variants() -> Vec<Record> {
    let erf = read(&corpus("opensm/diags.pcap")).swap_remove(0);
    let ethernet = read(&corpus("kernel/cm-rej-consumer.pcap")).swap_remove(0).data;
    let netlink = read(&corpus("kernel/nl-dev.pcap")).swap_remove(0).data;
    let (addresses, typed) = ethernet.split_at(MAC_ADDRESSES_LEN);
    let (ip, infiniband) = (&typed[2..], &erf.data[ERF_LEN..]);

    let words =
        |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let tagged = |tags: &[u16]| (LinkType::ETHERNET, [addresses, &words(tags), typed].concat());
    let cooked = |tags: &[u16]| {
        (LinkType::LINUX_SLL, [&words(&[0, 1, 6, 0x0200, 0, 1, 0]), &words(tags), typed].concat())
    };
    let in_erf = |kind: u8, wire_len: usize, parts: &[&[u8]]| {
        let body = parts.concat();
        let lengths = words(&[(ERF_LEN + body.len()) as u16, 0, wire_len as u16]);
        (LinkType::ERF, [&erf.data[..8], &[kind, 4], &lengths, &body].concat())
    };
    let extensions = words(&[0x9100, 0, 0, 0, 0x1100, 0, 0, 0]);
    let variants = [
        tagged(&[0x8100, 21, 0x8100, 0xe019]),
        tagged(&[0x9100, 7, 0x8100, 21]),
        tagged(&[0x88a8, 7, 0x8100, 25]),
        tagged(&[0x88a8, 21]),
        // An IEEE 802.3 length, and a type that nothing uses.
        tagged(&[48, 0, 0]),
        tagged(&[0x0601]),
        (LinkType::ETHERNET, [&ethernet[..], b"end\n"].concat()),
        cooked(&[]),
        cooked(&[0x8100, 21]),
        (LinkType::RAW_IP, ip.into()),
        // The routing family.
        (LinkType::NETLINK, [&netlink[..14], &[0, 0], &netlink[16..]].concat()),
        in_erf(0x80 | 21, infiniband.len(), &[&extensions, infiniband]),
        in_erf(21, infiniband.len(), &[infiniband, b"padded"]),
        in_erf(2, ethernet.len(), &[&[0, 0], &ethernet]),
        in_erf(22, ip.len(), &[ip]),
        // A multichannel record that was cut short.
        in_erf(6, 400, &[&[1, 2, 3, 4], infiniband]),
    ];
    variants.map(|(link_type, data)| Record { link_type, time: erf.time, data }).into()
}
