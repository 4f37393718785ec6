//! The header that every MAD starts with.

use super::Status;
use crate::declare::*;

/// The header that every MAD starts with.
#[deku_layout(bytes = 24, name = "mad", retired(name = "reserved_18", bits = 16))]
pub struct MadHeader {
    /// 1 for InfiniBand's formats, 0x80 for Omni-Path's.
    pub base_version: u8,
    /// Management class.
    pub mgmt_class: MgmtClass,
    /// Version of the class.
    pub class_version: u8,
    /// Operation, with the response bit.
    pub method: Method,
    /// Outcome of the request.
    ///
    /// In a directed-route SMP the top bit is the direction, which
    /// [`Mad::status`](crate::Mad::status) leaves out.
    pub status: Status,
    /// For the class to use.
    ///
    /// A directed-route SMP has its hop pointer and hop count here.
    #[layout(hex)]
    pub class_specific: u16,
    /// Transaction ID, which the response repeats.
    #[layout(hex)]
    pub tid: u64,
    /// Attribute ID.
    #[layout(hex, meaning = Attribute)]
    pub attr_id: u16,
    /// More about the outcome, from agents that have more to say.
    #[layout(hex)]
    pub additional_status: u16,
    /// Attribute modifier, such as a port or block number.
    #[layout(hex)]
    pub attr_mod: u32,
}

codes! {
    /// A management class. Vendor classes are `Other`.
    pub enum MgmtClass: u8, Hex {
        /// Subnet management, routed by LID.
        Subn = 0x01,
        /// Subnet administration.
        SubnAdm = 0x03,
        /// Performance management.
        Perf = 0x04,
        /// Baseboard management.
        Baseboard = 0x05,
        /// Device management.
        DevMgt = 0x06,
        /// Communication management.
        CommMgt = 0x07,
        /// SNMP tunnelling.
        Snmp = 0x08,
        /// Device administration.
        DevAdm = 0x10,
        /// Boot management.
        BootMgt = 0x11,
        /// Boot information service.
        Bis = 0x12,
        /// Congestion control.
        Congestion = 0x21,
        /// Subnet management, along a directed route.
        SubnDirected = 0x81,
    }
}

impl MgmtClass {
    /// Whether this is subnet management, which uses QP0.
    pub fn is_subnet_management(self) -> bool {
        matches!(self, Self::Subn | Self::SubnDirected)
    }

    /// Whether this is in the first vendor range, 0x09 to 0x0f, which has no OUI and no RMPP.
    pub fn is_vendor_without_oui(self) -> bool {
        matches!(self.into(), 0x09..=0x0f_u8)
    }

    /// Whether this is in the second vendor range, 0x30 to 0x4f, which has an OUI and RMPP.
    pub fn is_vendor_with_oui(self) -> bool {
        matches!(self.into(), 0x30..=0x4f_u8)
    }
}

codes! {
    /// What a MAD asks for or answers, the SA's methods included.
    pub enum Method: u8, Hex {
        /// Reads an attribute.
        Get = 0x01,
        /// Writes an attribute.
        Set = 0x02,
        /// Sends a message that needs no response.
        Send = 0x03,
        /// Tells a manager of an event.
        Trap = 0x05,
        /// Forwards an event to a subscriber.
        Report = 0x06,
        /// Answers a Trap.
        TrapRepress = 0x07,
        /// Reads all matching records.
        GetTable = 0x12,
        /// Reads the hops of a path.
        GetTraceTable = 0x13,
        /// Reads records, with a request that may take several segments.
        GetMulti = 0x14,
        /// Removes a record.
        Delete = 0x15,
        /// Answers a Get or a Set.
        GetResp = 0x81,
        /// Answers a Report.
        ReportResp = 0x86,
        /// Answers a GetTable or a GetTraceTable.
        GetTableResp = 0x92,
        /// Answers a GetMulti.
        GetMultiResp = 0x94,
        /// Answers a Delete.
        DeleteResp = 0x95,
    }
}

impl Method {
    const RESPONSE_BIT: u8 = 0x80;

    /// Whether this answers another method.
    #[inline]
    pub fn is_response(self) -> bool {
        u8::from(self) & Self::RESPONSE_BIT != 0 || self == Self::TrapRepress
    }

    /// The method that answers this one, if one does.
    #[inline]
    pub fn response(self) -> Option<Self> {
        match self {
            Self::Send => None,
            _ if self.is_response() => None,
            Self::Set => Some(Self::GetResp),
            Self::Trap => Some(Self::TrapRepress),
            Self::GetTraceTable => Some(Self::GetTableResp),
            _ => Some(self.flipped()),
        }
    }

    /// The method with its response bit inverted, as an RMPP ACK, STOP or ABORT has it.
    #[inline]
    #[must_use]
    pub fn flipped(self) -> Self {
        (u8::from(self) ^ Self::RESPONSE_BIT).into()
    }
}

impl MadHeader {
    /// The base version of InfiniBand and RoCE.
    pub const IB_VERSION: u8 = 1;

    /// The base version of Omni-Path's own formats.
    pub const OPA_VERSION: u8 = 0x80;

    /// The most bytes that one packet of this base version holds.
    pub const fn max_mad_len(base_version: u8) -> usize {
        if base_version == Self::OPA_VERSION { crate::OPA_MAD_LEN } else { crate::MAD_LEN }
    }
}
