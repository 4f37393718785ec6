//! Congestion control: how switches mark packets, and how adapters slow down in answer.

mod ca;
mod info;
mod log;
mod switch;

pub use ca::*;
pub use info::*;
pub use log::*;
pub use switch::*;

use super::common::BlockModifier;
use crate::declare::*;

registry! {
    Congestion;
    0x0011 => CongestionInfo;
    0x0012 => CongestionKeyInfo;
    0x0013 => CongestionLog;
    0x0014 => SwitchCongestionSetting;
    0x0015 => SwitchPortCongestionSetting.modifier::<BlockModifier>();
    0x0016 => CaCongestionSetting.named("CACongestionSetting");
    0x0017 => CongestionControlTable.modifier::<BlockModifier>();
    0x0018 => TimeStamp;
}
