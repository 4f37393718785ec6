//! Events, as traps and Reports carry them.

use super::{
    BadBKey, BadCcKey, BadKey, BadMKey, BaseboardEvent, GidChange, LinkStateChange, LocalChange,
    PathChange, PortThreshold, SwitchBadPKey, SystemImageChange,
};
use crate::EncodeError;
use crate::declare::*;
#[cfg(feature = "vendor")]
use crate::ib::nvidia::{MlnxKeyNotice, MlnxNotice, notices};
use crate::layout::Scope;

/// An event, as a trap or a Report gives it. An SMP has no room for the issuer's GID.
#[derive(Clone, Copy, PartialEq, Eq, Hash, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 80, min_bytes = 64)]
pub struct Notice {
    /// Set if the specification defines the event, clear if a vendor does.
    #[deku(bits = 1)]
    pub is_generic: bool,
    /// Severity or kind of the event.
    #[deku(bits = 7)]
    pub r#type: NoticeType,
    /// Kind of sender, or the vendor ID in a vendor's notice.
    #[deku(bits = 24)]
    pub producer_type: ProducerType,
    /// Which event it is, or the device ID in a vendor's notice.
    #[layout(summary = "trap", numbered)]
    pub trap_number: TrapNumber,
    /// Port that raised the notice.
    pub issuer_lid: Lid,
    /// Flips each time that a notice leaves the sender's queue.
    #[deku(bits = 1)]
    pub notice_toggle: bool,
    /// Notices in the sender's queue.
    #[deku(bits = 15)]
    pub notice_count: u16,
    /// Details, laid out according to the class and trap number.
    #[layout(holds = DETAILS)]
    pub data_details: Bytes<54>,
    /// GID of the port that raised the notice.
    pub issuer_gid: Gid,
}

impl Notice {
    /// Its details, if they are an `L`. Each class numbers its traps in its own way, so `protocol` is
    /// that of the MAD that carried the notice.
    ///
    /// ```
    /// use mad_codec::ib::common::{BadMKey, LinkStateChange, Notice, TrapNumber};
    /// use mad_codec::{Lid, Protocol::Subn};
    ///
    /// let trap_number = TrapNumber::LinkStateChanged;
    /// let notice = Notice { is_generic: true, trap_number, ..Notice::default() };
    /// let notice = notice.with_details(Subn, &LinkStateChange { lid: Lid(5) })?;
    ///
    /// assert_eq!(notice.details(Subn), Some(LinkStateChange { lid: Lid(5) }));
    /// assert_eq!(notice.details::<BadMKey>(Subn), None);
    /// # Ok::<(), mad_codec::EncodeError>(())
    /// ```
    pub fn details<L: Layout>(&self, protocol: Protocol) -> Option<L> {
        let scope = Scope { protocol: Some(protocol), ..Scope::default() };
        Self::view(&self.encode().ok()?).within(scope).held()
    }

    /// The same notice, with `details` at the start of its `data_details`.
    ///
    /// # Errors
    /// If they do not encode, or are not what its trap has in `protocol`.
    pub fn with_details<L: Layout>(
        mut self,
        protocol: Protocol,
        details: &L,
    ) -> Result<Self, EncodeError> {
        details.encode_into(&mut self.data_details.0)?;
        self.encode()?;
        self.details::<L>(protocol).map(|_| self).ok_or(not_the_details(L::TABLE))
    }
}

pub(crate) fn not_the_details(found: &Table) -> EncodeError {
    EncodeError::OtherLayout { wanted: "the details of this trap", found: found.title }
}

