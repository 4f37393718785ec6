//! Takes frames through every stage and renderer, and checks what holds for any output.

use std::io::{self, Cursor};
use std::sync::LazyLock;

use mad_codec::{Mad, MadHeader};
use mad_dissect::fields::Selector;
use mad_dissect::fields::text::is_control;
use mad_dissect::output::columns::{Columns, Dialect};
use mad_dissect::output::json::Json;
use mad_dissect::output::tree::Tree;
use mad_dissect::output::{Batch, Format, Scrubbed, Text};
use mad_dissect::scrub::Scrubber;
use mad_dissect::source::{self as input, Event, Input};
use mad_dissect::{Buffer, Output, Packet, Pipeline, Source, link};
use mad_fabric::documents::tables::{Subject, Table};
use mad_fabric::documents::{self as render, changes, comparison, report, trace};
use mad_fabric::model::{Comparison, Fabric, Model};
use mad_fabric::{Analysis, Diagnosis, Question};

use super::SCHEMA;

/// A few bytes of compressed data or JSON can stand for any number of frames.
const MAX_FRAMES: u64 = 64;

/// Short, so that small inputs too have records that straddle two batches.
const BATCH_LEN: usize = 1024;

static COLUMNS: LazyLock<Columns> = LazyLock::new(|| {
    let names =
        ["info", "node_description", "mad.tid", "path_record.dgid", "problems.reason", "log.text"];
    let fields = names.map(|name| (name.into(), Selector::new(&SCHEMA, name).unwrap())).into();
    Columns { fields, dialect: Dialect::csv() }
});

pub fn input(bytes: &[u8]) -> Input {
    Input::new("input", Cursor::new(bytes.to_vec()))
}

/// Reads a source as the commands do, and then renders what is said of the whole of it.
pub fn run(mut source: Box<dyn Source>) {
    use Model::*;
    let mut pipeline = Pipeline::new(&SCHEMA);
    pipeline.name_nodes::<Fabric>();
    pipeline.all_frames = true;
    (pipeline.last_frame, pipeline.batch_len) = (Some(MAX_FRAMES), Some(BATCH_LEN));
    let mut analysis = Analysis::new(Question::default());
    let mut fabric = Fabric::new(&[Settings, Refusals, Links, Events, Sweeps, Sets]);
    let mut scrubbed = Scrubbed::new(Scrubber::with_secret(SCHEMA.registry(), [0; 16]), |_| Ok(()));
    let [first, second] = analysis.outputs();
    let outputs: &mut [&mut dyn Output] =
        &mut [first, second, &mut fabric, &mut scrubbed, &mut Formats];
    let mut summary = pipeline.run(&mut *source, outputs).unwrap();
    scrubbed.finish().unwrap();

    let diagnosis = analysis.conclude(&summary.tracker.reassembler.finish(), None);
    render_tables(&diagnosis);
    let document =
        report::Report::new(diagnosis, report::Options { limit: 3, ..Default::default() });
    assert_is_text(&document.text(false));
    assert_is_json(&document.json());
    assert!(!document.html().contains("<xmp"), "text from the capture became markup");

    fabric.finish();
    render_fabric(&fabric);
}

/// Checks each remark, and each packet in every format.
struct Formats;

impl Output for Formats {
    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let remarks = batch.block.notes.iter().chain(&batch.block.faults);
        remarks.for_each(|remark| assert_is_text(&remark.to_string()));
        for packet in batch.packets() {
            let text = Text { tree: Some(Tree::default()), hex: true, ..Text::default() };
            let (text, rows) = (printed(&text, &packet), walked_rows(&Tree::default(), &packet));
            let after_line = text.split_once('\n').map_or("", |(_, rest)| rest);
            assert!(after_line.starts_with(&rows), "{text} lacks the rows {rows}");
            printed(&*COLUMNS, &packet);
            let json = printed(&Json, &packet);
            assert_is_json(&json);
            if let Some(mad) =
                packet.mad.filter(|it| packet.link.damage.is_none() && it.given().mask().is_none())
            {
                assert_json_is_lossless(&json, mad.bytes());
            }
        }
        Ok(())
    }
}

fn printed(format: &dyn Format, packet: &Packet) -> String {
    let text = Buffer::string(|out| format.push(packet, out));
    assert_is_text(&text);
    text
}

/// What a printed tree must be. That comes from templates, and this from a walk of the tables.
pub fn walked_rows(tree: &Tree, packet: &Packet) -> String {
    let mut walked = String::new();
    tree.for_each_row(packet, &mut |row| {
        walked.extend(["    ".repeat(row.depth).as_str(), row.text, "\n"])
    });
    walked
}

fn render_tables(diagnosis: &Diagnosis) {
    use Subject::*;
    let switch = diagnosis.fabric.topology().switches().next();
    for subject in [Links, Managers, Counters, Routes, Partitions, Groups] {
        for table in [None, switch].map(|only| Table::new(subject, diagnosis, only)) {
            assert_is_text(&table.text());
            assert_is_text(&table.csv());
            assert_is_json(&table.json(1));
        }
    }
}

pub fn render_fabric(fabric: &Fabric) {
    let frame = (1, fabric.origins());
    let (topology, findings) = (fabric.topology(), fabric.contradictions());
    assert_is_text(&render::netdiscover(topology, frame, None));
    assert_is_text(&render::dot(topology));
    assert_is_json(&render::topology_json(topology, findings, frame, None));

    let (options, mut lines) =
        (changes::Options { detail: true, ..Default::default() }, Vec::new());
    assert_is_text(&changes::text(fabric, &options));
    changes::json(fabric, &options, &mut lines).unwrap();
    assert_is_json(str::from_utf8(&lines).unwrap());

    let nothing = Fabric::default();
    let (differences, both) =
        (Comparison::of(&nothing, fabric, options.keys), [nothing.topology(), topology]);
    assert_is_text(&comparison::text(&differences, both, &options));
    assert_is_json(&comparison::json(&differences, both));

    for (from, _) in topology.nodes().flat_map(|(node, _)| topology.end_ports(node)).take(4) {
        let path = topology.trace(from, 2);
        assert_is_text(&trace::text(topology, &path));
        assert_is_json(&trace::json(topology, &path, frame));
    }
}

/// One value, or one a line.
#[track_caller]
fn assert_is_json(text: &str) {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    assert!(values.all(|value| value.is_ok()), "{text}");
}

/// Nothing in `text` can steer a terminal.
#[track_caller]
pub fn assert_is_text(text: &str) {
    assert!(!text.contains(|it| is_control(it) && !matches!(it, '\n' | '\t')), "{text:?}");
}

/// `encode` splits what is longer than a packet, so that does not come back in one piece.
fn assert_json_is_lossless(json: &str, mad: &[u8]) {
    if !Mad::decode(mad).is_ok_and(|it| mad.len() <= MadHeader::max_mad_len(it.header.base_version))
    {
        return;
    }
    match input::json::read(SCHEMA.registry(), json.as_bytes())
        .find(|event| !matches!(event, Event::Note(_)))
    {
        Some(Event::Packet(packet)) => {
            assert_eq!(link::parse(&packet.frame(1)).mad(&packet.data), Some(mad), "{json}");
        }
        other => panic!("{other:?} from {json}"),
    }
}
