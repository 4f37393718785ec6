//! Building requests and responses, matching queries, and the types that fields have.

use mad_codec::ib::common::{Mtu, Notice, Rate};
use mad_codec::ib::sa::{JoinState, MultiPathRecord, NodeRecord, PathRecord, Selector};
use mad_codec::ib::smp::NodeInfo;
use mad_codec::opa::common::OpaRate;
use mad_codec::opa::sa::OpaMcMemberRecord;
use mad_codec::*;

#[test]
fn a_new_mad_of_any_class_is_whole_and_reads_back() {
    for class in 0..=u8::MAX {
        for protocol in [Protocol::Other(class), Protocol::Vendor(class, Oui(0x2c9))] {
            let mad = Mad::new(protocol, Method::Get, 0x11);
            let bytes = mad.encode().unwrap();
            assert_eq!((bytes.len(), bytes[1]), (MAD_LEN, class), "{protocol:?}");
            assert_eq!(Mad::decode(&bytes), Ok(mad), "{protocol:?}");
        }
    }
}

/// As `osm_sa_respond` in OpenSM has it.
#[test]
fn a_response_of_the_sa_has_no_sm_key() {
    let request = Mad::get::<PathRecord>().with_key(Key(0x5ec2e7));
    assert_eq!(request.response().encode().unwrap()[36..44], [0; 8]);
}

#[test]
fn the_refusal_of_an_rmpp_request_is_one_packet() {
    for count in [1, 40] {
        let gids = vec![Gid::default(); count.into()];
        let record = MultiPathRecord { sgid_count: count, gids, ..MultiPathRecord::default() };
        let request = Mad::new(Protocol::SubnAdm, Method::GetMulti, MultiPathRecord::ID);
        let request = request.with_records(&[record]).unwrap();
        let refusal = request.response().with_status(SaStatus::NoResources);
        assert_eq!((request.uses_rmpp(), refusal.uses_rmpp()), (true, false));
        assert_eq!(refusal.encode().unwrap().len(), MAD_LEN);
    }
}

#[test]
fn only_an_unused_end_is_left_out_of_a_body() {
    let trap = |notice| Mad::new(Protocol::Subn, Method::Trap, Notice::ID).with_body(&notice);
    let notice = Notice { issuer_lid: Lid(5), ..Notice::default() };
    assert_eq!(trap(notice.clone()).unwrap().attribute(), Ok(notice.clone()));

    let notice = Notice { issuer_gid: "fe80::1".parse().unwrap(), ..notice };
    assert_eq!(trap(notice), Err(EncodeError::DataTooLong { len: 80, max: 64 }));
}

#[test]
fn a_mad_that_does_not_encode_says_why_it_cannot_be_read() {
    let mut mad = Mad::get::<NodeInfo>();
    mad.data.push(0);
    let error = mad.attribute::<NodeInfo>().unwrap_err();
    assert_eq!(error.to_string(), "the MAD does not encode: data: 65 bytes do not fit in 64");
    assert_eq!(mad.records::<NodeInfo>(), Err(error));
}

#[test]
fn a_record_of_a_long_table_is_read_in_place() {
    let paths = [1, 2, 3, 4, 5].map(|lid| PathRecord { dlid: Lid(lid), ..PathRecord::default() });
    let table = Query::<PathRecord>::new().request(Method::GetTableResp).unwrap();
    let mut table = table.with_records(&paths).unwrap();
    let read =
        allocation_counter::measure(|| assert_eq!(table.attribute().as_ref(), Ok(&paths[0])));
    assert_eq!((read.count_total, table.records()), (0, Ok(paths.to_vec())));

    table.data.pop();
    let error = table.records::<PathRecord>().unwrap_err();
    assert_eq!(error.to_string(), "path_record at byte 312 needs 64 bytes, and has 63");
}

#[test]
fn a_failed_response_is_an_error_and_the_direction_bit_is_not() {
    let response = Mad::get::<NodeInfo>().along(Route::default()).response();
    assert_eq!(response.check_status(), Ok(()));

    let failed = response.with_status(Status::BUSY | StatusCode::InvalidValue);
    let error = MadView::lenient(&failed.encode().unwrap()).check_status().unwrap_err();
    assert_eq!((error.status, error.protocol), (Status(0x1d), Protocol::Subn));
    assert_eq!(failed.check_status(), Err(error));
}

#[test]
fn only_the_code_of_success_makes_a_successful_status() {
    for code in 0..=u8::MAX {
        assert_eq!(Status::from(StatusCode::from(code)).is_success(), code == 0);
    }
}

