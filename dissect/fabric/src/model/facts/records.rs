//! What the SA's records say about the fabric.

use mad_codec::ib::sa::{
    LinearForwardingTableRecord, LinkRecord, McMemberRecord, MulticastForwardingTableRecord,
    NodeRecord, PKeyTableRecord, PortInfoRecord, SwitchInfoRecord,
};
use mad_codec::layout::View;
use mad_codec::opa::sa::{
    OpaLinearForwardingTableRecord, OpaLinkRecord, OpaNodeRecord, OpaPortInfoRecord,
    OpaSwitchInfoRecord,
};
use mad_codec::{Attribute, MadView, Method};

use super::{Fact, read};

/// Whether this is the SA's answer with records that describe the fabric. Both families use these IDs.
pub(in crate::model) fn has_records(mad: &MadView) -> bool {
    const IDS: [u16; 5] = [
        NodeRecord::ID,
        PortInfoRecord::ID,
        SwitchInfoRecord::ID,
        LinearForwardingTableRecord::ID,
        LinkRecord::ID,
    ];
    IDS.contains(&mad.attr_id())
        && matches!(mad.method(), Method::GetResp | Method::GetTableResp)
        && mad.status().is_success()
}

/// Whether this is the SA's answer about partitions or multicast, or a request to leave a group.
pub(in crate::model) fn has_memberships(mad: &MadView) -> bool {
    const IDS: [u16; 3] =
        [PKeyTableRecord::ID, MulticastForwardingTableRecord::ID, McMemberRecord::ID];
    IDS.contains(&mad.attr_id())
        && if mad.is_response() {
            mad.status().is_success()
        } else {
            mad.method() == Method::Delete
        }
}

/// Visits what an SA record says, with the LID that it says it about.
pub(in crate::model) fn each_of_record(record: View, mut visit: impl FnMut(u32, Fact)) {
    /// A number that one of these layouts has.
    macro_rules! number {
        ($($field:expr),*) => { None$(.or_else(|| record.get($field).map(u32::from)))* };
    }
    macro_rules! lid {
        ($($ib:expr, $opa:expr);*) => {
            None$(.or_else(|| record.get($ib).map(|lid| u32::from(lid.0))).or_else(|| number!($opa)))*
        };
    }
    let lid = lid!(
        NodeRecord::LID, OpaNodeRecord::LID;
        PortInfoRecord::ENDPORT_LID, OpaPortInfoRecord::ENDPORT_LID;
        SwitchInfoRecord::LID, OpaSwitchInfoRecord::LID;
        LinearForwardingTableRecord::LID, OpaLinearForwardingTableRecord::LID;
        LinkRecord::FROM_LID, OpaLinkRecord::FROM_LID
    );
    let Some(lid) = lid.filter(|&lid| lid != 0) else { return };
    let index = number!(
        PortInfoRecord::PORT_NUM,
        OpaPortInfoRecord::PORT_NUM,
        LinearForwardingTableRecord::BLOCK_NUM,
        OpaLinearForwardingTableRecord::BLOCK_NUM,
        LinkRecord::FROM_PORT,
        OpaLinkRecord::FROM_PORT
    );
    let index = index.unwrap_or(0);
    let to_port = record.get(LinkRecord::TO_PORT).or(record.get(OpaLinkRecord::TO_PORT));
    if let Some((to_lid, to_port)) = lid!(LinkRecord::TO_LID, OpaLinkRecord::TO_LID).zip(to_port) {
        return visit(lid, Fact::Link { port: index as u8, to_lid, to_port });
    }
    let attributes = record.items().flat_map(|item| item.views());
    attributes.filter_map(|view| read(view, index)).for_each(|fact| visit(lid, fact));
}
