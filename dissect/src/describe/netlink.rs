//! The `netlink` layer.

use super::{Group, Packet};

pub const GROUPS: &[&Group] = &[];

/// Appends this layer's part of the summary line.
pub fn summarise(_packet: &Packet, _out: &mut String) {}
