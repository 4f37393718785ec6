//! Linux's structures against its headers, and the kernel's rules for delivery.
//! The program's tests read netlink messages that the kernel wrote.

use mad_codec::ib::smp::CapabilityMask;
use mad_codec::linux::netlink::{self, Attribute, AttributeId, Command, Flags, Message, Value};
use mad_codec::linux::*;
use mad_codec::{Gid, Lid, Mad, MadView, Method, Oui, Protocol, QKey, Qpn, rmpp};
use std::collections::HashMap;
use std::process;

fn header() -> UmadHeader {
    UmadHeader {
        id: 1,
        status: 2,
        timeout_ms: 3,
        retries: 4,
        length: 5,
        qpn: Qpn(6),
        qkey: QKey(7),
        lid: Lid(8),
        sl: 9,
        path_bits: 10,
        grh_present: 11,
        gid_index: 12,
        hop_limit: 13,
        traffic_class: 14,
        gid: Gid(*b"0123456789abcde\0"),
        flow_label: 15,
        pkey_index: 16,
        ..UmadHeader::default()
    }
}

fn registration() -> Registration {
    Registration {
        class_version: 2,
        oui: Oui(0x12_3456),
        ..Registration::new(Protocol::OpenIbSysstat)
    }
    .with_methods([Method::Get, Method::Set, 0x45.into()])
    .with_user_rmpp()
}

