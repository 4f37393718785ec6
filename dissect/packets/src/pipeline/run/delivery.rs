//! Gives the batches to the outputs, in order.
//!
//! A batch whose text is done before its turn is set aside, and its thread goes on to another.
//! Otherwise a quick core would wait for a slow one at every batch.

use std::mem;

use super::{MAX_BATCH_LEN, MIN_BATCH_LEN, Run};
use crate::buffer::PIECE_LEN;
use crate::output::{Batch, Output, Renderer};
use crate::pipeline::desk::{Delivery, Desk};
use crate::pipeline::relay::{Relay, Turn};

impl<'a> Run<'a> {
    /// Gives a batch and its text to each output that has not had it, unless it is set aside at one.
    pub(super) fn deliver(&self, turn: u64, batch: &Batch, delivery: &mut Delivery) {
        let first = delivery.waits_for.unwrap_or(0);
        for (index, (render, relay)) in self.outputs.iter().enumerate().skip(first) {
            let mut held = None;
            if let Some(render) = render {
                if delivery.waits_for.take().is_none() {
                    held = self.render(turn, batch, render, relay, delivery);
                }
                if !relay.has_come(turn) && self.shelf.reserve() {
                    delivery.waits_for = Some(index);
                    return;
                }
                self.write(
                    turn,
                    held.get_or_insert_with(|| relay.take(turn)),
                    delivery.text.rest(),
                );
            }
            let mut output = held.unwrap_or_else(|| relay.take(turn));
            self.attempt(turn, || self.stop_if_failed(turn, output.take(batch)));
        }
        drop(self.finished.take(turn));
    }

    /// Delivers the batches that were set aside and whose turn has come. Returns an empty desk.
    pub(super) fn catch_up(&self, mut desk: Desk) -> Desk {
        loop {
            if desk.is_empty() && self.pipeline.batch_len.is_none() {
                let text_len = mem::take(&mut desk.delivery.longest_text);
                desk.block.len = next_batch_len(desk.block.len, text_len);
            }
            desk = self.shelf.exchange(desk, |output, turn| self.outputs[output].1.has_come(turn));
            if desk.is_empty() {
                return desk;
            }
            let Desk { ref block, ref links, ref tracked, ref is_selected, .. } = desk;
            let batch = Batch { tracked, is_selected, ..self.batch(block, desk.progress, links) };
            self.deliver(desk.turn, &batch, &mut desk.delivery);
        }
    }

    /// Makes the text for one output. If that gets long, the batch takes its turn early, and the text
    /// is written as it is made.
    fn render<'r>(
        &self,
        turn: u64,
        batch: &Batch,
        render: &Renderer,
        relay: &'r Relay<&'a mut dyn Output>,
        Delivery { text, longest_text, .. }: &mut Delivery,
    ) -> Option<Turn<'r, &'a mut dyn Output>> {
        let (mut held, mut written) = (None, 0);
        let outlet = &mut |piece: &[u8]| {
            self.write(turn, held.get_or_insert_with(|| relay.take(turn)), piece);
            written += piece.len();
        };
        self.attempt(turn, || text.stream(outlet, |text| render(batch, text)));
        *longest_text = (written + text.rest().len()).max(*longest_text);
        held
    }

    fn write(&self, turn: u64, output: &mut Turn<&'a mut dyn Output>, text: &[u8]) {
        self.attempt(turn, || self.stop_if_failed(turn, output.take_text(text)));
    }
}

/// A length at which the text of a batch is one piece, so that no thread waits in the middle of it.
fn next_batch_len(len: usize, text_len: usize) -> usize {
    match text_len {
        PIECE_LEN.. => (len / 4 * 3).max(MIN_BATCH_LEN),
        _ if text_len < PIECE_LEN / 3 => (2 * len).min(MAX_BATCH_LEN),
        _ => len,
    }
}
