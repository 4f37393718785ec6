//! Each header against literal bytes, in which every field has a value of its own.

use mad_codec::*;

/// A MAD of 256 bytes with these hex strings at these offsets.
fn mad(parts: &[(usize, &str)]) -> Vec<u8> {
    let mut bytes = vec![0; MAD_LEN];
    for (offset, text) in parts {
        let part = hex::decode(text.replace(' ', "")).unwrap();
        bytes[*offset..offset + part.len()].copy_from_slice(&part);
    }
    bytes
}

#[track_caller]
fn decode(bytes: &[u8]) -> Mad {
    let mad = Mad::decode(bytes).unwrap();
    let (mut buffer, mut len) = ([0xff; MAD_LEN], Ok(0));
    let allocations = allocation_counter::measure(|| len = mad.encode_into(&mut buffer));
    assert_eq!((&buffer[..len.unwrap()], allocations.count_total), (bytes, 0));
    mad
}

const KEY: Key = Key(0x0102_0304_0506_0708);
const KEY_HEX: &str = "0102030405060708";

#[test]
fn base_header() {
    let header =
        decode(&mad(&[(0, "01 07 02 03 0a1d beef 1122334455667788 0012 cafe 99aabbcc")])).header;
    let expected = MadHeader {
        base_version: 1,
        mgmt_class: MgmtClass::CommMgt,
        class_version: 2,
        method: Method::Send,
        status: Status(0x0a1d),
        class_specific: 0xbeef,
        tid: 0x1122_3344_5566_7788,
        attr_id: 0x12,
        additional_status: 0xcafe,
        attr_mod: 0x99aa_bbcc,
    };
    assert_eq!(header, expected);
}

#[test]
fn directed_route_smp() {
    let bytes = mad(&[
        (0, "01 81 01 81 801c 03 02"),
        (24, KEY_HEX),
        (32, "0005 ffff"),
        (64, "aa"),
        (128, "00 01 05 09"),
        (192, "00 02 06"),
    ]);
    let mad = decode(&bytes);
    let ClassHeader::DirectedSmp(smp) = &mad.class_header else { panic!("{mad:?}") };
    assert_eq!((smp.m_key, smp.dr_slid, smp.dr_dlid), (KEY, Lid(5), Lid::PERMISSIVE));
    assert_eq!((smp.initial_path.ports(), smp.return_path.ports()), (&[1, 5, 9][..], &[2, 6][..]));
    assert_eq!((mad.status(), mad.data.len(), mad.data[0]), (Status(0x1c), 64, 0xaa));

    let view = MadView::new(&bytes).unwrap();
    assert_eq!(
        (view.is_returning(), view.hop_pointer(), view.hop_count()),
        (Some(true), Some(3), Some(2))
    );
    assert_eq!((view.status(), view.route()), (Status(0x1c), Some(&[0, 1, 5][..])));
}

#[test]
fn sa_and_rmpp_headers() {
    let mad = decode(&mad(&[
        (0, "01 03 02 92"),
        (24, "01 01 fb 76 00000007 00000178"),
        (36, KEY_HEX),
        (44, "000e 0000 00000000000130c7"),
    ]));
    let rmpp = RmppHeader {
        version: 1,
        r#type: RmppType::Data,
        resp_time: Timeout(31),
        last: false,
        first: true,
        active: true,
        status: RmppStatus::TotalTimeTooLong,
        segment_number: 7,
        payload_length: 376,
    };
    let sa = SaHeader { sm_key: KEY, attr_offset: 14, reserved_10: 0, component_mask: 0x130c7 };
    assert_eq!((mad.rmpp, mad.class_header), (Some(rmpp), ClassHeader::Sa(sa)));
}

#[test]
fn vendor_and_snmp_headers() {
    let ping = decode(&mad(&[(0, "01 32 01 01"), (37, "001405")]));
    assert_eq!(
        ping.class_header,
        ClassHeader::Vendor(VendorHeader { reserved_0: 0, oui: Oui::OPENIB })
    );
    assert_eq!(ping.protocol(), Protocol::OpenIbPing);
    assert_eq!(
        decode(&mad(&[(0, "01 32 01 01"), (37, "0002c9")])).protocol(),
        Protocol::Vendor(0x32, Oui(0x2c9))
    );
    assert_eq!(
        decode(&mad(&[(0, "80 32 80 01"), (37, "001405")])).protocol(),
        Protocol::OpaPerfAdm
    );

    let ClassHeader::Snmp(snmp) =
        decode(&mad(&[(0, "01 08 01 03"), (56, "0a0b0c0d c0 02 0011")])).class_header
    else {
        panic!()
    };
    assert_eq!(
        (snmp.r_address, snmp.payload_length, snmp.segment_number, snmp.source_lid),
        (0x0a0b_0c0d, 192, 2, Lid(17))
    );
}

