//! Layouts that the MAD chooses or sizes, and fields that Intel's code sends otherwise than its
//! headers declare, on bytes laid out from those headers and their byte-swap routines.

use mad_codec::layout::{Item, Value, View};
use mad_codec::opa::{common::*, pa::*, pm::*, sa::*, smp::*};
use mad_codec::{Attribute, Layout, Mad, MadView, Method, OpaLid, Protocol};

fn bytes(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

fn response<A: Attribute>(modifier: u32, data: Vec<u8>) -> Vec<u8> {
    let mad = Mad::new(A::PROTOCOL.unwrap_or(Protocol::OpaSubn), Method::GetResp, A::ID);
    let bytes = mad.with_modifier(modifier).with_data(data).unwrap().encode().unwrap();
    Mad::verify_round_trip(&bytes).unwrap();
    MadView::lenient(&bytes).cross_check().unwrap();
    bytes
}

fn blocks(mad: &[u8]) -> Vec<View<'_>> {
    MadView::lenient(mad).placed_attribute().unwrap().views().collect()
}

fn item<'a>(view: View<'a>, name: &str) -> Option<Item<'a>> {
    view.items().find(|item| item.name == name)
}

fn held<L: Layout>(view: View<'_>) -> Option<L> {
    Some(item(view, L::TABLE.name)?.views().next()?.decode().unwrap())
}

fn numbering(view: View<'_>, name: &str) -> (&'static str, u64) {
    let Value::List(list) = item(view, name).unwrap().value else { panic!("{name} is no table") };
    list.numbering().unwrap()
}

#[test]
fn each_block_of_a_forwarding_table_goes_on_from_the_last() {
    let unicast = response::<OpaLinearForwardingTable>(0x0202_0001, vec![1; 128]);
    let firsts: Vec<_> =
        blocks(&unicast).into_iter().map(|block| numbering(block, "ports")).collect();
    assert_eq!(firsts, [("LID", 0x2_0001 * 64), ("LID", 0x2_0002 * 64)]);

    let multicast = response::<OpaMulticastForwardingTable>(0x0140_0003, vec![1; 64]);
    assert_eq!(numbering(blocks(&multicast)[0], "port_masks"), ("MLID", 0xf000_0018));
}

#[test]
fn buffer_control_tables_are_padded_to_eight_bytes() {
    let mut data = vec![0; 2 * 136];
    (data[3], data[136 + 3]) = (7, 9);
    let mad = response::<OpaBufferControlTable>(0x0200_0001, data);
    let tables = MadView::lenient(&mad).records::<OpaBufferControlTable>().unwrap();
    assert_eq!(Vec::from_iter(tables.iter().map(|table| table.tx_overall_shared_limit)), [7, 9]);
}

#[test]
fn congestion_entries_follow_each_other_without_padding() {
    let mad = response::<OpaSwitchPortCongestionSetting>(0x0200_0001, bytes("85100001 8a200002"));
    let setting: OpaSwitchPortCongestionSetting = blocks(&mad)[0].decode().unwrap();
    assert_eq!(Vec::from_iter(setting.ports.iter().map(|port| port.threshold)), [5, 10]);

    let data = [bytes("007f"), bytes("4001").repeat(64), bytes("8002").repeat(64)].concat();
    let mad = response::<OpaHfiCongestionControlTable>(0x0200_0000, data);
    let table: OpaHfiCongestionControlTable = blocks(&mad)[0].decode().unwrap();
    let delay = |index: usize| (table.entries[index].shift, table.entries[index].multiplier);
    assert_eq!((table.ccti_limit, delay(63), delay(64), delay(127)), (127, (1, 1), (2, 2), (2, 2)));
}

#[test]
fn the_modifier_chooses_between_weights_and_the_preemption_matrix() {
    let data = || bytes("00000f40").repeat(64);
    let high = response::<OpaVlArbitrationTable>(0x0101_0004, data());
    let weights: OpaVlWeights = held(blocks(&high)[0]).unwrap();
    assert_eq!((weights.entries[1].vl, weights.entries[1].weight), (15, 0x40));

    let matrix = response::<OpaVlArbitrationTable>(0x0103_0004, data());
    assert_eq!(
        held::<OpaPreemptionMatrix>(blocks(&matrix)[0]).unwrap().masks[31],
        OpaVlMask(0xf40)
    );
    assert_eq!(held::<OpaVlWeights>(blocks(&matrix)[0]), None);
}

#[test]
fn a_cable_is_identified_only_at_address_128() {
    let mut data = vec![0; 64];
    data[0] = 0x11;
    data[20..24].copy_from_slice(b"ACME");
    let vendor = |address: u32| {
        let mad = response::<OpaCableInfo>(address << 19 | 63 << 13 | 1, data.clone());
        held::<OpaQsfp>(blocks(&mad)[0]).map(|cable| cable.vendor_name.to_string())
    };
    assert_eq!((vendor(128), vendor(192)), (Some("ACME".into()), None));
}

