//! Bytes in hex, through hexyl.

use crate::fields::Packet;
use crate::fields::text::push_hex_digits;
use hexyl::{BorderStyle, CharacterTable, Printer, PrinterBuilder};
use std::cell::RefCell;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};

pub const LINE_LEN: usize = 16;

type KeptPrinter = Printer<'static, BufWriter<Collector>>;

thread_local! {
    /// A printer takes far longer to build than to run, so they are kept. After a partial line one
    /// reads lines of only that length, so there is one for each length and each choice of colour.
    static PRINTERS: RefCell<[[Option<KeptPrinter>; LINE_LEN]; 2]> = RefCell::default();
    static PRINTED: RefCell<Vec<u8>> = RefCell::default();
}

/// A printer borrows its writer for good, so what it writes is collected elsewhere.
struct Collector;

impl Write for Collector {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        PRINTED.with_borrow_mut(|printed| printed.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Appends the frame, and the message that it completes.
pub fn push_packet(packet: &Packet, color: bool, out: &mut String) {
    push_bytes(packet.frame.data, color, out);
    if let Some(message) = packet.reassembled() {
        _ = writeln!(out, "Reassembled message ({} bytes):", message.bytes().len());
        push_bytes(message.bytes(), color, out);
    }
}

/// Appends a line for every 16 bytes. A kept printer cannot count from 0 again, so the offsets are
/// written here.
pub fn push_bytes(bytes: &[u8], color: bool, out: &mut String) {
    let (whole, partial) = bytes.split_at(bytes.len() - bytes.len() % LINE_LEN);
    PRINTERS.with_borrow_mut(|printers| {
        for part in [whole, partial].into_iter().filter(|part| !part.is_empty()) {
            let printer = printers[usize::from(color)][part.len() % LINE_LEN]
                .get_or_insert_with(|| printer(color));
            // Neither a slice nor the collector fails.
            _ = printer.print_all(part);
        }
    });
    PRINTED.with_borrow_mut(|printed| {
        for (index, line) in str::from_utf8(printed).unwrap_or_default().lines().enumerate() {
            let offset = (index * LINE_LEN) as u64;
            push_hex_digits(out, offset, (offset.max(0xffff).ilog2() / 4 + 1) as usize);
            out.extend([line.trim_ascii_end(), "\n"]);
        }
        printed.clear();
    });
}

fn printer(color: bool) -> KeptPrinter {
    PrinterBuilder::new(Box::leak(Box::new(BufWriter::new(Collector))))
        .show_color(color)
        .show_position_panel(false)
        .with_border_style(BorderStyle::None)
        .character_table(CharacterTable::Ascii)
        .enable_squeezing(false)
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kept_printers_show_every_byte_of_every_length() {
        for len in (0..70).chain((0..70).rev()) {
            let bytes: Vec<u8> = (0x80..0x80 + len).collect();
            let mut out = String::new();
            push_bytes(&bytes, false, &mut out);
            let words = out.split_whitespace().filter(|word| word.len() == 2);
            let shown: Vec<_> =
                words.filter_map(|word| u8::from_str_radix(word, 16).ok()).collect();
            assert_eq!(shown, bytes);
            assert_eq!(out.lines().count(), bytes.len().div_ceil(LINE_LEN));
        }
    }
}
