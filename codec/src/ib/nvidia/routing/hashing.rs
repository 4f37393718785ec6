//! Hash-based forwarding (HBF), where a hash of a packet's headers picks the port from its group.

use crate::declare::*;

/// How a switch hashes packets.
#[deku_layout(bytes = 54)]
pub struct MlnxHbfConfig {
    /// The hash function.
    #[deku(bits = 4)]
    #[layout(summary = "type")]
    pub hash_type: u8,
    #[deku(bits = 2)]
    pub reserved_0: u8,
    /// Where the seed comes from.
    #[deku(bits = 2)]
    #[layout(summary = "seed")]
    pub seed_type: MlnxSeedType,
    pub reserved_1: Bytes<7>,
    /// The seed, unless it is random.
    #[layout(hex)]
    pub seed: u32,
    /// Header fields that are hashed.
    #[layout(summary = "fields")]
    pub fields_enable: MlnxHashFields,
    pub reserved_20: Bytes<34>,
}

codes! {
    /// Where the seed of a hash comes from.
    pub enum MlnxSeedType: u8 {
        /// The manager gives it.
        Configured = 0 => "configured",
        /// It is random.
        Random = 1 => "random",
    }
}

flags! {
    /// Header fields that can be hashed. Only these three bits are public.
    pub struct MlnxHashFields: u64 {
        /// The destination queue pair.
        BTH_DEST_QP = 20,
        /// The source queue pair of a dynamic connection.
        DCETH_SRC_QP = 22,
        /// The ISID of a dynamic connection.
        DCETH_ISID = 23,
    }
}

/// The weights of subgroups in hash-based forwarding, for 16 groups.
#[deku_layout(bytes = 64)]
pub struct MlnxWhbfConfig {
    /// The weights of each group in the block.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub groups: [MlnxHbfWeights; 16],
}

/// The weights of one group's subgroups.
#[deku_layout(bytes = 4)]
pub struct MlnxHbfWeights {
    pub reserved_0: u8,
    /// Weight of subgroup 0.
    #[layout(summary = "weights")]
    pub sub_group_0: u8,
    /// Weight of subgroup 1.
    #[layout(summary = "")]
    pub sub_group_1: u8,
    /// Weight of subgroup 2.
    #[layout(summary = "")]
    pub sub_group_2: u8,
}

/// How a switch hashes NVLink packets.
#[deku_layout(bytes = 28)]
pub struct MlnxNvlHbfConfig {
    /// The hash function.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    pub hash_type: MlnxNvlHashType,
    #[deku(bits = 4)]
    pub reserved_0: u8,
    pub reserved_1: Bytes<10>,
    /// For a packed hash, the run of bits that it takes.
    #[layout(hex)]
    pub packet_hash_mask: u8,
    pub reserved_12: u32,
    /// For a CRC, its seed.
    #[layout(hex)]
    pub seed: u32,
    /// For a CRC, a bit for each header field that it covers.
    #[layout(hex)]
    pub fields_enable: u64,
}

codes! {
    /// Hash functions for NVLink.
    pub enum MlnxNvlHashType: u8 {
        /// A CRC of header fields.
        Crc = 0 => "CRC",
        /// The bits that a mask selects.
        Packed = 1 => "packed",
    }
}
