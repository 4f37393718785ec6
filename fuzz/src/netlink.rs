//! RDMA netlink messages survive encoding, and their attributes can be shown.

use mad_codec::linux::netlink::{Error, Message};
use mad_dissect::output::Writer;
use mad_dissect::{Frame, LinkType, Timestamp};

use super::capture;

/// The cooked header of link type 253 for the RDMA family.
const CAPTURE_HEADER: [u8; 16] = [0, 4, 0x03, 0x38, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 20];

/// The input is a datagram.
pub fn run(input: &[u8]) {
    let mut rest = input;
    while let Ok((message, after)) = Message::decode(rest) {
        match message.encode() {
            Ok(bytes) => assert_eq!(Message::decode(&bytes), Ok((message, &[][..]))),
            // Padding that the input left out can take a nest past its 16-bit length.
            Err(error) => assert!(error == Error::TooLong && input.len() > u16::MAX.into()),
        }
        rest = after;
    }
    let data = &[&CAPTURE_HEADER, input].concat();
    let (time, link_type) = (Timestamp(0), LinkType::NETLINK);
    let mut writer = Writer::new(Vec::new());
    writer
        .write(&Frame {
            number: 1,
            time,
            link_type,
            original_len: data.len() as u32,
            data,
            evidence: Default::default(),
        })
        .unwrap();
    capture::run(&writer.finish().unwrap());
}