const DETAILS: Choice = Choice::layouts(
    &[
        GidChange::TABLE,
        PathChange::TABLE,
        LinkStateChange::TABLE,
        PortThreshold::TABLE,
        LocalChange::TABLE,
        SystemImageChange::TABLE,
        BadMKey::TABLE,
        BadKey::TABLE,
        SwitchBadPKey::TABLE,
        BadBKey::TABLE,
        BaseboardEvent::TABLE,
        BadCcKey::TABLE,
        #[cfg(feature = "vendor")]
        MlnxNotice::TABLE,
        #[cfg(feature = "vendor")]
        MlnxKeyNotice::TABLE,
    ],
    |notice| {
        #[cfg(feature = "vendor")]
        if let Some(details) = notices::details_of(notice) {
            return Some(details);
        }
        notice.get(Notice::IS_GENERIC)?.then_some(())?;
        let trap = u16::from(notice.get(Notice::TRAP_NUMBER)?);
        Some(match (notice.protocol()?, trap) {
            (Protocol::Subn | Protocol::SubnAdm, _) => match trap {
                64..=67 => GidChange::TABLE,
                68 | 69 => PathChange::TABLE,
                128 => LinkStateChange::TABLE,
                129..=131 => PortThreshold::TABLE,
                144 => LocalChange::TABLE,
                145 => SystemImageChange::TABLE,
                256 => BadMKey::TABLE,
                257 | 258 => BadKey::TABLE,
                259 => SwitchBadPKey::TABLE,
                _ => return None,
            },
            (Protocol::Baseboard, 259) => BadBKey::TABLE,
            (Protocol::Baseboard, 260) => BaseboardEvent::TABLE,
            (Protocol::Congestion, 0) => BadCcKey::TABLE,
            _ => return None,
        })
    },
);

codes! {
    /// Severity or kind of a notice.
    pub enum NoticeType: u8 {
        /// The sender cannot go on.
        Fatal = 0,
        /// Needs attention.
        Urgent = 1,
        /// A key was wrong.
        Security = 2,
        /// Raised by the subnet manager.
        SubnetManagement = 3,
        /// Needs no action.
        Informational = 4,
        /// The queue holds no notice.
        Empty = 0x7f,
    }
}

codes! {
    /// Kind of node or program that raises a notice.
    pub enum ProducerType: u32 {
        /// A channel adapter.
        Ca = 1 => "CA",
        /// A switch.
        Switch = 2,
        /// A router.
        Router = 3,
        /// A manager, such as the subnet manager.
        ClassManager = 4,
        /// In a subscription, any producer.
        All = 0xff_ffff,
    }
}

codes! {
    /// Number of a generic notice. Each class has its own numbers: these are of subnet and
    /// baseboard management.
    pub enum TrapNumber: u16 {
        /// A port has become reachable.
        GidInService = 64 => "GID in service",
        /// A port is no longer reachable.
        GidOutOfService = 65 => "GID out of service",
        /// A multicast group has been created.
        GroupCreated = 66 => "multicast group created",
        /// A multicast group has been deleted.
        GroupDeleted = 67 => "multicast group deleted",
        /// Paths are no longer valid.
        PathWithdrawn = 68 => "path withdrawn",
        /// Paths have been worked out again.
        PathRecomputed = 69 => "path recomputed",
        /// A link of a switch has gone up or down.
        LinkStateChanged = 128 => "link state changed",
        /// A port has had too many physical errors.
        LinkIntegrity = 129 => "link integrity threshold",
        /// A port has had too many buffer overruns.
        BufferOverrun = 130 => "buffer overrun threshold",
        /// A switch port has had no flow control update in time.
        FlowControlWatchdog = 131 => "flow control watchdog",
        /// A port's capabilities or other local settings have changed.
        LocalChange = 144 => "local change",
        /// A node has a new system image GUID.
        SystemImageChanged = 145 => "system image GUID changed",
        /// An SMP had the wrong M_Key.
        BadMKey = 256 => "bad M_Key",
        /// A packet had the wrong P_Key.
        BadPKey = 257 => "bad P_Key",
        /// A packet had the wrong Q_Key.
        BadQKey = 258 => "bad Q_Key",
        /// A switch port met a wrong P_Key or, in baseboard management, a MAD had the wrong B_Key.
        BadPKeyOrBKey = 259 => "bad P_Key or B_Key",
        /// In baseboard management, an event in a module or chassis.
        BaseboardEvent = 260 => "baseboard event",
        /// In a subscription, every trap.
        All = 0xffff => "all",
    }
}