#[test]
fn a_selector_says_how_the_next_field_is_compared() {
    let path = PathRecord {
        mtu_selector: Selector::Exactly,
        mtu: Mtu::Bytes2048,
        rate_selector: Selector::Exactly,
        rate: Rate::Gbps100,
        packet_life_time: Timeout(18),
        ..PathRecord::default()
    };
    let selectors = [Selector::GreaterThan, Selector::LessThan, Selector::Exactly, Selector::Best];
    macro_rules! verdicts {
        ($selector:ident, $field:ident, $value:expr) => {
            selectors.map(|selector| {
                let query = Query::new().with(PathRecord::$selector, selector);
                query.with(PathRecord::$field, $value).matches(&path)
            })
        };
    }
    let (greater, less) = ([true, false, false, true], [false, true, false, true]);
    assert_eq!(verdicts!(MTU_SELECTOR, MTU, Mtu::Bytes512), greater);
    assert_eq!(verdicts!(MTU_SELECTOR, MTU, Mtu::Bytes2048), [false, false, true, true]);
    assert_eq!(verdicts!(MTU_SELECTOR, MTU, Mtu::from(9)), [false, false, false, true]);
    // 50 Gb/s has a higher code than 100 Gb/s, and 120 Gb/s a lower one.
    assert_eq!(verdicts!(RATE_SELECTOR, RATE, Rate::Gbps50), greater);
    assert_eq!(verdicts!(RATE_SELECTOR, RATE, Rate::Gbps120), less);
    assert_eq!(verdicts!(PACKET_LIFE_TIME_SELECTOR, PACKET_LIFE_TIME, Timeout(19)), less);

    let lone_selector = Query::new().with(PathRecord::MTU_SELECTOR, Selector::Best);
    assert!(lone_selector.matches(&path));
    assert!(!lone_selector.with(PathRecord::RATE, Rate::Gbps50).matches(&path));

    let group = OpaMcMemberRecord { rate: OpaRate::Gbps37Point5, ..OpaMcMemberRecord::default() };
    let slower = Query::new().with(OpaMcMemberRecord::RATE_SELECTOR, Selector::LessThan);
    assert!(slower.clone().with(OpaMcMemberRecord::RATE, OpaRate::Gbps50).matches(&group));
    assert!(!slower.with(OpaMcMemberRecord::RATE, OpaRate::Gbps12Point5).matches(&group));
}

#[test]
fn a_path_count_or_a_waived_reversibility_excludes_no_path() {
    let path = |reversible| PathRecord { reversible, ..PathRecord::default() };
    assert!(Query::new().with(PathRecord::NUMB_PATH, 127).matches(&path(true)));

    let matches = |asked, has| Query::new().with(PathRecord::REVERSIBLE, asked).matches(&path(has));
    assert!(matches(false, false) && matches(false, true) && matches(true, true));
    assert!(!matches(true, false));
}

#[test]
fn a_query_names_the_embedded_field_that_is_too_wide() {
    let node = NodeInfo { node_guid: Guid(u64::MAX), vendor_id: 1 << 24, ..NodeInfo::default() };
    let error = Query::new().with(NodeRecord::NODE_INFO, node).request(Method::Get).unwrap_err();
    assert_eq!(error.to_string(), "node_record.vendor_id: 16777216 does not fit in 24 bits");
}

#[test]
fn a_route_never_loses_a_hop() {
    assert!("0,1,0".parse::<Route<64>>().is_err());
    assert_eq!(Route::<64>::through(&[1, 0]), None);
    assert_eq!("0".parse().ok(), Route::<64>::through(&[]));
    assert_eq!("0,0,2".parse::<Route<64>>().unwrap().ports(), [0, 2]);
}

#[test]
fn a_port_mask_is_built_from_its_ports() {
    let mask = PortMask::<2>::from_ports([15, 0, 9]).unwrap();
    assert_eq!((mask.0, mask.ports().collect()), ([0x82, 0x01], vec![0, 9, 15]));
    assert!(!mask.contains(1) && !mask.contains(usize::MAX));
    assert_eq!(PortMask::<2>::from_ports([16]), None);
}

#[test]
fn a_rate_with_a_fraction_is_not_taken_for_a_whole_one() {
    assert_eq!("Gbps25".parse(), Ok(OpaRate::Gbps25));
    assert!("Gbps125".parse::<OpaRate>().is_err());
}

#[test]
fn numbers_and_flags_format_as_asked() {
    let gid = Gid::new(0xfe80 << 48, Guid(0x2c9));
    assert_eq!(
        format!("{:x} {:#X} {:?} {:?}", gid.prefix(), gid.guid(), gid.guid(), Lid(10)),
        "fe80000000000000 0x2C9 Guid(0x00000000000002c9) Lid(10)"
    );
    let mut state = JoinState(1);
    state |= JoinState(2);
    state &= !JoinState(1);
    assert_eq!((state.0, format!("{state:>30}").len()), (2, 30));
}
