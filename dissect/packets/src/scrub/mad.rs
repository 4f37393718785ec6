//! Scrubs one MAD, or one message that was joined from segments.

use foldhash::fast::RandomState;
use hashlink::LinkedHashSet;
use mad_codec::ib::cm::nvme;
use mad_codec::layout::{Item, Layout, Value};
use mad_codec::{Body, MadHeader, MadView, Method, MgmtClass, Protocol, RmppHeader, RmppType};

use super::fields::Copier;
use super::stand_ins::StandIns;

const MAX_SETS: usize = 1 << 16;

/// The latest Sets. A refusal repeats its request's data, which is stale unless that was a Set.
#[derive(Default)]
pub(super) struct Sets(LinkedHashSet<(MgmtClass, u16, u32), RandomState>);

impl Sets {
    /// Takes the next MAD, and says whether it is a Set or belongs to one.
    pub fn observe(&mut self, mad: &MadView) -> bool {
        // The kernel replaces the upper half of a TID.
        let key = (mad.class(), mad.attr_id(), mad.tid() as u32);
        match mad.method() {
            Method::Set => _ = self.0.insert(key),
            Method::Get => _ = self.0.remove(&key),
            _ => {}
        }
        if self.0.len() > MAX_SETS {
            self.0.pop_front();
        }
        self.0.contains(&key)
    }
}

/// Which of an attribute's fields the sender meant. The others hold whatever was in its buffer.
enum Meant {
    All,
    /// Those that this ComponentMask selects.
    Components(u64),
    /// Those that say what a Get is about.
    Selectors,
}

/// Writes the scrubbed MAD into `out`, which is as long and all zeros. A segment gets only its headers.
pub(super) fn scrub(mad: &MadView, is_of_set: bool, stand_ins: &StandIns, out: &mut [u8]) {
    let mut copier = Copier { stand_ins, out };
    for header in mad.headers() {
        if header.table() != RmppHeader::TABLE || mad.rmpp().is_some() {
            copier.layout(&header);
        }
    }
    // Older senders take this field for reserved, and may leave stale bytes in it.
    if !mad.is_response() || mad.status().is_success() {
        _ = MadHeader::ADDITIONAL_STATUS.write(copier.out, &0);
    }
    let Body::Attribute(attribute) = mad.body() else { return };
    if !is_in_place(mad, &attribute) {
        return;
    }
    match meant(mad, is_of_set) {
        Meant::All => copier.item(&attribute),
        Meant::Components(mask) => {
            let Some(record) = attribute.views().next() else { return };
            record.table().for_each_component(&mut |component| {
                if let Some(item) = component.read(&record).filter(|_| component.mask & mask != 0) {
                    copier.item(&item);
                }
            });
        }
        Meant::Selectors => attribute.views().for_each(|view| {
            // A member of an aggregate says which attribute it stands for.
            let is_member = (view.table().fields.iter())
                .any(|field| field.choice.is_some_and(|choice| choice.holds_attributes()));
            view.for_each_item(|item| {
                if item.field.selects() || is_member && matches!(item.value, Value::Number(..)) {
                    copier.item(item);
                }
            });
        }),
    }
}

/// Puts back NVMe's queue numbers, sizes and status, unless other bytes cast doubt on the reading.
pub(super) fn keep_nvme(mad: &MadView, is_opened: bool, out: &mut [u8]) {
    if let Some(view) = nvme::read(mad, is_opened).filter(nvme::is_alone) {
        out[view.range()].copy_from_slice(view.bytes());
    }
}

/// Whether the fields are where the layout has them. Otherwise a key could pass for a counter.
fn is_in_place(mad: &MadView, attribute: &Item) -> bool {
    let starts_message =
        mad.rmpp().is_none_or(|rmpp| rmpp.r#type != RmppType::Data || rmpp.segment_number <= 1);
    let mut records = attribute.views();
    let records_overlap = (records.next().zip(records.next()))
        .is_some_and(|(first, _)| first.room().len() < first.table().min_len);
    starts_message && !records_overlap
}

fn meant(mad: &MadView, is_of_set: bool) -> Meant {
    let Some(definition) = mad.definition() else { return Meant::Selectors };
    let is_get = matches!(mad.method(), Method::Get | Method::GetTable);
    let is_refusal = mad.is_response() && !mad.status().is_success() && !mad.status().is_redirect();
    let has_request_layout = definition.request_layout() != definition.response_layout();
    // Omni-Path's performance administration has records, but does not select by a mask.
    let is_pa = mad.protocol() == Protocol::OpaPerfAdm;
    match mad.component_mask().filter(|_| definition.is_record() && !is_pa) {
        _ if is_refusal && has_request_layout => Meant::Selectors,
        _ if !(is_get || is_refusal && !is_of_set) => Meant::All,
        Some(mask) => Meant::Components(mask),
        None if is_get && definition.has_query => Meant::All,
        None if is_get && (has_request_layout || is_pa && definition.is_record()) => Meant::All,
        None => Meant::Selectors,
    }
}
