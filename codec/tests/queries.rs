//! The masks of queries, and the records that they match. The program's tests ask OpenSM too.

use mad_codec::ib::common::{Mtu, Rate, ServiceId};
use mad_codec::ib::sa::*;
use mad_codec::ib::smp::{CapabilityMask, NodeDescription, NodeInfo, PortInfo};
use mad_codec::opa::common::OpaRate;
use mad_codec::opa::sa::OpaMcMemberRecord;
use mad_codec::*;

/// The masks are sums of OpenSM's `IB_PR_COMPMASK_`, `IB_MCR_COMPMASK_` and `IB_MPR_COMPMASK_` bits.
#[test]
fn a_query_of_a_record_gives_the_fields_that_are_not_zero() {
    let path = PathRecord { slid: Lid(1), dlid: Lid(3), reserved_60: 1, ..PathRecord::default() };
    assert_eq!(Query::of(&path).component_mask(), 0x30);
    assert_eq!(Query::of(&path).with(PathRecord::SL, 0).component_mask(), 0x8030);

    let (mgid, port_gid) = ("ff12::1".parse().unwrap(), "fe80::1".parse().unwrap());
    let join_state = JoinState::FULL_MEMBER;
    let join = McMemberRecord { mgid, port_gid, join_state, ..McMemberRecord::default() };
    assert_eq!(Query::of(&join).component_mask(), 0x1_0003);

    let gids = vec![port_gid; 2];
    let paths = MultiPathRecord { sgid_count: 1, dgid_count: 1, gids, ..Default::default() };
    assert_eq!(Query::of(&paths).component_mask(), 0x18_0000);
}

#[test]
fn capability_bits_match_only_when_the_modifier_asks() {
    let field = PortInfoRecord::PORT_INFO.then(PortInfo::CAPABILITY_MASK);
    let verdicts = |query: Query<PortInfoRecord>| {
        let request = query.request(Method::GetTable).unwrap().encode().unwrap();
        let query = Query::from_request(&MadView::lenient(&request)).unwrap();
        [0b010, 0b110, 0b100].map(|bits| {
            let port_info = PortInfo { capability_mask: bits.into(), ..PortInfo::default() };
            query.matches(&PortInfoRecord { port_info, ..PortInfoRecord::default() })
        })
    };
    let query = Query::new().with(field, CapabilityMask(0b010));
    assert_eq!(verdicts(query.clone()), [true, false, false]);
    assert_eq!(verdicts(query.matching_capability_bits()), [true, true, false]);
}

#[test]
fn what_only_steers_a_path_excludes_none_but_those_to_groups() {
    let to = |gid: &str| PathRecord { dgid: gid.parse().unwrap(), ..PathRecord::default() };
    let service = Query::new().with(PathRecord::SERVICE_ID, ServiceId(0x0106_1234));
    assert!(service.matches(&to("fe80::1")) && service.matches(&to("ff12::1")));
    for query in [
        Query::new().with(PathRecord::TCLASS, 8),
        Query::new().with(PathRecord::HOP_LIMIT, 64),
        Query::new().with(PathRecord::FLOW_LABEL, 5),
    ] {
        assert!(query.matches(&to("fe80::1")) && !query.matches(&to("ff12::1")));
    }
}

#[test]
fn a_link_local_gid_stands_for_its_port_under_any_prefix() {
    let path = PathRecord { dgid: "fec0::7".parse().unwrap(), ..PathRecord::default() };
    let verdicts = ["fec0::7", "fe80::7", "fe80::8", "fec1::7"]
        .map(|gid| Query::new().with(PathRecord::DGID, gid.parse().unwrap()).matches(&path));
    assert_eq!(verdicts, [true, true, false, false]);
}

#[test]
fn two_limited_members_share_no_group() {
    let matches = |asked, has| {
        let group = McMemberRecord { p_key: PKey(has), ..McMemberRecord::default() };
        Query::new().with(McMemberRecord::P_KEY, PKey(asked)).matches(&group)
    };
    assert!(matches(0x0001, 0x8001) && matches(0x8001, 0x0001));
    assert!(!matches(0x0001, 0x0001) && !matches(0x8002, 0x8001));
}

#[test]
fn a_port_has_each_lid_of_its_lmc() {
    let port_info = PortInfo { lmc: 2, ..PortInfo::default() };
    let port = PortInfoRecord { endport_lid: Lid(8), port_info, ..PortInfoRecord::default() };
    let has = |lid| Query::new().with(PortInfoRecord::ENDPORT_LID, Lid(lid)).matches(&port);
    assert_eq!([7, 8, 11, 12].map(has), [false, true, true, false]);
}

#[test]
fn a_name_ends_at_its_nul() {
    let name = |text: &str| NodeDescription { description: text.parse().unwrap() };
    let node = NodeRecord { node_description: name("leaf\0stale"), ..NodeRecord::default() };
    let has = |text| Query::new().with(NodeRecord::NODE_DESCRIPTION, name(text)).matches(&node);
    assert_eq!(["leaf", "lea", "leafs"].map(has), [true, false, false]);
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
    // The selector of one field does not reach another, and OpenSM ignores a value that has none.
    let less = Query::new().with(PathRecord::MTU_SELECTOR, Selector::LessThan);
    assert!(less.with(PathRecord::RATE, Rate::Gbps50).matches(&path));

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
