//! Reads what an attribute says about the fabric, in terms that InfiniBand and Omni-Path share.

mod adaptive;
mod records;
mod virtualization;

use mad_codec::ib::common::{BlockModifier, Notice};
use mad_codec::ib::smp::{
    CapabilityMask, CapabilityMask2, LaneSpeed, LinearForwardingTable, MlnxAdaptiveRoutingInfo,
    MlnxExtendedPortInfo, MlnxSpeeds, NodeDescription, NodeInfo, NodeType, PortInfo,
    PortInfoModifier, PortPhysicalState, PortState, SwitchInfo,
};
use mad_codec::layout::{Value, View};
use mad_codec::opa::common::OpaNotice;
use mad_codec::opa::smp::{
    OpaAggregate, OpaCountModifier, OpaForwardingModifier, OpaLinearForwardingTable,
    OpaNodeDescription, OpaNodeInfo, OpaPortInfo, OpaPortStateInfo, OpaSwitchInfo,
};
use mad_codec::{
    Attribute as _, Definition, Guid, Layout, Lid, MadView, Method, Protocol, StatusCode, Text,
};

use super::forwarding::BLOCK_LEN;
use super::rate::{Abilities, Rate, Rates, Speed};
use super::{Change, Lids};
pub(super) use adaptive::vendor_table;
pub(super) use records::{each_of_record, has_memberships, has_records};
pub(super) use virtualization::{VirtualReport, Virtualization};

const FIRST_VENDOR_ID: u16 = 0xff00;

#[derive(Debug, Clone)]
pub(super) enum Fact {
    Node(Identity),
    Description(Text<64>),
    Switch(SwitchReport),
    /// Whether a switch says that it routes adaptively.
    Adaptive(bool),
    /// A switch has answered for one of NVIDIA's own routing tables.
    VendorTable {
        /// Only a switch that routes adaptively has a use for it.
        is_adaptive: bool,
        /// The switch forwards by tables other than the linear one.
        replaces_linear: bool,
    },
    Port(u8, PortReport),
    /// A port's state and its active lanes, which is all that Omni-Path's PortStateInfo gives.
    State(u8, PortState, Option<u8>),
    /// The port refused to become Active because it is.
    AlreadyActive(u8),
    Fdr10(u8, bool),
    Virtual(Virtualization),
    Routes(u32, [u8; BLOCK_LEN]),
    Link {
        port: u8,
        to_lid: u32,
        to_port: u8,
    },
}

/// A NodeInfo.
#[derive(Debug, Clone, Copy)]
pub(super) struct Identity {
    pub guid: Guid,
    pub system_guid: Guid,
    pub port_guid: Guid,
    pub kind: NodeType,
    pub port_count: u8,
    pub entry_port: u8,
    pub vendor_id: u32,
    pub device_id: u16,
    pub revision: u32,
}

/// A SwitchInfo.
#[derive(Debug, Clone, Copy)]
pub(super) struct SwitchReport {
    pub top: u32,
    pub multicast_top: u16,
    pub enhanced_port0: bool,
    pub key_capacity: u16,
    pub is_adaptive: Option<bool>,
}

/// A PortInfo. On a switch, only port 0 has valid LIDs and capabilities.
#[derive(Debug, Clone, Copy)]
pub(super) struct PortReport {
    pub state: PortState,
    pub lids: Lids,
    pub is_unicast: bool,
    pub manager_lid: u32,
    /// The rate for a node that has no, one or both of the fields for extended speeds.
    pub rates: [Option<Rate>; 3],
    /// Which of those this node is.
    pub speed_fields: u8,
    pub abilities: Abilities,
    pub enforces_partitions: bool,
    pub neighbor: Option<(Guid, u8)>,
}

/// One attribute of a MAD that may hold several.
#[derive(Debug, Clone, Copy)]
pub(super) struct Attribute<'a> {
    pub view: View<'a>,
    pub protocol: Protocol,
    pub definition: &'static Definition,
    /// The modifier that a MAD with this attribute alone would have, without flags for the agent.
    pub modifier: u32,
}

