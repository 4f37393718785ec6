//! Managing a device: its registers, its vendor classes and its traps.

mod general_info;
pub(in crate::ib) mod vendor_class;

pub use general_info::*;
pub use vendor_class::*;

use crate::declare::*;

registry! {
    Subn;
    0xff40 => "MlnxTemperatureSensing";
    0xff50 => "MlnxConfigSpaceAccess";
    0xff52 => "MlnxRegisterAccess";
}
