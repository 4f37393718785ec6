//! Baseboard management: commands to the modules and chassis behind a port.

mod command;
mod key_info;

pub use command::*;
pub use key_info::*;

use crate::declare::*;

registry! {
    Baseboard;
    0x0010 => BKeyInfo;
    0x0020 => "WriteVPD".layout::<BmCommand>().modifier::<BmModifier>();
    0x0021 => "ReadVPD".layout::<BmCommand>().modifier::<BmModifier>();
    0x0022 => "ResetIBML".layout::<BmCommand>().modifier::<BmModifier>();
    0x0023 => "SetModulePMControl".layout::<BmCommand>().modifier::<BmModifier>();
    0x0024 => "GetModulePMControl".layout::<BmCommand>().modifier::<BmModifier>();
    0x0025 => "SetUnitPMControl".layout::<BmCommand>().modifier::<BmModifier>();
    0x0026 => "GetUnitPMControl".layout::<BmCommand>().modifier::<BmModifier>();
    0x0027 => "SetIOCPMControl".layout::<BmCommand>().modifier::<BmModifier>();
    0x0028 => "GetIOCPMControl".layout::<BmCommand>().modifier::<BmModifier>();
    0x0029 => "SetModuleState".layout::<BmCommand>().modifier::<BmModifier>();
    0x002a => "SetModuleAttention".layout::<BmCommand>().modifier::<BmModifier>();
    0x002b => "GetModuleStatus".layout::<BmCommand>().modifier::<BmModifier>();
    0x002c => "IB2IBML".layout::<BmCommand>().modifier::<BmModifier>();
    0x002d => "IB2CME".layout::<BmCommand>().modifier::<BmModifier>();
    0x002e => "IB2MME".layout::<BmCommand>().modifier::<BmModifier>();
    0x002f => "OEM".layout::<BmCommand>().modifier::<BmModifier>();
}
