//! Layouts that another crate derives and registers.

use deku::{DekuRead, DekuWrite};
use mad_codec::ib::common::ClassPortInfo;
use mad_codec::layout::Value;
use mad_codec::opa::smp::OpaAggregate;
use mad_codec::*;

const VENDOR: Protocol = Protocol::Vendor(0x30, Oui(0x12_3456));

#[derive(Debug, Clone, PartialEq, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 2)]
struct Sensors {
    #[deku(bits = 12)]
    #[layout(hex, summary)]
    model: u16,
    #[deku(bits = 4)]
    count: u8,
    #[deku(count = "count")]
    lids: Vec<Lid>,
}

impl Attribute for Sensors {
    const ID: u16 = 0x0011;
    const PROTOCOL: Option<Protocol> = Some(VENDOR);
}

/// No field has its first byte. Its ID is that of NodeDescription.
#[derive(Debug, Clone, PartialEq, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 2)]
struct Lossy {
    #[deku(pad_bytes_before = "1")]
    kept: u8,
}

impl Attribute for Lossy {
    const ID: u16 = 0x0010;
    const PROTOCOL: Option<Protocol> = Some(Protocol::OpaSubn);
}

static OURS: Registry = Registry::standard_with(&[
    Definition::of::<Sensors>(),
    Definition::of::<Lossy>(),
    Definition::of::<ClassPortInfo>().at(VENDOR, ClassPortInfo::ID),
]);

fn response(protocol: Protocol, id: u16, data: &[u8]) -> Vec<u8> {
    Mad::new(protocol, Method::GetResp, id).with_data(data).unwrap().encode().unwrap()
}

#[test]
fn a_registered_layout_decodes_through_a_view() {
    let bytes = response(VENDOR, 0x11, &[0xab, 0xc2, 0, 7, 1, 0]);
    let mad = OURS.view(&bytes);
    assert_eq!(
        mad.attribute(),
        Ok(Sensors { model: 0xabc, count: 2, lids: vec![Lid(7), Lid(256)] })
    );
    assert_eq!((mad.verify_round_trip(), mad.cross_check()), (Ok(()), Ok(())));
    assert!(OURS.tables().contains(&Sensors::TABLE));
    assert!(MadView::lenient(&bytes).definition().is_none());

    let id = mad.headers().flat_map(|header| header.items()).find(|item| item.name == "attr_id");
    let (Value::Number(number, id), mut name) = (id.unwrap().value, String::new()) else {
        panic!()
    };
    number.explain(id, &mad.scope(), &mut name).unwrap();
    assert_eq!(name, "Sensors");
}

#[test]
fn an_attribute_decodes_as_its_type_with_no_registry_and_only_from_its_own_mads() {
    let read = |protocol, id| {
        let mad = Mad::decode(&response(protocol, id, &[0xab, 0xc1, 0, 7])).unwrap();
        mad.attribute::<Sensors>().ok()
    };
    assert_eq!(read(VENDOR, 0x11), Some(Sensors { model: 0xabc, count: 1, lids: vec![Lid(7)] }));
    assert_eq!(read(VENDOR, 0x12), None);
    assert_eq!(read(Protocol::Vendor(0x30, Oui(0x65_4321)), 0x11), None);
    assert_eq!(read(Protocol::Subn, 0x11), None);
}

#[test]
fn a_private_class_has_a_common_attribute_only_if_it_is_added() {
    let bytes = response(VENDOR, ClassPortInfo::ID, &[1, 2]);
    assert_eq!(OURS.view(&bytes).attribute::<ClassPortInfo>().unwrap().class_version, 2);
    assert!(MadView::lenient(&bytes).attribute::<ClassPortInfo>().is_err());
    let omni_path = OURS.attribute(Protocol::OpaPerf, ClassPortInfo::ID).unwrap();
    assert_ne!(omni_path.response_layout(), Some(ClassPortInfo::TABLE));
}

#[test]
fn a_definition_is_refused_just_if_no_mad_has_its_protocol() {
    for class in 0..=u8::MAX {
        for oui in [None, Some(Oui(0x12_3456)), Some(Oui::OPENIB)] {
            let protocol = oui.map_or(Protocol::Other(class), |oui| Protocol::Vendor(class, oui));
            let is_real = Protocol::of(1, class.into(), oui.unwrap_or_default()) == protocol;
            let defined = std::panic::catch_unwind(|| Definition::of::<Sensors>().at(protocol, 1));
            assert_eq!(defined.is_ok(), is_real, "{protocol:?}");
        }
    }
}

#[test]
fn an_added_attribute_replaces_the_standard_one_of_its_protocol_alone() {
    let names = |protocol| {
        OURS.attributes(protocol).filter(|it| it.id == 0x10).map(|it| it.name).collect::<Vec<_>>()
    };
    assert_eq!(names(Protocol::OpaSubn), ["Lossy"]);
    assert_eq!(names(Protocol::Subn), ["NodeDescription"]);
}

#[test]
fn the_round_trip_fails_for_a_byte_that_no_field_keeps() {
    let member = |first| [0, 0x10, 0, 1, 0, 0, 0, 0, first, 9, 0, 0, 0, 0, 0, 0];
    let verdict = |id, data: &[u8]| {
        let verdict = OURS.view(&response(Protocol::OpaSubn, id, data)).verify_round_trip();
        verdict.map_err(|mismatch| mismatch.layer)
    };
    assert_eq!(verdict(Lossy::ID, &[0, 9]), Ok(()));
    assert_eq!(verdict(Lossy::ID, &[1, 9]), Err("lossy"));
    assert_eq!(verdict(OpaAggregate::ID, &member(0)), Ok(()));
    assert_eq!(verdict(OpaAggregate::ID, &member(1)), Err("opa_aggregate"));
}

#[test]
fn the_cross_check_notices_when_deku_writes_other_bytes() {
    use deku::no_std_io::{Seek, Write};
    use deku::{DekuContainerWrite, DekuError, DekuWriter, writer::Writer};

    #[derive(Debug, Clone, PartialEq, DekuRead, Layout)]
    #[deku(endian = "big")]
    #[layout(bytes = 2)]
    struct Swapped {
        word: u16,
    }

    impl DekuContainerWrite for Swapped {}
    impl DekuWriter for Swapped {
        fn to_writer<W: Write + Seek>(&self, out: &mut Writer<W>, (): ()) -> Result<(), DekuError> {
            out.write_bytes(&self.word.to_le_bytes())
        }
    }

    assert_eq!(Swapped::view(&[7, 7]).cross_check(), Ok(()));
    assert_eq!(Swapped::view(&[1, 2]).cross_check().unwrap_err().layer, "swapped");
    assert!(Swapped::TABLE.cross_check_value(&mut || 0x0102).is_err());
}
