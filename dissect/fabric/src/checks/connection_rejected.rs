//! The CM said no.

use mad_codec::ib::cm::nvme::{self, NvmeReject, NvmeStatus};
use mad_codec::ib::cm::{RejectReason, SidrStatus};

use super::*;

/// The cause of each case is the CM's, and the status of NVMe over Fabrics if there is one.
#[derive(Default)]
pub struct ConnectionRejected(Cases<(Failure, Option<NvmeStatus>), Exchange>);

impl Check for ConnectionRejected {
    const KIND: Kind = Kind {
        name: "connection_rejected",
        severity: "error",
        description: "A REJ, or a SIDR_REP or APR with a failure. For NVMe over Fabrics, the finding gives its status too.",
        examines: "connection attempt",
        needs: "CM traffic",
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Answered(answer) = ending
            && let Some(failure) = answer.failure
            && !matches!(failure, Failure::Status(_) | Failure::Connection(RejectReason::Timeout))
        {
            self.0.add_answer((failure, nvme_status(answer)), answer);
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.connection_attempts()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(|(failure, nvme_status), group| {
            let what = match failure {
                Failure::Lookup(_) => "SIDR service lookup",
                Failure::AlternatePath(_) => "alternate path",
                _ => "connection attempt",
            };
            let nvme = nvme_status.map(nvme_words).unwrap_or_default();
            let title = format!("{} {} rejected: {failure}{nvme}", group.count(what), group.was());
            let exchange = &group.first().evidence;
            (group.finding(Error, title, context))
                .explain(meaning(failure))
                .explain(exchange.lines(context))
                .explain(exchange.private_text())
        })
    }
}

fn nvme_status(answer: &Answer) -> Option<NvmeStatus> {
    // A skewed clock can put the REJ first, before its connection is known.
    let is_opened = answer.txn.connection().is_some_and(|connection| connection.is_nvme)
        || answer.request.is_some_and(|request| request.mad.read(nvme::opens));
    nvme::read(&answer.seen.mad, is_opened)?.get(NvmeReject::STATUS)
}

fn nvme_words(status: NvmeStatus) -> String {
    let name = status.name().map(|name| format!(" ({name})")).unwrap_or_default();
    format!(", with NVMe-oF status {}{name}", u16::from(status))
}

fn meaning(failure: Failure) -> Option<&'static str> {
    Some(match failure {
        Failure::Connection(RejectReason::InvalidServiceId)
        | Failure::Lookup(SidrStatus::UnsupportedServiceId) => {
            "Nothing listens on that service ID or port at the target."
        }
        Failure::Connection(RejectReason::ConsumerReject) => {
            "The program at the target said no. The fabric did its part."
        }
        Failure::Connection(RejectReason::StaleConnection) => {
            "The target still has an earlier connection to the same queue pair."
        }
        _ => return None,
    })
}
