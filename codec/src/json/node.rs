//! A parsed JSON value. Unlike serde_json's own it borrows its text and keeps a key that comes
//! twice, so that the mistake can be reported.

use alloc::borrow::Cow;
use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Problem, quoted};

#[derive(Debug)]
pub enum Node<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    /// Any other number.
    Real(f64),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Object(Vec<(Key<'a>, Node<'a>)>),
}

#[derive(Debug)]
pub struct Key<'a>(Cow<'a, str>);

/// The members of an object. The default has none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Object<'a>(&'a [(Key<'a>, Node<'a>)]);

impl<'a> Object<'a> {
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a Node<'a>)> {
        self.0.iter().map(|(key, value)| (&*key.0, value))
    }

    pub fn get(self, key: &str) -> Option<&'a Node<'a>> {
        self.iter().find(|&(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Reads a member, if it is there, and adds its key to the path of any problem.
    pub fn read<T>(
        self,
        key: &str,
        read: impl FnOnce(&'a Node<'a>) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(key).map(read).transpose().map_err(|problem| problem.under(key))
    }

    /// Refuses a key that comes twice, or of which `unknown` has something to say.
    pub fn check_keys(self, unknown: impl Fn(&str) -> Option<Problem>) -> Result<(), Problem> {
        for (index, (key, _)) in self.iter().enumerate() {
            let twice = || Self(&self.0[..index]).has(key).then(|| Problem::new("given twice"));
            if let Some(problem) = unknown(key).or_else(twice) {
                return Err(problem.under(key));
            }
        }
        Ok(())
    }
}

impl<'a> Node<'a> {
    pub fn object(&'a self) -> Result<Object<'a>, Problem> {
        let Self::Object(members) = self else { return Err(self.is_not("an object")) };
        Ok(Object(members))
    }

    pub fn list(&self) -> Result<&[Self], Problem> {
        let Self::List(entries) = self else { return Err(self.is_not("a list")) };
        Ok(entries)
    }

    /// The entries of a list, or anything else as a list of one.
    pub fn one_or_more(&self) -> &[Self] {
        self.list().unwrap_or(core::slice::from_ref(self))
    }

    pub fn text(&self) -> Result<&str, Problem> {
        let Self::Text(text) = self else { return Err(self.is_not("a string")) };
        Ok(text)
    }

    pub fn is_not(&self, wanted: &str) -> Problem {
        Problem::new(format!("expected {wanted}, found {self}"))
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Real(value) if value.abs() < 1e15 => value.fmt(f),
            Self::Real(value) => write!(f, "{value:e}"),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(_) => f.write_str("a list"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

impl<'de> Deserialize<'de> for Key<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_str(AnyValue)? {
            Node::Text(name) => Ok(Self(name)),
            other => Err(Error::custom(other.is_not("a name"))),
        }
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Node<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Node::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Node::Unsigned(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        // Some formats, such as TOML, have no other integers.
        Ok(u64::try_from(value).map_or(Node::Real(value as f64), Node::Unsigned))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        let is_exact =
            value % 1.0 == 0.0 && (0.0..(1u64 << f64::MANTISSA_DIGITS) as f64).contains(&value);
        Ok(if is_exact { Node::Unsigned(value as u64) } else { Node::Real(value) })
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Node::Text(String::from(text).into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Node::Object)
    }
}
