//! RMPP transfers.
use super::Seen;
#[derive(Default)]
pub struct Reassembler {}
#[derive(Clone)]
pub struct Reassembly {}
impl Reassembler {
    pub fn observe(&mut self, _: &Seen) -> Option<Reassembly> {
        None
    }
}
impl Reassembly {
    pub fn message(&self) -> Option<&[u8]> {
        None
    }
}
