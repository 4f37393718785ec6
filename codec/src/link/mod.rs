//! The headers that carry a MAD on a link or in a capture, and the checksums that follow it.
//!
//! | Link | Packet |
//! |---|---|
//! | InfiniBand | [`Lrh`], perhaps [`Grh`], [`Bth`], [`Deth`], MAD, [ICRC](icrc), [VCRC](vcrc) |
//! | RoCEv1 | Ethernet, [`Grh`], [`Bth`], [`Deth`], MAD, ICRC |
//! | RoCEv2 | Ethernet, IP, UDP, [`Bth`], [`Deth`], MAD, ICRC |
//! | Omni-Path 9B | [`Opa9b`], perhaps [`Grh`], [`Opa9bBth`], [`Deth`], MAD, padding, ICRC |
//! | Omni-Path 16B | [`Opa16b`], [`OpaFm`], MAD, padding, ICRC, tail byte |
//!
//! ibdump puts an [`Erf`] header before each packet. opapacketcapture puts [`Erf`], [`OpaSnoop`] and
//! either [`OpaPbc`] or [`OpaRhf`]. A mirror may wrap RoCE in [`Gre`] or [`Vxlan`], and InfiniBand in
//! [`PortMirror`].

mod checksum;
mod erf;
mod infiniband;
#[cfg(feature = "omni-path")]
mod omni_path;
mod opcode;
#[cfg(feature = "omni-path")]
mod snoop;
mod tunnel;

pub use checksum::{Encapsulation, ICRC_LEN, VCRC_LEN, icrc, vcrc};
pub use erf::{Erf, ErfTimestamp, ErfType};
pub use infiniband::{Bth, Deth, Grh, LinkNextHeader, Lrh};
#[cfg(feature = "omni-path")]
pub use omni_path::{Opa9b, Opa9bBth, Opa16b, Opa16bBth, OpaFm, OpaL2, OpaL4};
pub use opcode::Opcode;
#[cfg(feature = "omni-path")]
pub use snoop::{OpaDirection, OpaPbc, OpaReceiveType, OpaRhf, OpaSnoop};
pub use tunnel::{
    Erspan, Erspan2, Erspan3, ErspanFrame, Gre, GreProtocol, PortMirror, VXLAN_UDP_PORTS, Vxlan,
};

/// The EtherType of RoCEv1.
pub const ROCE_V1_ETHER_TYPE: u16 = 0x8915;

/// The UDP destination port of RoCEv2.
pub const ROCE_V2_UDP_PORT: u16 = 4791;