/// Compiles `linux/headers.c` with this definition, and gives each name that it prints with its value.
fn printed_by_c(definition: &str) -> HashMap<String, String> {
    let program = format!("{}/linux-headers-{}", env!("CARGO_TARGET_TMPDIR"), definition.len());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/linux/headers.c");
    let built =
        process::Command::new("cc").args([source, "-o", &program, "-D", definition]).status();
    assert!(built.unwrap().success());
    let output =
        String::from_utf8(process::Command::new(program).output().unwrap().stdout).unwrap();
    let pairs = output.lines().map(|line| line.split_once(' ').unwrap());
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

#[test]
#[ignore = "needs cc, linux-libc-dev and libibumad-dev"]
fn structures_are_as_the_headers_lay_them_out() {
    let (kernel, library) = (printed_by_c("CONSTANTS="), printed_by_c("LIBRARY"));
    let ours = |size| hex::encode(header().encode(size, &[]));
    assert_eq!(ours(UmadHeaderSize::WithPKeyIndex), kernel["header"]);
    assert_eq!(ours(UmadHeaderSize::Original), kernel["old_header"]);
    assert_eq!(hex::encode(registration().encode_request()), kernel["request"]);
    assert_eq!(hex::encode(registration().encode_attr()), library["attr"]);
    let old_request = registration().with_kernel_rmpp().encode_old_request().unwrap();
    assert_eq!(hex::encode(old_request), kernel["old_request"]);
    assert_eq!(registration().encode_old_request(), None, "it has no room for user RMPP");
}

/// Those that Linux 6.1, and so Debian 12, has.
#[test]
#[ignore = "needs cc and linux-libc-dev"]
fn constants_are_those_of_the_headers() {
    let mut ours: Vec<(String, u32)> = [
        ("IB_USER_MAD_REGISTER_AGENT", REGISTER_AGENT),
        ("IB_USER_MAD_REGISTER_AGENT2", REGISTER_AGENT2),
        ("IB_USER_MAD_UNREGISTER_AGENT", UNREGISTER_AGENT),
        ("IB_USER_MAD_ENABLE_PKEY", ENABLE_PKEY),
        ("NLM_F_DUMP", Flags::DUMP.0.into()),
        ("NLMSG_ERROR", Message::ERROR.into()),
        ("NLMSG_DONE", Message::DONE.into()),
    ]
    .map(|(name, value)| (name.into(), value))
    .into();
    ours.extend((0..6).map(|bit| (format!("NLM_F_{}", Flags(1 << bit)), 1 << bit)));
    ours.extend((0..=19).map(|id| (format!("RDMA_DRIVER_{}", DriverId::from(id)), id)));
    let commands = (1..=7).chain(9..=24).map(|id| (Command::from(id), id.into()));
    ours.extend(commands.map(|(command, id)| (format!("RDMA_NLDEV_CMD_{command}"), id)));
    let flags = (1..32).filter(|bit| ![13, 15].contains(bit)).map(|bit| 1 << bit);
    ours.extend(flags.map(|flag| (format!("IB_UVERBS_PCF_{}", VerbsPortCapabilities(flag)), flag)));
    ours.extend((0..=95).map(|id| {
        let name = format!("ATTR_{}", AttributeId(id));
        let name = name.replace("ATTR_net_ns", "net_ns").replace("ATTR_sys_n", "SYS_ATTR_n");
        (format!("RDMA_NLDEV_{}", name.replace("ATTR_sys_c", "SYS_ATTR_c")), id.into())
    }));

    let shows: String =
        ours.iter().map(|(name, _)| format!("SHOW({})", name.to_uppercase())).collect();
    let theirs = printed_by_c(&format!("CONSTANTS={shows}"));
    for (name, value) in ours {
        assert_eq!(theirs[&name.to_uppercase()], value.to_string(), "{name}");
    }
}

#[test]
fn structures_decode_to_what_was_encoded() {
    let (long, short) = (UmadHeaderSize::WithPKeyIndex, UmadHeaderSize::Original);
    let mad = &b"mad"[..];
    assert_eq!(UmadHeader::decode(long, &header().encode(long, mad)), Ok((header(), mad)));
    let without_index = UmadHeader { pkey_index: 0, ..header() };
    assert_eq!(UmadHeader::decode(short, &header().encode(short, mad)), Ok((without_index, mad)));
    let error = UmadHeader::decode(long, &[0; 60]).unwrap_err();
    assert_eq!(error.to_string(), "umad at byte 0 needs 64 bytes, and has 60");

    let mut request = registration().encode_request();
    request[..4].copy_from_slice(&7_u32.to_ne_bytes());
    assert_eq!(Registration::decode_request(&request), Ok((7, registration())));
    assert_eq!(Registration::decode_attr(&registration().encode_attr()), Ok(registration()));
}

#[test]
fn a_request_is_delivered_by_class_version_method_and_oui() {
    use Delivery::*;
    let server = Registration::new(Protocol::OpenIbSysstat).with_methods([Method::Get]);
    let delivery = |server: Registration, protocol, method| {
        server.delivery(&MadView::lenient(&Mad::new(protocol, method, 0x10).encode().unwrap()))
    };
    let sysstat = |server, method| delivery(server, Protocol::OpenIbSysstat, method);
    assert_eq!(sysstat(server, Method::Get), Delivered);
    assert_eq!(sysstat(server, Method::Set), NotDelivered);
    assert_eq!(sysstat(server, Method::GetResp), IfRequested);
    assert_eq!(sysstat(server, Method::TrapRepress), IfRequested);
    assert_eq!(sysstat(Registration { oui: Oui(1), ..server }, Method::Get), NotDelivered);
    assert_eq!(sysstat(Registration { class_version: 2, ..server }, Method::Get), NotDelivered);
    assert_eq!(delivery(server, Protocol::OpenIbPing, Method::Get), NotDelivered);

    let cm = Registration::new(Protocol::CommMgt).with_methods([Method::Get, Method::Send]);
    assert_eq!(delivery(cm, Protocol::CommMgt, Method::Send), Delivered);
    assert_eq!(delivery(cm, Protocol::CommMgt, Method::Get), NotDelivered);
}

#[test]
fn only_an_agent_with_its_own_rmpp_gets_acks() {
    let table = Mad::new(Protocol::SubnAdm, Method::GetTableResp, 0x35).encode().unwrap();
    let mut receiver = rmpp::Receiver::new();
    receiver.handle(&rmpp::segments(&table).unwrap().next().unwrap());
    let ack = receiver.transmit(Default::default()).unwrap();
    let sa = Registration::new(Protocol::SubnAdm).with_methods([Method::GetTable]);
    assert_eq!(sa.with_user_rmpp().delivery(&MadView::lenient(&ack)), Delivery::Delivered);
    assert_eq!(sa.with_kernel_rmpp().delivery(&MadView::lenient(&ack)), Delivery::NotDelivered);
}

#[test]
fn core_capabilities_give_the_size_of_a_mad() {
    use CoreCapabilities as Port;
    let ports = [Port::INFINIBAND, Port::OMNI_PATH, Port::ROCE_V1, Port::ROCE_V2, Port::IWARP];
    assert_eq!(ports.map(u32::from), [0x10_1017, 0x10_1037, 0x20_3005, 0x80_3005, 0x40_0008]);
    assert_eq!(ports.map(Port::max_mad_len), [256, 2048, 256, 256, 0]);
}

#[test]
fn bit_26_does_not_pass_between_verbs_and_the_wire() {
    let wire = CapabilityMask::SM | CapabilityMask::OTHER_LOCAL_CHANGES_NOTICE;
    assert_eq!(VerbsPortCapabilities::from_wire(wire), VerbsPortCapabilities::SM);
    assert_eq!(VerbsPortCapabilities(wire.0).to_string(), "SM|IP_BASED_GIDS");
    assert_eq!(VerbsPortCapabilities(wire.0).to_wire(), CapabilityMask::SM);
}

/// A RES_MR_GET answer, laid out from `rdma_netlink.h` in the order of the kernel's `nldev.c`.
#[cfg(target_endian = "little")]
const DRIVER_MESSAGE: &str = concat!(
    "7c000000 0d14 0200 07000000 09000000", // header
    "0800 4900 01000000",                   // UVERBS_DRIVER_ID
    "6400 2880  6000 2980  5c00 3480",      // RES_MR, RES_MR_ENTRY, DRIVER
    "0800 3600 6f647000  0d00 3600 696d706c6963697400 000000", // "odp", "implicit"
    "0800 3600 6b657900  0500 3700 01000000  0800 3900 efbeadde", // "key", hex, U32
    "0800 3600 6f666600  0800 3800 feffffff", // "off", S32
    "0800 3600 6c656e00  0400 0000  0c00 3b00 0000000001000000", // "len", PAD, U64
);

#[test]
#[cfg(target_endian = "little")]
fn driver_attributes_describe_themselves() {
    let bytes = hex::decode(DRIVER_MESSAGE.replace(' ', "")).unwrap();
    let (message, _) = Message::decode(&bytes).unwrap();
    assert_eq!(
        (message.command(), message.driver()),
        (Some(Command::ResMrGet), Some(DriverId::Mlx5))
    );
    let mut nest = &message.attributes()[1];
    while let (AttributeId::RES_MR | AttributeId::RES_MR_ENTRY, Value::Nested(inner)) =
        (nest.id, &nest.value)
    {
        nest = &inner[0];
    }
    let pairs: Vec<_> =
        nest.driver_values().unwrap().iter().map(|pair| format!("{} {pair}", pair.key)).collect();
    assert_eq!(pairs, ["odp implicit", "key 0xdeadbeef", "off -2", "len 4294967296"]);
    assert_eq!(message.encode().unwrap(), bytes);

    assert_eq!(Message::decode(&bytes[..100]), Err(netlink::Error::BadLength { offset: 0 }));
    let mut damaged = bytes;
    damaged[36] = 3;
    assert_eq!(Message::decode(&damaged), Err(netlink::Error::BadLength { offset: 36 }));
}

#[test]
fn nesting_and_length_are_limited() {
    let encode = |value| {
        Message::request(Command::Get, vec![Attribute::new(AttributeId::DRIVER, value)]).encode()
    };
    let nested = |depth| {
        (1..depth).fold(Value::Bytes(vec![]), |inner, _| {
            Value::Nested(vec![Attribute::new(AttributeId::DRIVER, inner)])
        })
    };
    assert!(Message::decode(&encode(nested(63)).unwrap()).is_ok());
    assert_eq!(Message::decode(&encode(nested(64)).unwrap()), Err(netlink::Error::TooDeep));
    assert_eq!(encode(nested(65)), Err(netlink::Error::TooDeep));
    assert_eq!(encode(Value::Bytes(vec![0; 65_532])), Err(netlink::Error::TooLong));
}
