//! The options that say which packets are listed, and how.

use crate::SCHEMA;
use crate::console::{Color, Usage};
use crate::naming::Naming;
use clap::ValueEnum;
use jiff::tz::TimeZone;
use mad_dissect::fields::{Selector, Type};
use mad_dissect::filter::Filter;
use mad_dissect::output::columns::{Columns, Dialect, Occurrence};
use mad_dissect::output::json::Json;
use mad_dissect::output::line::{Clock, Line};
use mad_dissect::output::tree::Tree;
use mad_dissect::output::{Printer, Text};
use mad_dissect::{Pipeline, Schema};
use mad_fabric::model::Fabric;
use std::io::Write;

/// The columns of `-T csv` when no `-e` names any.
const CSV_FIELDS: [&str; 8] = [
    "frame.number",
    "frame.time_relative",
    "mad.mgmt_class",
    "mad.method",
    "mad.attr_id",
    "mad.status",
    "mad.tid",
    "info",
];

/// [`SCHEMA`], with the fields that only `-2` gives.
static SECOND_PASS_SCHEMA: std::sync::LazyLock<Schema> =
    std::sync::LazyLock::new(|| Schema::for_second_pass(SCHEMA.registry()));

#[derive(clap::Args, Clone, Default)]
pub struct Options {
    /// Show only the packets that match a display filter
    #[arg(short = 'Y', long = "display-filter", value_name = "FILTER")]
    pub filter: Option<String>,

    /// Stop after showing N packets
    #[arg(short = 'c', long, value_name = "N")]
    pub count: Option<u64>,

    /// Show the frames that are not MADs too
    #[arg(long)]
    pub all: bool,

    /// Show every field, as a tree
    #[arg(short = 'V', short_alias = 'v', long)]
    tree: bool,

    /// Show the tree, with the fields of only these layers
    #[arg(short = 'O', long = "only", value_name = "LAYER", value_delimiter = ',')]
    layers: Vec<String>,

    /// Show the bytes in hex
    #[arg(short = 'x', long)]
    hex: bool,

    /// The form of the output [default: text]
    #[arg(short = 'T', long, value_name = "FORMAT")]
    format: Option<Format>,

    /// A column of -T fields or -T csv
    #[arg(short = 'e', long = "field", value_name = "NAME")]
    fields: Vec<String>,

    /// How columns are written: header=y|n, separator=/t|/s|TEXT, quote=d|s|n, occurrence=f|l|a or
    /// aggregator=/s|TEXT
    #[arg(short = 'E', long = "field-option", value_name = "OPTION=VALUE")]
    dialect: Vec<String>,

    #[command(flatten)]
    display: Display,

    #[command(flatten)]
    naming: Naming,

    /// List the packets also when writing them with -w
    #[arg(short = 'P', long)]
    print: bool,

    /// List no packets, unless -P, -V, -x or -T asks for them
    #[arg(short = 'q', long)]
    quiet: bool,

    /// Whether the command has read its input once before.
    #[arg(skip)]
    pub is_second_pass: bool,

    /// Taken for tshark's sake: no name is ever resolved
    #[arg(short = 'n', hide = true)]
    _numeric: bool,

    /// Taken for tshark's sake: a pipe is always flushed
    #[arg(short = 'l', hide = true)]
    _flush: bool,
}

/// How packets are shown to a person, in a listing or in the viewer.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Display {
    /// The time on the summary line
    #[arg(short = 't', long, value_name = "FORM", default_value = "r")]
    time: Time,

    /// Show keys and raw bytes that may hold one
    #[arg(short = 'K', long)]
    pub show_keys: bool,

    /// Name the nodes, from the frame at which the capture reveals them
    #[arg(long)]
    names: bool,

    #[command(flatten)]
    pub color: Color,
}

impl Display {
    pub fn line(self) -> Line {
        Line { clock: self.time.clock(), show_keys: self.show_keys }
    }

    pub fn pipeline(self, all_frames: bool) -> Pipeline {
        let mut pipeline = Pipeline::new(&SCHEMA);
        pipeline.all_frames = all_frames;
        if self.names {
            pipeline.name_nodes::<Fabric>();
        }
        pipeline
    }
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    /// A line per packet
    Text,
    /// An object per line, with every field
    Json,
    /// The fields that -e names, between tabs
    Fields,
    /// The same for a spreadsheet, with a header
    Csv,
}

/// The forms of `-t`.
#[derive(ValueEnum, Clone, Copy, Default)]
pub enum Time {
    /// Seconds since the first frame
    #[default]
    R,
    /// Seconds since the frame, event or finding before
    D,
    /// Seconds since the line before, whatever a filter left out
    Dd,
    /// Seconds since 1970
    E,
    /// Local time
    A,
    /// Local date and time
    Ad,
    /// Local year, day of the year and time
    Adoy,
    /// UTC time
    U,
    /// UTC date and time
    Ud,
    /// UTC year, day of the year and time
    Udoy,
}

impl Options {
    pub fn pipeline(&self) -> anyhow::Result<Pipeline> {
        let mut pipeline = self.display.pipeline(self.all);
        pipeline.filter =
            self.filter.as_deref().map(|it| Filter::compile(self.schema(), it)).transpose()?;
        pipeline.count = self.count;
        self.naming.apply(&mut pipeline, &self.fields)?;
        Ok(pipeline)
    }

