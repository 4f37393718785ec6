//! The text of a long message is written as it is made, and a pipe that stalls holds up no end.

use std::io::{self, Cursor, Read, Write};
use std::num::NonZero;
use std::process::Stdio;

use mad_codec::ib::sa::{LinearForwardingTableRecord, PathRecord};
use mad_codec::{Attribute, Mad, Method, Oui, Protocol, rmpp};
use mad_dissect::fields::Selector;
use mad_dissect::output::columns::{Columns, Dialect, Occurrence};
use mad_dissect::output::json::Json;
use mad_dissect::output::line::{Clock, Line};
use mad_dissect::output::tree::Tree;
use mad_dissect::output::{Batch, Format, Printer, Text};
use mad_dissect::{Buffer, Output, Pipeline, source};

use crate::SCHEMA;
use crate::support::{MADDUMP, capture_of, command, corpus};

const MESSAGE_LEN: usize = 576 * 1024;

/// Less than the shortest text of such a message in these tests.
const MAX_PIECE_LEN: usize = 300 * 1024;

fn transfer(mad: Mad, byte: impl Fn(usize) -> u8) -> Vec<u8> {
    let message = mad.with_data(Vec::from_iter((0..MESSAGE_LEN).map(byte))).unwrap();
    capture_of(rmpp::segments(&message.encode().unwrap()).unwrap())
}

fn table<A: Attribute>() -> Vec<u8> {
    transfer(Mad::new(Protocol::SubnAdm, Method::GetTableResp, A::ID), |at| (at % 251) as u8)
}

/// A message with no layout, which reads as text.
fn opaque() -> Vec<u8> {
    let vendor = Protocol::Vendor(0x30, Oui(0x12_3456));
    transfer(Mad::new(vendor, Method::Send, 0x10), |at| b' ' + (at % 95) as u8)
}

#[derive(Default)]
struct Pieces {
    text: Vec<u8>,
    longest: usize,
}

impl Write for Pieces {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.longest = self.longest.max(piece.len());
        self.text.write(piece)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn run(capture: &[u8], outputs: &mut [&mut dyn Output]) {
    let mut pipeline = Pipeline::new(&SCHEMA);
    pipeline.threads = NonZero::new(3);
    let mut source = source::read(&SCHEMA, "capture", Cursor::new(capture.to_vec())).unwrap();
    pipeline.run(&mut *source, outputs).unwrap().intact().unwrap();
}

#[track_caller]
fn streamed(format: impl Format, capture: &[u8]) -> String {
    let mut printer = Printer::new(format, Pieces::default());
    run(capture, &mut [&mut printer]);
    let Pieces { text, longest } = printer.finish().unwrap();
    assert!(longest <= MAX_PIECE_LEN, "{longest}");
    String::from_utf8(text).unwrap()
}

/// The same text, from a buffer that passes nothing on.
fn whole(format: impl Format, capture: &[u8]) -> String {
    struct Whole<F>(F, String);

    impl<F: Format> Output for Whole<F> {
        fn take(&mut self, batch: &Batch) -> io::Result<()> {
            batch.for_each_packet(|packet| {
                self.1 += &Buffer::string(|out| self.0.push(packet, out))
            });
            Ok(())
        }
    }

    let mut whole = Whole(format, String::new());
    run(capture, &mut [&mut whole]);
    whole.1
}

fn column(name: &str, dialect: Dialect) -> Columns {
    let fields = vec![(name.into(), Selector::new(&SCHEMA, name).unwrap())];
    Columns { fields, dialect: Dialect { header: false, ..dialect } }
}

#[test]
fn the_tree_the_bytes_and_json_come_in_pieces_that_make_the_whole() {
    let tree = Some(Tree { show_keys: true, ..Tree::default() });
    let text = Text { tree, hex: true, color: true, ..Text::default() };
    for capture in [table::<PathRecord>(), opaque()] {
        assert!(streamed(text.clone(), &capture) == whole(text.clone(), &capture));
        assert!(streamed(Json, &capture) == whole(Json, &capture));
    }
}

#[test]
fn so_does_a_format_that_one_thread_at_a_time_writes() {
    let line = Line { clock: Clock::SinceShown, ..Line::default() };
    let text = streamed(Text { line, hex: true, ..Text::default() }, &opaque());
    let message = text.split_once("Reassembled message").unwrap().1;
    assert!(message.lines().count() > MESSAGE_LEN / 16);
}

#[test]
fn a_long_cell_is_quoted_as_a_short_one_is() {
    let (name, capture) = (
        "linear_forwarding_table_record.linear_forwarding_table.ports",
        table::<LinearForwardingTableRecord>(),
    );
    let last_row =
        |dialect| streamed(column(name, dialect), &capture).lines().last().unwrap().to_owned();
    let plain = last_row(Dialect::fields());
    assert_eq!(plain.split(',').count(), MESSAGE_LEN / 72 * 64);
    assert!(last_row(Dialect::csv()) == plain.replace(',', " "));
    assert!(
        last_row(Dialect { aggregator: "\"".into(), ..Dialect::csv() })
            == format!("\"{}\"", plain.replace(',', "\"\""))
    );
    let last = last_row(Dialect { occurrence: Occurrence::Last, ..Dialect::csv() });
    assert_eq!(last, ((MESSAGE_LEN - 1) % 251).to_string());

    let data = streamed(column("reassembly.data", Dialect::csv()), &opaque());
    assert_eq!(hex::decode(data.trim()).unwrap().len(), MESSAGE_LEN);
}

/// The burst is long enough for several threads, of which none may be left waiting for more.
#[test]
fn the_count_ends_a_run_whose_pipe_stays_open() {
    let capture = std::fs::read(corpus("opensm/faults.pcap")).unwrap();
    let each = crate::support::maddump([corpus("opensm/faults.pcap")]).ok().lines().count();
    let times = (4 << 20) / capture.len() + 1;
    let mut child = command(MADDUMP);
    child.args(["-", "-c", &(times * each).to_string()]);
    let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut listing = String::new();
    std::thread::scope(|scope| {
        scope.spawn(|| stdin.write_all(&capture.repeat(times)).unwrap());
        stdout.read_to_string(&mut listing).unwrap();
    });
    assert!(child.wait().unwrap().success());
    assert_eq!(listing.lines().count(), times * each);
}
