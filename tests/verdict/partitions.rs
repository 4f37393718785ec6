//! P_Keys that a switch port keeps from its host.

use mad_codec::PKey;
use mad_codec::ib::smp::{PKeyTable, PortInfo, PortState};

use super::Report;
use crate::fabric::fat_tree::*;
use crate::fabric::script::{SECOND, Script, port};

/// The port of `s1` that `h5` is on, as a modifier has it.
const PORT: u32 = 2 << 16;

pub fn keys(first: &[u16]) -> PKeyTable {
    PKeyTable { p_keys: std::array::from_fn(|at| PKey(first.get(at).copied().unwrap_or(0))) }
}

fn with(of_host: &[u16], of_switch: &[&[u16]], is_enforced: bool) -> Script {
    let mut script = discovery();
    let info =
        PortInfo { partition_enforcement_inbound: is_enforced, ..port(0, PortState::Active) };
    script.port(&place(1), 2, &info);
    script.get(&host_place(5), 0, &keys(of_host));
    (PORT..).zip(of_switch).for_each(|(block, first)| script.get(&place(1), block, &keys(first)));
    script
}

fn outcome(script: &Script) -> String {
    Report::of(script.capture()).outcome("partition_mismatch").into()
}

#[test]
fn a_key_that_an_enforcing_port_lacks_names_both_ends() {
    let report = Report::of(with(&[0xffff, 0x8010], &[&[0xffff], &[]], true).capture());
    assert_eq!(report.causes(), ["partition_mismatch"]);
    assert_eq!(report.targets("partition_mismatch"), ["h5[1]", "s1[2]"]);
    assert_eq!(outcome(&with(&[0xffff, 0x8010], &[&[0xffff], &[]], false)), "passed");
}

#[test]
fn a_key_may_be_in_any_block_and_a_full_one_covers_a_limited_one() {
    assert_eq!(outcome(&with(&[0x8010], &[&[0xffff], &[0, 0x8010]], true)), "passed");
    assert_eq!(outcome(&with(&[0x0010, 0x8000], &[&[0x8010], &[]], true)), "passed");
    assert_eq!(outcome(&with(&[0x8010], &[&[0x0010], &[]], true)), "failed");
}

#[test]
fn tables_that_are_partly_known_or_being_rewritten_give_no_data() {
    assert_eq!(outcome(&with(&[0x8010], &[&[0xffff]], true)), "no_data");

    let sound = with(&[0xffff], &[&[0xffff], &[]], true);
    let mut read_much_later = sound.clone();
    read_much_later.time += 60 * SECOND;
    read_much_later.get(&host_place(5), 0, &keys(&[0x8010]));
    assert_eq!(outcome(&read_much_later), "no_data");

    let mut in_a_sweep = sound;
    in_a_sweep.set(&host_place(5), 0, &keys(&[0x8010]), &keys(&[0x8010]));
    assert_eq!(outcome(&in_a_sweep), "no_data");
    in_a_sweep.routes(&place(0), &sound_table(0));
    assert_eq!(outcome(&in_a_sweep), "failed");
}