impl<'a> Attribute<'a> {
    #[inline(always)]
    fn new(view: View<'a>, position: u32) -> Option<Self> {
        let (protocol, definition) = (view.protocol()?, view.scope().attribute?);
        let mut word = view.modifier().to_be_bytes();
        let modifier = if definition.modifier.is_none() {
            // A vendor's modifier may select something even though its bits are not public.
            if definition.id >= FIRST_VENDOR_ID { view.modifier() } else { 0 }
        } else if is_per_port(view) {
            PortInfoModifier::PORT.read(&word)?.into()
        } else {
            if definition.repeats() {
                OpaCountModifier::COUNT.write(&mut word, &0).then_some(())?;
            }
            u32::from_be_bytes(word)
        };
        Some(Self { view, protocol, definition, modifier: modifier.wrapping_add(position) })
    }

    /// The port or the block of a forwarding table that the attribute is about.
    pub fn index(&self) -> u32 {
        let word = self.modifier.to_be_bytes();
        let block = match self.view.table() {
            table if table == LinearForwardingTable::TABLE => BlockModifier::BLOCK.read(&word),
            table if table == OpaLinearForwardingTable::TABLE => {
                OpaForwardingModifier::BLOCK.read(&word)
            }
            _ => None,
        };
        block.unwrap_or(self.modifier)
    }

    pub fn is_forwarding_table(&self) -> bool {
        [LinearForwardingTable::TABLE, OpaLinearForwardingTable::TABLE].contains(&self.view.table())
    }
}

/// Whether the modifier's port says all about which one is meant, on an adapter too.
pub(super) fn is_per_port(view: View) -> bool {
    [PortInfo::TABLE, MlnxExtendedPortInfo::TABLE, OpaPortInfo::TABLE, OpaPortStateInfo::TABLE]
        .contains(&view.table())
}

/// Visits the attribute of a MAD, or each of its blocks, or those of each member of an Aggregate.
pub(super) fn each_attribute<'a>(mad: &MadView<'a>, mut visit: impl FnMut(Attribute<'a>)) {
    let Some(placed) = mad.placed_attribute() else { return };
    let mut visit_at = |view, position| Attribute::new(view, position).map(&mut visit);
    if let Value::Struct(view) = placed.value {
        visit_at(view, 0);
        return;
    }
    for (view, position) in placed.views().zip(0..) {
        if view.table() != OpaAggregate::TABLE {
            visit_at(view, position);
        } else if view.get(OpaAggregate::ERROR) == Some(false) {
            for (block, position) in view.items().flat_map(|item| item.views()).zip(0..) {
                visit_at(block, position);
            }
        } else {
            return;
        }
    }
}

/// The two families name these fields alike.
macro_rules! identity {
    ($view:ident, $layout:ident) => {
        Fact::Node(Identity {
            guid: $view.get($layout::NODE_GUID)?,
            system_guid: $view.get($layout::SYSTEM_IMAGE_GUID)?,
            port_guid: $view.get($layout::PORT_GUID)?,
            kind: $view.get($layout::NODE_TYPE)?,
            port_count: $view.get($layout::NUM_PORTS)?,
            entry_port: $view.get($layout::LOCAL_PORT_NUM)?,
            vendor_id: $view.get($layout::VENDOR_ID)?,
            device_id: $view.get($layout::DEVICE_ID)?,
            revision: $view.get($layout::REVISION)?,
        })
    };
}

