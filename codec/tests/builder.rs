//! Building requests and responses, and what is refused in that.

use mad_codec::ib::common::{ClassPortInfo, Notice};
use mad_codec::ib::pm::PortCounters;
use mad_codec::ib::sa::{JoinState, McMemberRecord, MultiPathRecord, PathRecord};
use mad_codec::ib::smp::{NodeInfo, PortInfo};
use mad_codec::opa::pa::{OpaGroupInfo, OpaGroupRequest};
use mad_codec::opa::pm::*;
use mad_codec::opa::smp::{OpaNodeInfo, OpaPortInfo};
use mad_codec::*;

#[test]
fn a_new_mad_of_any_class_is_whole_and_reads_back() {
    for class in 0..=u8::MAX {
        let vendor = (0x30..=0x4f).contains(&class).then_some(Protocol::Vendor(class, Oui(0x2c9)));
        for protocol in vendor.into_iter().chain([Protocol::Other(class)]) {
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
        let request = Query::of(&record).request(Method::GetMulti).unwrap();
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
    assert_eq!(trap(notice).unwrap().attribute(), Ok(notice));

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
fn a_table_that_is_cut_short_gives_its_whole_records_and_an_error() {
    let paths = [1, 2, 3, 4, 5].map(|lid| PathRecord { dlid: Lid(lid), ..PathRecord::default() });
    let table = Mad::new(Protocol::SubnAdm, Method::GetTableResp, PathRecord::ID);
    let bytes = table.with_records(&paths).unwrap().encode().unwrap();
    let first_segment = rmpp::Sender::new(bytes.clone()).unwrap().transmit(Default::default());
    // The second ends with a record, so only its PayloadLength shows the loss.
    for cut in [&bytes[..256], &bytes[..248], &first_segment.unwrap()] {
        let mut records: Vec<_> = MadView::lenient(cut).each_record::<PathRecord>().collect();
        assert!(Mad::decode(cut).unwrap().each_record().eq(records.clone()));
        let error = records.pop().unwrap().unwrap_err();
        assert_eq!(records, paths.map(Ok)[..3]);
        assert_eq!(MadView::lenient(cut).records::<PathRecord>(), Err(error));
    }
    assert!(MadView::lenient(&bytes).each_record().eq(paths.map(Ok)));
}

#[test]
fn blocks_agree_with_the_count_in_the_modifier() {
    let ports = [OpaPortInfo::default(); 2];
    let response = |count: u32| Mad::get::<OpaPortInfo>().with_modifier(count << 24).response();
    for (count, counted) in [(0, 1), (1, 1), (3, 3)] {
        let error = EncodeError::BlockCount { given: 2, counted };
        assert_eq!(response(count).with_records(&ports), Err(error));
    }
    let two = response(2).with_records(&ports).unwrap();
    assert_eq!(two.records(), Ok(ports.to_vec()));
    let short = two.with_modifier(3 << 24);
    assert!(short.each_record::<OpaPortInfo>().map(|it| it.is_ok()).eq([true, true, false]));
}

#[test]
fn a_list_agrees_with_its_count() {
    let paths = |gids| MultiPathRecord {
        sgid_count: 1,
        dgid_count: 1,
        gids: vec![Gid::default(); gids],
        ..MultiPathRecord::default()
    };
    let error = EncodeError::Miscounted { layer: "multi_path_record", field: "gids" };
    assert_eq!([1, 2, 3].map(|gids| paths(gids).encode().err()), [Some(error), None, Some(error)]);
    assert_eq!(Query::of(&paths(3)).request(Method::GetMulti), Err(error));

    // Each port has an entry for each VL, and one port's cannot make up for another's.
    let mut counters = OpaErrorPortCounters::decode(&[0; OpaErrorPortCounters::LEN]).unwrap();
    (counters.port_select_mask, counters.vl_select_mask) =
        (PortMask::from_ports([1, 2]).unwrap(), 1.into());
    counters.ports.resize_with(2, Default::default);
    counters.ports.iter_mut().for_each(|port| port.vl_xmit_discards.push(7));
    assert_eq!(OpaErrorPortCounters::decode(&counters.encode().unwrap()).as_ref(), Ok(&counters));
    counters.ports[0].vl_xmit_discards.push(7);
    counters.ports[1].vl_xmit_discards.clear();
    assert!(matches!(counters.encode(), Err(EncodeError::Miscounted { field: "ports", .. })));
}

#[test]
fn a_record_with_values_needs_a_component_mask() {
    let path = PathRecord { slid: Lid(1), ..PathRecord::default() };
    let error = Err(EncodeError::NoComponentMask { layer: "path_record" });
    assert_eq!(Mad::request(Method::GetTable, &path), error);
    assert_eq!(Mad::get::<PathRecord>().with_body(&path), error);
    assert_eq!(Mad::get::<PathRecord>().with_records(&[path]), error);
    let join = McMemberRecord { join_state: JoinState::FULL_MEMBER, ..McMemberRecord::default() };
    assert!(matches!(Mad::set(&join), Err(EncodeError::NoComponentMask { .. })));

    assert!(Mad::request(Method::GetTable, &PathRecord::default()).is_ok());
    assert!(Mad::request(Method::GetResp, &path).is_ok());
    assert!(Query::of(&path).request(Method::Get).unwrap().with_body(&path).is_ok());
}

#[test]
fn a_body_is_that_of_its_attribute_and_direction() {
    let error = Mad::get::<NodeInfo>().with_body(&PortInfo::default()).unwrap_err();
    assert_eq!(error.to_string(), "PortInfo was given in place of NodeInfo");
    assert_eq!(Mad::get::<NodeInfo>().with_records(&[PortInfo::default()]), Err(error));
    assert!(Mad::get::<OpaNodeInfo>().with_body(&NodeInfo::default()).is_err());

    let (request, answer) = (OpaPortStatusRequest::default(), OpaPortStatus::default());
    // A response starts as its request does, so it can stand for one.
    let verdicts = |mad: Mad| {
        let redirect = mad.clone().with_body(&opa::common::OpaClassPortInfo::default());
        [mad.clone().with_body(&request), mad.with_body(&answer), redirect].map(|it| it.is_ok())
    };
    assert_eq!(verdicts(Mad::get::<OpaPortStatus>()), [true, true, false]);
    assert_eq!(verdicts(Mad::get::<OpaPortStatus>().response()), [false, true, true]);
    assert!(Mad::get::<OpaGroupInfo>().with_body(&OpaGroupRequest::default()).is_ok());
    assert!(Mad::request(Method::Get, &OpaGroupInfo::default()).is_err());
    assert!(Mad::get::<PathRecord>().response().with_body(&ClassPortInfo::default()).is_ok());
    // Nothing says what an unknown attribute holds.
    assert!(Mad::new(Protocol::Subn, Method::Set, 0xfffe).with_body(&PortInfo::default()).is_ok());
}

#[test]
fn what_a_class_has_no_place_for_is_an_error() {
    let counters = Mad::get::<PortCounters>();
    let mistakes = [
        (counters.clone().with_key(Key(1)), "class 0x04 has no key"),
        (counters.clone().along("0,1".parse().unwrap()), "class 0x04 has no directed route"),
        (Mad::new(Protocol::Vendor(0x0d, Oui(0x2c9)), Method::Get, 1), "class 0x0d has no OUI"),
    ];
    for (mad, message) in mistakes {
        let mad = mad.with_tid(1).with_modifier(2);
        let error = mad.encode().unwrap_err();
        assert_eq!(error.to_string(), message);
        assert_eq!(mad.encode_into(&mut [0; MAD_LEN]), Err(error));
        assert_eq!(mad.with_data([0; 4]), Err(error));
    }
    assert_eq!(counters.clone().with_key(Key(0)), counters);
}

#[test]
fn a_route_that_leaves_no_room_for_the_data_is_an_error() {
    let routed = |len| {
        let set = Mad::new(Protocol::OpaSubn, Method::Set, 0xfffe).with_data(vec![1; len]).unwrap();
        set.along(Route::default()).encode().map(|bytes| bytes.len())
    };
    assert_eq!(routed(1872), Ok(OPA_MAD_LEN));
    assert_eq!(routed(1880), Err(EncodeError::DataTooLong { len: 1880, max: 1872 }));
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
