//! How much a problem or a finding matters.

/// How much a problem of a packet, or a finding about a fabric, matters. The worst is first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Something failed, or a receiver would refuse the packet.
    Error,
    /// Something is odd, but may do its job.
    Warning,
    /// It is worth knowing, and says nothing against the packet or the fabric.
    Note,
}

impl Severity {
    /// `error`, `warning` or `note`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}
