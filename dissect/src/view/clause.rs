//! Builds a filter from the selected field or packet, for the keys `=`, `&` and `c`.

use crate::SCHEMA;
use mad_codec::layout::{Format, Number, Radix};
use mad_dissect::fields::{Datum, OWN_PREFIX, Packet};
use mad_dissect::filter::Filter;
use std::fmt::Write;

/// A filter for the packets that have this field of `packet` with the same value, or this layer.
pub fn like(packet: &Packet, name: &str, value: Datum) -> String {
    // In a filter some names have tshark's meaning, so use the first spelling that selects this packet.
    let selects =
        |text: &String| Filter::compile(&SCHEMA, text).is_ok_and(|filter| filter.matches(packet));
    let plain = equality(name, value);
    let ipv6 = plain.strip_prefix("ip").map(|rest| format!("ipv6{rest}"));
    let own = format!("{OWN_PREFIX}{plain}");
    [plain].into_iter().chain(ipv6).find(selects).unwrap_or(own)
}

fn equality(name: &str, value: Datum) -> String {
    let mut filter = format!("{name} == ");
    match value {
        Datum::Layer => return name.into(),
        Datum::Text(text) => push_quoted(text.as_bytes(), &mut filter),
        Datum::Bytes(Format::Text, bytes) => {
            push_quoted(bytes.split(|&byte| byte == 0).next().unwrap_or_default(), &mut filter)
        }
        // In decimal, the code of one rate may be another's amount.
        Datum::Number(number, code) if is_misread(number, code) => _ = write!(filter, "{code:#x}"),
        _ => _ = write!(filter, "{value}"),
    }
    if filter.ends_with(' ') {
        filter.push_str("\"\"");
    }
    filter
}

fn is_misread(number: &Number, code: u64) -> bool {
    number.radix == Radix::Decimal && number.parse(&code.to_string()) != Ok(code)
}

/// A filter for a packet's CM connection or else its transaction, which takes in RMPP transfers.
pub fn conversation(packet: &Packet) -> Option<String> {
    let txn = packet.tracked.txn.as_ref()?;
    Some(match txn.connection() {
        Some(connection) => format!("txn.connection == {}", connection.first_frame),
        None => format!("txn.first_frame == {}", txn.first_frame()),
    })
}

fn push_quoted(bytes: &[u8], out: &mut String) {
    out.push('"');
    for &byte in bytes {
        match byte {
            // Rust escapes it, and the filter language does not.
            b'\'' => out.push('\''),
            _ => _ = write!(out, "{}", byte.escape_ascii()),
        }
    }
    out.push('"');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_the_wire_stays_inside_its_quotes() {
        let value = Datum::Bytes(Format::Text, b"it's \" || mad\x1b\xff\\\0left over");
        assert_eq!(equality("name", value), r#"name == "it's \" || mad\x1b\xff\\""#);
    }

    #[test]
    fn a_code_is_not_taken_for_an_amount() {
        let selector = mad_dissect::fields::Selector::new(&SCHEMA, "path_record.rate").unwrap();
        let mad_dissect::fields::Type::Number(rate) = selector.ty else { panic!() };
        let clauses = [10, 16].map(|code| equality("rate", Datum::Number(rate, code)));
        assert_eq!(clauses, ["rate == 0xa", "rate == 16"]);
    }
}
