//! Registers an agent with a umad device.

use super::host;
use super::umad::queue_pair;
use crate::declare::*;
use crate::ib::common::ClassPortInfo;
use crate::{Attribute, DecodeError, MadHeader, MadView, Method, MgmtClass, Oui, VendorHeader};

/// The ioctl that takes [`Registration::encode_request`], and writes the agent's number back.
pub const REGISTER_AGENT2: u32 = ioctl(READ | WRITE, 4, REQUEST_LEN);

/// The older ioctl, which takes [`Registration::encode_old_request`]. It is all that ibsim knows.
pub const REGISTER_AGENT: u32 = ioctl(READ | WRITE, 1, OLD_REQUEST_LEN);

/// The ioctl that takes a pointer to an agent's number, and removes the agent.
pub const UNREGISTER_AGENT: u32 = ioctl(WRITE, 2, size_of::<u32>());

/// The ioctl that selects the longer header. It takes no argument.
pub const ENABLE_PKEY: u32 = ioctl(NONE, 3, 0);

const HAS_THREE_DIRECTION_BITS: bool = cfg!(any(
    target_arch = "powerpc",
    target_arch = "powerpc64",
    target_arch = "sparc",
    target_arch = "sparc64",
    target_arch = "mips",
    target_arch = "mips64",
));
const NONE: u32 = if HAS_THREE_DIRECTION_BITS { 1 << 29 } else { 0 };
const READ: u32 = if HAS_THREE_DIRECTION_BITS { 2 << 29 } else { 2 << 30 };
const WRITE: u32 = if HAS_THREE_DIRECTION_BITS { 4 << 29 } else { 1 << 30 };

const fn ioctl(direction: u32, number: u32, size: usize) -> u32 {
    const RDMA_MAGIC: u32 = 0x1b;
    direction | (size as u32) << 16 | RDMA_MAGIC << 8 | number
}

const REQUEST_LEN: usize = 40;
const OLD_REQUEST_LEN: usize = 28;
const ATTR_LEN: usize = 32;

flags! {
    /// Options of a registration.
    pub struct RegistrationFlags: u32 {
        /// The program sees each RMPP packet, and runs the protocol itself.
        USER_RMPP = 0,
    }
}

/// The methods that an agent takes unasked: bit n for method n.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MethodMask(pub u128);

impl MethodMask {
    /// Whether `method` is in the mask. One with the response bit never is.
    pub fn contains(self, method: Method) -> bool {
        self.0 & Self::bit(method) != 0
    }

    fn bit(method: Method) -> u128 {
        1_u128.checked_shl(u8::from(method).into()).unwrap_or(0)
    }

    fn words(self) -> [u64; 2] {
        [self.0 as u64, (self.0 >> 64) as u64]
    }

    fn from_words([low, high]: [u64; 2]) -> Self {
        Self(u128::from(high) << 64 | u128::from(low))
    }
}

impl FromIterator<Method> for MethodMask {
    fn from_iter<I: IntoIterator<Item = Method>>(methods: I) -> Self {
        Self(methods.into_iter().fold(0, |mask, method| mask | Self::bit(method)))
    }
}

/// Whether the kernel would hand a MAD to an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Delivery {
    /// Yes, unless the port's driver answers it first.
    Delivered,
    /// It is a response, which goes by its TID to the agent that asked, whatever that registered.
    IfRequested,
    /// No.
    NotDelivered,
}

/// What an agent asks to receive.
///
/// ```
/// use mad_codec::linux::{Delivery, Registration};
/// use mad_codec::{Mad, MadView, Method, Protocol};
///
/// let server = Registration::new(Protocol::OpenIbSysstat).with_methods([Method::Get]).with_user_rmpp();
/// let get = Mad::new(Protocol::OpenIbSysstat, Method::Get, 0x11).encode()?;
/// assert_eq!(server.delivery(&MadView::new(&get)?), Delivery::Delivered);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Registration {
    /// The class, or 0 for an agent that only sends requests.
    pub mgmt_class: MgmtClass,
    /// The version of the class.
    pub class_version: u8,
    /// Options.
    pub flags: RegistrationFlags,
    /// The methods to receive unasked.
    pub method_mask: MethodMask,
    /// The vendor, for classes 0x30 to 0x4f.
    pub oui: Oui,
    /// 1 if the agent uses RMPP, or else 0.
    pub rmpp_version: u8,
}

/// `struct ib_user_mad_reg_req2`.
#[derive(Default, DekuRead, DekuWrite)]
struct Request {
    id: u32,
    qpn: Qpn,
    mgmt_class: MgmtClass,
    class_version: u8,
    reserved_10: u16,
    flags: RegistrationFlags,
    method_mask: [u64; 2],
    oui: Oui,
    rmpp_version: u8,
    reserved_37: Bytes<3>,
}

/// `struct ib_user_mad_reg_req`, whose last byte is the compiler's padding.
#[derive(Default, DekuRead, DekuWrite)]
struct OldRequest {
    id: u32,
    method_mask: [u64; 2],
    qpn: u8,
    mgmt_class: MgmtClass,
    class_version: u8,
    oui: [u8; 3],
    rmpp_version: u8,
    reserved_27: u8,
}

/// `struct umad_reg_attr`, whose reserved bytes are the compiler's padding.
#[derive(Default, DekuRead, DekuWrite)]
struct Attr {
    mgmt_class: MgmtClass,
    class_version: u8,
    reserved_2: u16,
    flags: RegistrationFlags,
    method_mask: [u64; 2],
    oui: Oui,
    rmpp_version: u8,
    reserved_29: Bytes<3>,
}

