//! The library reads single values from any text, and reads back what it writes.

use std::fmt::{Debug, Display};
use std::net::Ipv6Addr;
use std::str::FromStr;

use arbitrary::Unstructured;
use mad_codec::ib::common::{Mtu, ServiceId};
use mad_codec::ib::smp::{CapabilityMask, PortState};
use mad_codec::layout::{Kind, Meaning, Number, Scope};
use mad_codec::{
    Bytes, ClassStatus, Gid, Guid, IpAddress, Key, Lid, Method, MgmtClass, PKey, ParseError,
    PortMask, Protocol, Route, Status, StatusCode, Text,
};

use super::stages::assert_is_text;
use super::structured::TABLES;

/// The first two bytes pick a layout. The rest is read as text, and also as raw values.
pub fn run(input: &[u8]) {
    let mut input = Unstructured::new(input);
    let (table, rest) = (input.choose(&TABLES).unwrap(), input.take_rest());
    let text = &String::from_utf8_lossy(rest);
    let raw: u64 = Unstructured::new(rest).arbitrary().unwrap();
    for field in table.fields {
        if let Kind::Number(number) = &field.kind {
            field_reads_back(number, number.parse(text).unwrap_or(raw & number.max()));
        }
    }
    macro_rules! numbers {
        ($raw:ty: $($type:ty),*) => {$(
            parses::<$type>(text);
            reads_back(<$type>::from(raw as $raw));
        )*};
    }
    numbers!(u8: Method, MgmtClass, StatusCode, Mtu, PortState);
    numbers!(u16: Lid, PKey, Status);
    numbers!(u32: CapabilityMask);
    numbers!(u64: Guid, Key, ServiceId);
    strings(text, rest);
    for protocol in Protocol::known() {
        status_reads_back(Status(raw as u16), protocol);
        if let Some(attribute) = protocol.attribute_named(text) {
            assert_eq!(protocol.attribute_named(attribute.name).unwrap().id, attribute.id);
        }
    }
    parses::<ClassStatus>(text);
}

fn parses<T: FromStr<Err = ParseError> + Display + Debug + PartialEq>(text: &str) {
    match text.parse::<T>() {
        Ok(value) => reads_back(value),
        Err(error) => assert_is_text(&error.to_string()),
    }
}

fn reads_back<T: FromStr<Err = ParseError> + Display + Debug + PartialEq>(value: T) {
    assert_is_text(&format!("{value:?}"));
    assert_eq!(value.to_string().parse(), Ok(value));
}

fn field_reads_back(number: &Number, value: u64) {
    let (mut digits, mut words) = (String::new(), String::new());
    number.digits(value, &mut digits).unwrap();
    assert_eq!(number.parse(&format!("{value:#x}")), Ok(value));
    // The code of one rate or width may be the amount of another, such as 10 in `10 Gb/s`.
    let may_be_amount = match number.meaning {
        Meaning::Names(names) | Meaning::Flags(names) => {
            names.iter().any(|name| name.text.starts_with(&digits))
        }
        _ => false,
    };
    assert!(may_be_amount || number.parse(&digits) == Ok(value), "{digits}");

    number.explain(value, &Scope::default(), &mut words).unwrap();
    assert_is_text(&words);
    let is_named = match number.meaning {
        Meaning::Flags(_) => value != 0,
        // A name of digits, such as a count of lanes, may be taken for a number.
        Meaning::Names(_) => number.name(value).is_some_and(|name| name.parse::<u64>().is_err()),
        _ => false,
    };
    assert!(!is_named || number.parse(&words) == Ok(value), "{words:?} for {value}");
}

fn strings(text: &str, bytes: &[u8]) {
    parses::<Bytes<16>>(text);
    parses::<Gid>(text);
    parses::<IpAddress>(text);
    parses::<PortMask<32>>(text);
    parses::<Route<64>>(text);
    // What follows a NUL is stored, but is no part of the text.
    parses::<Text<64>>(text.split('\0').next().unwrap());

    if let Some(&octets) = bytes.first_chunk() {
        let gid = Gid::from(Ipv6Addr::from(octets));
        assert_eq!(Ipv6Addr::from(Gid::new(gid.prefix(), gid.guid())).octets(), octets);
        reads_back(gid);
        reads_back(IpAddress(octets));
    }
    if let Some(route) = Route::<64>::through(bytes) {
        assert_eq!(route.ports(), bytes);
        reads_back(route);
    }
    let mut ports: Vec<_> = bytes.iter().map(|&port| usize::from(port)).collect();
    ports.sort_unstable();
    ports.dedup();
    match PortMask::<16>::from_ports(ports.iter().copied()) {
        Some(mask) => {
            assert_eq!(mask.ports().collect::<Vec<_>>(), ports);
            reads_back(mask);
        }
        None => assert!(ports.last() >= Some(&128)),
    }
}

/// A status is the sum of its parts, and the class's part keeps its code through its name.
fn status_reads_back(status: Status, protocol: Protocol) {
    assert_is_text(&status.in_words(Some(protocol)).to_string());
    let class = status.class_status(protocol);
    let code = u16::from(u8::from(class));
    assert_eq!((Status::SUCCESS | class).0, status.0 & 0xff00);
    assert_eq!(class.to_string().parse::<Status>(), Ok(Status(code << 8)), "{protocol}: {class}");
}
