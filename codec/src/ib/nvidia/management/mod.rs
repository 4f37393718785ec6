//! Managing a device: its configuration space, and its vendor classes.

mod config_space;
mod general_info;
mod key_info;
pub(super) mod node_to_node;
pub(super) mod nvlink;
pub(super) mod sharp;
pub(super) mod vendor_class;

pub use config_space::*;
pub use general_info::*;
pub use key_info::*;
pub use node_to_node::*;
pub use vendor_class::*;

use super::MlnxRegisterAccess;
use crate::declare::*;

registry! {
    Subn;
    0xff40 => "MlnxTemperatureSensing";
    0xff50 => MlnxSmpConfigSpace.named("MlnxConfigSpaceAccess").modifier::<MlnxConfigSpaceModifier>();
    0xff52 => MlnxRegisterAccess.query();
    0xff53 => MlnxSemaphore;
}
