//! Attributes that every class has, and values that several classes use.

mod class_capabilities;
mod class_port_info;
mod inform_info;
mod modifiers;
mod notice;
mod path;
mod service_id;
mod traps;
mod violations;

pub use class_capabilities::*;
pub use class_port_info::*;
pub use inform_info::*;
pub use modifiers::*;
pub use notice::*;
pub use path::*;
pub use service_id::*;
pub use traps::*;
pub use violations::*;

use crate::declare::*;

registry! {
    any;
    0x0001 => ClassPortInfo;
    0x0002 => Notice;
    0x0003 => InformInfo;
}