/// Copies the fields that the three forms share.
macro_rules! convert {
    ($from:expr, $mask:path => $to:ident { $($rest:tt)* }) => {
        $to {
            mgmt_class: $from.mgmt_class,
            class_version: $from.class_version,
            flags: $from.flags,
            method_mask: $mask($from.method_mask),
            oui: $from.oui,
            rmpp_version: $from.rmpp_version,
            $($rest)*
        }
    };
}

impl Registration {
    /// A client of `protocol`, which gets only the responses to its requests, and has no RMPP.
    pub fn new(protocol: Protocol) -> Self {
        Self {
            mgmt_class: protocol.class(),
            class_version: protocol.class_version(),
            oui: protocol.oui().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Sets the methods to receive unasked.
    #[must_use]
    pub fn with_methods(self, methods: impl IntoIterator<Item = Method>) -> Self {
        Self { method_mask: methods.into_iter().collect(), ..self }
    }

    /// Has the kernel split and join RMPP messages.
    #[must_use]
    pub fn with_kernel_rmpp(self) -> Self {
        Self { rmpp_version: 1, flags: self.flags & !RegistrationFlags::USER_RMPP, ..self }
    }

    /// Leaves RMPP to the program, which can use [`rmpp`](crate::rmpp) for it.
    #[must_use]
    pub fn with_user_rmpp(self) -> Self {
        Self { rmpp_version: 1, flags: self.flags | RegistrationFlags::USER_RMPP, ..self }
    }

    /// Whether the kernel splits and joins this agent's RMPP messages.
    pub fn has_kernel_rmpp(&self) -> bool {
        self.rmpp_version != 0 && !self.flags.contains(RegistrationFlags::USER_RMPP)
    }

    /// Whether the agent would get `mad`: under the kernel's RMPP, as part of a whole message. An
    /// Omni-Path MAD also needs a port with [`OPA_MAD`](super::CoreCapabilities::OPA_MAD).
    pub fn delivery(&self, mad: &MadView<'_>) -> Delivery {
        let (class, method) = (mad.class(), mad.method());
        let is_valid = matches!(mad.base_version(), MadHeader::IB_VERSION | MadHeader::OPA_VERSION)
            && (class != MgmtClass::CommMgt
                || method == Method::Send
                || mad.attr_id() == ClassPortInfo::ID);
        if !is_valid || (self.has_kernel_rmpp() && mad.is_rmpp_control()) {
            return Delivery::NotDelivered;
        }
        if mad.is_response() {
            return Delivery::IfRequested;
        }
        // Read in place, because the kernel looks for an OUI in Omni-Path's PA too.
        let oui = mad.class_header().and_then(|header| VendorHeader::OUI.read(header.room()));
        let is_wanted = u8::from(class) != 0
            && (class, mad.class_version()) == (self.mgmt_class, self.class_version)
            && self.method_mask.contains(method)
            && (!class.is_vendor_with_oui() || oui == Some(self.oui));
        if is_wanted { Delivery::Delivered } else { Delivery::NotDelivered }
    }

    /// The `struct ib_user_mad_reg_req2` that the [`REGISTER_AGENT2`] ioctl takes.
    pub fn encode_request(&self) -> [u8; REQUEST_LEN] {
        let qpn = queue_pair(self.mgmt_class);
        host::write(&convert!(self, MethodMask::words => Request { qpn, ..Request::default() }))
    }

    /// The agent's number and the registration in a `struct ib_user_mad_reg_req2`.
    ///
    /// # Errors
    /// If `bytes` is too short.
    pub fn decode_request(bytes: &[u8]) -> Result<(u32, Self), DecodeError> {
        let request: Request =
            host::read::<_, REQUEST_LEN>("ib_user_mad_reg_req2", REQUEST_LEN, bytes)?;
        Ok((request.id, convert!(request, MethodMask::from_words => Self {})))
    }

    /// The `struct ib_user_mad_reg_req` that the [`REGISTER_AGENT`] ioctl takes, or `None` if there
    /// are flags or too wide an OUI, for which it has no room.
    pub fn encode_old_request(&self) -> Option<[u8; OLD_REQUEST_LEN]> {
        let [0, oui @ ..] = self.oui.0.to_be_bytes() else { return None };
        let request = OldRequest {
            method_mask: self.method_mask.words(),
            qpn: queue_pair(self.mgmt_class).0 as u8,
            mgmt_class: self.mgmt_class,
            class_version: self.class_version,
            oui,
            rmpp_version: self.rmpp_version,
            ..OldRequest::default()
        };
        (self.flags == RegistrationFlags::default()).then(|| host::write(&request))
    }

    /// The agent's number in a `struct ib_user_mad_reg_req`.
    ///
    /// # Errors
    /// If `bytes` is too short.
    pub fn agent_of_old_request(bytes: &[u8]) -> Result<u32, DecodeError> {
        host::read::<_, OLD_REQUEST_LEN>("ib_user_mad_reg_req", OLD_REQUEST_LEN, bytes)
            .map(|request: OldRequest| request.id)
    }

    /// The `struct umad_reg_attr` that libibumad's `umad_register2` takes.
    pub fn encode_attr(&self) -> [u8; ATTR_LEN] {
        host::write(&convert!(self, MethodMask::words => Attr { ..Attr::default() }))
    }

    /// The registration in a `struct umad_reg_attr`.
    ///
    /// # Errors
    /// If `bytes` is too short.
    pub fn decode_attr(bytes: &[u8]) -> Result<Self, DecodeError> {
        let attr: Attr = host::read::<_, ATTR_LEN>("umad_reg_attr", ATTR_LEN, bytes)?;
        Ok(convert!(attr, MethodMask::from_words => Self {}))
    }
}
