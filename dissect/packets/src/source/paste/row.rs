//! Tells what one line of a paste is, and reads its hex.

use super::hex::{self, Flaw};
use crate::source::quoted;

/// The most bytes in a row that has a text column, which is also xxd's limit.
const MAX_COLUMNS: usize = 256;

/// Hex after other words starts a dump only with this many bytes. A GUID is shorter.
const MIN_PREFIXED_LEN: usize = 16;

pub(super) enum Line {
    Blank,
    /// A `*`, which stands for more of the row before.
    Repeat,
    Row(Row),
    /// A row that cannot be read, and why.
    Broken(String),
    Text,
}

#[derive(Default)]
pub(super) struct Row {
    pub offset: Option<u64>,
    pub bytes: Vec<u8>,
    pub style: Style,
    /// The row starts an array in source code.
    pub opens: bool,
}

/// What the rows of one dump have in common.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Style {
    /// Characters in the offset column, or 0.
    pub offset_width: usize,
    /// Length of what a logger put before the hex, or 0.
    pub prefix_len: usize,
    has_text_column: bool,
    /// The bytes are `0x` literals with commas, so a bare number is decimal.
    is_source: bool,
}

/// Classifies a trimmed line. `open` is the style of the dump that it would continue.
pub(super) fn classify(line: &str, open: Option<Style>) -> Line {
    if line == "*" {
        return if open.is_some_and(|style| style.offset_width > 0) {
            Line::Repeat
        } else {
            Line::Text
        };
    }
    with_offset(line, open).unwrap_or_else(|| without_offset(line, open))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(' ').unwrap_or(text.len()))
}

fn with_offset(line: &str, open: Option<Style>) -> Option<Line> {
    let (word, rest, has_colon) = offset_column(line, open)?;
    let continues = open.is_some_and(|style| style.offset_width == word.len());
    let first_group = first_word(rest.trim_start()).0;
    if !continues && !hex::is_digits(hex::without_0x(first_group)) {
        return None;
    }
    // od and hexdump write offsets of these widths, and by default the host's 16-bit words.
    let is_od = !has_colon && matches!(word.len(), 6 | 7) && hex::is_digits(word);
    if is_od && first_group.len() > 2 {
        return Some(Line::Broken(
            "od and hexdump print words with their bytes swapped: use `hexdump -C` or `xxd`".into(),
        ));
    }
    let radix = if is_od && word.len() == 7 { 8 } else { 16 };
    let offset = u64::from_str_radix(hex::without_0x(word), radix).ok()?;
    if offset != 0 && !has_colon && !continues {
        let why = format!("the dump seems to start at offset {word}: its first lines are missing");
        return Some(Line::Broken(why));
    }
    Some(match columns(rest, open.unwrap_or_default()) {
        Ok(row) => {
            let style = Style { offset_width: word.len(), ..row.style };
            Line::Row(Row { offset: Some(offset), style, ..row })
        }
        Err(why) => Line::Broken(why),
    })
}

/// The offset, what follows it, and whether a colon marks it.
fn offset_column(line: &str, open: Option<Style>) -> Option<(&str, &str, bool)> {
    let is_number = |word: &str, least: usize| {
        let digits = hex::without_0x(word);
        (least..=16).contains(&digits.len()) && hex::is_digits(digits) && hex::has_numeral(digits)
    };
    let (word, rest) = first_word(line);
    if let Some(word) = word.strip_suffix(':').filter(|word| is_number(word, 3)) {
        return Some((word, rest, true));
    }
    if is_number(word, 4) {
        // gdb names the symbol at an address.
        if let Some((_, rest)) = rest.strip_prefix(" <").and_then(|rest| rest.split_once(">:")) {
            return Some((word, rest, true));
        }
        let continues = open.is_some_and(|style| style.offset_width == word.len());
        return (continues || stands_apart(word, rest, open.is_some()))
            .then_some((word, rest, false));
    }
    // The kernel and other loggers put words of their own first.
    let (colon, _) = line.match_indices(": ").find(|&(colon, _)| {
        let word = line[..colon].rsplit(' ').next().unwrap_or_default();
        is_number(word, if word.starts_with("0x") { 4 } else { 8 }) && word.ends_with('0')
    })?;
    let rest = &line[colon + 1..];
    let is_hex = rest.split_whitespace().take(2).all(hex::is_digits);
    Some((line[..colon].rsplit(' ').next()?, rest, true)).filter(|_| is_hex)
}

