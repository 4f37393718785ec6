//! The CM said no.

use mad_codec::ib::cm::{CmRej, RejectReason, SidrStatus};
use mad_codec::ib::common::ServiceId;

use super::*;

/// The port of NVMe over Fabrics.
const NVME_PORT: u16 = 4420;

/// What its statuses mean, from 1.
const NVME_STATUSES: [&str; 9] = [
    "invalid length",
    "invalid record format",
    "invalid queue ID",
    "invalid size of the host's send queue",
    "invalid size of the host's receive queue",
    "resource not found",
    "invalid IRD",
    "invalid ORD",
    "invalid controller ID",
];

/// The cause of each case is the CM's, and the status of NVMe over Fabrics if there is one.
#[derive(Default)]
pub struct ConnectionRejected(Cases<(Failure, Option<u16>), Exchange>);

impl Check for ConnectionRejected {
    const KIND: Kind = Kind {
        name: "connection_rejected",
        severity: "error",
        description: "A REJ, or a SIDR_REP or APR with a failure. For NVMe over Fabrics on port 4420, the finding gives its status too.",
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

fn nvme_status(answer: &Answer) -> Option<u16> {
    let (_, port) = ServiceId(answer.request?.service()?).port()?;
    let reject = answer.seen.mad.placed_attribute()?.views().next()?;
    let is_nvme = port == NVME_PORT && reject.get(CmRej::REASON)? == RejectReason::ConsumerReject;
    // Two little-endian words: the format, which is 0, and the status.
    let [0, 0, low, high, ..] = reject.get(CmRej::PRIVATE_DATA)?.0 else { return None };
    Some(u16::from_le_bytes([low, high])).filter(|&status| is_nvme && status != 0)
}

fn nvme_words(status: u16) -> String {
    match NVME_STATUSES.get(usize::from(status) - 1) {
        Some(name) => format!(", with NVMe-oF status {status} ({name})"),
        None => format!(", with NVMe-oF status {status}"),
    }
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
