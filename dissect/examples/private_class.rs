//! A whole maddump that also knows one private vendor class. `docs/library.md` explains it.

use deku::{DekuRead, DekuWrite};
use mad_codec::{Attribute, Definition, Key, Layout, Oui, Protocol, Registry, Text, codes, flags};

/// The state of one fan.
#[derive(Debug, Clone, PartialEq, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 20)]
struct FanStatus {
    /// Key that a Set must give.
    key: Key,
    /// Where the fan is.
    #[layout(summary = "")]
    slot: Text<8>,
    /// What it is doing.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    state: FanState,
    /// What is wrong with it.
    #[deku(bits = 12)]
    #[layout(summary = "", nonzero)]
    alarms: Alarms,
    /// Turns a minute.
    #[layout(summary)]
    rpm: u16,
}

codes! {
    enum FanState: u8 { Absent = 0, Running = 1, Stalled = 2 }
}

flags! {
    struct Alarms: u16 { HOT = 0 => "Hot", WORN = 1 => "Worn" }
}

impl Attribute for FanStatus {
    const ID: u16 = 0x0010;
    const PROTOCOL: Option<Protocol> = Some(Protocol::Vendor(0x30, Oui(0x12_3456)));
}

static REGISTRY: Registry = Registry::standard_with(&[Definition::of::<FanStatus>()]);

fn main() -> std::process::ExitCode {
    maddump::main_with(&REGISTRY)
}
