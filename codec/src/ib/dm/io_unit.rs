//! An I/O unit, its controllers and their services.

use crate::declare::*;
use crate::ib::common::ServiceId;

/// Which slots of an I/O unit hold a controller.
#[deku_layout(bytes = 132)]
pub struct IoUnitInfo {
    /// Rises whenever the list changes.
    pub change_id: u16,
    /// Slots in the list.
    #[layout(summary = "slots")]
    pub max_controllers: u8,
    #[deku(bits = 6)]
    pub reserved_3: u8,
    /// The modifier of the diagnostic attributes is a slot number.
    #[deku(bits = 1)]
    pub diag_device_id: bool,
    /// The unit has an option ROM.
    #[deku(bits = 1)]
    pub option_rom: bool,
    /// State of each slot.
    #[deku(bits = 4)]
    #[layout(index = "slot", first = 1, unused = 0)]
    pub controller_list: [SlotState; 256],
}

codes! {
    /// State of a slot of an I/O unit.
    pub enum SlotState: u8 {
        /// It holds no controller.
        Empty = 0x0,
        /// It holds a controller.
        Installed = 0x1,
        /// The unit has no such slot.
        Absent = 0xf,
    }
}

/// Identity, protocol and limits of an I/O controller.
#[deku_layout(bytes = 128)]
pub struct IoControllerProfile {
    /// GUID of the controller.
    #[layout(summary = "")]
    pub guid: Guid,
    /// The vendor's IEEE OUI.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_id: u32,
    pub reserved_11: u8,
    /// The vendor's number for the device.
    #[layout(hex)]
    pub device_id: u32,
    /// The vendor's version of the device.
    #[layout(hex)]
    pub device_version: u16,
    pub reserved_18: u16,
    /// OUI of the enclosure's vendor.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub subsystem_vendor_id: u32,
    pub reserved_23: u8,
    /// That vendor's number for the enclosure.
    #[layout(hex)]
    pub subsystem_id: u32,
    /// Class of I/O, or 0xffff for a vendor's own.
    #[layout(hex)]
    pub io_class: u16,
    /// Subclass of I/O.
    #[layout(hex)]
    pub io_subclass: u16,
    /// Protocol that the controller speaks.
    #[layout(hex)]
    pub protocol: u16,
    /// Version of that protocol.
    pub protocol_version: u16,
    pub reserved_36: u32,
    /// Depth of the queue for Send messages.
    pub send_message_depth: u16,
    pub reserved_42: u8,
    /// RDMA reads that each channel may have outstanding.
    pub rdma_read_depth: u8,
    /// Longest Send message, in bytes.
    pub send_message_size: u32,
    /// Longest RDMA transfer that the controller starts, in bytes.
    pub rdma_transfer_size: u32,
    /// Operations that the controller uses.
    pub controller_operations_mask: ControllerOperations,
    pub reserved_53: u8,
    /// Services that the controller offers.
    #[layout(summary = "services")]
    pub service_entries: u8,
    pub reserved_55: Bytes<9>,
    /// Name of the controller for people.
    #[layout(summary = "")]
    pub id_string: Text<64>,
}

flags! {
    /// Transport operations that an I/O controller accepts or starts.
    pub struct ControllerOperations: u8 {
        /// Accepts Sends.
        SEND_TO = 0 => "SendTo",
        /// Starts Sends.
        SEND_FROM = 1 => "SendFrom",
        /// Accepts RDMA reads.
        READ_TO = 2 => "ReadTo",
        /// Starts RDMA reads.
        READ_FROM = 3 => "ReadFrom",
        /// Accepts RDMA writes.
        WRITE_TO = 4 => "WriteTo",
        /// Starts RDMA writes.
        WRITE_FROM = 5 => "WriteFrom",
        /// Accepts atomic operations.
        ATOMIC_TO = 6 => "AtomicTo",
        /// Starts atomic operations.
        ATOMIC_FROM = 7 => "AtomicFrom",
    }
}

/// Selects an I/O controller.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct SlotModifier {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Slot of the controller, from 1.
    #[layout(summary = "slot")]
    pub slot: u8,
}

/// Up to four services of an I/O controller.
#[deku_layout(bytes = 192)]
pub struct ServiceEntries {
    /// The services, from the first that the modifier asks for.
    #[layout(summary = "", unused = 0)]
    pub entries: [ServiceEntry; 4],
}

/// A service of an I/O controller.
#[deku_layout(bytes = 48)]
pub struct ServiceEntry {
    /// Name of the service.
    #[layout(summary = "")]
    pub service_name: Text<40>,
    /// ID with which to connect to it.
    pub service_id: ServiceId,
}

/// Selects a range of an I/O controller's services.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct ServiceEntriesModifier {
    pub reserved_0: u8,
    /// Slot of the controller, from 1.
    #[layout(summary = "slot")]
    pub slot: u8,
    /// Last service to return.
    #[layout(summary = "last")]
    pub last_entry: u8,
    /// First service to return, from 0.
    #[layout(summary = "first")]
    pub first_entry: u8,
}
