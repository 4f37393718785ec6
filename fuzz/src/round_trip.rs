//! Bytes that decode encode to themselves, and the field tables agree with deku.

use mad_codec::linux::{Registration, UmadHeader, UmadHeaderSize};
use mad_codec::{Mad, MadView};

/// The input is a MAD, and is also read as each of Linux's structures.
pub fn run(input: &[u8]) {
    Mad::verify_round_trip(input).unwrap();
    match Mad::decode(input) {
        Ok(mad) => {
            let view = MadView::new(input).unwrap();
            assert_eq!((mad.protocol(), mad.status()), (view.protocol(), view.status()));
        }
        Err(error) => assert!(error.to_string().contains("needs"), "{error}"),
    }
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
