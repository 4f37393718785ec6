//! The fields of an attribute by path, as the dissector would read them from a MAD.

use mad_codec::layout::{Item, Value};
use mad_codec::{Mad, MadView, Method, Protocol};
use std::ops::Range;

/// A response that carries `data`.
pub fn response(protocol: Protocol, attr_id: u16, data: &[u8]) -> Vec<u8> {
    let mut mad = Mad::new(protocol, Method::GetResp, attr_id).encode().unwrap();
    let room = MadView::new(&mad).unwrap().data_range();
    mad[room].iter_mut().zip(data).for_each(|(to, from)| *to = *from);
    mad
}

/// Every field of a MAD's attribute or first record, with tables and embedded layouts both whole
/// and in parts. A path is as in JSON without the layer, such as `entries.3.weight`.
pub struct Fields<'a> {
    mad: &'a [u8],
    pub items: Vec<(String, Item<'a>)>,
}

impl<'a> Fields<'a> {
    pub fn of(mad: &'a [u8]) -> Self {
        let attribute = MadView::new(mad).unwrap().placed_attribute().expect("no layout");
        let mut fields = Self { mad, items: Vec::new() };
        for item in attribute.views().take(1).flat_map(|view| view.items()) {
            fields.add(item.name.into(), item);
        }
        fields
    }

    fn add(&mut self, path: String, item: Item<'a>) {
        match item.value {
            Value::Struct(view) => {
                view.items().for_each(|part| self.add(format!("{path}.{}", part.name), part));
            }
            Value::List(list) => {
                list.iter().enumerate().for_each(|(n, part)| self.add(format!("{path}.{n}"), part));
            }
            _ => {}
        }
        self.items.push((path, item));
    }

    pub fn get(&self, path: &str) -> Item<'a> {
        let found = self.items.iter().find(|(own, _)| own == path);
        found.unwrap_or_else(|| panic!("no field {path}")).1
    }

    /// The bits of a field, or with `first..last` of several, from the start of the MAD.
    pub fn span(&self, paths: &str) -> Range<usize> {
        let (first, last) = paths.split_once("..").unwrap_or((paths, paths));
        self.get(first).offset..self.get(last).offset + self.get(last).bits
    }

    pub fn number(&self, path: &str) -> u64 {
        match self.get(path).value {
            Value::Number(_, value) => value,
            _ => panic!("{path} is not a number"),
        }
    }

    /// A field, or with `first..last` several that a peer reads as one, in [`digits`].
    pub fn digits(&self, paths: &str) -> String {
        match self.items.iter().find(|(own, _)| own == paths).map(|(_, item)| item.value) {
            Some(Value::Number(_, value)) => digits(&value.to_be_bytes()),
            Some(Value::Bytes(_, bytes)) => digits(bytes),
            _ => {
                let bits = self.span(paths).map(|bit| self.mad[bit / 8] >> (7 - bit % 8) & 1);
                let bits: Vec<u8> = bits.collect();
                let byte = |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | bit);
                digits(&bits.rchunks(8).rev().map(byte).collect::<Vec<_>>())
            }
        }
    }

    /// What the tree shows beside a number, or the readable form of bytes.
    pub fn words(&self, path: &str) -> String {
        let mut text = String::new();
        match self.get(path).value {
            Value::Number(number, value) => {
                number.explain(value, &MadView::lenient(self.mad).scope(), &mut text).unwrap();
            }
            Value::Bytes(format, bytes) => format.write(bytes, &mut text).unwrap(),
            _ => panic!("{path} has parts"),
        }
        text
    }
}

/// Big-endian bytes in hex with no leading zeros, so that widths need not agree.
pub fn digits(bytes: &[u8]) -> String {
    hex::encode(bytes).trim_start_matches('0').into()
}