#[test]
fn a_member_of_an_aggregate_has_its_own_modifier() {
    let two_ports = "0087 0002 02000003  00000054 00080008  00200091 00000000";
    let refused = "0031 8001 01000003  80000000 00000000";
    let mad = response::<OpaAggregate>(2, [bytes(two_ports), bytes(refused)].concat());
    let [first, second] = blocks(&mad)[..] else { panic!("two members") };

    let ports = item(first, "opa_port_state_info").unwrap().views();
    let states: Vec<_> =
        ports.map(|port| port.get(OpaPortStateInfo::PORT_PHYSICAL_STATE)).collect();
    assert_eq!(states, [OpaPortPhysicalState::LinkUp, OpaPortPhysicalState::Offline].map(Some));
    assert_eq!(second.get(OpaAggregate::ERROR), Some(true));
}

#[test]
fn each_trap_has_its_details() {
    let details = |first_byte: u8, trap: u16| {
        let mut data = vec![0; 96];
        data[0] = first_byte;
        data[4..6].copy_from_slice(&trap.to_be_bytes());
        let mad = response::<OpaNotice>(0, data);
        blocks(&mad)[0].items().map(|item| item.name).find(|name| name.starts_with("opa_"))
    };
    for (traps, layer) in [
        (&[0x40, 0x41, 0x42, 0x43][..], "opa_gid_change"),
        (&[0x80, 0x800], "opa_link_change"),
        (&[0x81, 0x82, 0x83], "opa_port_threshold"),
        (&[0x90], "opa_local_change"),
        (&[0x91], "opa_system_image_change"),
        (&[0x100], "opa_bad_m_key"),
        (&[0x101, 0x102], "opa_bad_key"),
        (&[0x103], "opa_switch_bad_p_key"),
    ] {
        for &trap in traps {
            assert_eq!(details(0x80, trap), Some(layer), "trap {trap}");
            assert_eq!(details(0, trap), None, "a vendor's device {trap}");
        }
    }
}

#[test]
fn error_counters_have_a_block_for_each_port_and_vl() {
    let mut data = vec![0; 40 + 2 * (96 + 3 * 8)];
    (data[0], data[31]) = (0x80, 0x02);
    data[32..36].copy_from_slice(&0x8003_u32.to_be_bytes());
    (data[40], data[160]) = (1, 255);
    *data.last_mut().unwrap() = 42;
    let mad = response::<OpaErrorPortCounters>(0x0200_0000, data.clone());
    let counters: OpaErrorPortCounters = blocks(&mad)[0].decode().unwrap();
    assert_eq!(Vec::from_iter(counters.ports.iter().map(|port| port.port_number)), [1, 255]);
    assert_eq!(counters.ports[1].vl_xmit_discards, [0, 0, 42]);
    assert!(OpaErrorPortCounters::decode(&data[..data.len() - 1]).is_err());
}

#[test]
fn a_relay_error_has_details_for_its_code() {
    let (range, egress, map) =
        (bytes("80 123456 07abcdef"), bytes("82 000001 09abcdef"), bytes("83 000001 09070000"));
    let view = OpaSwitchRelayErrorInfo::view;
    assert_eq!(view(&range).get(OpaSwitchRelayErrorInfo::SLID), Some(OpaLid(0x12_3456)));
    assert_eq!(held(view(&range)), Some(OpaBadDlidRange { sc: 7, dlid: OpaLid(0xab_cdef) }));
    assert_eq!(held(view(&egress)), Some(OpaBadEgress { egress_port: 9, dlid: OpaLid(0xab_cdef) }));
    assert_eq!(held(view(&map)), Some(OpaBadScToSc { egress_port: 9, sc: 7, reserved_2: 0 }));
    assert_eq!(held::<OpaBadDlidRange>(view(&[0; 8])), None);
}

#[test]
fn fields_that_intel_does_not_swap_are_read_as_a_little_endian_host_sends_them() {
    let word: u16 = 2 << 14 | 21;
    let record = [&[0, 0, 0, 1], &word.to_le_bytes()[..], &[0; 66]].concat();
    let groups = OpaPortGroupTableRecord::decode(&record).unwrap();
    assert_eq!((groups.position, groups.block_num), (2, 21));

    let record = [bytes("00000001"), bytes("05000000 0c00 0000").repeat(64)].concat();
    let costs = OpaSwitchCostRecord::decode(&record).unwrap();
    assert_eq!(
        (costs.slid, costs.costs[63].dlid, costs.costs[63].cost),
        (OpaLid(1), OpaLid(5), 12)
    );

    let mut record = vec![0; 224];
    record[144..152].copy_from_slice(&u64::from(1234_u16.swap_bytes()).to_le_bytes());
    assert_eq!(OpaVfPortCounters::decode(&record).unwrap().xmit_discards, 1234);
}

#[test]
fn the_common_class_port_info_reads_that_of_any_class() {
    use mad_codec::opa::common::OpaClassPortInfo;
    use mad_codec::opa::pm::OpaPortStatusRequest;

    let response = |protocol, id| Mad::new(protocol, Method::GetResp, id).with_data([0x80; 1000]);
    for protocol in [Protocol::OpaPerf, Protocol::OpaSubnAdm, Protocol::OpaPerfAdm] {
        let info: OpaClassPortInfo = response(protocol, 1).unwrap().attribute().unwrap();
        assert_eq!(info.capability_mask.0, 0x8080);
    }
    // A request's layout shares only its name with the response's.
    let status = response(Protocol::OpaPerf, 0x40).unwrap();
    assert!(status.attribute::<OpaPortStatusRequest>().is_err());
}
