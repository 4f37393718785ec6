//! NVIDIA's traps. Each is a vendor's [`Notice`], whose details end with the trap's number.

mod access;
mod links;
mod operation;
mod virtual_ports;

pub use access::*;
pub use links::*;
pub use operation::*;
pub use virtual_ports::*;

use crate::declare::*;
use crate::ib::common::Notice;
use crate::layout::View;

const VENDOR_ID: u32 = 0x00_02c9;

/// The layout of a notice's details, if it is NVIDIA's and the input has them.
pub(crate) fn details_of(notice: View<'_>) -> Option<&'static Table> {
    let is_nvidias =
        !notice.get(Notice::IS_GENERIC)? && notice.get(Notice::PRODUCER_TYPE)? == VENDOR_ID.into();
    // A log may give the vendor and the device, and no more.
    notice.get(Notice::DATA_DETAILS).filter(|_| is_nvidias)?;
    Some(match notice.protocol()? {
        Protocol::Mellanox | Protocol::NodeToNode => MlnxKeyNotice::TABLE,
        _ => MlnxNotice::TABLE,
    })
}

/// Details of a trap of NVIDIA's devices or subnet manager.
#[deku_layout(bytes = 54)]
pub struct MlnxNotice {
    /// Details, laid out according to the trap number.
    #[layout(holds = DETAILS)]
    pub details: Bytes<52>,
    /// Which event it is.
    #[layout(summary = "trap", numbered)]
    pub trap_number: MlnxTrap,
}

/// Lists each layout once, with the traps that have it.
macro_rules! details {
    ($($($trap:ident)|+ => $layout:ident,)*) => {
        const DETAILS: Choice = Choice::layouts(&[$($layout::TABLE),*], |notice| {
            match notice.get(MlnxNotice::TRAP_NUMBER)? {
                $($(MlnxTrap::$trap)|+ => Some($layout::TABLE),)*
                _ => None,
            }
        });
    };
}

details! {
    VPortChange => MlnxVPortChange,
    VPortStateChange => MlnxVPortStateChange,
    VPortBadPKey | VPortBadQKey => MlnxVPortBadKey,
    BadSaKey => MlnxBadSaKey,
    ForgedGid => MlnxForgedGid,
    SaRateLimit => MlnxSaRateLimit,
    TooManyGroups | TooManyServices | TooManySubscriptions => MlnxSaQuota,
    ForbiddenManager | ForbiddenManagerSet => MlnxForbiddenManager,
    BadMKeyInAnswer => MlnxBadMKeyInAnswer,
    BadSmKey => MlnxBadSmKey,
    DuplicateNodeGuid => MlnxDuplicateNodeGuid,
    DuplicatePortGuid => MlnxDuplicatePortGuid,
    Reboot => MlnxReboot,
    RouterLidError => MlnxRouterLidError,
    FastRecovery => MlnxFastRecovery,
    BadTopologyFile => MlnxBadTopologyFile,
    Miscabling => MlnxMiscabling,
    DrainChange => MlnxDrainChange,
    ForbiddenPacket => MlnxForbiddenPacket,
    UpgradeState => MlnxUpgradeProgress,
    PortsRecovered => MlnxPortsRecovered,
    LinkFlap => MlnxLinkFlap,
    BadClassKey => MlnxBadClassKey,
    TenantViolation => MlnxTenantViolation,
    RoutingRemoval | RoutingRecovery => MlnxRoutingAction,
    UpgradeIsolation | UpgradeReturn => MlnxUpgradeAction,
}

codes! {
    /// Number of one of NVIDIA's traps.
    pub enum MlnxTrap: u16 {
        /// A virtual port's capabilities or description have changed.
        VPortChange = 1144 => "virtual port changed",
        /// One of a port's virtual ports has gone up or down.
        VPortStateChange = 1146 => "virtual port state changed",
        /// A router's data has changed. The trap has no details.
        RouterChange = 1148 => "router data changed",
        /// A virtual port met a wrong P_Key.
        VPortBadPKey = 1257 => "bad P_Key at a virtual port",
        /// A virtual port met a wrong Q_Key.
        VPortBadQKey = 1258 => "bad Q_Key at a virtual port",
        /// A request to the SA had the wrong key.
        BadSaKey = 1300 => "bad SA_Key",
        /// A request to the SA gave a GID that is not its sender's.
        ForgedGid = 1301 => "forged source GID",
        /// A port asked the SA more often than it may.
        SaRateLimit = 1302 => "too many SA requests",
        /// A port passed its limit of multicast groups.
        TooManyGroups = 1303 => "too many multicast groups",
        /// A port passed its limit of service records.
        TooManyServices = 1304 => "too many services",
        /// A port passed its limit of event subscriptions.
        TooManySubscriptions = 1305 => "too many subscriptions",
        /// A subnet manager runs on a port that may not have one.
        ForbiddenManager = 1306 => "forbidden manager found",
        /// Such a manager sent a Set of SMInfo.
        ForbiddenManagerSet = 1307 => "Set from a forbidden manager",
        /// An answer to the manager had the wrong M_Key.
        BadMKeyInAnswer = 1308 => "bad M_Key in an answer",
        /// Another manager answered with the wrong SM_Key.
        BadSmKey = 1309 => "bad SM_Key",
        /// Two nodes have one GUID.
        DuplicateNodeGuid = 1310 => "duplicate node GUID",
        /// Two ports have one GUID.
        DuplicatePortGuid = 1311 => "duplicate port GUID",
        /// A node has restarted.
        Reboot = 1312 => "node rebooted",
        /// The LIDs for routing between subnets could not be given out.
        RouterLidError = 1313 => "router LIDs not assigned",
        /// A link's errors or stalls have crossed a threshold.
        FastRecovery = 1314 => "fast recovery threshold",
        /// The file of the planned cabling could not be used.
        BadTopologyFile = 1315 => "bad topology file",
        /// A link differs from the planned cabling.
        Miscabling = 1316 => "link not as planned",
        /// Ports have entered or left containment or draining.
        DrainChange = 1317 => "contain and drain state changed",
        /// A port met a packet that is not allowed there.
        ForbiddenPacket = 1318 => "forbidden packet",
        /// An upgrade of a running switch has reached another state.
        UpgradeState = 1319 => "upgrade state changed",
        /// Links of a switch have recovered.
        PortsRecovered = 1320 => "ports recovered",
        /// A link went down and came back.
        LinkFlap = 1321 => "link flapped",
        /// A round of periodic key changes has ended. The trap has no details.
        KeysRenewed = 1322 => "keys renewed",
        /// A congestion control or vendor MAD had the wrong key.
        BadClassKey = 1600 => "bad class key",
        /// A virtual port broke the policy for tenants.
        TenantViolation = 1601 => "tenant violation",
        /// The routing engine has stopped using a node.
        RoutingRemoval = 1605 => "removed from routing",
        /// The routing engine uses it again.
        RoutingRecovery = 1606 => "back in routing",
        /// Traffic avoids a switch while it is upgraded.
        UpgradeIsolation = 1609 => "switch isolated for an upgrade",
        /// The switch carries traffic again.
        UpgradeReturn = 1610 => "switch back from an upgrade",
    }
}

/// Details of a trap of class 0x0a or 0x0c, which have numbers of their own.
#[deku_layout(bytes = 54)]
pub struct MlnxKeyNotice {
    /// Details, laid out according to the trap number.
    #[layout(holds = KEY_DETAILS)]
    pub details: Bytes<52>,
    /// Which event it is.
    #[layout(summary = "trap", numbered)]
    pub trap_number: MlnxKeyTrap,
}

const KEY_DETAILS: Choice = Choice::layouts(&[MlnxBadVendorKey::TABLE], |notice| {
    (notice.get(MlnxKeyNotice::TRAP_NUMBER)? == MlnxKeyTrap::BadKey)
        .then_some(MlnxBadVendorKey::TABLE)
});

codes! {
    /// Number of a trap of class 0x0a or 0x0c.
    pub enum MlnxKeyTrap: u16 {
        /// A MAD had the wrong key.
        BadKey = 0 => "bad key",
        /// In class 0x0c, the keys are set up wrongly.
        KeyMisconfigured = 1 => "keys misconfigured",
    }
}
