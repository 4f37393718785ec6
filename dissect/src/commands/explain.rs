//! `maddump explain`

mod line;

use crate::SCHEMA;
use crate::console::{self, Outcome, Usage};
use anyhow::bail;
use mad_codec::ib::cm::RejectReason;
use mad_codec::layout::{Format, Meaning, Number};
use mad_codec::{ParseError, Protocol};
use mad_dissect::fields::errno::{self, Errno};
use mad_dissect::fields::explain::{self, Context, ErrnoReading, Reading};
use mad_dissect::fields::mgid::{self, Mgid};
use mad_dissect::fields::{Datum, Selector, Type};
use std::fmt::Write;
use std::process::ExitCode;

const STATUS: &str = "mad.status";
const MODIFIER: &str = "mad.attr_mod";
const COMPONENT_MASK: &str = "sa.component_mask";

/// Logs often print the status of a directed-route SMP with this bit still in it.
const DIRECTION_BIT: u64 = 0x8000;

/// The abbreviations that people use for classes.
const CLASS_NAMES: [(&str, Protocol); 10] = [
    ("smp", Protocol::Subn),
    ("sm", Protocol::Subn),
    ("sa", Protocol::SubnAdm),
    ("pm", Protocol::Perf),
    ("dm", Protocol::DevMgt),
    ("opa_smp", Protocol::OpaSubn),
    ("opa_sa", Protocol::OpaSubnAdm),
    ("opa_pm", Protocol::OpaPerf),
    ("opa_pa", Protocol::OpaPerfAdm),
    ("pa", Protocol::OpaPerfAdm),
];

/// The labels that saquery and the kernel print, and a field that has such values.
const LABELS: [(&str, &str); 6] = [
    ("rate", "path_record.rate"),
    ("mtu", "path_record.mtu"),
    ("pkt_life", "path_record.packet_life_time"),
    ("mgid", "mc_member_record.mgid"),
    ("reason", "cm_rej.reason"),
    ("status", STATUS),
];

const EXAMPLES: &str = "\
Examples:
  maddump explain 'ERR 3111: Received MAD with error status = 0x1C'
  maddump explain REJ_TIMEOUT
  maddump explain mad.status 0x1c
  maddump explain sa.status 0x0200
  maddump explain cm_rej.reason 28
  maddump explain status -110
  maddump explain rate 0x90
  maddump explain mgid ff12:401b:ffff::ffff:ffff
  maddump explain port_info.capability_mask 0x0251084a
  maddump explain mad.attr_mod 0x2300 --attribute SLtoVLMappingTable
  maddump explain mc_member_record.component_mask 0x10083 --expected 0x130c7";

#[derive(clap::Args, Clone)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A field; also CLASS.status, ATTRIBUTE.attr_mod, RECORD.component_mask, status, errno,
    /// reason, rate, mtu, pkt_life and mgid. Alone: a line of a log in quotes, a constant, a status
    /// or a multicast GID
    #[arg(value_name = "NAME|LINE", allow_negative_numbers = true)]
    name: String,

    /// A decimal or 0x number, a name, or a multicast GID; a status may be an errno
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,

    /// The attribute that a modifier or a ComponentMask belongs to
    #[arg(short, long, visible_alias = "attr", value_name = "NAME")]
    attribute: Option<String>,

    /// The class that the number is from, such as sa, pm or OpaPerf
    #[arg(long, value_name = "NAME")]
    class: Option<String>,

    /// A mask to compare with, to see which bits are missing or extra
    #[arg(long, value_name = "VALUE")]
    expected: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    let text = match &args.value {
        Some(value) => answer(&args, value)?,
        None => answer_alone(args)?,
    };
    console::print(text)?;
    Ok(ExitCode::SUCCESS)
}

