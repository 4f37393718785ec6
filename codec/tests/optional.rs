//! The features `serde` and `arbitrary`. The program's tests compare the JSON with maddump's.

use arbitrary::{Arbitrary, Unstructured};
use deku::{DekuRead, DekuWrite};
use mad_codec::ib::common::{Notice, TrapNumber};
use mad_codec::ib::sa::{MultiPathRecord, PathRecord};
use mad_codec::ib::smp::{NodeDescription, PortInfo, PortState};
use mad_codec::layout::View;
use mad_codec::opa::pm::OpaDataPortCounters;
use mad_codec::opa::smp::OpaAggregate;
use mad_codec::*;
use proptest::prelude::{any, proptest};
use proptest::{collection::vec, test_runner::Config};
use serde::Serialize;
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::{from_value, json, to_value};
use std::fmt::Debug;

#[derive(Debug, Clone, PartialEq, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 10)]
struct Fans {
    key: Key,
    count: u16,
    #[deku(count = "count")]
    states: Vec<FanState>,
}

codes! {
    enum FanState: u8 { Absent = 0, Running = 1 }
}

impl_serde!(Fans);
impl_arbitrary!(Fans);

impl Attribute for Fans {
    const ID: u16 = 0x0010;
    const PROTOCOL: Option<Protocol> = Some(Protocol::Vendor(0x30, Oui(0x12_3456)));
}

static OURS: Registry = Registry::standard_with(&[Definition::of::<Fans>()]);

fn error_of<T: DeserializeOwned + Debug>(value: serde_json::Value) -> String {
    from_value::<T>(value).unwrap_err().to_string()
}

#[test]
fn a_layout_of_ones_own_has_its_fields_and_its_key() {
    let fans = Fans { key: Key(0xabc), count: 2, states: vec![FanState::Running, 7.into()] };
    let fields = json!({"key": "0x0000000000000abc", "count": 2, "states": [1, 7]});
    assert_eq!(to_value(&fans).unwrap(), fields);
    assert_eq!(from_value::<Fans>(json!({"key": 2748, "states": ["Running", 7]})).unwrap(), fans);

    let mad = Mad::set(&fans).unwrap();
    let named = to_value(OURS.view(&mad.encode().unwrap())).unwrap();
    assert_eq!(named["fans"], fields);
    assert_eq!((&OURS).deserialize(&named).unwrap(), mad);
    assert_eq!(error_of::<Mad>(named), "fans: no such layer");
    let plain = to_value(&mad).unwrap();
    assert!(plain["mad"]["data"].as_str().unwrap().starts_with("0000000000000abc00020107"));
}

#[test]
fn values_take_the_forms_that_they_have_in_a_layout() {
    let values = (Guid(0x1234), Lid(3), PortState::Active, Gid::new(0xfe80 << 48, Guid(1)));
    assert_eq!(to_value(values).unwrap(), json!(["0x0000000000001234", 3, 4, "fe80::1"]));
    assert_eq!(from_value(json!(["0x1234", "3", "Active", "fe80::1"])).ok(), Some(values));
    assert_eq!(error_of::<Lid>(json!(65536)), "65536 does not fit in 16 bits");
}

#[test]
fn a_layout_is_read_from_the_object_that_a_mad_has_for_it() {
    let route = DirectedSmpHeader { initial_path: "0,1,5".parse().unwrap(), ..Default::default() };
    assert_eq!(to_value(route).unwrap()["initial_path"], "0,1,5");
    let trap = json!({"is_generic": 1, "trap_number": 128, "link_state_change": {"lid": 258}, "padding": "ff"});
    let notice: Notice = from_value(trap).unwrap();
    assert_eq!(notice.trap_number, TrapNumber::LinkStateChanged);
    assert_eq!(notice.data_details.0[..3], [1, 2, 0]);
}

