//! Which records a query selects. The rules for InfiniBand's records are OpenSM's.

use crate::ib::sa::{McMemberRecord, PathRecord, PortInfoRecord, Selector};
use crate::ib::smp::PortInfo;
use crate::layout::{Component, Format, Kind, Layout, Meaning, Number, Table, until_nul};
use crate::{Gid, PKey};

const LINK_LOCAL_PREFIX: u64 = 0xfe80 << 48;

/// A query and one record, both of `table`.
pub(super) struct Candidate<'a> {
    pub table: &'static Table,
    pub query: &'a [u8],
    pub mask: u64,
    pub by_capability_bits: bool,
    pub record: &'a [u8],
}

impl Candidate<'_> {
    pub fn matches(&self) -> bool {
        let (mut matches, mut next_selector) = (true, None);
        self.table.for_each_component(&mut |component| {
            // A selector comes just before the field that it is for.
            let selector = next_selector.take();
            if component.mask & self.mask == 0 || self.is_ignored(&component) {
                return;
            }
            match component.field.name {
                "mtu_selector" | "rate_selector" | "packet_life_time_selector" => {
                    next_selector = Some(Selector::from(raw(&component, self.query) as u8));
                }
                "mtu" | "rate" | "packet_life_time" => {
                    matches &= self.is_selected(&component, selector);
                }
                _ => matches &= self.has(&component),
            }
        });
        matches
    }

    fn is_path(&self) -> bool {
        self.table == PathRecord::TABLE
    }

    fn is_member(&self) -> bool {
        self.table == McMemberRecord::TABLE
    }

    /// Whether a field tells the SA something other than which records are wanted.
    fn is_ignored(&self, component: &Component) -> bool {
        let to_group = || PathRecord::DGID.read_or_zero(self.record).0[0] == 0xff;
        match component.field.name {
            "numb_path" | "service_lease" => true,
            "options" => self.table == PortInfoRecord::TABLE,
            "service_id" | "qos_class" | "raw_traffic" | "preference" => self.is_path(),
            "flow_label" | "hop_limit" | "tclass" => self.is_path() && !to_group(),
            "mtu" | "rate" => self.is_path() && to_group(),
            "packet_life_time" => self.is_member() || (self.is_path() && to_group()),
            _ => component.field.reserved,
        }
    }

    fn is_selected(&self, component: &Component, selector: Option<Selector>) -> bool {
        match selector {
            None if self.is_path() || self.is_member() => true,
            Some(Selector::Best) => true,
            Some(Selector::GreaterThan) => is_less(component, self.query, self.record),
            Some(Selector::LessThan) => is_less(component, self.record, self.query),
            _ => component.is_equal_in(self.query, self.record),
        }
    }

    fn has(&self, component: &Component) -> bool {
        let both = [self.query, self.record];
        let numbers = || both.map(|record| raw(component, record));
        let bytes = || {
            let range = component.offset / 8..(component.offset + component.bits) / 8;
            both.map(|record| record.get(range.clone()).unwrap_or_default())
        };
        match component.field.name {
            "reversible" => numbers().is_sorted(),
            "capability_mask" | "capability_mask2" if self.by_capability_bits => {
                let [wanted, found] = numbers();
                wanted & !found == 0
            }
            "p_key" if self.is_path() || self.is_member() => {
                let [wanted, found] = numbers().map(|key| PKey(key as u16));
                let can_talk = self.is_path() || wanted.is_full_member() || found.is_full_member();
                wanted.partition() == found.partition() && can_talk
            }
            // Every port also has a GID with the link-local prefix.
            "sgid" | "dgid" | "port_gid" if self.is_path() || self.is_member() => {
                let [wanted, found] = bytes().map(|gid| Gid(gid.try_into().unwrap_or_default()));
                wanted == found
                    || (wanted.guid() == found.guid() && wanted.prefix() == LINK_LOCAL_PREFIX)
            }
            "endport_lid" if self.table == PortInfoRecord::TABLE => {
                let lmc = PortInfoRecord::PORT_INFO.then(PortInfo::LMC).read_or_zero(self.record);
                let [wanted, base] = numbers();
                (base..base + (1 << lmc)).contains(&wanted)
            }
            _ if matches!(component.field.kind, Kind::Bytes(Format::Text)) => {
                let [wanted, found] = bytes().map(until_nul);
                wanted == found
            }
            _ => component.is_equal_in(self.query, self.record),
        }
    }
}

fn raw(component: &Component, record: &[u8]) -> u64 {
    Number::decimal(component.bits).read(record, component.offset)
}

/// Whether `component` is less in record `one` than in `other`. The codes of rates are not in order,
/// so a code is ranked by its amount. A code with no name is neither less nor greater.
fn is_less(component: &Component, one: &[u8], other: &[u8]) -> bool {
    let (one, other) = (raw(component, one), raw(component, other));
    match component.field.kind {
        Kind::Number(codes @ Number { meaning: Meaning::Names(_), .. }) => {
            codes.amount(one).zip(codes.amount(other)).is_some_and(|(one, other)| one < other)
        }
        _ => one < other,
    }
}
