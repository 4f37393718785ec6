//! Performance management: the counters of a port.
//!
//! A counter stops at its highest value. A Set clears those that `counter_select` names.

mod congestion;
mod errors;
mod port_counters;
mod port_counters_extended;
mod samples;
mod traffic;

pub use congestion::*;
pub use errors::*;
pub use port_counters::*;
pub use port_counters_extended::*;
pub use samples::*;
pub use traffic::*;

use core::fmt;

use crate::declare::*;

registry! {
    Perf;
    0x0010 => PortSamplesControl;
    0x0011 => PortSamplesResult;
    0x0012 => PortCounters;
    0x0015 => PortRcvErrorDetails;
    0x0016 => PortXmitDiscardDetails;
    0x0017 => PortOpRcvCounters;
    0x0018 => PortFlowCtlCounters;
    0x0019 => PortVlOpPackets.named("PortVLOpPackets");
    0x001a => PortVlOpData.named("PortVLOpData");
    0x001b => PortVlXmitFlowCtlUpdateErrors.named("PortVLXmitFlowCtlUpdateErrors");
    0x001c => PortVlXmitWaitCounters.named("PortVLXmitWaitCounters");
    0x001d => PortCountersExtended;
    0x001e => PortSamplesResultExtended;
    0x001f => PortExtendedSpeedsCounters;
    0x0030 => SwPortVlCongestion.named("SwPortVLCongestion");
    0x0031 => PortRcvConCtrl;
    0x0032 => PortSlRcvFecn.named("PortSLRcvFECN");
    0x0033 => PortSlRcvBecn.named("PortSLRcvBECN");
    0x0034 => PortXmitConCtrl;
    0x0035 => PortVlXmitTimeCong.named("PortVLXmitTimeCong");
    0x0036 => PortXmitDataSl.named("PortXmitDataSL");
    0x0037 => PortRcvDataSl.named("PortRcvDataSL");
    0x0038 => "PortXmitDataSLExtended";
    0x0039 => "PortRcvDataSLExtended";
    0xff00 => PortCountersCong;
}

fn selected_port(port: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    out.write_str(if port == 255 { "all" } else { "" })
}

/// Data is counted in words of four bytes.
fn data_in_bytes(words: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    write!(out, "{} bytes", u128::from(words) * 4)
}
