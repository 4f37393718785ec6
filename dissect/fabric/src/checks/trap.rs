//! Events that a node or the SA reported.

use mad_codec::ib::common::TrapNumber;
use mad_codec::layout::Value;
use mad_codec::{MadView, Method, Protocol};

use super::support::cases::Case;
use super::*;
use crate::model::kept::Kept;

#[derive(Default)]
pub struct Trap(Cases<Option<u16>, Kept>);

impl Check for Trap {
    const KIND: Kind = Kind {
        name: "trap",
        severity: "warning; note for traps 64, 66, 67, 69, 144 and 145",
        description: "A Trap or Report was sent.",
        examines: "MAD",
        needs: "any MAD",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        if packet.mad.is_some_and(|mad| matches!(mad.method(), Method::Trap | Method::Report))
            && let Some((seen, txn)) = packet.seen().zip(packet.tracked.txn)
            && packet.is_selected
            && txn.awaits() == Some(seen.frame.number)
        {
            let sender = Party::requester(&seen).map(PartyRef::owned);
            let key = Key::new(number(&seen.mad), Some(Operation::of(&seen.mad)), sender);
            self.0.add(key, Moment::of(&seen.frame), || Kept::of(&seen));
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        use Protocol::{OpaSubn, OpaSubnAdm, Subn, SubnAdm};
        let classify =
            |case: &Case<_, _>| ((case.key.cause, cause(case, context)), case.key.operation);
        self.0.findings_by(classify, |(number, cause), group| {
            let operation = group.operation();
            // Other classes have numbers of their own.
            let is_subnets = operation
                .is_some_and(|it| matches!(it.protocol, Subn | SubnAdm | OpaSubn | OpaSubnAdm));
            let (severity, event) = match number.map(|number| (number, TrapNumber::from(number))) {
                None => (Warning, "an event of the vendor's".into()),
                Some((number, trap)) if !is_subnets || matches!(trap, TrapNumber::Other(_)) => {
                    (Warning, format!("number {number}"))
                }
                Some((number, trap)) => (severity(trap), format!("{trap} (trap {number})")),
            };
            let is_forwarded = operation.is_some_and(|it| it.method == Method::Report);
            let what = group.count(if is_forwarded { "event report" } else { "trap" });
            (group.finding(severity, format!("{what}: {event}"), context))
                .caused_by(cause)
                .explain([example::line(&group.first().evidence, context)])
        })
    }
}

fn cause(case: &Case<Option<u16>, Kept>, context: &Context) -> Option<usize> {
    let sender = case.key.target?.node(context.fabric, case.frames.first())?;
    let is_about_a_link = TrapNumber::from(case.key.cause?) == TrapNumber::LinkStateChanged;
    let mut frames = [case.frames.first(), case.last_frame].into_iter().filter(|_| is_about_a_link);
    frames.find_map(|frame| context.causes.of(Effect::LinkTrap(sender), frame))
}

/// A vendor's notice has none. InfiniBand's and Omni-Path's differ in layout, but not in these names.
fn number(mad: &MadView) -> Option<u16> {
    let notice = mad.placed_attribute()?.views().next()?;
    let field = |name| match notice.item(notice.table().field(name)?)?.value {
        Value::Number(_, value) => u16::try_from(value).ok(),
        _ => None,
    };
    field("trap_number").filter(|_| field("is_generic") == Some(1))
}

fn severity(trap: TrapNumber) -> Severity {
    use TrapNumber::*;
    match trap {
        GidInService | GroupCreated | GroupDeleted | PathRecomputed | LocalChange
        | SystemImageChanged => Note,
        _ => Warning,
    }
}
