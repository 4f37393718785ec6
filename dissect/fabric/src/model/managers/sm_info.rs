//! Reads SMInfo, in InfiniBand and Omni-Path alike.

use mad_codec::ib::smp::{SmInfo, SmState};
use mad_codec::layout::{Value, View};
use mad_codec::opa::smp::OpaSmInfo;
use mad_codec::{Guid, MadView};

/// What a manager says of itself: in a response, and also in a Set that it sends.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SmInfoFields {
    pub guid: Guid,
    pub priority: u8,
    pub state: SmState,
    pub act_count: u32,
}

impl SmInfoFields {
    pub fn of(mad: &MadView) -> Option<Self> {
        Self::read(mad.placed_attribute()?.views().next()?)
    }

    /// A tool such as sminfo sends GUID 0, since it is no manager.
    pub fn read(view: View) -> Option<Self> {
        let fields = Self {
            guid: view.get(SmInfo::GUID).or(view.get(OpaSmInfo::GUID))?,
            priority: view.get(SmInfo::PRIORITY).or(view.get(OpaSmInfo::PRIORITY))?,
            state: view.get(SmInfo::SM_STATE).or(view.get(OpaSmInfo::SM_STATE))?,
            act_count: view.get(SmInfo::ACT_COUNT).or(view.get(OpaSmInfo::ACT_COUNT))?,
        };
        (fields.guid.0 != 0).then_some(fields)
    }
}

/// Whether a directed-route request has come from another port. Each hop adds to its return path.
pub(crate) fn has_arrived(request: &MadView) -> bool {
    let return_path = || {
        let header = request.class_header()?;
        Some(header.item(header.table().field("return_path")?)?.value)
    };
    request.hop_count().is_some()
        && matches!(return_path(), Some(Value::Bytes(_, [_, first, ..])) if *first != 0)
}
