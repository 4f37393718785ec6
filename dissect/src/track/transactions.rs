//! Requests and their responses.
use super::{Seen, reassembly::Reassembly};
#[derive(Default)]
pub struct Transactions {}
#[derive(Clone)]
pub struct Txn {}
impl Transactions {
    pub fn observe(&mut self, _: &Seen, _: Option<&Reassembly>) -> Option<Txn> {
        None
    }
}
