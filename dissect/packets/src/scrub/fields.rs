//! Copies fields into zeros, each as its type says.

use mad_codec::layout::{Format, Item, Kind, Sensitivity, Value, View};

use super::stand_ins::{StandIns, replace};
use crate::track::offers::STALE_COUNTS;

/// Copies fields into `out`, which has the same offsets as the bytes that the views read.
pub(super) struct Copier<'a> {
    pub stand_ins: &'a StandIns,
    pub out: &'a mut [u8],
}

impl Copier<'_> {
    pub fn layout(&mut self, view: &View) {
        view.for_each_item(|item| self.item(item));
    }

    pub fn item(&mut self, item: &Item) {
        let (sensitivity, kind) = (item.field.sensitivity, item.field.kind);
        match item.value {
            // An embedded layout that is marked as sensitive is erased. A layout that opaque
            // bytes hold is still copied, and only the bytes around it are erased.
            Value::Struct(_) if matches!(kind, Kind::Struct(_)) && sensitivity.is_some() => {}
            Value::Struct(view) => self.layout(&view),
            Value::List(list) => list.for_each(|entry| self.item(entry)),
            Value::Number(_, count)
                if item.field.error_counter && STALE_COUNTS.contains(&count) => {}
            Value::Number(number, value) => {
                let value = self.number(sensitivity, number.bits, value);
                _ = number.write(self.out, item.offset, value);
            }
            // The raw bytes of a text or a route include stale ones after its end.
            Value::Bytes(Format::Hex, _) if item.field.bytes_name().is_some() => {}
            Value::Bytes(format, bytes) => self.bytes(sensitivity, format, bytes, item.offset / 8),
        }
    }

    fn number(&self, sensitivity: Option<Sensitivity>, bits: usize, value: u64) -> u64 {
        match (sensitivity, bits) {
            (None, _) => value,
            (Some(Sensitivity::Key), 32 | 64) => self.stand_ins.key(bits, value.into()) as u64,
            (Some(Sensitivity::Guid), 64) => self.stand_ins.guid(value),
            (Some(Sensitivity::ServiceId), 64) => self.stand_ins.service_id(value),
            (Some(Sensitivity::Prefix), 64) => self.stand_ins.prefix(value),
            (Some(Sensitivity::Ip), 32) => self.stand_ins.ipv4(value as u32).into(),
            _ => 0,
        }
    }

    fn bytes(&mut self, sensitivity: Option<Sensitivity>, format: Format, from: &[u8], at: usize) {
        let (stand_ins, to) = (self.stand_ins, &mut self.out[at..at + from.len()]);
        match (sensitivity, from.len()) {
            (None, _) => to.copy_from_slice(from),
            (Some(Sensitivity::Name | Sensitivity::Key), _) if format == Format::Text => {
                stand_ins.text(from, to)
            }
            (Some(Sensitivity::Key), 16) => replace(from, to, |key| stand_ins.key(128, key)),
            (Some(Sensitivity::Gid), 16) => replace(from, to, |gid| stand_ins.gid(gid)),
            (Some(Sensitivity::Ip), 16) => replace(from, to, |ip| stand_ins.ip(ip)),
            _ => {}
        }
    }
}
