//! Sets that were answered with an error.

use foldhash::HashMap;
use mad_codec::Status;

use super::SetRecord;
use super::sets::MAX_RECORD_BYTES;

/// Of each attribute and status, so that a flood of one kind does not hide another.
const MAX_ALIKE: u32 = 1 << 10;

#[derive(Debug, Default)]
pub(super) struct Refusals {
    pub list: Vec<SetRecord>,
    pub left_out: u64,
    alike: HashMap<(&'static str, Status), u32>,
    bytes: usize,
}

impl Refusals {
    pub fn add(&mut self, record: SetRecord) {
        let (kind, bytes) = ((record.attribute, record.status), self.bytes + record.size());
        if self.alike.get(&kind) >= Some(&MAX_ALIKE) || bytes > MAX_RECORD_BYTES {
            self.left_out += 1;
            return;
        }
        *self.alike.entry(kind).or_default() += 1;
        self.bytes = bytes;
        self.list.push(record);
    }
}
