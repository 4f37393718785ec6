//! Packets that a port dropped for their M_Key, P_Key or Q_Key, or for another key.

use foldhash::{HashMap, HashSet};
use mad_codec::ib::common::TrapNumber;
use mad_codec::ib::nvidia::{MlnxBadClassKey, MlnxKeyTrap, MlnxTrap};
use mad_codec::{MadHeader, Method, MgmtClass, Oui, Protocol};

use super::support::cases::Case;
use super::support::notice::{self, Notice};
use super::*;
use crate::model::kept::Kept;
use crate::model::{NodeId, Target};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Management,
    Partition,
    Queue,
    /// The M_Key in an answer, which drops no request.
    Answer,
    Manager,
    Administration,
    /// The key of this class.
    Class(Protocol),
}

/// How a port told of a wrong key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Witness {
    /// With the method and the attribute of the SMP, if it was for an M_Key.
    Trap(Option<(Method, u16)>),
    Counter,
}

#[derive(Default)]
pub struct BadKey {
    /// The amount of each is the rise of a counter.
    violations: Cases<(Sort, Witness), Option<Kept>>,
    /// The SMPs that got no answer, by the M_Key that they had.
    lost: Cases<Option<u64>, Kept>,
}

type Violation = Case<(Sort, Witness), Option<Kept>>;
type Lost = Case<Option<u64>, Kept>;

impl Sort {
    pub fn of_notice(notice: Notice) -> Option<Self> {
        if let Some((protocol, MlnxKeyTrap::BadKey)) = notice.nvidia_key_event() {
            return Some(Self::Class(protocol));
        }
        let Some(event) = notice.nvidia_event() else {
            return Self::of_event(notice.subnet_event()?);
        };
        let class =
            |class: MgmtClass| Self::Class(Protocol::of(MadHeader::IB_VERSION, class, Oui(0)));
        match event {
            MlnxTrap::VPortBadPKey => Some(Self::Partition),
            MlnxTrap::VPortBadQKey => Some(Self::Queue),
            MlnxTrap::BadMKeyInAnswer => Some(Self::Answer),
            MlnxTrap::BadSmKey => Some(Self::Manager),
            MlnxTrap::BadSaKey => Some(Self::Administration),
            _ => notice.nvidia_details()?.get(MlnxBadClassKey::MGMT_CLASS).map(class),
        }
    }

    fn of_event(event: TrapNumber) -> Option<Self> {
        match event {
            TrapNumber::BadMKey => Some(Self::Management),
            TrapNumber::BadPKey | TrapNumber::BadPKeyOrBKey => Some(Self::Partition),
            TrapNumber::BadQKey => Some(Self::Queue),
            _ => None,
        }
    }

    fn of_counter(name: &str) -> Option<Self> {
        match name {
            "m_key_violations" => Some(Self::Management),
            "p_key_violations" => Some(Self::Partition),
            "q_key_violations" => Some(Self::Queue),
            _ => None,
        }
    }

    fn name_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::Management => (
                "M_Key",
                "A port that has an M_Key drops Sets without it, and Gets too if it is so protected. Give the sender the manager's key.",
            ),
            Self::Partition => (
                "P_Key",
                "The sender and the receiver are not in the same partition, or both are limited members of it.",
            ),
            Self::Queue => {
                ("Q_Key", "The sender's Q_Key is not that of the queue pair to which it sends.")
            }
            Self::Answer => {
                ("M_Key in an answer", "The port holds another key than the manager gave it.")
            }
            Self::Manager => ("SM_Key", "Give every manager of the subnet the same key."),
            Self::Administration => {
                ("SA_Key", "Give the sender the SA's key, or let it ask with a key of 0.")
            }
            Self::Class(protocol) => (
                match protocol {
                    Protocol::Congestion => "CC_Key",
                    Protocol::Mellanox => "VS_Key",
                    Protocol::NodeToNode => "node-to-node key",
                    _ => "class key",
                },
                "Give the sender the key that the manager set for this class on that port.",
            ),
        }
    }
}

