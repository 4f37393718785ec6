//! Which headers follow the base header, and where the data lies.

use crate::header::*;
use crate::ib::cc::CongestionLog;
use crate::layout::{Declared, Layout, Mismatch, Table, View};
use crate::{Attribute, DecodeError, EncodeError, Protocol};

/// An InfiniBand SMP has its data between these bytes.
const SMP_DATA: (usize, usize) = (64, 128);

macro_rules! class_headers {
    ($($(#[$meta:meta])* $variant:ident($header:ty),)*) => {
        /// The header that a class puts after the base header, or after RMPP's.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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

            pub(super) fn encoded_len(&self) -> usize {
                match self {
                    Self::None => 0,
                    $(Self::$variant(_) => <$header>::LEN,)*
                }
            }

            pub(super) fn encode_into(&self, buffer: &mut [u8]) -> Result<(), EncodeError> {
                match self {
                    Self::None => Ok(()),
                    $(Self::$variant(header) => encode_header(header, buffer),)*
                }
            }

            /// The same bytes, by the derive's code and not by deku's.
            pub(super) fn encode_directly(&self, buffer: &mut [u8]) -> Result<(), EncodeError> {
                match self {
                    Self::None => Ok(()),
                    $(Self::$variant(header) => header.encode_into(buffer).map(drop),)*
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
    /// NVIDIA's class 0x09.
    NvLink(NvLinkHeader),
    /// NVIDIA's class 0x0b.
    Sharp(SharpHeader),
    /// NVIDIA's class 0x0c.
    NodeToNode(NodeToNodeHeader),
    /// The second vendor range.
    Vendor(VendorHeader),
}

/// The table of every header that [`MadView::headers`](crate::MadView::headers) can give.
pub fn header_tables() -> impl Iterator<Item = &'static Table> {
    let common = [MadHeader::TABLE, &DIRECTED_BASE_TABLE, RmppHeader::TABLE, &ACK_TABLE];
    common.into_iter().chain(ClassHeader::TABLES.iter().copied())
}

/// Reads a header with deku. The length is checked first, since deku's errors give no position.
pub(super) fn decode_header<H: Declared>(view: View<'_>) -> Result<H, DecodeError> {
    view.check_len()?;
    let refused = Mismatch { layer: H::TABLE.name, what: "deku cannot read it" };
    let (_, header) =
        H::from_bytes((view.room(), 0)).map_err(|_| DecodeError::Mismatch(refused))?;
    Ok(header)
}

/// Writes a header with deku. Its errors name no field, so the direct code is asked for the one that
/// is too wide. If there is none the two disagree, and that is the error.
pub(super) fn encode_header<H: Declared>(header: &H, buffer: &mut [u8]) -> Result<(), EncodeError> {
    if header.to_slice(buffer) == Ok(H::LEN) {
        return Ok(());
    }
    let refused = Mismatch { layer: H::TABLE.name, what: "deku cannot write it" };
    Err(header.encode().err().unwrap_or(EncodeError::Mismatch(refused)))
}

/// The headers that a class has after the base header, and the bytes that its data takes.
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
    pub fn of(protocol: Protocol, class: MgmtClass, attr_id: u16) -> &'static Self {
        use Protocol::*;
        let directed = class == MgmtClass::SubnDirected;
        match protocol {
            Subn if directed => &const { Self::smp(DirectedSmpHeader::TABLE) },
            Subn => &const { Self::smp(SmpHeader::TABLE) },
            OpaSubn if directed => &const { Self::plain(OpaDirectedSmpHeader::TABLE) },
            OpaSubn => &const { Self::plain(OpaSmpHeader::TABLE) },
            SubnAdm | OpaSubnAdm | OpaPerfAdm => &const { Self::rmpp(SaHeader::TABLE) },
            Perf => &const { Self::plain(PmHeader::TABLE) },
            Baseboard => &const { Self::plain(BmHeader::TABLE) },
            DevMgt | DevAdm | Bis => &const { Self::rmpp(DmHeader::TABLE) },
            Snmp => &const { Self::plain(SnmpHeader::TABLE) },
            Congestion if attr_id == CongestionLog::ID => {
                &const { Self::plain(CcLogHeader::TABLE) }
            }
            Congestion => &const { Self::plain(CcHeader::TABLE) },
            Mellanox => &const { Self::plain(MellanoxHeader::TABLE) },
            NvLink => &const { Self::plain(NvLinkHeader::TABLE) },
            Sharp => &const { Self::plain(SharpHeader::TABLE) },
            NodeToNode => &const { Self::plain(NodeToNodeHeader::TABLE) },
            OpenIbPing | OpenIbSysstat | Vendor(..) => &const { Self::rmpp(VendorHeader::TABLE) },
            CommMgt | BootMgt | OpaPerf | Other(_) => &Self::BARE,
        }
    }

    const BARE: Self =
        Self { has_rmpp: false, class_header: None, data_start: MadHeader::LEN, data_limit: None };

    const fn plain(header: &'static Table) -> Self {
        Self { class_header: Some(header), data_start: MadHeader::LEN + header.len, ..Self::BARE }
    }

    const fn rmpp(header: &'static Table) -> Self {
        Self {
            has_rmpp: true,
            data_start: RmppHeader::PAYLOAD_OFFSET + header.len,
            ..Self::plain(header)
        }
    }

    const fn smp(header: &'static Table) -> Self {
        Self { data_start: SMP_DATA.0, data_limit: Some(SMP_DATA.1), ..Self::plain(header) }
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
