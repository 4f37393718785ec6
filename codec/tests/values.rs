//! The types that fields have: their text, their amounts and their order.

use mad_codec::ib::common::{Mtu, Rate};
use mad_codec::ib::sa::{JoinState, PathRecord};
use mad_codec::ib::smp::*;
use mad_codec::layout::{Kind, Meaning, Number, Table};
use mad_codec::opa::common::{OpaLinkSpeeds, OpaLinkWidths, OpaMtu, OpaRate};
use mad_codec::*;

fn number(table: &Table, field: &str) -> Number {
    let Kind::Number(number) = table.field(field).unwrap().kind else { panic!("{field}") };
    number
}

#[test]
fn digits_are_the_amount_that_tools_print() {
    assert_eq!(
        ["10", "2.5", "100\n"].map(str::parse),
        [Rate::Gbps10, Rate::Gbps2Point5, Rate::Gbps100].map(Ok)
    );
    assert_eq!(["0xa", "16"].map(str::parse), [Rate::Gbps120, Rate::Gbps100].map(Ok));
    assert_eq!(["4", "4x", "0x2"].map(str::parse), [Ok(LinkWidths::X4); 3]);
    assert_eq!("1|4".parse(), Ok(LinkWidths::X1 | LinkWidths::X4));
    assert_eq!(("4".parse(), "25".parse()), (Ok(OpaLinkWidths::X4), Ok(OpaLinkSpeeds::G25)));
    for code in 0..=u8::MAX {
        assert_eq!(Rate::from(code).to_string().parse(), Ok(Rate::from(code)));
        assert_eq!(LinkWidths(code).to_string().parse(), Ok(LinkWidths(code)));
    }
}

#[test]
fn no_field_takes_an_amount_for_another_code() {
    let mut refused = 0;
    for field in Registry::STANDARD.tables().iter().flat_map(|table| table.fields) {
        let Kind::Number(number) = field.kind else { continue };
        let (Meaning::Names(names) | Meaning::Flags(names)) = number.meaning else { continue };
        for name in names.iter().filter(|name| number.amount(name.value).is_some()) {
            let digits = name.text.trim_end_matches(|it: char| !it.is_ascii_digit());
            match number.parse(digits) {
                Ok(value) => assert_eq!(value, name.value, "{} {digits}", field.name),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 0);
    let rate = number(PathRecord::TABLE, "rate");
    assert_eq!(["40", "16", "0xa"].map(|text| rate.parse(text)), [7, 16, 10].map(Ok));
    let error = rate.parse("10").unwrap_err();
    assert_eq!(error.to_string(), "this can be 10 Gb/s or the code 0xa; write one of those");
}

#[test]
fn a_guid_is_read_as_each_tool_prints_it() {
    let field = number(NodeInfo::TABLE, "node_guid");
    for text in [
        "0x200003",
        "0000000000200003",
        "H-0000000000200003",
        "0000:0000:0020:0003\n",
        "00:00:00:00:00:20:00:03",
    ] {
        assert_eq!(
            (text.parse(), field.parse(text)),
            (Ok(Guid(0x20_0003)), Ok(0x20_0003)),
            "{text}"
        );
    }
    assert_eq!("0b02c90300001234".parse(), Ok(Guid(0x0b02_c903_0000_1234)));
    // ibnetdiscover gives a port's GUID so. Where a person may mean decimal, it is refused.
    assert_eq!("200003".parse(), Ok(Guid(0x20_0003)));
    assert!(field.parse("200003").is_err());
    for text in
        ["", "0002:c903:0000", "2:c903:0:1234", "0002:c903:0000:1234:5678", "1002c903000012345"]
    {
        assert!(text.parse::<Guid>().is_err(), "{text}");
    }
}

#[test]
fn a_key_with_all_its_digits_is_in_hex() {
    assert_eq!(["8001", "0x8001\n", "32769"].map(str::parse), [Ok(PKey(0x8001)); 3]);
    assert_eq!("80010000".parse(), Ok(QKey::GENERAL_SERVICES));
    assert_eq!(["0000000000000010", "16"].map(str::parse), [Ok(Key(16)); 2]);
    let field = number(PathRecord::TABLE, "p_key");
    assert_eq!((field.parse("ffff"), field.parse("8001").is_err()), (Ok(0xffff), true));
}

#[test]
fn a_lid_whose_base_is_in_doubt_is_refused() {
    assert_eq!(["16", "0x10\n", "0x0010"].map(str::parse), [Ok(Lid(16)); 3]);
    assert_eq!("007".parse(), Ok(Lid(7)));
    assert!("0010".parse::<Lid>().is_err());
}

#[test]
fn a_gid_is_read_as_each_tool_prints_it() {
    for text in [
        "fe80::2:c903:0:1234",
        "fe80:0000:0000:0000:0002:c903:0000:1234\n",
        "0xfe800000000000000002c90300001234",
        "fe800000000000000002c90300001234",
        "0xfe80000000000000 : 0x0002c90300001234",
    ] {
        assert_eq!(text.parse(), Ok(Gid::new(0xfe80 << 48, Guid(0x0002_c903_0000_1234))), "{text}");
    }
    assert!("0002:c903:0000:1234".parse::<Gid>().is_err());
}

#[test]
fn codes_give_their_amounts_and_are_ordered_by_them() {
    let (bytes, rates) = (
        [0, 1, 5].map(|code| Mtu::from(code).bytes()),
        [1, 2, 20, 26].map(|code| Rate::from(code).mbps()),
    );
    assert_eq!(bytes, [None, Some(256), Some(4096)]);
    assert_eq!(rates, [None, Some(2_500), Some(50_000), Some(2_400_000)]);
    assert_eq!((OpaMtu::from(7).bytes(), OpaRate::from(7).mbps()), (Some(10_240), Some(37_500)));
    assert_eq!((VirtualLanes::from(4).count(), LinkWidths(3).lanes()), (Some(8), None));
    assert!([Rate::from(63), Rate::Gbps5, Rate::Gbps50, Rate::Gbps100, Rate::Gbps120].is_sorted());
    assert!(PortState::Armed < PortState::Active && PortState::Active < PortState::from(9));
}

#[test]
fn flags_give_each_bit() {
    let widths: Vec<_> = LinkWidths(0x93).iter().map(LinkWidths::lanes).collect();
    assert_eq!(widths, [Some(1), Some(4), Some(2), None]);
    assert_eq!(LinkWidths(0).iter().count(), 0);
}

#[test]
fn a_speed_field_counts_only_if_the_end_port_has_it() {
    let port = PortInfo {
        port_state: PortState::Active,
        link_width_active: LinkWidths::X4,
        link_speed_active: LinkSpeeds::QDR,
        link_speed_ext_active: ExtendedSpeeds::NDR,
        link_speed_ext_active2: ExtendedSpeeds2::XDR,
        ..PortInfo::default()
    };
    let capability_mask2 = CapabilityMask2::EXTENDED_SPEEDS2;
    let with = |capability_mask| PortInfo { capability_mask, capability_mask2, ..port };
    let extended = CapabilityMask::EXTENDED_SPEEDS;
    let end_ports = [port, with(extended), with(extended | CapabilityMask::CAPABILITY_MASK2)];
    assert_eq!(end_ports.map(|it| port.active_mbps(&it)), [40_000, 400_000, 800_000].map(Some));
    assert_eq!(PortInfo { port_state: PortState::Down, ..port }.active_speed(&port), None);
    let unnamed = PortInfo { link_speed_ext_active2: ExtendedSpeeds2(2), ..port };
    assert_eq!(unnamed.active_speed(&end_ports[2]), None);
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
