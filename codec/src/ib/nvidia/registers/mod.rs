//! A device's registers, and the MADs that read and write them.
//!
//! A register may be longer than its carrier. It then has the fields that are whole.

mod diagnosis;
mod health;
mod identity;
mod module;
mod names;
mod port;
mod port_counters;

pub use diagnosis::*;
pub use health::*;
pub use identity::*;
pub use module::*;
pub use names::MlnxRegisterId;
pub use port::*;
pub use port_counters::*;

use crate::declare::*;

/// Reads or writes a register: 44 bytes of it in an SMP, or 204 in class 0x0a.
#[deku_layout(bytes = 20, name = "mlnx_register")]
pub struct MlnxRegisterAccess {
    /// Type of the first header, which is 1.
    #[deku(bits = 5)]
    pub operation_type: u8,
    /// Its length in words of 4 bytes, which is 4.
    #[deku(bits = 11)]
    pub operation_length: u16,
    /// The request has a directed route of its own.
    #[deku(bits = 1)]
    pub directed: bool,
    /// Whether the access worked. The MAD's own status does not say.
    #[deku(bits = 7)]
    #[layout(summary = "status", nonzero)]
    pub status: MlnxRegisterStatus,
    pub reserved_3: u8,
    /// The register.
    #[layout(summary = "")]
    pub register_id: MlnxRegisterId,
    /// This is the device's answer.
    #[deku(bits = 1)]
    pub is_response: bool,
    /// What is done with the register.
    #[deku(bits = 7)]
    #[layout(summary = "")]
    pub method: MlnxRegisterMethod,
    /// Kind of operation, which is 1 for a register.
    pub class: u8,
    /// Pairs the answer with its request.
    #[layout(hex)]
    pub tid: u64,
    /// Type of the second header, which is 3.
    #[deku(bits = 5)]
    pub register_type: u8,
    /// Words of 4 bytes in that header and the register.
    #[deku(bits = 11)]
    pub register_length: u16,
    pub reserved_18: u16,
    /// The register.
    #[deku(read_all)]
    #[layout(holds = AFTER_HEADERS)]
    pub data: Vec<u8>,
}

/// The type of the header that a register follows.
const REGISTER_TYPE: u8 = 3;

const AFTER_HEADERS: Choice = Choice::layouts(LAYOUTS, |access| {
    (access.get(MlnxRegisterAccess::REGISTER_TYPE)? == REGISTER_TYPE).then_some(())?;
    layout_of(access.get(MlnxRegisterAccess::REGISTER_ID)?)
});

/// Reads or writes 220 bytes of the register that the modifier names.
#[deku_layout(bytes = 4, name = "mlnx_register")]
pub struct MlnxRegisterBlock {
    /// Which 220 bytes.
    #[layout(summary = "block", nonzero)]
    pub block: u16,
    pub reserved_2: u16,
    /// Those bytes.
    #[deku(read_all)]
    #[layout(holds = FIRST_BLOCK)]
    pub data: Vec<u8>,
}

const FIRST_BLOCK: Choice = Choice::layouts(LAYOUTS, |access| {
    (access.get(MlnxRegisterBlock::BLOCK)? == 0).then_some(())?;
    layout_of(MlnxRegisterId(access.modifier() as u16))
});

/// Says which register is meant.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct MlnxRegisterModifier {
    pub reserved_0: u16,
    /// The register.
    #[layout(summary = "")]
    pub register_id: MlnxRegisterId,
}

/// Lists each register that has a layout once, by its ID.
macro_rules! registers {
    ($($id:literal => $layout:ident,)*) => {
        const LAYOUTS: &[&Table] = &[$($layout::TABLE),*];

        fn layout_of(register: MlnxRegisterId) -> Option<&'static Table> {
            match register.0 {
                $($id => Some($layout::TABLE),)*
                _ => None,
            }
        }
    };
}

registers! {
    0x5004 => MlnxPtys,
    0x5006 => MlnxPaos,
    0x5008 => MlnxPpcnt,
    0x5031 => MlnxPddr,
    0x6002 => MlnxSpzr,
    0x9001 => MlnxMfcr,
    0x9007 => MlnxFore,
    0x900a => MlnxMtmp,
    0x900d => MlnxMsps,
    0x9014 => MlnxMcia,
    0x9020 => MlnxMgir,
    0x9021 => MlnxMsgi,
}

codes! {
    /// What is done with a register.
    pub enum MlnxRegisterMethod: u8 {
        /// It is read.
        Query = 1 => "query",
        /// It is written.
        Write = 2 => "write",
        /// It is sent as a message.
        Send = 3 => "send",
        /// The device reports it unasked.
        Event = 5 => "event",
    }
}

codes! {
    /// The outcome of an access to a register.
    pub enum MlnxRegisterStatus: u8 {
        /// It worked.
        Success = 0 => "success",
        /// The device is busy.
        Busy = 1 => "busy",
        /// The device does not know the version.
        BadVersion = 2 => "unsupported version",
        /// It does not know the type of a header.
        UnknownHeader = 3 => "unknown header",
        /// It does not have the register.
        BadRegister = 4 => "unsupported register",
        /// It does not know the kind of operation.
        BadClass = 5 => "unsupported class",
        /// The register cannot be used that way.
        BadMethod = 6 => "unsupported method",
        /// A field has a wrong value.
        BadParameter = 7 => "bad parameter",
        /// The device lacks something that it needs.
        NoResource = 8 => "no resources",
        /// The request arrived, and is to be sent again.
        Received = 9 => "received",
        /// Only the primary device does this.
        NotOnSecondary = 0x0e => "unsupported on a secondary",
        /// The configuration is refused.
        BadConfiguration = 0x20 => "bad configuration",
        /// The flash has been erased too often.
        TooManyErases = 0x21 => "too many erases",
        /// The stored configuration is damaged.
        CorruptConfiguration = 0x22 => "corrupt configuration",
        /// The register's length is too small.
        TooShort = 0x24 => "too short",
        /// The firmware failed.
        InternalError = 0x70 => "internal error",
    }
}
