//! Device management: the controllers of an I/O unit, such as an SRP storage target.

mod diagnostics;
mod io_unit;

pub use diagnostics::*;
pub use io_unit::*;

use crate::declare::*;

registry! {
    DevMgt;
    0x0010 => IoUnitInfo.named("IOUnitInfo");
    0x0011 => IoControllerProfile.named("IOControllerProfile").modifier::<SlotModifier>();
    0x0012 => ServiceEntries.modifier::<ServiceEntriesModifier>();
    0x0020 => DiagnosticTimeout;
    0x0021 => "PrepareToTest".empty();
    0x0022 => "TestDeviceOnce".empty();
    0x0023 => "TestDeviceLoop".empty();
    0x0024 => DiagCode;
}
