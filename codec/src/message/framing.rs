//! Which headers follow the base header, and where the data lies.

use crate::header::*;
use crate::layout::{Declared, Layout, Table, View};
use crate::{DecodeError, EncodeError, Protocol};
use alloc::vec::Vec;

/// The one attribute that moves the data of its class.
const CONGESTION_LOG: u16 = 0x0013;

/// An InfiniBand SMP has its data between these bytes.
const SMP_DATA: (usize, usize) = (64, 128);

macro_rules! class_headers {
    ($($(#[$meta:meta])* $variant:ident($header:ty),)*) => {
        /// The header that a class puts after the base header, or after RMPP's.
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ClassHeader {
            /// The class has none.
            None,
            $($(#[$meta])* $variant($header),)*
        }

        impl ClassHeader {
            const TABLES: &[&Table] = &[$(<$header>::TABLE),*];

            pub(super) fn decode(view: View<'_>) -> Result<Self, DecodeError> {
                $(if view.table() == <$header>::TABLE {
                    return decode_header(view).map(Self::$variant);
                })*
                Ok(Self::None)
            }

            pub(super) fn encode(&self) -> Result<Vec<u8>, EncodeError> {
                match self {
                    Self::None => Ok(Vec::new()),
                    $(Self::$variant(header) => encode_header(header),)*
                }
            }
        }
    };
}

class_headers! {
    /// Subnet management by LID.
    Smp(SmpHeader),
    /// Subnet management along a directed route.
    DirectedSmp(DirectedSmpHeader),
    /// Omni-Path's subnet management by LID.
    OpaSmp(OpaSmpHeader),
    /// Omni-Path's subnet management along a directed route.
    OpaDirectedSmp(OpaDirectedSmpHeader),
    /// Subnet administration, and Omni-Path's performance administration.
    Sa(SaHeader),
    /// Performance management.
    Pm(PmHeader),
    /// Baseboard management.
    Bm(BmHeader),
    /// Device management, device administration and the boot information service.
    Dm(DmHeader),
    /// SNMP tunnelling.
    Snmp(SnmpHeader),
    /// Congestion control.
    Cc(CcHeader),
    /// A congestion log.
    CcLog(CcLogHeader),
    /// Mellanox's class 0x0a.
    Mellanox(MellanoxHeader),
    /// The second vendor range.
    Vendor(VendorHeader),
}

/// The table of every header that [`MadView::headers`](crate::MadView::headers) can give.
pub fn header_tables() -> impl Iterator<Item = &'static Table> {
    let common = [MadHeader::TABLE, &DIRECTED_BASE_TABLE, RmppHeader::TABLE, &ACK_TABLE];
    common.into_iter().chain(ClassHeader::TABLES.iter().copied())
}

/// The headers always go through deku's own code. Its errors name no position, so the direct code
/// supplies those.
pub(super) fn decode_header<H: Declared>(view: View<'_>) -> Result<H, DecodeError> {
    H::from_bytes((view.room(), 0)).map(|(_, header)| header).or_else(|_| view.decode())
}

pub(super) fn encode_header<H: Declared>(header: &H) -> Result<Vec<u8>, EncodeError> {
    header.to_bytes().or_else(|_| header.encode())
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Framing {
    pub has_rmpp: bool,
    pub class_header: Option<&'static Table>,
    pub data_start: usize,
    /// Where the data must end, in a class that has something after it.
    pub data_limit: Option<usize>,
}

impl Framing {
    #[inline]
    pub fn of(protocol: Protocol, class: MgmtClass, attr_id: u16) -> Self {
        use Protocol::*;
        let directed = class == MgmtClass::SubnDirected;
        let (has_rmpp, class_header) = match protocol {
            Subn if directed => (false, Some(DirectedSmpHeader::TABLE)),
            Subn => (false, Some(SmpHeader::TABLE)),
            OpaSubn if directed => (false, Some(OpaDirectedSmpHeader::TABLE)),
            OpaSubn => (false, Some(OpaSmpHeader::TABLE)),
            SubnAdm | OpaSubnAdm | OpaPerfAdm => (true, Some(SaHeader::TABLE)),
            Perf => (false, Some(PmHeader::TABLE)),
            Baseboard => (false, Some(BmHeader::TABLE)),
            DevMgt | DevAdm | Bis => (true, Some(DmHeader::TABLE)),
            Snmp => (false, Some(SnmpHeader::TABLE)),
            Congestion if attr_id == CONGESTION_LOG => (false, Some(CcLogHeader::TABLE)),
            Congestion => (false, Some(CcHeader::TABLE)),
            Mellanox => (false, Some(MellanoxHeader::TABLE)),
            OpenIbPing | OpenIbSysstat | Vendor(..) => (true, Some(VendorHeader::TABLE)),
            CommMgt | BootMgt | OpaPerf | Other(_) => (false, None),
        };
        let mut framing = Self { has_rmpp, class_header, data_start: 0, data_limit: None };
        (framing.data_start, framing.data_limit) = match protocol {
            Subn => (SMP_DATA.0, Some(SMP_DATA.1)),
            _ => (framing.headers_end(), None),
        };
        framing
    }

    #[inline]
    pub fn class_header_start(&self) -> usize {
        if self.has_rmpp { RmppHeader::PAYLOAD_OFFSET } else { MadHeader::LEN }
    }

    #[inline]
    pub fn headers_end(&self) -> usize {
        self.class_header_start() + self.class_header.map_or(0, |table| table.len)
    }
}