    fn schema(&self) -> &'static Schema {
        if self.is_second_pass { &SECOND_PASS_SCHEMA } else { &SCHEMA }
    }

    /// Whether `-q` leaves nothing to list.
    pub fn is_silent(&self) -> bool {
        let is_text = self.format.is_none_or(|format| format == Format::Text);
        self.quiet && is_text && !(self.print || self.wants_tree() || self.hex)
    }

    /// Whether an option asks for a listing, which `-w` otherwise replaces.
    pub fn asks_for_output(&self) -> bool {
        self.print || self.wants_tree() || self.hex || self.format.is_some()
    }

    fn wants_tree(&self) -> bool {
        self.tree || !self.layers.is_empty()
    }

    pub fn printer<W: Write>(&self, out: W) -> anyhow::Result<Printer<W>> {
        let format = self.format.unwrap_or(Format::Text);
        let has_columns = !self.fields.is_empty() || !self.dialect.is_empty();
        if has_columns && !matches!(format, Format::Fields | Format::Csv) {
            return Err(Usage::new("-e and -E need -T fields or -T csv").into());
        }
        if format != Format::Text && (self.hex || !self.layers.is_empty()) {
            return Err(Usage::new("-x and -O go only with the text format").into());
        }
        Ok(match format {
            Format::Text => {
                let tree = self.wants_tree().then(|| self.tree()).transpose()?;
                let (line, color) = (self.display.line(), self.display.color.is_on());
                Printer::new(Text { line, tree, hex: self.hex, color }, out)
            }
            Format::Json => Printer::new(Json, out),
            Format::Fields if self.fields.is_empty() => {
                return Err(Usage::new("-T fields needs at least one -e NAME").into());
            }
            Format::Fields => Printer::new(self.columns(Dialect::fields())?, out),
            Format::Csv => Printer::new(self.columns(Dialect::csv())?, out),
        })
    }

    fn tree(&self) -> anyhow::Result<Tree> {
        for name in &self.layers {
            if !matches!(Selector::new(&SCHEMA, name)?.ty, Type::Layer) || name.contains('.') {
                return Err(Usage::new(format!(
                    "-O takes a layer, such as port_info, and `{name}` is not one"
                ))
                .into());
            }
        }
        Ok(Tree {
            show_keys: self.display.show_keys,
            layers: self.layers.clone(),
            short_names: false,
        })
    }

    fn columns(&self, mut dialect: Dialect) -> anyhow::Result<Columns> {
        dialect.clock = self.display.time.clock();
        for option in &self.dialect {
            set_option(&mut dialect, option).ok_or_else(|| {
                Usage::new(format!("-E takes header=y|n, separator=/t|/s|TEXT, quote=d|s|n, occurrence=f|l|a or aggregator=/s|TEXT, not `{option}`"))
            })?;
        }
        let names = if self.fields.is_empty() {
            CSV_FIELDS.map(String::from).into()
        } else {
            self.fields.clone()
        };
        let fields = names
            .into_iter()
            .map(|name| Selector::new(self.schema(), &name).map(|selector| (name, selector)));
        Ok(Columns { fields: fields.collect::<Result<_, _>>()?, dialect })
    }
}

fn set_option(dialect: &mut Dialect, option: &str) -> Option<()> {
    let text = |value: &str| match value {
        "/t" => "\t".into(),
        "/s" => " ".into(),
        _ => value.into(),
    };
    match option.split_once('=')? {
        ("header", value @ ("y" | "n")) => dialect.header = value == "y",
        ("separator", value) if !value.is_empty() => dialect.separator = text(value),
        ("aggregator", value) => dialect.aggregator = text(value),
        ("quote", "d") => dialect.quote = Some('"'),
        ("quote", "s") => dialect.quote = Some('\''),
        ("quote", "n") => dialect.quote = None,
        ("occurrence", "f") => dialect.occurrence = Occurrence::First,
        ("occurrence", "l") => dialect.occurrence = Occurrence::Last,
        ("occurrence", "a") => dialect.occurrence = Occurrence::All,
        _ => return None,
    }
    Some(())
}

impl Time {
    pub fn clock(self) -> Clock {
        const TIME: &str = "%H:%M:%S%.6f";
        const DATE_AND_TIME: &str = "%Y-%m-%d %H:%M:%S%.6f";
        const DAY_AND_TIME: &str = "%Y/%j %H:%M:%S%.6f";
        match self {
            Self::R => Clock::Relative,
            Self::D => Clock::Delta,
            Self::Dd => Clock::SinceShown,
            Self::E => Clock::Epoch,
            Self::A => Clock::Wall(TimeZone::system(), TIME),
            Self::Ad => Clock::Wall(TimeZone::system(), DATE_AND_TIME),
            Self::Adoy => Clock::Wall(TimeZone::system(), DAY_AND_TIME),
            Self::U => Clock::Wall(TimeZone::UTC, TIME),
            Self::Ud => Clock::Wall(TimeZone::UTC, DATE_AND_TIME),
            Self::Udoy => Clock::Wall(TimeZone::UTC, DAY_AND_TIME),
        }
    }
}
