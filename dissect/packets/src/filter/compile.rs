//! Looks up the names in a parsed filter, and checks each value against its field.

use super::error::Mistake;
use super::literal::{Dialect, suggestion};
use super::pattern::Pattern;
use super::predicate::{COUNT, Condition, Constant, Member, Operand, Predicate};
use super::syntax::{self, Clause, Comparison, Literal, Relation};
use super::{Logic, ambiguity};
use crate::fields::{Schema, Selector, TimeForm, Type, UnknownField};
use mad_codec::layout::{Format, Meaning, Number};

pub(super) fn logic<'a>(
    schema: &Schema,
    parsed: Logic<Clause<'a>>,
) -> Result<Logic<Predicate>, Mistake<'a>> {
    let each =
        |parts: Vec<_>| parts.into_iter().map(|part| logic(schema, part)).collect::<Result<_, _>>();
    Ok(match parsed {
        Logic::Any(parts) => Logic::Any(each(parts)?),
        Logic::Odd(parts) => Logic::Odd(each(parts)?),
        Logic::All(parts) => Logic::All(each(parts)?),
        Logic::Not(part) => Logic::Not(Box::new(logic(schema, *part)?)),
        Logic::Test(clause) => predicate(schema, clause)?,
    })
}

fn predicate<'a>(schema: &Schema, clause: Clause<'a>) -> Result<Logic<Predicate>, Mistake<'a>> {
    let (mut operand, ty) = operand(schema, &clause.operand)?;
    let Some((at, relation)) = clause.relation else {
        let is_number = operand.mask.is_some() || operand.counted;
        let condition = if is_number {
            Condition::Compare(Comparison::AnyUnequal, Constant::Integer(0))
        } else {
            Condition::Present
        };
        return Ok(test(operand, false, condition));
    };
    let dialect = dialect_of(&operand.selector);
    let is_tshark = dialect == Dialect::Tshark;
    if is_tshark {
        ambiguity::check(schema, &operand, ty, &relation)?;
        operand.overrun_is_empty = !matches!(relation, Relation::Matches(_));
    }
    let is_string = matches!(ty, Type::Text | Type::Bytes(_) | Type::Mac);
    let member = |low, high| member(schema, ty, dialect, low, high);
    let (every, condition) = match relation {
        Relation::Compare(comparison, value) => {
            let every = matches!(comparison, Comparison::AllEqual | Comparison::AllUnequal);
            let negated = matches!(comparison, Comparison::AnyUnequal | Comparison::AllUnequal);
            let condition = match other_field(schema, value, ty)? {
                Some(other) => Condition::CompareField(comparison, other),
                None if every || negated || comparison == Comparison::AnyEqual => {
                    Condition::In { negated, members: vec![member(value, None)?] }
                }
                None => {
                    check_order(ty, dialect, value)?;
                    Condition::Compare(comparison, value.constant(ty, dialect)?)
                }
            };
            (every, condition)
        }
        Relation::In { negated, members } => {
            let members = members
                .into_iter()
                .map(|(low, high)| member(low, high))
                .collect::<Result<_, _>>()?;
            if negated && is_tshark {
                // tshark negates the whole test, which so holds for a frame without the field.
                let condition = Condition::In { negated: false, members };
                return Ok(Logic::Not(Box::new(test(operand, false, condition))));
            }
            (negated, Condition::In { negated, members })
        }
        Relation::Contains(value) if is_string => match value.constant(ty, dialect)? {
            Constant::Bytes(bytes) => (false, Condition::Contains(bytes)),
            Constant::Integer(_) => return Err(value.mistake("expected text or bytes")),
        },
        Relation::Matches(value) if is_string => {
            let is_text = !matches!(ty, Type::Bytes(Format::Hex | Format::Key) | Type::Mac);
            (false, Condition::Matches(Pattern::new(value, is_text, is_tshark)?))
        }
        Relation::Contains(_) | Relation::Matches(_) => {
            let (field, kind) = (clause.operand.field, ty.name());
            let why = format!("this needs text or bytes, and `{field}` is of type {kind}");
            return Err(Mistake::new(at, why));
        }
    };
    Ok(test(operand, every, condition))
}

fn test(operand: Operand, every: bool, condition: Condition) -> Logic<Predicate> {
    let is_number = matches!(operand.selector.ty, Type::Number(_)) && !operand.counted;
    let condition = if is_number { condition.for_number() } else { condition };
    Logic::Test(Predicate { operand, every, condition })
}

fn dialect_of(selector: &Selector) -> Dialect {
    if selector.tshark.is_some() { Dialect::Tshark } else { Dialect::Own }
}

