//! Notices, and subscriptions to them.

use super::traps::*;
use crate::EncodeError;
use crate::declare::*;
use crate::ib::common::{NoticeType, ProducerType, Subscription, not_the_details};

codes! {
    /// The event that a generic notice reports.
    pub enum OpaTrapNumber: u16 {
        /// A port has joined the fabric.
        GidInService = 64 => "GID in service",
        /// A port has left the fabric.
        GidOutOfService = 65 => "GID out of service",
        /// A multicast group has been created.
        GroupCreated = 66 => "multicast group created",
        /// A multicast group has been deleted.
        GroupDeleted = 67 => "multicast group deleted",
        /// A port of a switch has changed state.
        LinkStateChanged = 128 => "link state changed",
        /// A port has too many link errors.
        LinkIntegrity = 129 => "link integrity threshold",
        /// A port has too many receive buffer overruns.
        BufferOverrun = 130 => "buffer overrun threshold",
        /// A port has had no flow control updates.
        FlowControlWatchdog = 131 => "flow control watchdog",
        /// A port's capabilities, settings or description have changed.
        LocalChange = 144 => "local change",
        /// A node's system image GUID has changed.
        SystemImageChanged = 145 => "system image GUID changed",
        /// An SMP had the wrong M_Key.
        BadMKey = 256 => "bad M_Key",
        /// A packet had the wrong P_Key.
        BadPKey = 257 => "bad P_Key",
        /// A packet had the wrong Q_Key.
        BadQKey = 258 => "bad Q_Key",
        /// A switch's external port refused a P_Key.
        SwitchBadPKey = 259 => "bad P_Key at a switch",
        /// A link of a switch has lost or regained lanes.
        LinkWidthChanged = 2048 => "link width changed",
        /// The costs of paths between switches have changed.
        CostMatrixChanged = 2049 => "cost matrix changed",
        /// In a subscription, every trap.
        All = 0xffff => "all",
    }
}

/// An event, sent as a trap or a report. Data particular to the class may follow it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 96)]
pub struct OpaNotice {
    /// The event is a standard one rather than a vendor's.
    #[deku(bits = 1)]
    pub is_generic: bool,
    /// Severity.
    #[deku(bits = 7)]
    pub notice_type: NoticeType,
    /// Kind of sender, or the vendor's OUI if the notice is not generic.
    #[deku(bits = 24)]
    pub producer_type: ProducerType,
    /// The event, or the device ID if the notice is not generic.
    #[layout(summary = "trap", numbered)]
    pub trap_number: OpaTrapNumber,
    /// Alternates as queued notices are cleared.
    #[deku(bits = 1)]
    pub notice_toggle: bool,
    /// Notices queued at the sender.
    #[deku(bits = 15)]
    pub notice_count: u16,
    /// LID of the port that raised the notice.
    pub issuer_lid: OpaLid,
    /// Reserved.
    pub reserved_12: u32,
    /// GID of the port that raised the notice.
    pub issuer_gid: Gid,
    /// Details, whose layout depends on the trap number.
    #[layout(holds = DETAILS)]
    pub data_details: Bytes<64>,
}

impl OpaNotice {
    /// Its details, if they are an `L`.
    pub fn details<L: Layout>(&self) -> Option<L> {
        Self::view(&self.encode().ok()?).held()
    }

    /// The same notice, with `details` at the start of its `data_details`.
    ///
    /// # Errors
    /// If they do not encode, or are not what its trap has.
    pub fn with_details<L: Layout>(mut self, details: &L) -> Result<Self, EncodeError> {
        details.encode_into(&mut self.data_details.0)?;
        self.encode()?;
        self.details::<L>().map(|_| self).ok_or(not_the_details(L::TABLE))
    }
}

const DETAILS: Choice = Choice::layouts(
    &[
        OpaGidChange::TABLE,
        OpaLinkChange::TABLE,
        OpaPortThreshold::TABLE,
        OpaLocalChange::TABLE,
        OpaSystemImageChange::TABLE,
        OpaBadMKey::TABLE,
        OpaBadKey::TABLE,
        OpaSwitchBadPKey::TABLE,
    ],
    |notice| {
        use OpaTrapNumber::*;
        if !notice.get(OpaNotice::IS_GENERIC)? {
            return None;
        }
        Some(match notice.get(OpaNotice::TRAP_NUMBER)? {
            GidInService | GidOutOfService | GroupCreated | GroupDeleted => OpaGidChange::TABLE,
            LinkStateChanged | LinkWidthChanged => OpaLinkChange::TABLE,
            LinkIntegrity | BufferOverrun | FlowControlWatchdog => OpaPortThreshold::TABLE,
            LocalChange => OpaLocalChange::TABLE,
            SystemImageChanged => OpaSystemImageChange::TABLE,
            BadMKey => OpaBadMKey::TABLE,
            BadPKey | BadQKey => OpaBadKey::TABLE,
            SwitchBadPKey => OpaSwitchBadPKey::TABLE,
            _ => return None,
        })
    },
);

/// A subscription to notices, or its end.
#[deku_layout(bytes = 40)]
pub struct OpaInformInfo {
    /// Port whose notices are wanted, or zero to go by the LID range.
    pub gid: Gid,
    /// Lowest LID whose notices are wanted.
    pub lid_range_begin: OpaLid,
    /// Highest LID whose notices are wanted.
    pub lid_range_end: OpaLid,
    /// 1 for standard notices, 0 for a vendor's.
    pub is_generic: u8,
    /// Whether the subscription begins or ends.
    #[layout(summary = "")]
    pub subscribe: Subscription,
    /// Severity wanted, or 0xffff for all.
    #[layout(hex)]
    pub notice_type: u16,
    pub reserved_28: u16,
    /// Event wanted, or the device ID for a vendor's notices.
    #[layout(summary = "trap", numbered)]
    pub trap_number: OpaTrapNumber,
    /// QP that reports go to.
    #[deku(bits = 24)]
    pub qpn: Qpn,
    #[deku(bits = 3)]
    pub reserved_35: u8,
    /// Longest time that the subscriber takes to answer a report.
    #[deku(bits = 5)]
    pub resp_time_value: Timeout,
    pub reserved_36: u8,
    /// Kind of sender wanted, or the vendor's OUI.
    #[deku(bits = 24)]
    pub producer_type: ProducerType,
}
