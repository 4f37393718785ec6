//! What a source could see of a frame, so that nothing made up is shown as seen.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where a frame was seen, and which parts of it were made up and not observed.
///
/// The source says this once, in [`Frame::evidence`](crate::Frame::evidence). The default is that of
/// any other tool's capture: all was observed, and nothing says where.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Evidence {
    /// Where the frame was seen.
    pub vantage: Vantage,
    /// A bit for each [`Aspect`].
    made_up: u16,
}

/// Where a source sees its packets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Vantage {
    /// The source does not say.
    #[default]
    Unstated,
    /// On a link, with the packet's own headers.
    Wire,
    /// Between one program and the kernel, which hides its own resends and RMPP's ACKs.
    AboveKernel,
    /// In a log, which gives part of a MAD and, as a rule, only of those that failed.
    Log,
    /// Between a host's kernel and its adapters, where the MADs of all its programs and of the kernel
    /// itself pass, with every resend and RMPP ACK.
    InKernel,
}

/// A part of a frame that a source may have to make up.
// Captures store a bit for each, so their order must not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aspect {
    /// When it was sent.
    Time,
    /// The date of that time. tcpdump prints only the time of day, and OpenSM no year.
    Date,
    /// The ICRC and the VCRC.
    Crcs,
    /// The headers before the MAD, apart from the three fields below.
    LinkHeaders,
    /// The sender's address.
    Source,
    /// The receiver's address.
    Destination,
    /// The service level.
    ServiceLevel,
    /// The headers before the MAD, apart from the addresses, service level, P_Key and queue pairs.
    LinkDetails,
    /// The P_Key.
    PartitionKey,
}

// Captures store these words, so they must not change.
const PREFIX: &str = "maddump: ";
const MADE_UP: &str = "made-up ";
const VANTAGES: [(Vantage, &str); 4] = [
    (Vantage::Wire, "on the wire"),
    (Vantage::AboveKernel, "above the kernel"),
    (Vantage::Log, "in a log"),
    (Vantage::InKernel, "in the kernel"),
];
const ASPECTS: [(Aspect, &str); 9] = [
    (Aspect::Time, "time"),
    (Aspect::Date, "date"),
    (Aspect::Crcs, "CRCs"),
    (Aspect::LinkHeaders, "link headers"),
    (Aspect::Source, "source"),
    (Aspect::Destination, "destination"),
    (Aspect::ServiceLevel, "service level"),
    (Aspect::LinkDetails, "link details"),
    (Aspect::PartitionKey, "P_Key"),
];

impl Evidence {
    /// All was observed, and nothing says where.
    pub const CAPTURED: Self = Self::at(Vantage::Unstated);
    /// That of `maddump record`.
    pub const RECORDED: Self = Self::at(Vantage::AboveKernel).without(Aspect::Crcs);

    /// All was observed, from here.
    pub const fn at(vantage: Vantage) -> Self {
        Self { vantage, made_up: 0 }
    }

    /// The same, with one more part made up.
    #[must_use]
    pub const fn without(self, aspect: Aspect) -> Self {
        Self { made_up: self.made_up | 1 << aspect as u16, ..self }
    }

    /// The same, with one more part made up unless `is_observed`.
    #[must_use]
    pub const fn observed_if(self, aspect: Aspect, is_observed: bool) -> Self {
        if is_observed { self } else { self.without(aspect) }
    }

    /// Whether this part of the frame was seen.
    #[inline]
    pub const fn observed(self, aspect: Aspect) -> bool {
        self.made_up & 1 << aspect as u16 == 0
    }

    /// Whether every field of the link headers was seen.
    #[inline(always)]
    pub(crate) fn observed_all_link_fields(self) -> bool {
        self.observed(Aspect::LinkHeaders) && self.observed(Aspect::LinkDetails)
    }

    /// Whether the link header's field of this name was seen.
    #[inline(always)]
    pub(crate) fn observed_link_field(self, name: &str) -> bool {
        self.observed_all_link_fields() || self.observed_among_made_up(name)
    }

    fn observed_among_made_up(self, name: &str) -> bool {
        match name {
            "slid" => self.observed(Aspect::Source),
            "dlid" => self.observed(Aspect::Destination),
            "sl" => self.observed(Aspect::ServiceLevel),
            _ if !self.observed(Aspect::LinkHeaders) => false,
            "slid_low" | "slid_high" | "sgid" => self.observed(Aspect::Source),
            "dlid_low" | "dlid_high" | "dgid" => self.observed(Aspect::Destination),
            "p_key" => self.observed(Aspect::PartitionKey),
            "src_qp" | "dest_qp" => true,
            _ => false,
        }
    }

    /// A bit for each aspect that was made up.
    pub(crate) const fn made_up(self) -> u16 {
        self.made_up
    }

    /// From the bits of [`made_up`](Self::made_up).
    pub(crate) const fn stored(vantage: Vantage, made_up: u16) -> Self {
        Self { vantage, made_up }
    }

    /// Reads what `Display` wrote, and passes over any words that a later release added.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut evidence = Self::CAPTURED;
        for clause in text.strip_prefix(PREFIX)?.split(", ") {
            let made_up = clause.strip_prefix(MADE_UP);
            if let Some(&(aspect, _)) = ASPECTS.iter().find(|(_, name)| made_up == Some(name)) {
                evidence = evidence.without(aspect);
            } else if let Some(&(vantage, _)) = VANTAGES.iter().find(|(_, name)| clause == *name) {
                evidence.vantage = vantage;
            }
        }
        Some(evidence)
    }
}

/// Such as `maddump: above the kernel, made-up CRCs`.
impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let vantage = VANTAGES.iter().filter(|(vantage, _)| *vantage == self.vantage);
        let made_up = ASPECTS.iter().filter(|(aspect, _)| !self.observed(*aspect));
        let clauses: Vec<_> = (vantage.map(|(_, name)| name.to_string()))
            .chain(made_up.map(|(_, name)| format!("{MADE_UP}{name}")))
            .collect();
        write!(f, "{PREFIX}{}", clauses.join(", "))
    }
}
