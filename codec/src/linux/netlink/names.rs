//! The commands and attributes of `rdma_netlink.h`.

use crate::declare::*;
use core::fmt::{self, Write};

codes! {
    /// What a device message asks for or answers. Linux's names are these after `RDMA_NLDEV_CMD_`.
    #[allow(missing_docs, reason = "the text of each code says what it is")]
    pub enum Command: u16 {
        Get = 1 => "GET",
        Set = 2 => "SET",
        Newlink = 3 => "NEWLINK",
        Dellink = 4 => "DELLINK",
        PortGet = 5 => "PORT_GET",
        SysGet = 6 => "SYS_GET",
        SysSet = 7 => "SYS_SET",
        ResGet = 9 => "RES_GET",
        ResQpGet = 10 => "RES_QP_GET",
        ResCmIdGet = 11 => "RES_CM_ID_GET",
        ResCqGet = 12 => "RES_CQ_GET",
        ResMrGet = 13 => "RES_MR_GET",
        ResPdGet = 14 => "RES_PD_GET",
        GetChardev = 15 => "GET_CHARDEV",
        StatSet = 16 => "STAT_SET",
        StatGet = 17 => "STAT_GET",
        StatDel = 18 => "STAT_DEL",
        ResQpGetRaw = 19 => "RES_QP_GET_RAW",
        ResCqGetRaw = 20 => "RES_CQ_GET_RAW",
        ResMrGetRaw = 21 => "RES_MR_GET_RAW",
        ResCtxGet = 22 => "RES_CTX_GET",
        ResSrqGet = 23 => "RES_SRQ_GET",
        StatGetStatus = 24 => "STAT_GET_STATUS",
        ResSrqGetRaw = 25 => "RES_SRQ_GET_RAW",
        Newdev = 26 => "NEWDEV",
        Deldev = 27 => "DELDEV",
        Monitor = 28 => "MONITOR",
    }
}

/// What an attribute holds. A nest may lack `NLA_F_NESTED`, so only its ID tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Number,
    Hex,
    Signed,
    Text,
    Nested,
    SocketAddress,
    Bytes,
}

/// The type of an attribute. It is shown as its name in lower case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AttributeId(pub u16);

macro_rules! attribute_ids {
    ($($id:literal $name:ident $holds:ident,)*) => {
        impl AttributeId {
            $(#[doc = concat!("Attribute ", $id, ".")] pub const $name: Self = Self($id);)*

            fn known(self) -> Option<(&'static str, Holds)> {
                match self {
                    $(Self::$name => Some((stringify!($name), Holds::$holds)),)*
                    _ => None,
                }
            }
        }
    };
}

attribute_ids! {
    0 PAD Bytes, 1 DEV_INDEX Number, 2 DEV_NAME Text, 3 PORT_INDEX Number, 4 CAP_FLAGS Hex,
    5 FW_VERSION Text, 6 NODE_GUID Hex, 7 SYS_IMAGE_GUID Hex, 8 SUBNET_PREFIX Hex, 9 LID Number,
    10 SM_LID Number, 11 LMC Number, 12 PORT_STATE Number, 13 PORT_PHYS_STATE Number,
    14 DEV_NODE_TYPE Number, 15 RES_SUMMARY Nested, 16 RES_SUMMARY_ENTRY Nested,
    17 RES_SUMMARY_ENTRY_NAME Text, 18 RES_SUMMARY_ENTRY_CURR Number, 19 RES_QP Nested,
    20 RES_QP_ENTRY Nested, 21 RES_LQPN Number, 22 RES_RQPN Number, 23 RES_RQ_PSN Number,
    24 RES_SQ_PSN Number, 25 RES_PATH_MIG_STATE Number, 26 RES_TYPE Number, 27 RES_STATE Number,
    28 RES_PID Number, 29 RES_KERN_NAME Text, 30 RES_CM_ID Nested, 31 RES_CM_ID_ENTRY Nested,
    32 RES_PS Number, 33 RES_SRC_ADDR SocketAddress, 34 RES_DST_ADDR SocketAddress,
    35 RES_CQ Nested, 36 RES_CQ_ENTRY Nested, 37 RES_CQE Number, 38 RES_USECNT Number,
    39 RES_POLL_CTX Number, 40 RES_MR Nested, 41 RES_MR_ENTRY Nested, 42 RES_RKEY Hex,
    43 RES_LKEY Hex, 44 RES_IOVA Hex, 45 RES_MRLEN Number, 46 RES_PD Nested,
    47 RES_PD_ENTRY Nested, 48 RES_LOCAL_DMA_LKEY Hex, 49 RES_UNSAFE_GLOBAL_RKEY Hex,
    50 NDEV_INDEX Number, 51 NDEV_NAME Text, 52 DRIVER Nested, 53 DRIVER_ENTRY Nested,
    54 DRIVER_STRING Text, 55 DRIVER_PRINT_TYPE Number, 56 DRIVER_S32 Signed, 57 DRIVER_U32 Number,
    58 DRIVER_S64 Signed, 59 DRIVER_U64 Number, 60 RES_PDN Number, 61 RES_CQN Number,
    62 RES_MRN Number, 63 RES_CM_IDN Number, 64 RES_CTXN Number, 65 LINK_TYPE Text,
    66 SYS_NETNS_MODE Number, 67 DEV_PROTOCOL Text, 68 NET_NS_FD Number, 69 CHARDEV_TYPE Text,
    70 CHARDEV_NAME Text, 71 CHARDEV_ABI Number, 72 CHARDEV Number, 73 UVERBS_DRIVER_ID Number,
    74 STAT_MODE Number, 75 STAT_RES Number, 76 STAT_AUTO_MODE_MASK Hex, 77 STAT_COUNTER Nested,
    78 STAT_COUNTER_ENTRY Nested, 79 STAT_COUNTER_ID Number, 80 STAT_HWCOUNTERS Nested,
    81 STAT_HWCOUNTER_ENTRY Nested, 82 STAT_HWCOUNTER_ENTRY_NAME Text,
    83 STAT_HWCOUNTER_ENTRY_VALUE Number, 84 DEV_DIM Number, 85 RES_RAW Bytes, 86 RES_CTX Nested,
    87 RES_CTX_ENTRY Nested, 88 RES_SRQ Nested, 89 RES_SRQ_ENTRY Nested, 90 RES_SRQN Number,
    91 MIN_RANGE Number, 92 MAX_RANGE Number, 93 SYS_COPY_ON_FORK Number,
    94 STAT_HWCOUNTER_INDEX Number, 95 STAT_HWCOUNTER_DYNAMIC Number,
    96 SYS_PRIVILEGED_QKEY_MODE Number, 97 DRIVER_DETAILS Number, 98 RES_SUBTYPE Text,
    99 DEV_TYPE Number, 100 PARENT_NAME Text, 101 NAME_ASSIGN_TYPE Number, 102 EVENT_TYPE Number,
    103 SYS_MONITOR_MODE Number, 104 STAT_OPCOUNTER_ENABLED Number,
}

impl AttributeId {
    pub(super) fn holds(self) -> Holds {
        self.known().map_or(Holds::Bytes, |(_, holds)| holds)
    }
}

impl fmt::Display for AttributeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known() {
            Some((name, _)) => name.chars().try_for_each(|c| f.write_char(c.to_ascii_lowercase())),
            None => write!(f, "attribute_{}", self.0),
        }
    }
}