/// One argument is a line of a log, or a value that shows by itself what it is.
fn answer_alone(args: Args) -> anyhow::Result<String> {
    let text = args.name.trim().to_owned();
    if let Some(meaning) = line::explain(&text)? {
        return Ok(meaning);
    }
    if let Some(number) = errno::signed(&text) {
        let named = |name: &str| answer(&Args { name: name.into(), ..args.clone() }, &text);
        let reason =
            u16::try_from(number.unsigned_abs()).ok().and_then(|it| RejectReason::from(it).name());
        let as_reason = reason.map(|_| named("reason")).transpose()?.unwrap_or_default();
        let as_reason = as_reason.split_inclusive('\n').next().unwrap_or_default();
        return Ok(as_reason.to_owned() + &named("status")?);
    }
    // saquery prints `rate....................0x90`.
    let labelled = text.split_once([' ', '=']).or(text.split_once(".."));
    let (name, value) = match (explain::constant(&SCHEMA, &text), labelled) {
        (Some((field, _)), _) => (field, &*text),
        _ if mgid::parse(&text).is_some() => ("mgid", &*text),
        _ if Errno::printed(&text).is_some() => ("errno", &*text),
        (None, Some((name, value))) => {
            (name.trim_end_matches(':'), value.trim_start_matches([' ', '.', '=']))
        }
        (None, None) => ("", ""),
    };
    let is_known = name == "errno"
        || name.contains('.')
        || LABELS.iter().any(|it| it.0.eq_ignore_ascii_case(name));
    if !is_known {
        bail!(Usage::new(
            "this is no line that OpenSM, a diagnostic tool or the kernel logs of a MAD; for a number, give a NAME and a VALUE"
        ));
    }
    answer(&Args { name: name.to_ascii_lowercase(), ..args }, value)
}

fn answer(args: &Args, text: &str) -> anyhow::Result<String> {
    let (text, mut out) = (text.trim(), String::new());
    if args.name == "errno" {
        let unknown = || Usage::new(format!("`{text}`: expected the number or name of an errno"));
        ErrnoReading::alone(text).ok_or_else(unknown)?.push_to(&mut out);
        return Ok(out);
    }
    let (field, context) = question(args, text)?;
    let number = match (Selector::new(&SCHEMA, field)?.ty, mgid::parse(text)) {
        (Type::Number(number), _) => number,
        (Type::Bytes(Format::Gid), Some(gid)) => {
            return Ok(match Mgid::of(gid) {
                Some(group) => format!("{field} {gid}: {group}\n"),
                None => format!("{field} {gid}: not a multicast GID, which starts with ff\n"),
            });
        }
        (Type::Bytes(Format::Gid), None) => {
            bail!(Usage::new(format!("`{field}` is not a number, and `{text}` is not a GID")))
        }
        _ => bail!(Usage::new(format!("`{field}` is not a number; `maddump decode` reads bytes"))),
    };
    if context.attribute.is_none() && [MODIFIER, COMPONENT_MASK].contains(&field) {
        bail!(Usage::new(format!("`{field}` depends on the attribute; name it with --attribute")));
    }
    // `sa.status 3` is the class's own code, which lies in the high byte.
    let is_class_code = field == STATUS
        && args.name != STATUS
        && args.name.contains('.')
        && text.parse::<u8>().is_ok();
    let value = parse(number, text, &context).map(|it| if is_class_code { it << 8 } else { it });

    let own = value.as_ref().ok().copied();
    if let Some(errno) = ErrnoReading::of(field, number, &context.protocols, text, own) {
        if errno.is_ambiguous {
            out = describe(args, field, number, &context, value?)?;
        }
        errno.push_to(&mut out);
        return Ok(out);
    }
    let amount = number.printed(text).filter(|&code| number.amount(code).is_some());
    if let Some(code) = amount.filter(|&code| own == Some(code)) {
        return describe(args, field, number, &context, code);
    }
    if let Some(words) = explain::with_selector(&SCHEMA, field, number, text) {
        return Ok(words + "\n");
    }
    out = describe(args, field, number, &context, value?)?;
    if let (Some(code), Err(ParseError::Ambiguous { name, .. })) = (amount, number.parse(text)) {
        _ = writeln!(
            out,
            "That holds for a code. As an amount it is {name}, which has code {code}"
        );
    }
    Ok(out)
}

/// The meanings of one of a field's own values.
fn describe(
    args: &Args,
    field: &str,
    number: &'static Number,
    context: &Context,
    value: u64,
) -> anyhow::Result<String> {
    let mut out = format!("{field} {}", Datum::Number(number, value));
    let readings = if field == MODIFIER {
        context.modifier(value as u32)
    } else {
        context.value(number, value)
    };
    push_readings(&readings, &mut out);
    if matches!(number.meaning, Meaning::Status)
        && value & DIRECTION_BIT != 0
        && context.protocols.contains(&Protocol::Subn)
    {
        out.push_str("In a directed-route SMP 0x8000 is the direction bit, which leaves");
        push_readings(&context.value(number, value & !DIRECTION_BIT), &mut out);
    }
    if let Some(expected) = &args.expected {
        if !matches!(number.meaning, Meaning::Flags(_) | Meaning::Components | Meaning::InScope(_))
        {
            bail!(Usage::new(format!("--expected compares masks, and `{field}` is not one")));
        }
        let expected = parse(number, expected, context)?;
        for (label, bits) in [("missing", expected & !value), ("extra", value & !expected)]
            .into_iter()
            .filter(|&(_, bits)| bits != 0)
        {
            out.push_str(label);
            push_readings(&context.value(number, bits), &mut out);
        }
    }
    Ok(out)
}

