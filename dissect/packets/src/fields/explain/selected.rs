//! A rate, an MTU or a lifetime as saquery and OpenSM print it: one byte, with its selector on top.

use crate::fields::{Schema, Selector, Type, errno};
use mad_codec::ib::sa::Selector as Comparison;
use mad_codec::layout::{Number, Scope};

/// The words for `text`, if `field` has a selector and `text` is a byte that holds both.
pub fn with_selector(schema: &Schema, field: &str, number: &Number, text: &str) -> Option<String> {
    let Type::Number(_) = Selector::new(schema, &format!("{field}_selector")).ok()?.ty else {
        return None;
    };
    let byte = u64::from(u8::try_from(errno::signed(text)?).ok()?);
    let (selector, value) = (byte.checked_shr(number.bits as u32)?, byte & number.max());
    let mut words = String::new();
    _ = number.explain(value, &Scope::default(), &mut words);
    if words.is_empty() {
        words = "a value that has no name".into();
    }
    let words = match Comparison::from(selector as u8) {
        // With no bit set above it, the value may as well stand alone.
        Comparison::GreaterThan => return None,
        Comparison::Best => "the best that there is, whatever the value".into(),
        comparison => format!("{comparison} {words}"),
    };
    Some(format!("{field} {byte:#04x}: {words} (selector {selector}, value {value})"))
}
