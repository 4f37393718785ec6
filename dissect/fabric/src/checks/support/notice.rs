//! Reads a trap or a Report. InfiniBand's and Omni-Path's differ in layout, but not in these names.

use mad_codec::ib::common::{GidChange, TrapNumber};
use mad_codec::ib::nvidia::{MlnxKeyNotice, MlnxKeyTrap, MlnxNotice, MlnxTrap};
use mad_codec::layout::{Value, View};
use mad_codec::opa::common::OpaGidChange;
use mad_codec::{Guid, MadView, Method, Protocol};
use mad_dissect::Packet;
use mad_dissect::track::Seen;

#[derive(Clone, Copy)]
pub struct Notice<'a>(View<'a>);

/// The packet, if it is the first send of a trap or a Report, and the filter selects it.
#[inline]
pub fn first_send<'a>(packet: &Packet<'a>) -> Option<Seen<'a>> {
    packet.mad.filter(|mad| matches!(mad.method(), Method::Trap | Method::Report))?;
    let is_first = packet.tracked.txn?.awaits() == Some(packet.frame.number);
    packet.seen().filter(|_| is_first && packet.is_selected)
}

/// A number in a layout, by the name of its field.
pub fn field(view: View, name: &str) -> Option<u64> {
    match view.item(view.table().field(name)?)?.value {
        Value::Number(_, value) => Some(value),
        _ => None,
    }
}

impl<'a> Notice<'a> {
    pub fn of(mad: &MadView<'a>) -> Option<Self> {
        mad.placed_attribute()?.views().next().map(Self)
    }

    /// A vendor's notice has none.
    pub fn number(self) -> Option<u16> {
        let number =
            field(self.0, "trap_number").filter(|_| field(self.0, "is_generic") == Some(1));
        number?.try_into().ok()
    }

    /// What it reports, if it is of subnet management. Other classes have numbers of their own.
    pub fn subnet_event(self) -> Option<TrapNumber> {
        use Protocol::{OpaSubn, OpaSubnAdm, Subn, SubnAdm};
        let is_subnets = matches!(self.0.protocol()?, Subn | SubnAdm | OpaSubn | OpaSubnAdm);
        self.number().filter(|_| is_subnets).map(TrapNumber::from)
    }

    /// The LID of the port that raised it. A Report comes from the SA, whoever that was.
    pub fn issuer(self) -> Option<u32> {
        field(self.0, "issuer_lid")?.try_into().ok().filter(|&lid| lid != 0)
    }

    /// A number in its details.
    pub fn detail(self, name: &str) -> Option<u64> {
        field(self.details()?, name)
    }

    /// The port that came or went.
    pub fn port_guid(self) -> Option<Guid> {
        let details = self.details()?;
        Some(details.get(GidChange::GID).or(details.get(OpaGidChange::GID))?.guid())
    }

    /// What it reports, if it is NVIDIA's.
    pub fn nvidia_event(self) -> Option<MlnxTrap> {
        self.details()?.get(MlnxNotice::TRAP_NUMBER)
    }

    /// The same in the vendor classes that have numbers of their own, with the class.
    pub fn nvidia_key_event(self) -> Option<(Protocol, MlnxKeyTrap)> {
        self.0.protocol().zip(self.details()?.get(MlnxKeyNotice::TRAP_NUMBER))
    }

    /// The details of either.
    pub fn nvidia_details(self) -> Option<View<'a>> {
        held(self.details()?, "details")
    }

    fn details(self) -> Option<View<'a>> {
        held(self.0, "data_details")
    }
}

fn held<'a>(view: View<'a>, name: &str) -> Option<View<'a>> {
    view.items_of(view.table().field(name)?).flat_map(|it| it.views()).next()
}

/// Whether an event is part of a sound fabric's life.
pub fn is_routine(event: TrapNumber) -> bool {
    use TrapNumber::*;
    matches!(
        event,
        GidInService
            | GroupCreated
            | GroupDeleted
            | PathRecomputed
            | LocalChange
            | SystemImageChanged
    )
}
