//! Takes frames through every stage and renderer, and checks what holds for any output.

use super::SCHEMA;
use std::sync::LazyLock;

use mad_codec::{Mad, MadHeader};
use mad_dissect::Frame;
use mad_dissect::fields::text::is_control;
use mad_dissect::fields::{Packet, Selector};
use mad_dissect::link;
use mad_dissect::output::columns::{Columns, Dialect};
use mad_dissect::output::line::Line;
use mad_dissect::output::tree::Tree;
use mad_dissect::output::{Form, Printer};
use mad_dissect::source::{self as input, Event};
use mad_dissect::track::Tracker;
use mad_fabric::documents::{self as render, changes, comparison, report, trace};
use mad_fabric::model::{Comparison, Fabric, Model};
use mad_fabric::{Analysis, Question};

/// A few bytes of compressed data or JSON can stand for any number of frames.
pub const MAX_FRAMES: usize = 64;

static TEXT: LazyLock<[Printer; 2]> = LazyLock::new(|| {
    let names = ["info", "node_description", "mad.tid", "path_record.dgid", "problems.reason"];
    let fields = names.map(|name| (name.into(), Selector::new(&SCHEMA, name).unwrap())).into();
    [
        Form::Text { line: Line::default(), tree: Some(Tree::default()), hex: true },
        Form::Columns(Columns { fields, dialect: Dialect::csv() }),
    ]
    .map(|form| Printer { form, color: false })
});

pub struct Stages {
    tracker: Tracker,
    analysis: Analysis,
    fabric: Fabric,
}

impl Default for Stages {
    fn default() -> Self {
        use Model::*;
        Self {
            tracker: Tracker::default().with_namer(Fabric::default()),
            analysis: Analysis::new(Question::default()),
            fabric: Fabric::new(&[Settings, Refusals, Falls, Events, Sweeps, Sets]),
        }
    }
}

impl Stages {
    pub fn frame(&mut self, frame: &Frame) {
        let link = link::parse(frame);
        let tracked = self.tracker.observe(frame, &link);
        let packet = Packet::new(SCHEMA.registry(), *frame, &link, &tracked);
        self.analysis.observe(&packet);
        self.fabric.observe(&packet);
        let printed = |printer: &Printer| {
            let mut text = String::new();
            printer.packet(&packet, &mut text);
            assert_is_text(&text);
            text
        };
        TEXT.iter().for_each(|printer| drop(printed(printer)));

        let json = printed(&Printer { form: Form::Json, color: false });
        assert_is_json(&json);
        if let Some(mad) = link.mad(frame.data).filter(|_| link.damage.is_none()) {
            assert_json_is_lossless(&json, mad);
        }
    }

    /// What a reader of text found.
    pub fn events(mut self, events: impl Iterator<Item = Event>) {
        for (number, event) in (1..).zip(events.take(MAX_FRAMES)) {
            match event {
                Event::Packet(packet) => self.frame(&packet.frame(number)),
                Event::Note(remark) | Event::Fault(remark) => assert_is_text(&remark.to_string()),
            }
        }
    }

    /// Renders what is said of a whole capture.
    pub fn finish(mut self) {
        let diagnosis = self.analysis.conclude(&self.tracker.reassembler.finish(), None);
        let document =
            report::Report::new(diagnosis, report::Options { limit: 3, ..Default::default() });
        assert_is_text(&document.text(false));
        assert_is_json(&document.json());
        assert!(!document.html().contains("<xmp"), "text from the capture became markup");

        self.fabric.finish();
        render_fabric(&self.fabric);
    }
}

fn render_fabric(fabric: &Fabric) {
    let (topology, findings) = (fabric.topology(), fabric.contradictions());
    assert_is_text(&render::netdiscover(topology, 1, None));
    assert_is_text(&render::dot(topology));
    assert_is_json(&render::topology_json(topology, findings, 1, None));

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
        assert_is_json(&trace::json(topology, &path, 1));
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
