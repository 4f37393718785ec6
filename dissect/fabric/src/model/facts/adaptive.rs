//! What NVIDIA's routing tables show of the way a switch forwards.

use mad_codec::ib::nvidia::{
    MlnxArGroupTable, MlnxArGroupTableCopy, MlnxArLidState, MlnxArLinearForwardingTableSx,
    MlnxArRoute, MlnxHbfConfig, MlnxNvlHbfConfig, MlnxPfrnConfig, MlnxPortSlToPrivateLftMap,
    MlnxPrivateLftDef, MlnxPrivateLftInfo, MlnxPrivateLftMap, MlnxRnGenBySubGroupPriority,
    MlnxRnGenStringTable, MlnxRnRcvString, MlnxRnSubGroupDirectionTable, MlnxRnXmitPortMask,
    MlnxWhbfConfig,
};
use mad_codec::{Attribute, MadView, Protocol};

use super::Fact;

/// The adaptive routes of InfiniScale IV, whose layout is not public.
const OLD_ROUTES: u16 = 0xff22;

/// What a successful response says. Tools read these attributes on any switch, so an empty table
/// is no sign, nor is a setting that was only read.
#[inline]
pub(in crate::model) fn vendor_table(mad: &MadView, was_set: bool) -> Option<Fact> {
    if mad.attr_id() < MlnxPrivateLftInfo::ID || mad.protocol() != Protocol::Subn {
        return None;
    }
    let is_filled = || mad.data().iter().any(|&byte| byte != 0);
    let (is_adaptive, replaces_linear) = match mad.attr_id() {
        MlnxArLinearForwardingTableSx::ID => {
            let table: MlnxArLinearForwardingTableSx = mad.attribute().ok()?;
            (table.entries.iter().any(has_choice), was_set)
        }
        OLD_ROUTES => (is_filled(), was_set),
        MlnxArGroupTable::ID => (is_filled(), false),
        MlnxArGroupTableCopy::ID
        | MlnxHbfConfig::ID
        | MlnxWhbfConfig::ID
        | MlnxNvlHbfConfig::ID
        | MlnxPfrnConfig::ID
        | MlnxRnGenStringTable::ID
        | MlnxRnRcvString::ID
        | MlnxRnSubGroupDirectionTable::ID
        | MlnxRnGenBySubGroupPriority::ID
        | MlnxRnXmitPortMask::ID => (was_set && is_filled(), false),
        MlnxPrivateLftInfo::ID => (false, MlnxPrivateLftInfo::ACTIVE_MODE.read(mad.data())? != 0),
        MlnxPrivateLftDef::ID | MlnxPrivateLftMap::ID | MlnxPortSlToPrivateLftMap::ID => {
            (false, was_set)
        }
        _ => return None,
    };
    (is_adaptive || replaces_linear).then_some(Fact::VendorTable { is_adaptive, replaces_linear })
}

/// An entry of zeros reads as bounded, but was never written.
fn has_choice(route: &MlnxArRoute) -> bool {
    matches!(route.state, MlnxArLidState::Free | MlnxArLidState::Bounded)
        && *route != MlnxArRoute::default()
}
