//! What a feature would decode is unknown without it, and still keeps its bytes. CI runs this with
//! and without the default features.

#[path = "ib/recorded.rs"]
#[expect(dead_code)]
mod recorded;

use mad_codec::ib::common::{Notice, ProducerType};
use mad_codec::ib::smp::NodeInfo;
use mad_codec::link::Erf;
use mad_codec::{Attribute, Body, Bytes, Layout, Mad, MadView, Method, Protocol};

fn assert_is_kept(bytes: &[u8], is_known: bool) {
    let mad = MadView::new(bytes).unwrap();
    assert_eq!(Mad::decode(bytes).unwrap().encode().unwrap(), bytes);
    assert_eq!(mad.verify_round_trip(), Ok(()));
    assert_eq!(mad.definition().is_some(), is_known, "{mad:?}");
    assert!(is_known || !matches!(mad.body(), Body::Attribute(_)), "{mad:?}");
}

#[test]
fn omni_path_is_never_read_as_infiniband() {
    let (frames, index) = (recorded::frames("omni-path/tools.pcap"), "omni-path/tools.frames.tsv");
    let mut node_infos = 0;
    for (frame, row) in frames.iter().zip(recorded::text(index).lines().skip(1)) {
        let column = |index| row.split('\t').nth(index).unwrap().parse::<usize>().unwrap();
        // The offsets leave out the ERF header.
        let bytes = &frame[Erf::LEN + column(5)..][..column(6)];
        let mad = MadView::new(bytes).unwrap();
        if !mad.protocol().is_omni_path() {
            continue;
        }
        assert_is_kept(bytes, cfg!(feature = "omni-path") && mad.definition().is_some());
        if (mad.protocol(), mad.attr_id()) == (Protocol::OpaSubn, NodeInfo::ID) {
            assert_eq!(mad.layout().is_some(), cfg!(feature = "omni-path"));
            assert!(mad.attribute::<NodeInfo>().is_err());
            node_infos += 1;
        }
    }
    assert!(node_infos > 0);
}

#[test]
fn a_vendors_attribute_keeps_its_bytes() {
    let attributes =
        [(Protocol::Subn, 0xff90), (Protocol::Mellanox, 0x0017), (Protocol::Congestion, 0xff00)];
    for (protocol, id) in attributes {
        let mad = Mad::new(protocol, Method::GetResp, id).with_data([0xa5; 64]).unwrap();
        assert_is_kept(&mad.encode().unwrap(), cfg!(feature = "vendor"));
    }
}

#[test]
fn a_vendors_trap_is_never_read_as_a_generic_one() {
    // The device ID lies where a generic notice has its number, and 128 is one that has details.
    let notice = Notice {
        producer_type: ProducerType::from(0x00_02c9),
        trap_number: 128.into(),
        data_details: Bytes([0xa5; 54]),
        ..Notice::default()
    };
    let mad = Mad::new(Protocol::Subn, Method::Trap, Notice::ID).with_body(&notice).unwrap();
    let bytes = mad.encode().unwrap();
    assert_is_kept(&bytes, true);
    let view = MadView::new(&bytes).unwrap().placed_attribute().unwrap().views().next().unwrap();
    let details = view.items_of(Notice::TABLE.field("data_details").unwrap()).next().unwrap();
    assert_eq!(details.name, if cfg!(feature = "vendor") { "mlnx_notice" } else { "data_details" });
}
