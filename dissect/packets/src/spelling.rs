//! Words for messages: the name that a person meant to type, and plurals.

/// No name is near a text longer than this many characters, and comparing it would be slow.
const MAX_COMPARED: usize = 128;

/// The first of the `names` that are nearest to `text`, whatever their case. A name is near if at
/// most half of the text has to be edited to give it.
///
/// ```
/// let names = ["lrh.slid", "lrh.dlid"];
/// assert_eq!(mad_dissect::nearest_name("LRH.dlib", names), Some("lrh.dlid"));
/// assert_eq!(mad_dissect::nearest_name("dlid", names), Some("lrh.dlid"));
/// assert_eq!(mad_dissect::nearest_name("status", names), None);
/// ```
pub fn nearest_name<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted: String = text.chars().take(MAX_COMPARED).flat_map(char::to_lowercase).collect();
    let suffix = format!(".{wanted}");
    let (mut nearest, mut too_far) = (None, wanted.len() / 2 + 1);
    for name in names {
        let distance = match name.len().abs_diff(wanted.len()) {
            // A bare `dlid` is nearer to `lrh.dlid` than its spelling says.
            _ if name.ends_with(&suffix) => 1,
            at_least if at_least >= too_far => continue,
            _ => strsim::osa_distance(&name.to_lowercase(), &wanted),
        };
        if distance < too_far {
            (nearest, too_far) = (Some(name), distance);
        }
    }
    nearest
}

/// A clause that offers the nearest of `names`, if one is near.
pub(crate) fn suggestion<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    nearest_name(wrong, names).map(|name| format!("; did you mean {name}?")).unwrap_or_default()
}

/// As in `1 link` or `2 switches`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {}", plural(noun)),
    }
}

/// As in `links`, `switches` or `queries`.
pub fn plural(noun: &str) -> String {
    match noun.strip_suffix("ry") {
        Some(stem) => format!("{stem}ries"),
        None if noun.ends_with("ch") => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}
