//! Summarises a table by its first few entries.

use super::layout::{Style, number, value};
use super::part;
use crate::Buffer;
use crate::fields::text::push_decimal;
use mad_codec::layout::{Count, Field, Kind, List, Meaning, Number, Radix, Scope};

/// The most entries of a table that a summary gives.
pub(super) const MAX_ENTRIES: usize = 16;
/// The same for entries that take more than a number.
const MAX_LONG_ENTRIES: usize = 4;

/// Whether the summary of a table is all its entries, as mere digits.
pub(super) fn is_all_digits(field: &Field) -> bool {
    let is_plain = matches!(
        field.kind,
        Kind::Number(Number { radix: Radix::Decimal, meaning: Meaning::None, .. })
    );
    let skips_some = field.unused.is_some() || field.summary.is_some_and(|it| it.nonzero);
    is_plain && !skips_some && matches!(field.count, Count::Fixed(..=MAX_ENTRIES))
}

pub(super) fn entries(field: &Field, list: &List, scope: &Scope, style: Style, out: &mut Buffer) {
    let skip_zeros = field.summary.is_some_and(|summary| summary.nonzero);
    // Where entries are left out, the rest need their numbers.
    let numbering = list.numbering().filter(|_| skip_zeros || field.unused.is_some());
    let is_labelled = field.summary.is_some_and(|summary| !summary.label.is_empty());
    let numbering = numbering.map(|(label, first)| (if is_labelled { "" } else { label }, first));
    let mut few = Few { start: out.len(), shown: 0, numbering };
    if let Some((format, values)) = list.numbers() {
        let most =
            if numbering.is_some() || format.bits > 16 { MAX_LONG_ENTRIES } else { MAX_ENTRIES };
        for (index, raw) in values.enumerate() {
            let is_left_out = Some(raw) == field.unused || (skip_zeros && raw == 0);
            if !is_left_out
                && !few.push(index, most, ",", out, |out| number(format, raw, scope, out))
            {
                break;
            }
        }
    } else {
        for (index, entry) in list.iter().enumerate() {
            let is_left_out = entry.is_unused() || (skip_zeros && entry.value.is_zero());
            if !is_left_out
                && !few.push(index, MAX_LONG_ENTRIES, "; ", out, |out| {
                    value(&entry, scope, style, out)
                })
            {
                break;
            }
        }
    }
}

/// The first few entries of a table.
struct Few {
    start: usize,
    shown: usize,
    /// If entries are shown with their numbers, the word before them and the number of entry 0.
    numbering: Option<(&'static str, u64)>,
}

impl Few {
    /// Appends an entry or, after `most`, an ellipsis. Says whether more may follow.
    #[inline(always)]
    fn push(
        &mut self,
        index: usize,
        most: usize,
        separator: &str,
        out: &mut Buffer,
        write: impl FnOnce(&mut Buffer),
    ) -> bool {
        if self.shown == most {
            out.extend([separator, "…"]);
            return false;
        }
        self.shown += 1;
        part(out, self.start, separator, |out| {
            if let Some((label, first)) = self.numbering {
                if self.shown == 1 && !label.is_empty() {
                    out.extend([label, " "]);
                }
                push_decimal(out, first.saturating_add(index as u64));
                out.push('→');
            }
            write(out);
        });
        true
    }
}