#[test]
fn omni_path_directed_route_smp() {
    let bytes = mad(&[
        (0, "80 81 80 01 0000 00 02"),
        (24, KEY_HEX),
        (32, "00012345 ffffffff 00 01 05"),
        (104, "00 07"),
    ]);
    let ClassHeader::OpaDirectedSmp(smp) = decode(&bytes[..176]).class_header else { panic!() };
    assert_eq!((smp.m_key, smp.dr_slid, smp.dr_dlid), (KEY, OpaLid(0x12345), OpaLid::PERMISSIVE));
    assert_eq!((smp.initial_path.ports(), smp.return_path.ports()), (&[1, 5][..], &[7][..]));
}

#[test]
fn each_class_has_its_key_and_data_where_the_specification_says() {
    // Base version and class, attribute, data offset and length, whether a key is at byte 24.
    let classes = [
        ("0101", "0011", 64, 64, true),
        ("0181", "0011", 64, 64, true),
        ("0103", "0011", 56, 200, false),
        ("0104", "0012", 64, 192, false),
        ("0105", "0010", 64, 192, true),
        ("0106", "0010", 64, 192, false),
        ("0107", "0010", 24, 232, false),
        ("0108", "0010", 64, 192, false),
        ("0109", "0010", 32, 224, false),
        ("010a", "0017", 32, 224, true),
        ("010b", "0010", 64, 192, false),
        ("010c", "0010", 32, 224, true),
        ("010d", "0010", 24, 232, false),
        ("0121", "0011", 64, 192, true),
        ("0121", "0013", 32, 224, true),
        ("014f", "0010", 40, 216, false),
        ("8001", "0011", 32, 224, true),
        ("8081", "0011", 176, 80, true),
        ("8003", "0011", 56, 200, false),
        ("8004", "0040", 24, 232, false),
        ("8032", "00a0", 56, 200, false),
    ];
    for (class, attribute, offset, len, has_key) in classes {
        let bytes = mad(&[(0, class), (16, attribute), (offset, "5a")]);
        let decoded = decode(&bytes);
        assert_eq!((decoded.data[0], decoded.data.len()), (0x5a, len), "{class}");
        let keyed = decoded.with_key(KEY).encode().unwrap_or(bytes);
        assert_eq!(keyed[24..32] == KEY.0.to_be_bytes(), has_key, "{class}");
    }
}

#[test]
fn errors_locate_the_fault() {
    let error = Mad::decode(&mad(&[(0, "01 03 02 01")])[..40]).unwrap_err();
    assert_eq!(error, DecodeError::Short { layer: "sa", offset: 36, needed: 20, available: 4 });

    let short = Mad::decode(&mad(&[(0, "01 01 01 81"), (16, "0011")])[..80]).unwrap();
    assert_eq!(
        short.attribute::<ib::smp::NodeInfo>().unwrap_err().to_string(),
        "node_info at byte 64 needs 40 bytes, and has 16"
    );
    assert_eq!(
        short.attribute::<ib::smp::PortInfo>().unwrap_err().to_string(),
        "expected port_info, found node_info"
    );

    let wide =
        Mad::new(Protocol::Vendor(0x30, Oui(1 << 24)), Method::Send, 1).encode().unwrap_err();
    assert_eq!(
        wide,
        EncodeError::TooWide { layer: "vendor", field: "oui", value: 1 << 24, bits: 24 }
    );
    let small = Mad::get::<ib::smp::NodeInfo>().encode_into(&mut [0; 100]);
    assert_eq!(small, Err(EncodeError::BufferTooSmall { needed: 256, available: 100 }));
    assert_eq!(
        Mad::get::<ib::smp::NodeInfo>().with_data([0; 65]),
        Err(EncodeError::DataTooLong { len: 65, max: 64 })
    );
}

#[test]
fn every_code_has_one_value_and_reads_back_from_its_text() {
    macro_rules! check {
        ($($codes:ty),*) => {$(
            for raw in 0..=u8::MAX {
                let code = <$codes>::from(raw);
                assert_eq!(u8::from(code), raw);
                assert_eq!(code.to_string().parse(), Ok(code));
            }
        )*};
    }
    check!(
        MgmtClass,
        Method,
        StatusCode,
        SaStatus,
        DmStatus,
        OpaPmStatus,
        OpaPaStatus,
        RmppType,
        RmppStatus
    );
    assert_eq!("gettableresp".parse(), Ok(Method::GetTableResp));
    assert_eq!("no records".parse(), Ok(ClassStatus::Sa(SaStatus::NoRecords)));
}

#[test]
fn a_status_is_put_in_words() {
    let words = |status, protocol| Status(status).in_words(Some(protocol)).to_string();
    assert_eq!(words(0x0000, Protocol::Subn), "success");
    assert_eq!(words(0x0003, Protocol::Perf), "busy, redirect");
    assert_eq!(words(0x000c, Protocol::Perf), "unsupported method for this attribute");
    assert_eq!(words(0x0200, Protocol::SubnAdm), "request invalid");
    assert_eq!(words(0x0200, Protocol::DevMgt), "no service entries");
    assert_eq!(words(0x0200, Protocol::Perf), "class status 2");
    assert_eq!(words(0x0f00, Protocol::OpaPerfAdm), "no such image");
    assert_eq!(words(0x0030, Protocol::Subn), "reserved code 4, reserved bits set");
}
