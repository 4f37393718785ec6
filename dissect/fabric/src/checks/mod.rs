//! The checks. Each is one file, with its detection, severity, wording and advice.

mod support;

// All that most checks need, which each takes with `use super::*`.
use mad_dissect::Packet;
use mad_dissect::Severity::{self, Error, Note, Warning};
use mad_dissect::track::Operation;

use crate::model::counters::Rise;
use crate::model::parties::{Party, PartyRef};
use crate::model::requests::{Answer, Ending, Failure};
use crate::model::{Frames, Moment, PortId};
use crate::verdict::Conclusions;
use crate::words::{self, count};
use crate::{Finding, Place, Who};
pub(crate) use support::Context;
pub use support::Kind;
use support::cases::{Cases, Group, Key, Share};
pub(crate) use support::causes::{Causes, Effect};
use support::example::{self, Exchange};
pub(crate) use support::faults::SEARCH_BUDGET;
use support::{ALL_ROUTES, Check};

/// Declares the modules, and one value that holds every check. It calls them directly, so the hooks
/// that a check does not use cost nothing.
macro_rules! checks {
    ($($module:ident::$check:ident,)*) => {
        $(mod $module;)*

        /// Every kind of finding, in the order in which they are looked for and listed.
        pub const KINDS: &[Kind] = &[$($module::$check::KIND),*];

        #[derive(Default)]
        pub(crate) struct Checks {
            $($module: $module::$check,)*
        }

        impl Checks {
            #[inline]
            pub fn packet(&mut self, packet: &Packet) {
                $(self.$module.packet(packet);)*
            }

            #[inline]
            pub fn ending(&mut self, ending: &Ending) {
                $(self.$module.ending(ending);)*
            }

            pub fn rise(&mut self, rise: Rise, answer: &Answer) {
                $(self.$module.rise(rise, answer);)*
            }

            pub fn conclude(self, mut context: Context) -> Conclusions {
                let mut conclusions = Conclusions::default();
                $(conclude(self.$module, &mut context, &mut conclusions);)*
                conclusions
            }
        }
    };
}

// A finding can be the effect only of one that comes before it here.
checks! {
    damaged_file::DamagedFile,
    one_direction::OneDirection,
    only_failures::OnlyFailures,
    duplicate_address::DuplicateAddress,
    switch_down::SwitchDown,
    flapping_link::FlappingLink,
    link_down::LinkDown,
    several_managers::SeveralManagers,
    manager_changed::ManagerChanged,
    no_manager::NoManager,
    bad_key::BadKey,
    no_route::NoRoute,
    unanswered::Unanswered,
    link_not_active::LinkNotActive,
    unreachable::Unreachable,
    multicast_tree::MulticastTree,
    partition_mismatch::PartitionMismatch,
    credit_loop::CreditLoop,
    unbalanced_routes::UnbalancedRoutes,
    connection_timed_out::ConnectionTimedOut,
    port_fell::PortFell,
    degraded_link::DegradedLink,
    connection_rejected::ConnectionRejected,
    no_path::NoPath,
    error_status::ErrorStatus,
    logged_error::LoggedError,
    transfer_failed::TransferFailed,
    damaged_packet::DamagedPacket,
    counter_rose::CounterRose,
    counter_saturated::CounterSaturated,
    congestion::Congestion,
    connection_churn::ConnectionChurn,
    trap::Trap,
    retry::Retry,
    contradiction::Contradiction,
}

fn conclude<C: Check>(check: C, context: &mut Context, conclusions: &mut Conclusions) {
    let examined = check.examined(context);
    let kind = Kind { needs: C::obstacle(context).unwrap_or(C::KIND.needs), ..C::KIND };
    for finding in conclusions.add(kind, examined, check.conclude(context)) {
        context.causes.add(finding);
    }
}