/// What an attribute says. `index` is its port or block.
pub(super) fn read(view: View, index: u32) -> Option<Fact> {
    let port = u8::try_from(index).ok();
    Some(match view.table() {
        table if table == PortInfo::TABLE => Fact::Port(port?, port_info(view)?),
        table if table == OpaPortInfo::TABLE => Fact::Port(port?, opa_port_info(view)?),
        table if table == NodeInfo::TABLE => identity!(view, NodeInfo),
        table if table == OpaNodeInfo::TABLE => identity!(view, OpaNodeInfo),
        table if table == NodeDescription::TABLE => {
            Fact::Description(view.get(NodeDescription::DESCRIPTION)?)
        }
        table if table == OpaNodeDescription::TABLE => {
            Fact::Description(view.get(OpaNodeDescription::DESCRIPTION)?)
        }
        table if table == SwitchInfo::TABLE => Fact::Switch(SwitchReport {
            top: view.get(SwitchInfo::LINEAR_FDB_TOP)?.0.into(),
            multicast_top: view.get(SwitchInfo::MULTICAST_FDB_TOP)?.0,
            enhanced_port0: view.get(SwitchInfo::ENHANCED_PORT0)?,
            key_capacity: view.get(SwitchInfo::PARTITION_ENFORCEMENT_CAP)?,
            is_adaptive: None,
        }),
        table if table == OpaSwitchInfo::TABLE => Fact::Switch(SwitchReport {
            top: view.get(OpaSwitchInfo::LINEAR_FDB_TOP)?.0,
            multicast_top: 0,
            enhanced_port0: view.get(OpaSwitchInfo::ENHANCED_PORT0)?,
            key_capacity: view.get(OpaSwitchInfo::PARTITION_ENFORCEMENT_CAP)?,
            is_adaptive: view.get(OpaSwitchInfo::ADAPTIVE_ROUTING_ENABLE),
        }),
        table if table == MlnxAdaptiveRoutingInfo::TABLE => Fact::Adaptive(
            view.get(MlnxAdaptiveRoutingInfo::ENABLED)?
                || view.get(MlnxAdaptiveRoutingInfo::HBF_ENABLED)?,
        ),
        table if table == LinearForwardingTable::TABLE => {
            Fact::Routes(index, view.get(LinearForwardingTable::PORTS)?)
        }
        table if table == OpaLinearForwardingTable::TABLE => {
            Fact::Routes(index, view.get(OpaLinearForwardingTable::PORTS)?)
        }
        table if table == MlnxExtendedPortInfo::TABLE => {
            let active = view.get(MlnxExtendedPortInfo::LINK_SPEED_ACTIVE)?;
            Fact::Fdr10(port?, active.contains(MlnxSpeeds::FDR10))
        }
        table if table == OpaPortStateInfo::TABLE => Fact::State(
            port?,
            view.get(OpaPortStateInfo::PORT_STATE)?,
            view.get(OpaPortStateInfo::LINK_WIDTH_DOWNGRADE_TX_ACTIVE)?.lanes(),
        ),
        _ => Fact::Virtual(virtualization::read(view)?),
    })
}

fn port_info(view: View) -> Option<PortReport> {
    let lanes = view.get(PortInfo::LINK_WIDTH_ACTIVE)?.lanes();
    let base = view.get(PortInfo::LINK_SPEED_ACTIVE)?;
    let extended = view.get(PortInfo::LINK_SPEED_EXT_ACTIVE)?;
    let extended2 = view.get(PortInfo::LINK_SPEED_EXT_ACTIVE2)?;
    let rate = |extended, extended2| {
        Rate::new(lanes, Speed::InfiniBand(LaneSpeed::active(base, extended, extended2)?))
    };
    let (no_extended, no_extended2) = Default::default();
    let mask = view.get(PortInfo::CAPABILITY_MASK)?;
    let has_extended2 = mask.contains(CapabilityMask::CAPABILITY_MASK2)
        && view.get(PortInfo::CAPABILITY_MASK2)?.contains(CapabilityMask2::EXTENDED_SPEEDS2);
    let has_extended = mask.contains(CapabilityMask::EXTENDED_SPEEDS);
    // Some adapters give the permissive LID where they have none.
    let lid_in = |field| {
        view.get(field).map(|lid: Lid| if lid == Lid::PERMISSIVE { 0 } else { lid.0.into() })
    };
    let lid = lid_in(PortInfo::LID)?;
    let rates = |widths, base, extended, extended2| {
        Some(Rates::infiniband(
            view.get(widths)?,
            view.get(base)?,
            view.get(extended)?,
            view.get(extended2)?,
        ))
    };
    let supported = rates(
        PortInfo::LINK_WIDTH_SUPPORTED,
        PortInfo::LINK_SPEED_SUPPORTED,
        PortInfo::LINK_SPEED_EXT_SUPPORTED,
        PortInfo::LINK_SPEED_EXT_SUPPORTED2,
    )?;
    let enabled = rates(
        PortInfo::LINK_WIDTH_ENABLED,
        PortInfo::LINK_SPEED_ENABLED,
        PortInfo::LINK_SPEED_EXT_ENABLED,
        PortInfo::LINK_SPEED_EXT_ENABLED2,
    )?;
    Some(PortReport {
        state: view.get(PortInfo::PORT_STATE)?,
        lids: Lids { base: lid, lmc: view.get(PortInfo::LMC) },
        is_unicast: lid == 0 || Lids::is_unicast(lid),
        manager_lid: lid_in(PortInfo::MASTER_SM_LID)?,
        rates: [
            rate(no_extended, no_extended2),
            rate(extended, no_extended2),
            rate(extended, extended2),
        ],
        speed_fields: u8::from(has_extended) + u8::from(has_extended && has_extended2),
        abilities: Abilities::new(supported, enabled),
        enforces_partitions: view.get(PortInfo::PARTITION_ENFORCEMENT_INBOUND)?
            || view.get(PortInfo::PARTITION_ENFORCEMENT_OUTBOUND)?,
        neighbor: None,
    })
}

