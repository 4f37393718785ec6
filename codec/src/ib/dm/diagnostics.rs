//! Self-tests of an I/O unit.

use crate::declare::*;

/// How long a self-test takes.
#[deku_layout(bytes = 4)]
pub struct DiagnosticTimeout {
    /// Longest time for the test, in milliseconds.
    #[layout(summary = "milliseconds")]
    pub max_diag_time: u32,
}

/// Result of a self-test.
#[deku_layout(bytes = 4)]
pub struct DiagCode {
    /// 0 if the device works. Other codes are the vendor's.
    #[layout(hex, summary = "code")]
    pub diag_code: u16,
    pub reserved_2: u16,
}
