//! The grammar of a filter. Names and values stay as text, since a field's type decides how its
//! value is read.

use super::error::Mistake;
use super::literal::index;
use super::{Logic, MAX_DEPTH, MAX_LEN};
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_until, take_while1};
use nom::character::complete::{alphanumeric1, anychar, char, multispace0, none_of, satisfy};
use nom::combinator::{consumed, cut, eof, not, opt, recognize, value};
use nom::error::{ContextError, ErrorKind, ParseError, context};
use nom::multi::{many0_count, many1_count, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{Finish, Parser};

pub(super) struct Clause<'a> {
    pub operand: Operand<'a>,
    /// The text of the operator, and what it asks. A bare operand asks for presence.
    pub relation: Option<(&'a str, Relation<'a>)>,
}

pub(super) struct Operand<'a> {
    pub field: &'a str,
    /// Stands for the number of occurrences.
    pub counted: bool,
    /// The first byte, and how many.
    pub slice: Option<(usize, usize)>,
    pub mask: Option<Literal<'a>>,
}

pub(super) enum Relation<'a> {
    Compare(Comparison, Literal<'a>),
    /// Each member is a value, or a range.
    In {
        negated: bool,
        members: Vec<(Literal<'a>, Option<Literal<'a>>)>,
    },
    Contains(Literal<'a>),
    Matches(Literal<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    AnyEqual,
    AllEqual,
    AnyUnequal,
    AllUnequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A value as it was typed, with any quotes.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a>(pub &'a str);

/// Where parsing stopped, and the innermost thing that it expected there.
struct Stop<'a>(&'a str, Option<&'static str>);

impl<'a> ParseError<&'a str> for Stop<'a> {
    fn from_error_kind(input: &'a str, _: ErrorKind) -> Self {
        Self(input, None)
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> ContextError<&'a str> for Stop<'a> {
    fn add_context(input: &'a str, message: &'static str, other: Self) -> Self {
        if other.1.is_some() { other } else { Self(input, Some(message)) }
    }
}

type Parsed<'a, T> = nom::IResult<&'a str, T, Stop<'a>>;
type Expression<'a> = Logic<Clause<'a>>;

pub(super) fn parse(text: &str) -> Result<Expression<'_>, Mistake<'_>> {
    if text.len() > MAX_LEN {
        return Err(Mistake::new(
            &text[..0],
            format!("it is longer than the limit of {} MiB", MAX_LEN >> 20),
        ));
    }
    if text.trim().is_empty() {
        return Ok(Logic::All(Vec::new()));
    }
    let end = expect("expected an operator such as == or &&", token(eof));
    match terminated(|input| disjunction(input, 0), end).parse(text).finish() {
        Ok((_, expression)) => Ok(expression),
        Err(Stop(rest, message)) => {
            let rest = rest.trim_start();
            let word = rest.split(char::is_whitespace).next().unwrap_or(rest);
            Err(Mistake::new(word, message.unwrap_or("this makes no sense here")))
        }
    }
}

fn token<'a, P: Parser<&'a str, Error = Stop<'a>>>(
    parser: P,
) -> impl Parser<&'a str, Output = P::Output, Error = Stop<'a>> {
    preceded(multispace0, parser)
}

fn expect<'a, P: Parser<&'a str, Error = Stop<'a>>>(
    message: &'static str,
    parser: P,
) -> impl Parser<&'a str, Output = P::Output, Error = Stop<'a>> {
    cut(context(message, parser))
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.')
}

fn word<'a>(word: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Stop<'a>> {
    terminated(tag_no_case(word), not(satisfy(is_name_character)))
}

/// An operator in its two spellings.
fn operator<'a>(
    symbol: &'static str,
    name: &'static str,
) -> impl Parser<&'a str, Output = &'a str, Error = Stop<'a>> {
    token(alt((tag(symbol), word(name))))
}

fn chain<'a>(
    input: &'a str,
    (symbol, name): (&'static str, &'static str),
    part: impl Fn(&'a str) -> Parsed<'a, Expression<'a>>,
    join: fn(Vec<Expression<'a>>) -> Expression<'a>,
) -> Parsed<'a, Expression<'a>> {
    let (rest, mut parts) = separated_list1(operator(symbol, name), cut(part)).parse(input)?;
    Ok((rest, if parts.len() == 1 { parts.remove(0) } else { join(parts) }))
}

fn disjunction(input: &str, depth: usize) -> Parsed<'_, Expression<'_>> {
    let conjunction =
        move |input| chain(input, ("&&", "and"), move |input| unary(input, depth), Logic::All);
    let exclusive = move |input| chain(input, ("^^", "xor"), conjunction, Logic::Odd);
    chain(input, ("||", "or"), exclusive, Logic::Any)
}

fn unary(input: &str, depth: usize) -> Parsed<'_, Expression<'_>> {
    if depth > MAX_DEPTH {
        return Err(nom::Err::Failure(Stop(input, Some("it nests deeper than the limit of 64"))));
    }
    // With combinators, each level of nesting would take several times the stack.
    if let Ok((rest, _)) = operator("!", "not").parse(input) {
        return unary(rest, depth + 1).map(|(rest, inner)| (rest, Logic::Not(Box::new(inner))));
    }
    match (clause(input), token(char('(')).parse(input)) {
        (Err(nom::Err::Error(_)), Ok((rest, _))) => {
            let (rest, inner) = disjunction(rest, depth + 1)?;
            let mut close =
                expect("expected `)`, or an operator such as == or &&", token(char(')')));
            Ok((close.parse(rest)?.0, inner))
        }
        (Err(nom::Err::Error(_)), _) => {
            Err(nom::Err::Failure(Stop(input, Some("expected a field name"))))
        }
        (clause, _) => clause,
    }
}

fn clause(input: &str) -> Parsed<'_, Expression<'_>> {
    // As in `(mad.method & 0x80) == 0`.
    let enclosed =
        (delimited(token(char('(')), operand, token(char(')'))), token(relation).map(Some));
    alt((enclosed, (operand, opt(token(relation)))))
        .map(|(operand, relation)| Logic::Test(Clause { operand, relation }))
        .parse(input)
}

fn operand(input: &str) -> Parsed<'_, Operand<'_>> {
    let name = || token(take_while1(is_name_character));
    let count = delimited(
        (token(word("count")), token(char('('))),
        name(),
        expect("expected `)`", token(char(')'))),
    );
    let field = alt((count.map(|field| (field, true)), name().map(|field| (field, false))));
    let and = token(alt((recognize((char('&'), not(char('&')))), word("bitwise_and"))));
    let mask = preceded(and, expect("expected a mask", |input| literal(input, false)));
    (field, opt(slice), opt(mask))
        .map(|((field, counted), slice, mask)| Operand { field, counted, slice, mask })
        .parse(input)
}

fn slice(input: &str) -> Parsed<'_, (usize, usize)> {
    let index = || alphanumeric1.map_opt(index);
    let bounds = alt((
        separated_pair(opt(index()), char(':'), opt(index()))
            .map(|(start, len)| (start.unwrap_or(0), len.unwrap_or(usize::MAX))),
        separated_pair(index(), char('-'), index())
            .map(|(first, last)| (first, last.saturating_add(1).saturating_sub(first))),
        index().map(|start| (start, 1)),
    ));
    preceded(
        char('['),
        expect("expected a slice such as [2], [2:4] or [2-5]", terminated(bounds, char(']'))),
    )
    .parse(input)
}

fn relation(input: &str) -> Parsed<'_, (&str, Relation<'_>)> {
    let operand = || expect("expected a value", |input| literal(input, false));
    let membership =
        consumed(alt((value(false, word("in")), value(true, (word("not"), token(word("in")))))));
    alt((
        (consumed(comparison), operand())
            .map(|((at, comparison), value)| (at, Relation::Compare(comparison, value))),
        (word("contains"), operand().map(Relation::Contains)),
        (operator("~", "matches"), operand().map(Relation::Matches)),
        (membership, set).map(|((at, negated), members)| (at, Relation::In { negated, members })),
    ))
    .parse(input)
}