impl Check for BadKey {
    const KIND: Kind = Kind {
        name: "bad_key",
        severity: "warning; error if requests in the capture were dropped",
        description: "A port dropped packets for their M_Key, P_Key or Q_Key, as traps 256 to 259 or a rise of its violation counters show. NVIDIA's traps tell of other keys too.",
        examines: "MAD",
        needs: "any MAD",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        if let Some(seen) = notice::first_send(packet)
            && let Some(notice) = Notice::of(&seen.mad)
            && let Some(sort) = Sort::of_notice(notice)
        {
            let issuer = notice.issuer().map(|lid| Party::Port(Target::lid(lid)));
            let issuer = issuer.or(Party::requester(&seen).map(PartyRef::owned));
            let request = notice.detail("method").zip(notice.detail("attr_id"));
            let request = request.map(|(method, id)| (Method::from(method as u8), id as u16));
            let key = Key::new((sort, Witness::Trap(request)), None, issuer);
            let key = Key { port: notice.detail("port").filter(|&port| port != 0), ..key };
            self.violations.add(key, Moment::of(&seen.frame), || Some(Kept::of(&seen)));
        }
    }

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Unanswered(request, target) = ending
            && matches!(request.operation.protocol, Protocol::Subn | Protocol::OpaSubn)
            && matches!(request.operation.method, Method::Get | Method::Set)
        {
            let m_key = request.mad.read(|mad| notice::field(mad.class_header()?, "m_key"));
            let key = Key::new(m_key, Some(request.operation), target.copied());
            self.lost.add(key, request.mad.at, || request.mad.clone());
        }
    }

    fn rise(&mut self, rise: Rise, answer: &Answer) {
        let Some(sort) = Sort::of_counter(rise.field.name) else { return };
        let key = Key::new((sort, Witness::Counter), None, answer.responder());
        let key = Key { port: rise.port.filter(|&port| port != 0), ..key };
        if let Some(case) = self.violations.add(key, Moment::of(&answer.seen.frame), || None) {
            case.grow(rise.to - rise.from, 0);
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let dropped = dropped(&self.lost, &self.violations, context);
        let classify = |case: &Violation| (case.key.cause.0, None);
        self.violations.findings_by(classify, |sort, group| {
            finding(sort, group, if sort == Sort::Management { &dropped } else { &[] }, context)
        })
    }
}

/// A node, or an address at which none is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Node(NodeId),
    Address(Option<Party>),
}

impl Owner {
    fn of<C, E>(case: &Case<C, E>, context: &Context) -> Self {
        let node = case.key.target.and_then(|it| it.node(context.fabric, case.frames.first()));
        node.map_or(Self::Address(case.key.target), Self::Node)
    }
}

/// The requests that a trap names. A port sends few traps, so others with that key count too.
fn dropped<'a>(
    lost: &'a Cases<Option<u64>, Kept>,
    violations: &Cases<(Sort, Witness), Option<Kept>>,
    context: &Context,
) -> Vec<&'a Lost> {
    let mut last_traps = HashMap::default();
    for case in violations.iter() {
        if let Witness::Trap(Some(request)) = case.key.cause.1 {
            last_traps.insert((Owner::of(case, context), request), case.last_frame);
        }
    }
    let is_named = |case: &&Lost| {
        let key = case.key.operation.map(|it| (Owner::of(case, context), (it.method, it.attr_id)));
        key.and_then(|key| last_traps.get(&key)).is_some_and(|&trap| trap > case.frames.first())
    };
    let owner_and_key = |case: &Lost| (Owner::of(case, context), case.key.cause);
    let wrong_keys = HashSet::from_iter(lost.iter().filter(is_named).map(owner_and_key));
    lost.iter().filter(|case| wrong_keys.contains(&owner_and_key(case))).collect()
}

fn finding(
    sort: Sort,
    group: &Group<(Sort, Witness), Option<Kept>>,
    dropped: &[&Lost],
    context: &Context,
) -> Finding {
    let (name, advice) = sort.name_and_advice();
    let (severity, what) = match dropped.iter().map(|case| case.frames.count).sum() {
        0u64 => (Warning, "packets were".into()),
        1 => (Error, "1 request was".into()),
        requests => (Error, format!("{requests} requests were")),
    };
    let title = match sort {
        Sort::Management | Sort::Partition | Sort::Queue => {
            format!("{what} dropped for a wrong {name}")
        }
        // These traps do not say what became of the MAD.
        _ => format!("MADs had a wrong {name}"),
    };
    let trap = group.0.iter().find_map(|case| case.evidence.as_ref());
    let key = trap.filter(|_| context.show_keys).and_then(m_key_in);
    let examples = dropped.first().map(|case| &case.evidence).into_iter().chain(trap);
    let finding = group
        .noted_finding(severity, title, context, |share| {
            (share.amount > 0).then(|| format!("its count of violations rose by {}", share.amount))
        })
        .explain([advice])
        .explain(examples.map(|kept| example::line(kept, context)))
        .explain(key.map(|key| format!("The M_Key that the trap gives is {key:#018x}.")));
    let mut spans = HashMap::default();
    for case in dropped {
        if let Owner::Node(node) = Owner::of(case, context) {
            let (first, last) = spans.entry(node).or_insert((u64::MAX, 0));
            (*first, *last) = (case.frames.first().min(*first), case.last_frame.max(*last));
        }
    }
    spans.into_iter().fold(finding, |finding, (node, (first, last))| {
        finding.causing([Effect::DropsRequests(node)], first..=last)
    })
}

fn m_key_in(trap: &Kept) -> Option<u64> {
    trap.read(|mad| Notice::of(mad)?.detail("m_key"))
}
