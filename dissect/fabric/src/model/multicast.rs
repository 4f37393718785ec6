//! Multicast: who is in each group, and where the switches send its packets.

mod groups;
mod probes;
mod tables;
mod tree;

pub(crate) use groups::{Groups, Member};
pub(crate) use probes::Probe;
pub(crate) use tables::Tables;
pub(crate) use tree::Tree;

#[derive(Debug, Default)]
pub(crate) struct Multicast {
    pub groups: Groups,
    pub tables: Tables,
}
