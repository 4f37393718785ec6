//! Class 0x0b, which manages SHARP's aggregation nodes and their trees. Only the names are public.

use crate::declare::*;

registry! {
    Sharp;
    0x0010 => "AMKeyInfo";
    0x0020 => "ANInfo";
    0x0021 => "QPAllocation";
    0x0022 => "QPCConfig";
    0x0023 => "TreeConfig";
    0x0024 => "QuotaConfig";
    0x0025 => "ANSemaphoreInfo";
    0x0026 => "ANSATQPInfo";
    0x0040 => "ResourceCleanup";
    0x0050 => "PerformanceCounters";
    0x0056 => "QPDatabase";
    0x0059 => "ANActiveJobs";
    0x005f => "PortCreditAllocation";
    0x0060 => "TreeToJobBind";
    0x0062 => "MulticastPrivateLFT";
}
