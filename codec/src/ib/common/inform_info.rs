//! Subscriptions to notices.

use super::{ProducerType, TrapNumber};
use crate::declare::*;

/// Starts or ends a subscription to notices, which then arrive as Reports.
#[deku_layout(bytes = 36)]
pub struct InformInfo {
    /// Port whose notices are wanted, or zero to go by the range of LIDs.
    pub gid: Gid,
    /// First LID whose notices are wanted, or 65535 for all.
    pub lid_range_begin: Lid,
    /// Last LID whose notices are wanted.
    pub lid_range_end: Lid,
    pub reserved_20: u16,
    /// 1 for generic notices, 0 for a vendor's.
    pub is_generic: u8,
    /// Whether the subscription starts or ends.
    #[layout(summary = "")]
    pub subscribe: Subscription,
    /// Type of the notices, or 0xffff for all.
    #[layout(hex)]
    pub r#type: u16,
    /// Trap number, or the device ID for a vendor's notices.
    #[layout(summary = "trap", numbered)]
    pub trap_number: TrapNumber,
    /// Queue pair that receives the Reports.
    #[deku(bits = 24)]
    pub qpn: Qpn,
    #[deku(bits = 3)]
    pub reserved_31: u8,
    /// Longest time that the subscriber takes to answer a Report.
    #[deku(bits = 5)]
    pub resp_time_value: Timeout,
    pub reserved_32: u8,
    /// Kind of sender, or the vendor ID for a vendor's notices.
    #[deku(bits = 24)]
    pub producer_type: ProducerType,
}

codes! {
    /// What an InformInfo asks for.
    pub enum Subscription: u8 {
        /// Stop sending the notices.
        Unsubscribe = 0,
        /// Start sending the notices.
        Subscribe = 1,
    }
}
