//! The text of a layout, written out ahead and filled in for each packet.

use mad_codec::layout::{Count, Field, Kind, Meaning, Number, Table, View, Window};

use super::memo::Memo;
use super::piece::Piece;
use super::sampler::{Sampler, Walker};
use crate::Buffer;

/// Wider numbers, such as IDs and counters, seldom repeat.
const MAX_REMEMBERED_BITS: usize = 16;

/// A step for each field of a table.
///
/// A format has a walker, which can write any field from its [`Item`](mad_codec::layout::Item)s. A
/// template writes the same for the usual fields and values, and leaves the rest to the walker.
pub(crate) struct Template<const N: usize>(Box<[Step<N>]>);

struct Step<const N: usize> {
    /// The run that starts with this field.
    run: Option<Run>,
    piece: Piece<N>,
}

/// Narrow numbers that lie within eight bytes, and whose text the [`Memo`] may have.
struct Run {
    window: Window,
    len: usize,
    id: usize,
}

impl<const N: usize> Template<N> {
    pub fn new(table: &'static Table, walker: Walker, piece: impl Fn(Sampler) -> Piece<N>) -> Self {
        let step = |field| Step { run: None, piece: piece(Sampler { table, field, walker }) };
        let mut steps: Box<[_]> = table.fields.iter().map(step).collect();
        let mut index = 0;
        while let Some(step) = steps.get_mut(index) {
            let is_costly = matches!(step.piece, Piece::Written(..));
            step.run =
                Run::longest(table, &table.fields[index..]).filter(|it| it.len > 1 || is_costly);
            index += step.run.as_ref().map_or(1, |run| run.len);
        }
        Self(steps)
    }

    /// Writes the fields from the one at `index` on, and stops at the first that is for the walker.
    /// Returns the index of that, or the number of fields.
    #[inline(always)]
    pub fn run(&self, mut index: usize, view: &View, out: &mut Buffer) -> usize {
        loop {
            index = self.run_steps(index, view, out);
            match self.0.get(index) {
                Some(Step { piece: Piece::Recalled(table), .. })
                    if table.write(view, out).is_some() =>
                {
                    index += 1
                }
                _ => return index,
            }
        }
    }

    pub(super) fn into_pieces(self) -> Box<[Piece<N>]> {
        self.0.into_iter().map(|step| step.piece).collect()
    }

    #[inline(never)]
    fn run_steps(&self, mut index: usize, view: &View, out: &mut Buffer) -> usize {
        Memo::with(
            #[inline(always)]
            |memo| {
                while let Some(step) = self.0.get(index) {
                    let Some((run, bits)) =
                        step.run.as_ref().and_then(|run| Some((run, run.window.load(view)?)))
                    else {
                        if step.piece.write(view, out).is_none() {
                            break;
                        }
                        index += 1;
                        continue;
                    };
                    let key = (run.id, bits);
                    let entry = memo.entry(key);
                    if !entry.push_to(key, out) {
                        let start = out.len();
                        if let Some(stop) = write_all(&self.0[index..][..run.len], view, out) {
                            return index + stop;
                        }
                        entry.replace(key, out.since(start));
                    }
                    index += run.len;
                }
                index
            },
        )
    }
}

/// Returns the index of the first step that is for the walker, if there is one.
#[inline(never)]
fn write_all<const N: usize>(steps: &[Step<N>], view: &View, out: &mut Buffer) -> Option<usize> {
    steps.iter().position(|step| step.piece.write(view, out).is_none())
}

impl Run {
    /// That at the start of `fields`.
    fn longest(table: &Table, fields: &[Field]) -> Option<Self> {
        let window = |last| Window::spanning(table, &fields[0], last);
        let windows = fields.iter().take_while(|field| is_remembered(field)).map_while(window);
        windows.zip(1..).last().map(|(window, len)| Self { window, len, id: Memo::new_id() })
    }
}

/// Whether a field is a narrow number whose text follows from its bits alone. A template has only
/// the status 0, which means the same in every class.
fn is_remembered(field: &Field) -> bool {
    let (Kind::Number(number), Count::One) = (&field.kind, &field.count) else { return false };
    (is_free_of_scope(number) || matches!(number.meaning, Meaning::Status))
        && field.bits <= MAX_REMEMBERED_BITS
}

/// Whether a number means the same in every MAD.
pub(super) fn is_free_of_scope(number: &Number) -> bool {
    matches!(
        number.meaning,
        Meaning::None | Meaning::Names(_) | Meaning::Flags(_) | Meaning::Words(_)
    )
}
