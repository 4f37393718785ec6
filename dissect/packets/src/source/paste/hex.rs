//! The ways in which one group of bytes is written.

/// Why a word is not a group of bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Odd,
    /// A bare number among `0x` literals.
    Decimal,
    NotHex,
}

/// Splits at whatever plain hex, source code and Markdown put between groups.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', ';', '=', '"', '\'', '`']).filter(|word| !word.is_empty())
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub(super) fn has_numeral(text: &str) -> bool {
    text.bytes().any(|digit| digit.is_ascii_digit())
}

pub(super) fn without_0x(word: &str) -> &str {
    word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word)
}

/// Appends the bytes of `0181`, `0x0181`, `0x1`, `01:81`, `01-81` or `\x01\x81`.
pub(super) fn push(word: &str, is_source: bool, bytes: &mut Vec<u8>) -> Result<(), Flaw> {
    if let Some(escapes) = word.strip_prefix("\\x") {
        return push_pairs(escapes.split("\\x"), bytes);
    }
    if word.contains([':', '-']) && word.len() > "00:".len() {
        return push_pairs(word.strip_suffix(':').unwrap_or(word).split([':', '-']), bytes);
    }
    let digits = without_0x(word);
    let is_literal = digits.len() < word.len();
    match digits.len() {
        _ if !is_digits(digits) => Err(Flaw::NotHex),
        1 if is_literal || (is_source && has_numeral(digits)) => {
            push_digits(&format!("0{digits}"), bytes)
        }
        _ if is_source && !is_literal => Err(Flaw::Decimal),
        len if len % 2 == 1 => Err(Flaw::Odd),
        _ => push_digits(digits, bytes),
    }
}

fn push_pairs<'a>(
    mut pairs: impl Iterator<Item = &'a str>,
    bytes: &mut Vec<u8>,
) -> Result<(), Flaw> {
    pairs.try_for_each(
        |pair| if pair.len() == 2 { push_digits(pair, bytes) } else { Err(Flaw::NotHex) },
    )
}

fn push_digits(digits: &str, bytes: &mut Vec<u8>) -> Result<(), Flaw> {
    let start = bytes.len();
    bytes.resize(start + digits.len() / 2, 0);
    faster_hex::hex_decode(digits.as_bytes(), &mut bytes[start..]).map_err(|_| Flaw::NotHex)
}
