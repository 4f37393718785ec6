//! Picks values out of a message by the words before them. Versions of a program add and reorder
//! values far more often than they rename them.

use std::sync::LazyLock;

use mad_codec::Gid;
use regex::Regex;

/// The text after the first `key`, without the punctuation that leads to a value.
#[inline]
pub(super) fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let rest = &text[find(text, key)? + key.len()..];
    Some(&rest[rest.bytes().take_while(|byte| matches!(byte, b' ' | b':' | b'=')).count()..])
}

#[inline]
pub(super) fn has(text: &str, words: &str) -> bool {
    find(text, words).is_some()
}

/// On lines this short, setting up a general search takes longer than looking for a rare letter.
#[inline]
fn find(text: &str, key: &str) -> Option<usize> {
    let (text, key) = (text.as_bytes(), key.as_bytes());
    let is_rare = |byte: &u8| !byte.is_ascii_lowercase() && *byte != b' ';
    let at =
        key.iter().position(is_rare).or(key.iter().position(|&byte| byte != b' ')).unwrap_or(0);
    let Some(&letter) = key.get(at) else { return Some(0) };
    memchr::memchr_iter(letter, text.get(at..)?).find(|&start| text[start..].starts_with(key))
}

/// The text from `key` to the next `end`.
pub(super) fn between<'a>(text: &'a str, key: &str, end: &str) -> Option<&'a str> {
    Some(after(text, key)?.split_once(end)?.0)
}

/// The decimal or `0x` number with which `text` starts.
pub(super) fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or_else(|| digits(text, 10), |hex| digits(hex, 16))
}

#[inline]
pub(super) fn digits(text: &str, radix: u32) -> Option<u64> {
    let mut digits = text.bytes().map_while(|byte| char::from(byte).to_digit(radix));
    let first = digits.next()?.into();
    digits
        .try_fold(first, |sum: u64, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()))
}

pub(super) fn number_after(text: &str, key: &str) -> Option<u64> {
    number(after(text, key)?)
}

/// A GID in the notation of IPv6, or in the two halves that OpenSM printed up to 3.2.
pub(super) fn gid(text: &str) -> Option<Gid> {
    if text.starts_with("0x") {
        let low = text.split_once([':', ','])?.1.trim_start();
        return Some(Gid(
            (u128::from(number(text)?) << 64 | u128::from(number(low)?)).to_be_bytes()
        ));
    }
    let len = text.bytes().take_while(|&byte| byte == b':' || byte.is_ascii_hexdigit()).count();
    text[..len].parse().ok().map(|address: std::net::Ipv6Addr| Gid(address.octets()))
}

/// A route such as `0,1,7`, or `[0][1][7]` in hex as older tools print it.
pub(super) fn route(text: &str) -> Option<Vec<u8>> {
    let (radix, open, close) = if text.starts_with('[') { (16, '[', ']') } else { (10, ',', ',') };
    let is_mark = |it: char| it == open || it == close;
    let end = text.find(|it: char| !it.is_digit(radix) && !is_mark(it));
    let ports = text[..end.unwrap_or(text.len())].split(is_mark).filter(|port| !port.is_empty());
    let route: Option<Vec<_>> = ports.map(|port| u8::from_str_radix(port, radix).ok()).collect();
    route.filter(|route| !route.is_empty())
}

/// The bytes in a row of nothing but groups of hex digits.
pub(super) fn hex_row(row: &str, mut take: impl FnMut(u8)) -> bool {
    let is_group = |group: &[u8]| matches!(group.len(), 0 | 2 | 4);
    let is_hex = row.bytes().all(|byte| byte == b' ' || byte.is_ascii_hexdigit());
    if row.is_empty() || !is_hex || !row.as_bytes().split(|&byte| byte == b' ').all(is_group) {
        return false;
    }
    let mut digits = row.bytes().filter_map(|digit| char::from(digit).to_digit(16));
    while let (Some(high), Some(low)) = (digits.next(), digits.next()) {
        take((high << 4 | low) as u8);
    }
    true
}

/// OpenSM prints management keys in some errors. Nothing that quotes a log may repeat them.
pub(super) fn without_keys(text: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)((?:\b|_)(?:s?m|sa|cc|vs|am|n2n)[_ ]?key[ :=(]*)0x[0-9a-f]+")
            .expect("the pattern is valid")
    });
    KEY.replace_all(text, "${1}(hidden)").into_owned()
}
