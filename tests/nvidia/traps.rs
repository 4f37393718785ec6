//! What is shown of a vendor's trap. The bytes are put where the C structure has them.

use mad_codec::ib::common::Notice;
use mad_codec::{Bytes, Lid};

use super::registers::{fields, mad, summary};
use crate::support::maddump_with_input;

const DEVICE: u16 = 54002;

/// A notice from LID 2, whose details start with these bytes.
pub fn nvidia_notice(trap: u16, details: &[u8]) -> Notice {
    let mut bytes = [0; 54];
    bytes[..details.len()].copy_from_slice(details);
    bytes[52..].copy_from_slice(&trap.to_be_bytes());
    Notice {
        producer_type: 0x2c9.into(),
        trap_number: DEVICE.into(),
        issuer_lid: Lid(2),
        data_details: Bytes(bytes),
        ..Notice::default()
    }
}

/// A trap of class `class`, whose data starts at byte `start`.
fn trap(class: u8, start: usize, vendor: &str, number: u16, details: &str) -> String {
    let head = format!("01{vendor}{DEVICE:04x}00020000{details}");
    mad(class, 5, 2, 0, &[(start, &head), (start + 62, &format!("{number:04x}"))])
}

#[test]
fn the_summary_has_the_traps_own_number_and_name() {
    let trap = trap(1, 64, "0002c9", 1314, "00070201");
    assert_eq!(
        summary(&trap),
        "SubnTrap(Notice) vendor-specific trap 1314: fast recovery threshold at port 7 trigger 2 level error"
    );
    let names =
        "notice.trap_number notice.mlnx_notice.trap_number notice.mlnx_notice.fast_recovery.port";
    assert_eq!(fields(&trap, names), "54002 1314 7");
}

#[test]
fn a_number_with_no_name_is_still_the_traps_own() {
    assert_eq!(
        summary(&trap(1, 64, "0002c9", 1999, "")),
        "SubnTrap(Notice) vendor-specific trap 1999"
    );
}

#[test]
fn another_vendors_trap_has_no_number() {
    let trap = trap(1, 64, "00066a", 1314, "00070201");
    assert_eq!(summary(&trap), "SubnTrap(Notice) vendor-specific");
    assert_eq!(fields(&trap, "notice.trap_number notice.mlnx_notice.trap_number"), "54002");
}

#[test]
fn nor_has_one_of_which_a_log_gives_the_vendor_and_device() {
    let log = "Dec 30 04:00:01 000001 [AB12CD34] 0x01 -> log_trap_info: Received Vendor Notice \
               type:1 vend:0x0002C9 dev:4123 from LID:6 TID:0x000000000000000b\n";
    let line = maddump_with_input(["-"], log).ok();
    assert!(line.contains("vendor-specific") && !line.contains("4123"), "{line}");
    assert!(!line.contains("trap 0"), "{line}");
}

#[test]
fn only_the_vendor_classes_have_trap_0() {
    let details = "0009020000170000000000000001";
    for (class, name) in [(0x0a, "Mellanox"), (0x0c, "NodeToNode")] {
        let expected = format!(
            "{name}Trap(Notice) vendor-specific trap 0: bad key from LID 9 Set attribute 0x0017"
        );
        assert_eq!(summary(&trap(class, 32, "0002c9", 0, details)), expected);
    }
    assert_eq!(
        summary(&trap(1, 64, "0002c9", 0, details)),
        "SubnTrap(Notice) vendor-specific trap 0"
    );
}
