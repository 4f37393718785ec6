//! Attributes and codes that several Omni-Path classes share.

mod class_port_info;
mod link;
mod notice;
mod traps;

pub use class_port_info::*;
pub use link::*;
pub use notice::*;
pub use traps::*;

use crate::declare::*;

registry! {
    any;
    0x0001 => OpaClassPortInfo;
    0x0002 => OpaNotice;
    0x0003 => OpaInformInfo;
}