fn opa_port_info(view: View) -> Option<PortReport> {
    // A link that has lost lanes keeps its width, and gives what is left as the downgrade.
    let lanes = view
        .get(OpaPortInfo::LINK_WIDTH_DOWNGRADE_TX_ACTIVE)?
        .lanes()
        .or(view.get(OpaPortInfo::LINK_WIDTH_ACTIVE)?.lanes());
    let rate = Rate::new(lanes, Speed::OmniPath(view.get(OpaPortInfo::LINK_SPEED_ACTIVE)?));
    let lid = view.get(OpaPortInfo::LID)?.0;
    Some(PortReport {
        state: view.get(OpaPortInfo::PORT_STATE)?,
        lids: Lids { base: lid, lmc: view.get(OpaPortInfo::LMC) },
        is_unicast: lid <= Lids::MAX,
        manager_lid: view.get(OpaPortInfo::MASTER_SM_LID)?.0,
        rates: [rate; 3],
        speed_fields: 0,
        abilities: Abilities::new(
            Rates::omni_path(
                view.get(OpaPortInfo::LINK_WIDTH_SUPPORTED)?,
                view.get(OpaPortInfo::LINK_SPEED_SUPPORTED)?,
            ),
            Rates::omni_path(
                view.get(OpaPortInfo::LINK_WIDTH_ENABLED)?,
                view.get(OpaPortInfo::LINK_SPEED_ENABLED)?,
            ),
        ),
        enforces_partitions: view.get(OpaPortInfo::PARTITION_ENFORCEMENT_INBOUND)?
            || view.get(OpaPortInfo::PARTITION_ENFORCEMENT_OUTBOUND)?,
        neighbor: view
            .get(OpaPortInfo::NEIGHBOR_NODE_GUID)
            .zip(view.get(OpaPortInfo::NEIGHBOR_PORT_NUM)),
    })
}

/// The state that a Set asks a port to take.
pub(crate) fn asked_state(set: &MadView) -> Option<PortState> {
    let view = set.placed_attribute()?.views().next()?;
    // A change of the physical state takes the link down too.
    if view.get(PortInfo::PORT_PHYSICAL_STATE).is_some_and(|it| it != PortPhysicalState::NoChange) {
        return Some(PortState::Down);
    }
    let state = view.get(PortInfo::PORT_STATE).or(view.get(OpaPortInfo::PORT_STATE));
    state.or(view.get(OpaPortStateInfo::PORT_STATE))
}

/// An Armed port becomes Active by itself when data arrives, and then refuses a Set to Active as
/// invalid. OpenSM takes that for success.
pub(crate) fn means_already_active(set: &MadView, response: &MadView) -> bool {
    (set.protocol(), set.method(), set.attr_id()) == (Protocol::Subn, Method::Set, PortInfo::ID)
        && response.status() == StatusCode::InvalidValue.into()
        && asked_state(set) == Some(PortState::Active)
        // A response that has the port's state may show that it is not even Armed.
        && !matches!(state_in(response), Some(PortState::Down | PortState::Initialize))
}

fn state_in(response: &MadView) -> Option<PortState> {
    response.placed_attribute()?.views().next()?.get(PortInfo::PORT_STATE)
}

/// A generic trap, as an entry of the timeline.
pub(super) fn trap(mad: &MadView) -> Option<Change> {
    let notice = mad.placed_attribute()?.views().next()?;
    notice.get(Notice::IS_GENERIC).or(notice.get(OpaNotice::IS_GENERIC))?.then_some(())?;
    let lid = notice.get(Notice::ISSUER_LID).map(|lid| lid.0.into());
    let lid = lid.or(notice.get(OpaNotice::ISSUER_LID).map(|lid| lid.0))?;
    let Value::Number(format, number) = notice.item(notice.table().field("trap_number")?)?.value
    else {
        return None;
    };
    Some(Change::Trap { lid, number: number as u16, name: format.name(number) })
}
