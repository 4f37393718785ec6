//! Tables in RMPP segments.

use super::{DYE, has_dye, mads_of, scrubbed_by, scrubber};
use crate::support::{capture_of, maddump_with_input};
use mad_codec::ib::sa::ServiceRecord;
use mad_codec::{Gid, Guid, Mad, MadView, Method, Query, ServiceKey, rmpp};

/// Records of 176 bytes in segments of 200, so GIDs, keys and names straddle segments.
fn table() -> Vec<u8> {
    let record = |service_lease| ServiceRecord {
        service_gid: Gid::new(0xfe80 << 48, Guid(u64::from_be_bytes([DYE; 8]))),
        service_key: ServiceKey([DYE; 16]),
        service_name: mad_codec::Text([DYE; 64]),
        service_data8: [DYE; 16],
        service_lease,
        ..Default::default()
    };
    let request = Query::<ServiceRecord>::new().request(Method::GetTable).unwrap();
    let records: Vec<_> = (1..=30).map(record).collect();
    request.response().with_records(&records).unwrap().encode().unwrap()
}

fn segments() -> Vec<Vec<u8>> {
    rmpp::segments(&table()).unwrap().collect()
}

/// The scrubbed segments, when they come in this order.
fn scrubbed(order: &[usize]) -> Vec<Vec<u8>> {
    let segments = segments();
    let capture = scrubbed_by(scrubber(), &capture_of(order.iter().map(|&at| &segments[at])));
    assert!(!has_dye(&capture));
    mads_of(&capture)
}

fn in_order() -> Vec<Vec<u8>> {
    scrubbed(&(0..segments().len()).collect::<Vec<_>>())
}

fn data(segment: &[u8]) -> &[u8] {
    MadView::lenient(segment).data()
}

#[test]
fn a_value_has_the_same_stand_in_wherever_a_segment_cuts_it() {
    let mut assembly = rmpp::Assembly::default();
    for segment in in_order() {
        assembly.insert(&MadView::lenient(&segment)).unwrap();
    }
    let message = Mad::decode(assembly.message().unwrap()).unwrap();
    let records: Vec<ServiceRecord> = message.records().unwrap();
    let expected = |service_lease| ServiceRecord { service_lease, ..records[0] };
    assert_eq!(records, (1..=30).map(expected).collect::<Vec<_>>());
    assert_ne!(records[0].service_key, ServiceKey::default());
}

#[test]
fn reordered_resent_and_late_segments_come_out_the_same() {
    let expected = in_order();
    let order: Vec<_> =
        [2, 0, 2].into_iter().chain((1..expected.len()).rev()).chain([6, 0]).collect();
    assert_eq!(scrubbed(&order), order.iter().map(|&at| expected[at].clone()).collect::<Vec<_>>());
}

#[test]
fn a_table_with_a_gap_is_scrubbed_up_to_it_and_empty_after_it() {
    let (expected, found) = (in_order(), scrubbed(&[0, 1, 2, 4, 5]));
    assert_eq!(found[..2], expected[..2]);
    for after_gap in found[3..].iter().chain(&scrubbed(&[1, 2])) {
        assert_eq!(data(after_gap), [0; 200]);
    }
    let said = maddump_with_input(["scrub", "-", "-w", "-"], capture_of(&segments()[1..3])).stderr;
    assert!(said.contains("emptied 2 RMPP segments"), "{said}");
}

#[test]
fn a_segment_that_is_resent_with_other_data_still_conflicts() {
    let mut segments = segments();
    segments.insert(2, segments[1].clone());
    *segments[2].last_mut().unwrap() ^= 1;
    let found = mads_of(&scrubbed_by(scrubber(), &capture_of(&segments)));
    assert!(found[1] == in_order()[1] && found[1] != found[2]);
}

#[test]
fn frames_wait_only_up_to_the_limit() {
    let (mut scrubber, mut written) = (scrubber().waiting_at_most(4096), 0);
    let segments = segments();
    super::each_frame(&capture_of(&segments[..20]), |frame| {
        let count = |frame: &mad_dissect::Frame| {
            assert!(!has_dye(frame.data));
            written += 1;
            Ok(())
        };
        scrubber.push(&frame, count).unwrap();
        assert!(frame.number - written <= 4096 / 256);
    });
}
