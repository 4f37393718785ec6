//! The fabric that a capture reveals.
use super::{Seen, reassembly::Reassembly, transactions::Txn};
use std::sync::Arc;
#[derive(Default)]
pub struct Fabric {}
#[derive(Clone, Default)]
pub struct Names {
    pub source: Option<Arc<str>>,
    pub destination: Option<Arc<str>>,
}
impl Fabric {
    pub fn observe(&mut self, _: &Seen, _: Option<&Reassembly>, _: Option<&Txn>) {}
    pub fn names(&self, _: &Seen) -> Names {
        Names::default()
    }
}
