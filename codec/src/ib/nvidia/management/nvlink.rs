//! Class 0x09, which sets up reductions over NVLink. Only the names are public.

use crate::declare::*;

registry! {
    NvLink;
    0x0010 => "ReductionInfo";
    0x0011 => "ReductionForwardingTable";
    0x0012 => "PenaltyBoxConfig";
    0x0013 => "ReductionPortInfo";
    0x0014 => "ReductionProfilesConfig";
    0x0015 => "ReductionMLIDMonitors";
    0x0016 => "ReductionCounters";
    0x0017 => "ReductionRoundingMode";
}
