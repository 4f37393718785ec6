//! What NVIDIA's attributes say about virtual ports.

use mad_codec::ib::nvidia::{MlnxVPortInfo, MlnxVPortState, MlnxVirtualizationInfo};
use mad_codec::ib::smp::PortState;
use mad_codec::layout::View;
use mad_codec::{Guid, Layout};

use crate::model::Lids;

/// A fact about the virtual ports of the physical port that answered.
#[derive(Debug, Clone, Copy)]
pub(in crate::model) enum Virtualization {
    /// The highest index in use, or `None` if the port has virtualization turned off.
    Top(Option<u16>),
    Port(VirtualReport),
    /// A bit for each entry of a VPortState that is not down, the lowest for the first.
    States {
        modifier: u32,
        up: u128,
    },
}

/// A VPortInfo.
#[derive(Debug, Clone, Copy)]
pub(in crate::model) struct VirtualReport {
    pub modifier: u32,
    pub state: PortState,
    pub guid: Option<Guid>,
    /// A LID that it has to itself.
    pub lid: Option<u32>,
}

pub(super) fn read(view: View) -> Option<Virtualization> {
    let modifier = view.modifier();
    Some(match view.table() {
        table if table == MlnxVirtualizationInfo::TABLE => {
            let top = view.get(MlnxVirtualizationInfo::VPORT_INDEX_TOP)?;
            Virtualization::Top(view.get(MlnxVirtualizationInfo::ENABLED)?.then_some(top))
        }
        table if table == MlnxVPortInfo::TABLE => {
            let state = view.get(MlnxVPortInfo::VPORT_STATE)?;
            let lid = view.get(MlnxVPortInfo::VPORT_LID)?.0.into();
            // One that is down may keep a LID that has since gone to another.
            let has_lid = view.get(MlnxVPortInfo::LID_REQUIRED)? && is_up(state);
            Virtualization::Port(VirtualReport {
                modifier,
                state: if is_up(state) { state } else { PortState::Down },
                guid: view.get(MlnxVPortInfo::PORT_GUID).filter(|guid| guid.0 != 0),
                lid: (has_lid && Lids::is_unicast(lid)).then_some(lid),
            })
        }
        table if table == MlnxVPortState::TABLE => {
            let states = view.get(MlnxVPortState::STATES)?.into_iter().rev();
            let up = states.fold(0, |bits, state| bits << 1 | u128::from(is_up(state)));
            Virtualization::States { modifier, up }
        }
        _ => return None,
    })
}

fn is_up(state: PortState) -> bool {
    !matches!(state, PortState::NoChange | PortState::Down | PortState::Other(_))
}
