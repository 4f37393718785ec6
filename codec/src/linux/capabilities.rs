//! What the kernel says that a port can do.

use crate::declare::*;
use crate::ib::smp::CapabilityMask;
use crate::{MAD_LEN, OPA_MAD_LEN};

flags! {
    /// The `RDMA_CORE_CAP_*` flags that a driver gives the kernel for each port.
    pub struct CoreCapabilities: u32 {
        /// Sends and receives MADs.
        IB_MAD = 0,
        /// Has the subnet management interface, QP0.
        IB_SMI = 1,
        /// Uses InfiniBand's connection manager.
        IB_CM = 2,
        /// Uses iWARP's connection manager.
        IW_CM = 3,
        /// Uses a subnet administrator.
        IB_SA = 4,
        /// Has Omni-Path's MADs, of up to 2048 bytes.
        OPA_MAD = 5,
        /// Has native InfiniBand addresses.
        AF_IB = 12,
        /// Address handles hold Ethernet addresses.
        ETH_AH = 13,
        /// Address handles hold Omni-Path's 32-bit LIDs.
        OPA_AH = 14,
        /// Every packet needs a GRH.
        IB_GRH_REQUIRED = 15,
        /// Speaks InfiniBand.
        PROT_IB = 20,
        /// Speaks RoCEv1.
        PROT_ROCE = 21,
        /// Speaks iWARP.
        PROT_IWARP = 22,
        /// Speaks RoCEv2.
        PROT_ROCE_UDP_ENCAP = 23,
        /// Sends raw Ethernet packets.
        PROT_RAW_PACKET = 24,
        /// Speaks usNIC.
        PROT_USNIC = 25,
    }
}

impl CoreCapabilities {
    /// An InfiniBand port.
    pub const INFINIBAND: Self =
        Self(Self::CM_MADS | Self::PROT_IB.0 | Self::IB_SMI.0 | Self::IB_SA.0);

    /// An Omni-Path port.
    pub const OMNI_PATH: Self = Self(Self::INFINIBAND.0 | Self::OPA_MAD.0);

    /// A RoCEv1 port.
    pub const ROCE_V1: Self = Self(Self::CM_MADS | Self::PROT_ROCE.0 | Self::ETH_AH.0);

    /// A RoCEv2 port.
    pub const ROCE_V2: Self = Self(Self::CM_MADS | Self::PROT_ROCE_UDP_ENCAP.0 | Self::ETH_AH.0);

    /// An iWARP port.
    pub const IWARP: Self = Self(Self::PROT_IWARP.0 | Self::IW_CM.0);

    const CM_MADS: u32 = Self::IB_MAD.0 | Self::IB_CM.0 | Self::AF_IB.0;

    /// The most bytes that one MAD on the port has, or 0 if it has no MADs.
    pub const fn max_mad_len(self) -> usize {
        match (self.contains(Self::IB_MAD), self.contains(Self::OPA_MAD)) {
            (false, _) => 0,
            (true, false) => MAD_LEN,
            (true, true) => OPA_MAD_LEN,
        }
    }
}

flags! {
    /// The `port_cap_flags` of `ibv_query_port`. They are the wire's [`CapabilityMask`] but for
    /// bit 26, where the kernel puts a flag of its own.
    pub struct VerbsPortCapabilities: u32 {
        /// `IBV_PORT_SM`.
        SM = 1,
        /// `IBV_PORT_NOTICE_SUP`.
        NOTICE_SUP = 2,
        /// `IBV_PORT_TRAP_SUP`.
        TRAP_SUP = 3,
        /// `IBV_PORT_OPT_IPD_SUP`.
        OPT_IPD_SUP = 4,
        /// `IBV_PORT_AUTO_MIGR_SUP`.
        AUTO_MIGR_SUP = 5,
        /// `IBV_PORT_SL_MAP_SUP`.
        SL_MAP_SUP = 6,
        /// `IBV_PORT_MKEY_NVRAM`.
        MKEY_NVRAM = 7,
        /// `IBV_PORT_PKEY_NVRAM`.
        PKEY_NVRAM = 8,
        /// `IBV_PORT_LED_INFO_SUP`.
        LED_INFO_SUP = 9,
        /// `IB_UVERBS_PCF_SM_DISABLED`.
        SM_DISABLED = 10,
        /// `IBV_PORT_SYS_IMAGE_GUID_SUP`.
        SYS_IMAGE_GUID_SUP = 11,
        /// `IBV_PORT_PKEY_SW_EXT_PORT_TRAP_SUP`.
        PKEY_SW_EXT_PORT_TRAP_SUP = 12,
        /// `IBV_PORT_EXTENDED_SPEEDS_SUP`.
        EXTENDED_SPEEDS_SUP = 14,
        /// `IBV_PORT_CAP_MASK2_SUP`.
        CAP_MASK2_SUP = 15,
        /// `IBV_PORT_CM_SUP`.
        CM_SUP = 16,
        /// `IBV_PORT_SNMP_TUNNEL_SUP`.
        SNMP_TUNNEL_SUP = 17,
        /// `IBV_PORT_REINIT_SUP`.
        REINIT_SUP = 18,
        /// `IBV_PORT_DEVICE_MGMT_SUP`.
        DEVICE_MGMT_SUP = 19,
        /// `IBV_PORT_VENDOR_CLASS_SUP`.
        VENDOR_CLASS_SUP = 20,
        /// `IBV_PORT_DR_NOTICE_SUP`.
        DR_NOTICE_SUP = 21,
        /// `IBV_PORT_CAP_MASK_NOTICE_SUP`.
        CAP_MASK_NOTICE_SUP = 22,
        /// `IBV_PORT_BOOT_MGMT_SUP`.
        BOOT_MGMT_SUP = 23,
        /// `IBV_PORT_LINK_LATENCY_SUP`.
        LINK_LATENCY_SUP = 24,
        /// `IBV_PORT_CLIENT_REG_SUP`.
        CLIENT_REG_SUP = 25,
        /// `IBV_PORT_IP_BASED_GIDS`.
        IP_BASED_GIDS = 26,
        /// `IB_UVERBS_PCF_LINK_SPEED_WIDTH_TABLE_SUP`.
        LINK_SPEED_WIDTH_TABLE_SUP = 27,
        /// `IB_UVERBS_PCF_VENDOR_SPECIFIC_MADS_TABLE_SUP`.
        VENDOR_SPECIFIC_MADS_TABLE_SUP = 28,
        /// `IB_UVERBS_PCF_MCAST_PKEY_TRAP_SUPPRESSION_SUP`.
        MCAST_PKEY_TRAP_SUPPRESSION_SUP = 29,
        /// `IB_UVERBS_PCF_MCAST_FDB_TOP_SUP`.
        MCAST_FDB_TOP_SUP = 30,
        /// `IB_UVERBS_PCF_HIERARCHY_INFO_SUP`.
        HIERARCHY_INFO_SUP = 31,
    }
}

impl VerbsPortCapabilities {
    /// The flags that verbs has in common with `mask`.
    pub const fn from_wire(mask: CapabilityMask) -> Self {
        Self(mask.0 & !Self::IP_BASED_GIDS.0)
    }

    /// The flags that the wire has in common with these.
    pub const fn to_wire(self) -> CapabilityMask {
        CapabilityMask(self.0 & !Self::IP_BASED_GIDS.0)
    }
}
