//! The checks. Each is one file, with its detection, severity, wording and advice.

mod support;

// All that most checks need, which each takes with `use super::*`.
use mad_dissect::Packet;
use mad_dissect::Severity::{self, Error, Note, Warning};
use mad_dissect::track::Operation;

use crate::model::counters::Rise;
use crate::model::parties::{Party, PartyRef};
use crate::model::requests::{Answer, Ending, Failure};
use crate::words::{self, count};
use crate::{Finding, Place, Who};
use support::Check;
pub(crate) use support::Context;
pub use support::Kind;
use support::cases::{Cases, Group, Key, Share};
use support::example::{self, Exchange};

/// Declares the modules, and one value that holds every check. It calls them directly, so the hooks
/// that a check does not use cost nothing.
macro_rules! checks {
    ($($module:ident::$check:ident,)*) => {
        $(mod $module;)*

        /// Every kind of finding, in the order in which those of one severity are listed.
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

            /// The findings, worst first.
            pub fn conclude(self, context: &Context) -> Vec<Finding> {
                let mut all = Vec::new();
                $(all.extend(conclude(self.$module, context));)*
                all.sort_by_key(|finding| finding.severity);
                all
            }
        }
    };
}

checks! {
    damaged_file::DamagedFile,
    duplicate_address::DuplicateAddress,
    unreachable::Unreachable,
    unanswered::Unanswered,
    connection_timed_out::ConnectionTimedOut,
    port_fell::PortFell,
    connection_rejected::ConnectionRejected,
    error_status::ErrorStatus,
    transfer_failed::TransferFailed,
    damaged_packet::DamagedPacket,
    counter_rose::CounterRose,
    trap::Trap,
    retry::Retry,
    contradiction::Contradiction,
}

fn conclude<C: Check>(check: C, context: &Context) -> Vec<Finding> {
    let mut findings = check.conclude(context);
    findings.iter_mut().for_each(|finding| finding.kind = C::KIND.name);
    findings
        .sort_by_key(|finding| (std::cmp::Reverse(finding.frames.count), finding.frames.first()));
    findings
}