/// Codes are ordered by their numbers, so an amount can be a bound only if that is their order too.
fn check_order<'a>(ty: Type, dialect: Dialect, bound: Literal<'a>) -> Result<(), Mistake<'a>> {
    let Type::Number(
        number @ Number { meaning: Meaning::Names(names) | Meaning::Flags(names), .. },
    ) = ty
    else {
        return Ok(());
    };
    let code = bound.number(number, dialect)?;
    let is_code = bound.number(&Number::decimal(number.bits), dialect).is_ok_and(|it| it == code);
    let is_misplaced = |other: u64| {
        let amounts = number.amount(other).zip(number.amount(code));
        amounts.is_some_and(|(theirs, own)| theirs.cmp(&own) != other.cmp(&code))
    };
    if !is_code && names.iter().any(|name| is_misplaced(name.value)) {
        return Err(bound.mistake("these codes are not in order of size; list them with `in {…}`"));
    }
    Ok(())
}

/// The operand, and the type of what it gives.
fn operand<'a>(
    schema: &Schema,
    parsed: &syntax::Operand<'a>,
) -> Result<(Operand, Type), Mistake<'a>> {
    let syntax::Operand { field, counted, slice, mask } = *parsed;
    let selector = match field {
        "frame" if !counted => Selector::frame_bytes(),
        _ => filtered(field, Selector::new(schema, field))?,
    };
    let ty = match (selector.ty, slice) {
        (_, None) if counted => Type::Number(COUNT),
        (ty, None) => ty,
        (Type::Bytes(_) | Type::Text | Type::Mac, Some(_)) if !counted => Type::Bytes(Format::Hex),
        _ => return Err(Mistake::new(field, "only text and bytes can be sliced")),
    };
    let mask = mask.map(|mask| match ty {
        Type::Number(number) => mask.number(number, dialect_of(&selector)),
        _ => Err(Mistake::new(field, "only a number can be masked")),
    });
    Ok((Operand { selector, counted, slice, overrun_is_empty: false, mask: mask.transpose()? }, ty))
}

/// The field that `name` was found to be, unless a filter cannot read it.
fn filtered(name: &str, found: Result<Selector, UnknownField>) -> Result<Selector, Mistake<'_>> {
    let selector = found.map_err(|error| Mistake::new(name, error))?;
    if matches!(selector.time_form(), Some(TimeForm::Line | TimeForm::SinceShown)) {
        let why = "depends on what is shown, and so is only for -e";
        let others = "a filter has frame.time, frame.time_relative and frame.time_delta";
        return Err(Mistake::new(name, format!("`{name}` {why}; {others}")));
    }
    Ok(selector)
}

/// The field that a bare value names, as in `lrh.slid == lrh.dlid`.
fn other_field<'a>(
    schema: &Schema,
    value: Literal<'a>,
    ty: Type,
) -> Result<Option<Selector>, Mistake<'a>> {
    let looks_like_one = !value.is_quoted()
        && value.0.contains('.')
        && value.0.starts_with(|first: char| first.is_ascii_lowercase());
    let found = looks_like_one.then(|| Selector::new(schema, value.0));
    let Some(found) = found.filter(|it| !it.as_ref().is_err_and(UnknownField::is_no_name)) else {
        return Ok(None);
    };
    let other = filtered(value.0, found)?;
    let family = |ty: Type| match ty.name() {
        "gid" => "ip",
        name => name,
    };
    if family(other.ty) != family(ty) || matches!(ty, Type::Layer) {
        return Err(value.mistake(format!(
            "type {} cannot be compared with type {}",
            other.ty.name(),
            ty.name()
        )));
    }
    Ok(Some(other))
}

fn member<'a>(
    schema: &Schema,
    ty: Type,
    dialect: Dialect,
    low: Literal<'a>,
    high: Option<Literal<'a>>,
) -> Result<Member, Mistake<'a>> {
    let is_name = high.is_none() && !low.0.starts_with(|first: char| first.is_ascii_digit());
    if is_name && matches!(ty, Type::Number(Number { meaning: Meaning::Attribute, .. })) {
        return attribute(schema, low);
    }
    if let Some(high) = high {
        check_order(ty, dialect, low).and(check_order(ty, dialect, high))?;
    }
    let (first, last) = low.bounds(ty, dialect)?;
    Ok(Member::Range(
        first,
        high.map_or(Ok(last), |high| high.bounds(ty, dialect).map(|(_, last)| last))?,
    ))
}

/// An ID means something else in each class, so a name stands for the attribute, not its number.
fn attribute<'a>(schema: &Schema, value: Literal<'a>) -> Result<Member, Mistake<'a>> {
    let names = || schema.attributes().map(|attribute| attribute.name);
    let (text, registry) = (value.text(), schema.registry());
    match registry.protocols().into_iter().find_map(|it| registry.attribute_named(it, &text)) {
        Some(attribute) => Ok(Member::Attribute(attribute.name)),
        None => Err(value.mistake(format!(
            "expected a number or the name of an attribute{}",
            suggestion(&text, names())
        ))),
    }
}