fn comparison(input: &str) -> Parsed<'_, Comparison> {
    alt((
        value(Comparison::AllEqual, operator("===", "all_eq")),
        value(Comparison::AnyUnequal, operator("!==", "any_ne")),
        value(Comparison::AnyEqual, operator("==", "eq").or(word("any_eq"))),
        value(Comparison::AllUnequal, operator("!=", "ne").or(word("all_ne"))),
        value(Comparison::LessOrEqual, operator("<=", "le")),
        value(Comparison::GreaterOrEqual, operator(">=", "ge")),
        value(Comparison::Less, operator("<", "lt")),
        value(Comparison::Greater, operator(">", "gt")),
    ))
    .parse(input)
}

fn set(input: &str) -> Parsed<'_, Vec<(Literal<'_>, Option<Literal<'_>>)>> {
    let bound = |input| literal(input, true);
    let member =
        (bound, opt(preceded(token(tag("..")), expect("expected the end of the range", bound))));
    // Wireshark before version 3.6 put only spaces between members.
    let separator = alt((token(tag(",")), take_while1(char::is_whitespace)));
    let members = expect("expected a value", separated_list1(separator, member));
    delimited(
        expect("expected a set such as {1, 5..9}", token(char('{'))),
        members,
        expect("expected `}`", token(char('}'))),
    )
    .parse(input)
}

/// In a set, a comma or `..` ends a bare value. Elsewhere a route has commas in it.
fn literal(input: &str, in_set: bool) -> Parsed<'_, Literal<'_>> {
    const UNCLOSED: &str = "the string has no closing quote";
    let raw = recognize((tag("r\""), expect(UNCLOSED, take_until("\"")), char('"')));
    let inside = many0_count(alt((preceded(char('\\'), anychar), none_of("\"\\"))));
    let quoted = recognize((char('"'), inside, expect(UNCLOSED, char('"'))));
    let ends_value = |character: char| {
        character.is_whitespace()
            || "()&|^!=<>{}\"~".contains(character)
            || (in_set && character == ',')
    };
    let character = preceded(not(tag("..")), satisfy(|character| !ends_value(character)));
    token(alt((raw, quoted, recognize(many1_count(character))))).map(Literal).parse(input)
}
