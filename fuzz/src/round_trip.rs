//! Bytes that decode encode to themselves, and the field tables agree with deku.

use mad_codec::linux::{Registration, UmadHeader, UmadHeaderSize};
use mad_codec::rmpp::{self, Assembly};
use mad_codec::{Mad, MadView, Protocol};

use super::stages::assert_is_text;

/// The input is a MAD, and is also read as a whole RMPP message and as each of Linux's structures.
pub fn run(input: &[u8]) {
    Mad::verify_round_trip(input).unwrap();
    MadView::lenient(input).cross_check().unwrap();
    match Mad::decode(input) {
        Ok(mad) => {
            let view = MadView::new(input).unwrap();
            assert_eq!((mad.protocol(), mad.status()), (view.protocol(), view.status()));
        }
        Err(error) => assert!(error.to_string().contains("needs"), "{error}"),
    }
    splits_and_joins(input);
    for size in [UmadHeaderSize::Original, UmadHeaderSize::WithPKeyIndex] {
        if let Ok((header, mad)) = UmadHeader::decode(size, input) {
            assert_eq!(header.encode(size, mad), input);
        }
    }
    if let Ok((_, agent)) = Registration::decode_request(input) {
        assert_eq!(Registration::decode_request(&agent.encode_request()), Ok((0, agent)));
        assert_eq!(Registration::decode_attr(&agent.encode_attr()), Ok(agent));
    }
}

fn splits_and_joins(message: &[u8]) {
    let segments = match rmpp::segments(message) {
        Ok(segments) => segments,
        Err(error) => return assert_is_text(&error.to_string()),
    };
    let (count, mut assembly) = (segments.len(), Assembly::default());
    for segment in segments {
        assembly.insert(&MadView::lenient(&segment)).unwrap();
    }
    assert_eq!(assembly.received() as usize, count);
    let (whole, joined) =
        (MadView::lenient(message), MadView::lenient(assembly.message().unwrap()));
    // The kernel joins the PA's segments with parts of their headers, which the split takes out.
    if whole.protocol() != Protocol::OpaPerfAdm {
        assert!(message[whole.data_offset()..].starts_with(joined.data()));
        assert!(whole.rmpp().is_some() || joined.data() == whole.data());
    }
}