/// Whether a first number with no colon is an offset, rather than the first group of bytes.
fn stands_apart(word: &str, rest: &str, within_dump: bool) -> bool {
    const RUN: usize = 8;
    let (second, after) = first_word(rest.trim_start());
    let run = rest.split_whitespace().take(RUN).filter(|group| group.len() == second.len()).count();
    let leads_run = run == RUN && word.len() > second.len() && !second.starts_with("0x");
    let has_gap = rest.starts_with("  ") && !after.starts_with("  ");
    let digits = hex::without_0x(word);
    match (digits.bytes().all(|digit| digit == b'0'), within_dump) {
        _ if digits.len() > 8 => false,
        (true, false) => leads_run || has_gap,
        (true, true) => leads_run && has_gap,
        (false, true) => false,
        (false, false) => {
            leads_run && second.len() == 2 && digits.starts_with('0') && digits.ends_with('0')
        }
    }
}

/// Reads groups of hex up to a text column, which may itself look like hex.
fn columns(mut rest: &str, style: Style) -> Result<Row, String> {
    let mut row = Row::default();
    let mut swapped = Vec::new();
    loop {
        let has_gap = rest.starts_with("  ");
        rest = rest.trim_start();
        if rest.is_empty() {
            return Ok(row);
        }
        if (1..=MAX_COLUMNS).contains(&row.bytes.len()) && rest.len() <= 4 * MAX_COLUMNS {
            let is_text = if shows(rest, &row.bytes) {
                has_gap || !could_be_hex(rest) || style.has_text_column
            } else if has_gap && shows(rest, &swapped) {
                return Err("the text column shows that each group has its bytes swapped".into());
            } else {
                // An edit of the hex leaves the text behind, and some tools have other symbols.
                has_gap
                    && ((is_as_wide(rest, &row.bytes) && !could_be_hex(rest))
                        || is_annotated(rest, &row.bytes))
            };
            if is_text {
                row.style.has_text_column = true;
                return Ok(row);
            }
        }
        let (word, start) = (first_word(rest).0, row.bytes.len());
        hex::push(word, false, &mut row.bytes).map_err(|flaw| flaw.explain(word))?;
        swapped.extend(row.bytes[start..].iter().rev());
        rest = &rest[word.len()..];
    }
}

/// Whether `text` is these bytes as ASCII. Spaces prove nothing: tools add them and mail drops them.
fn shows(text: &str, bytes: &[u8]) -> bool {
    let matches = |text: &str, space: Option<u8>| {
        let shown = bytes.iter().filter_map(|&byte| match byte {
            b' ' => space,
            _ if byte.is_ascii_graphic() => Some(byte),
            _ => Some(b'.'),
        });
        text.bytes().filter(|&symbol| symbol != b' ').eq(shown)
    };
    let framed = text.strip_prefix(['|', '>']).and_then(|text| text.strip_suffix(['|', '<']));
    framed.into_iter().chain([text]).any(|text| matches(text, None) || matches(text, Some(b'.')))
}

fn could_be_hex(text: &str) -> bool {
    text.split_whitespace().all(|word| hex::push(word, false, &mut Vec::new()).is_ok())
}

/// Whether `text` is a text column with someone's remark after it.
fn is_annotated(text: &str, bytes: &[u8]) -> bool {
    let mut starts = text.match_indices(' ').take(bytes.len() + 1).map(|(end, _)| &text[..end]);
    starts.any(|start| shows(start, bytes) && !could_be_hex(start))
}

fn is_as_wide(text: &str, bytes: &[u8]) -> bool {
    let least = bytes.iter().filter(|&&byte| byte != b' ').count();
    (least..=bytes.len() + "||".len())
        .contains(&text.chars().filter(|&symbol| symbol != ' ').count())
}

