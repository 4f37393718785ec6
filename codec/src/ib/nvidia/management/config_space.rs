//! Words of a device's configuration space, and the semaphores that guard them.

use super::{MlnxConfigRecord, MlnxConfigSpaceModifier};
use crate::declare::*;

/// Whether a modifier asks for consecutive words.
pub(super) fn is_mode_0(modifier: u32) -> bool {
    mode(modifier) == Some(0)
}

fn mode(modifier: u32) -> Option<u8> {
    MlnxConfigSpaceModifier::MODE.read(&modifier.to_be_bytes())
}

/// Reads or writes consecutive words of a device's configuration space, in mode 0.
#[deku_layout(bytes = 224, name = "mlnx_config_space_access")]
pub struct MlnxConfigSpaceWords {
    /// The words from the modifier's address on, as many as it counts.
    #[layout(hex, index = "word", unused = 0, sensitive = Opaque)]
    pub words: [u32; 56],
}

/// Reads or writes words of a device's configuration space with an SMP.
#[deku_layout(bytes = 64)]
pub struct MlnxSmpConfigSpace {
    /// A copy of the M_Key.
    pub m_key: Key,
    /// The words, laid out according to the modifier's mode.
    #[layout(holds = MODES)]
    pub data: Bytes<56>,
}

const MODES: Choice = Choice::layouts(
    &[MlnxSmpConfigWords::TABLE, MlnxSmpConfigRecords::TABLE],
    |access| match mode(access.modifier())? {
        0 => Some(MlnxSmpConfigWords::TABLE),
        2 => Some(MlnxSmpConfigRecords::TABLE),
        _ => None,
    },
);

/// Consecutive words.
#[deku_layout(bytes = 56, name = "mode_0")]
pub struct MlnxSmpConfigWords {
    /// The words from the modifier's address on, as many as it counts.
    #[layout(hex, index = "word", unused = 0, sensitive = Opaque)]
    pub words: [u32; 14],
}

/// Words that have an address each.
#[deku_layout(bytes = 48, name = "mode_2")]
pub struct MlnxSmpConfigRecords {
    /// The words, as many as the modifier counts.
    #[layout(unused = 0, sensitive = Opaque)]
    pub records: [MlnxConfigRecord; 4],
}

/// Takes, keeps or gives up one of a device's semaphores.
#[deku_layout(bytes = 12)]
pub struct MlnxSemaphore {
    /// The lock ends by itself unless it is extended.
    #[deku(bits = 1)]
    pub is_lease: bool,
    #[deku(bits = 7)]
    pub reserved_0: u8,
    /// An exponent n: a lease lasts 50 ms × 2ⁿ.
    pub lease_time: u8,
    pub reserved_2: u8,
    /// The device's last semaphore.
    pub max_address: u8,
    #[deku(bits = 14)]
    pub reserved_4: u16,
    /// What is done with the semaphore.
    #[deku(bits = 2)]
    #[layout(summary = "", nonzero)]
    pub operation: MlnxSemaphoreOperation,
    /// The semaphore.
    #[layout(summary = "semaphore")]
    pub address: u16,
    /// Shows who holds the lock. The device gives it out.
    #[layout(hex)]
    pub lock_id: u32,
}

codes! {
    /// What is done with a semaphore.
    pub enum MlnxSemaphoreOperation: u8 {
        /// It is taken.
        Lock = 1 => "lock",
        /// It is kept for longer.
        Extend = 2 => "extend",
        /// It is given up.
        Release = 3 => "release",
    }
}
