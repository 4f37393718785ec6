//! Performance management: the attributes of class 0x04.
//!
//! A request selects ports and VLs by mask, and the response has a block for each bit that is set.

mod data_counters;
mod error_codes;
mod error_counters;
mod error_info;
mod port_status;

pub use data_counters::*;
pub use error_codes::*;
pub use error_counters::*;
pub use error_info::*;
pub use port_status::*;

use super::smp::OpaCountModifier;
use crate::declare::*;

registry! {
    OpaPerf;
    0x0040 => OpaPortStatus.request::<OpaPortStatusRequest>().modifier::<OpaCountModifier>();
    0x0041 => OpaClearPortStatus.modifier::<OpaCountModifier>();
    0x0042 => OpaDataPortCounters
        .request::<OpaDataPortCountersRequest>()
        .modifier::<OpaCountModifier>();
    0x0043 => OpaErrorPortCounters
        .request::<OpaErrorPortCountersRequest>()
        .modifier::<OpaCountModifier>();
    0x0044 => OpaErrorInfo.request::<OpaErrorInfoRequest>().modifier::<OpaCountModifier>();
}