fn without_offset(line: &str, open: Option<Style>) -> Line {
    let code = without_comments(line);
    let (body, opens) = array_body(&code);
    let open = open.filter(|_| !opens);
    let is_source =
        (body.contains("0x") && body.contains(',')) || open.is_some_and(|style| style.is_source);
    let mut row = Row { opens, style: Style { is_source, ..Style::default() }, ..Row::default() };
    let mut flaws = Flaws::default();
    for word in hex::words(body) {
        match hex::push(word, is_source, &mut row.bytes) {
            Ok(()) => flaws.sound += 1,
            Err(flaw) => {
                flaws.add(word, flaw);
                row.bytes.clear();
                row.style.prefix_len = nom::Offset::offset(body, word) + word.len();
            }
        }
    }
    // Such as "add" or "Ed".
    let is_word = open.is_none() && body.len() < 8 && body.chars().all(char::is_alphabetic);
    let Some((word, flaw)) = flaws.first else {
        return match (row.bytes.is_empty() && !opens, is_word) {
            (true, _) => Line::Blank,
            (false, true) if !opens => Line::Text,
            _ => Line::Row(row),
        };
    };
    if let Ok(row) = columns(line, Style::default())
        && (open.is_some() || row.bytes.len() >= 8)
    {
        return Line::Row(row);
    }
    if !is_word && flaws.spoil_a_row(open.is_some()) {
        return Line::Broken(flaw.explain(word));
    }
    let continues = open.is_some_and(|style| style.prefix_len == row.style.prefix_len);
    if row.bytes.len() >= if continues { 1 } else { MIN_PREFIXED_LEN } {
        row.opens = !continues;
        return Line::Row(row);
    }
    Line::Text
}

/// The words of a line that are not hex, which tell a mistyped row from prose.
#[derive(Default)]
struct Flaws<'a> {
    first: Option<(&'a str, Flaw)>,
    sound_before: usize,
    sound: usize,
    typos: usize,
    words: usize,
}

impl<'a> Flaws<'a> {
    fn add(&mut self, word: &'a str, flaw: Flaw) {
        if self.first.is_none() {
            (self.first, self.sound_before) = (Some((word, flaw)), self.sound);
        }
        let foreign =
            hex::without_0x(word).chars().filter(|digit| !digit.is_ascii_hexdigit()).count();
        let is_label = word.ends_with([':', ']']) || word.contains(['.', ':', '-']);
        match flaw {
            Flaw::NotHex if is_label || foreign > 1 + word.len() / 16 => self.words += 1,
            Flaw::NotHex if word.len() < 16 => self.typos += 1,
            // Digits that are only miscounted, or a long run with a slip in it.
            _ => {}
        }
    }

    fn spoil_a_row(&self, within_dump: bool) -> bool {
        let starts_as_row = self.sound_before >= if within_dump { 2 } else { 4 };
        starts_as_row || (self.words == 0 && self.sound >= 3 * self.typos)
    }
}

fn without_comments(line: &str) -> String {
    let (mut code, mut rest) = (String::new(), line);
    while let Some((before, comment)) = rest.split_once("/*") {
        code.extend([before, " "]);
        rest = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    code.extend(rest.split("//").next().and_then(|rest| rest.split('#').next()));
    code
}

/// What is within an array's brackets, and whether the line opens them.
fn array_body(code: &str) -> (&str, bool) {
    let value = code.rsplit_once('=').map_or(code, |(_, value)| value).trim_start();
    let list = ["[", "&[", "vec!["].iter().find_map(|bracket| value.strip_prefix(bracket));
    let list = list.filter(|list| list.contains(',') || list.trim().is_empty());
    let inner = code.rsplit_once('{').map(|(_, inner)| inner).or(list);
    (inner.unwrap_or(code).trim_end_matches([' ', '}', ']', ')', ',', ';', '\\']), inner.is_some())
}

impl Flaw {
    fn explain(self, word: &str) -> String {
        let word = quoted(word);
        match self {
            Self::Odd => format!("{word} has an odd number of hex digits"),
            Self::Decimal => format!("{word} has no 0x, so it could be decimal or hex"),
            Self::NotHex => format!("{word} is not hex"),
        }
    }
}