/// The field that is meant, and what the name and the options say of its MAD.
fn question<'a>(args: &'a Args, value: &str) -> Result<(&'a str, Context), Usage> {
    let (mut class, mut attribute) = (args.class.as_deref(), args.attribute.as_deref());
    let field = match args.name.rsplit_once('.').unwrap_or(("", &args.name)) {
        _ if Selector::new(&SCHEMA, &args.name).is_ok() => &args.name,
        ("", name) if label(name).is_some() => {
            // A log's "status" may be any field's, and a constant says which.
            let constant = explain::constant(&SCHEMA, value).filter(|_| name == "status");
            constant.map(|(field, _)| field).or(label(name)).unwrap_or(name)
        }
        (layer, "status") if protocol(layer).is_ok() => {
            class = Some(layer);
            STATUS
        }
        (layer, last @ ("attr_mod" | "modifier" | "component_mask" | "comp_mask")) => {
            attribute =
                attribute.or(Some(layer).filter(|layer| !["", "mad", "sa"].contains(layer)));
            if last.ends_with("mask") { COMPONENT_MASK } else { MODIFIER }
        }
        _ => &args.name,
    };
    let protocols = match class {
        Some(class) => vec![protocol(class)?],
        None => SCHEMA.registry().protocols(),
    };
    let context =
        Context { registry: SCHEMA.registry(), protocols, attribute: attribute.map(String::from) };
    if let (Some(name), None) = (attribute, context.candidates().next()) {
        return Err(Usage::new(format!("no attribute is named `{name}`")));
    }
    Ok((field, context))
}

fn label(name: &str) -> Option<&'static str> {
    LABELS.iter().find(|(label, _)| label.eq_ignore_ascii_case(name)).map(|&(_, field)| field)
}

fn protocol(name: &str) -> Result<Protocol, Usage> {
    let names = || {
        CLASS_NAMES.into_iter().chain(Protocol::known().map(|protocol| (protocol.name(), protocol)))
    };
    let found = names().find(|(own, _)| own.eq_ignore_ascii_case(name));
    found.map(|(_, protocol)| protocol).ok_or_else(|| {
        let names: Vec<_> = names().map(|(name, _)| name).collect();
        Usage::new(format!("no class is named `{name}`; the names are {}", names.join(", ")))
    })
}

fn parse(number: &Number, text: &str, context: &Context) -> Result<u64, Usage> {
    let error = match number.parse(text.trim_start_matches('-')) {
        Ok(value) | Err(ParseError::Ambiguous { code: value, .. }) => return Ok(value),
        Err(error) => error,
    };
    if let Some(value) = explain::named_value(&SCHEMA, number, text) {
        return Ok(value);
    }
    if let Some((field, _)) = explain::constant(&SCHEMA, text) {
        return Err(Usage::new(format!("`{text}` is a value of `{field}`")));
    }
    let named = context.protocols.iter().find_map(|&it| context.registry.attribute_named(it, text));
    if let (Meaning::Attribute, Some(attribute)) = (number.meaning, named) {
        return Ok(attribute.id.into());
    }
    let is_bare_hex = u64::from_str_radix(text, 16).is_ok() && text.parse::<u64>().is_err();
    let hint = if is_bare_hex { "; hex needs 0x before it" } else { "" };
    Err(Usage::new(format!("`{text}`: {error}{hint}")))
}

fn push_readings(readings: &[Reading], out: &mut String) {
    let protocols = |reading: &Reading| {
        reading.protocols.iter().map(|protocol| protocol.name()).collect::<Vec<_>>().join(", ")
    };
    match readings {
        [] => out.push_str(": no name or meaning is known for it\n"),
        [only] if only.protocols.is_empty() => _ = writeln!(out, ": {}", only.words),
        _ => {
            out.push_str(":\n");
            readings.iter().for_each(|reading| {
                _ = writeln!(out, "  in {}: {}", protocols(reading), reading.words)
            });
        }
    }
}