#[test]
fn nothing_is_dropped_or_cut_without_an_error() {
    assert_eq!(error_of::<PortInfo>(json!({"lmc": 8})), "lmc: 8 does not fit in 3 bits");
    assert_eq!(error_of::<PortInfo>(json!({"lidd": 8})), "lidd: no such field");
    assert!(error_of::<Fans>(json!({"count": 1, "states": [1, 1]})).starts_with("states: has 2"));
    assert!(error_of::<Fans>(json!({"count": 2, "states": [1]})).contains("has fewer entries"));
    assert!(to_value(PortInfo { lmc: 8, ..Default::default() }).is_err());
    let edited = json!({"mad": {"attr_mod": 1}, "modifier": {"port": 2}, "port_info": {}});
    assert!(error_of::<Mad>(edited).starts_with("modifier: ignored, since it differs"));
    assert!(error_of::<Mad>(json!({"log": {}, "port_info": {}})).starts_with("log: "));
    assert_eq!(error_of::<Mad>(json!({"frame": {"number": 1}})), "this frame has no MAD");
    let huge = json!({"mad": {"length": 1_u64 << 40}, "port_info": {}});
    assert!(error_of::<Mad>(huge).contains("over the limit"));
}

#[test]
fn a_table_of_many_packets_stays_one_message() {
    let paths = vec![PathRecord { dlid: Lid(9), ..Default::default() }; 5000];
    let typed = json!({"path_record": paths});
    let mad: Mad = from_value(typed).unwrap();
    assert_eq!(mad.records(), Ok(paths));
    comes_back(&mad);
}

fn comes_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&text).expect(&text), value, "{text}");
    let binary = postcard::to_allocvec(value).unwrap();
    assert_eq!(&postcard::from_bytes::<T>(&binary).unwrap(), value);
}

fn is_valid<L>(input: &[u8])
where
    L: Layout + for<'a> Arbitrary<'a> + Serialize + DeserializeOwned + PartialEq + Debug,
{
    let value: L = Unstructured::new(input).arbitrary().unwrap();
    assert_eq!(L::decode(&value.encode().unwrap()).as_ref(), Ok(&value));
    comes_back(&value);
}

/// Any bytes, the same in each run.
fn noise(seed: u32) -> Vec<u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(seed), next).skip(2).take(4096);
    states.map(|state| (state >> 24) as u8).collect()
}

#[test]
fn arbitrary_bytes_are_a_whole_layout_of_any_kind() {
    for (seed, table) in (0..).zip(OURS.tables()) {
        let bytes = table.arbitrary_bytes(&mut Unstructured::new(&noise(seed))).unwrap();
        let view = View::at(table, &bytes, 0);
        assert_eq!((view.needed(), view.cross_check()), (bytes.len(), Ok(())), "{}", table.title);
    }
}

#[test]
fn most_arbitrary_lists_have_entries_and_most_mads_an_attribute() {
    fn how_many<T: for<'a> Arbitrary<'a>>(holds: fn(T) -> bool) -> usize {
        (0..100).filter(|&it| holds(Unstructured::new(&noise(it)).arbitrary().unwrap())).count()
    }
    assert!(how_many(|fans: Fans| !fans.states.is_empty()) > 50);
    assert!(how_many(|it: OpaDataPortCounters| it.encoded_len() > OpaDataPortCounters::LEN) > 50);
    let has_layout = |mad: Mad| MadView::lenient(&mad.encode().unwrap()).layout().is_some();
    assert!(how_many(has_layout) > 50);
}

proptest! {
    #![proptest_config(Config { cases: 64, failure_persistence: None, ..Config::default() })]

    #[test]
    fn arbitrary_values_encode_and_come_back_from_serde(input in vec(any::<u8>(), 0..3000)) {
        is_valid::<PortInfo>(&input);
        is_valid::<NodeDescription>(&input);
        is_valid::<Notice>(&input);
        is_valid::<DirectedSmpHeader>(&input);
        is_valid::<MultiPathRecord>(&input);
        is_valid::<OpaDataPortCounters>(&input);
        is_valid::<OpaAggregate>(&input);
        is_valid::<Fans>(&input);
        comes_back(&Unstructured::new(&input).arbitrary::<(Guid, Method, Gid, Bytes<3>)>().unwrap());

        let mad: Mad = Unstructured::new(&input).arbitrary().unwrap();
        assert_eq!(Mad::decode(&mad.encode().unwrap()).as_ref(), Ok(&mad));
        comes_back(&mad);
    }
}
