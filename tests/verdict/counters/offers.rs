//! Bytes are counters only where ClassPortInfo offers them.

use super::*;

/// Two readings of `value`, which differ, after an offer or none.
fn twice<A: Attribute>(masks: Option<(u16, u32)>, value: impl Fn(u16) -> A) -> Script {
    let mut script = Script::small();
    masks.into_iter().for_each(|(mask, mask2)| offer(&mut script, SWITCH, mask, mask2));
    [111, 777].into_iter().for_each(|count| script.get(SWITCH, 0, &value(count)));
    script
}

fn is_listed(script: &Script) -> bool {
    script.run("-").ok().lines().last().unwrap().contains(" 777")
}

/// In the report and in the listing alike.
#[track_caller]
fn is_read(script: &Script) -> bool {
    let has_risen = report(script).causes() == ["counter_rose"];
    assert_eq!(has_risen, is_listed(script));
    has_risen
}

#[test]
fn optional_error_counters_need_their_bits() {
    let dropped = |qp1_dropped| PortCounters { qp1_dropped, ..symbols(2, 0) };
    assert!(is_read(&twice(Some((QP1_DROPPED, 0)), dropped)));
    assert!(!is_read(&twice(Some((!QP1_DROPPED, EXTENDED_ERRORS)), dropped)));
    assert!(!is_read(&twice(None, dropped)));

    let wide = |count: u16| wide_symbols(2, count.into());
    assert!(is_read(&twice(Some((0, EXTENDED_ERRORS)), wide)));
    assert!(!is_read(&twice(Some((0xffff, 1)), wide)));
    assert!(!is_read(&twice(None, wide)));

    assert!(is_read(&twice(None, |count| symbols(2, count))));
}

#[test]
fn the_listing_has_the_wait_unless_the_agent_denies_it() {
    let wait = |ticks: u16| PortCounters { port_xmit_wait: ticks.into(), ..symbols(2, 0) };
    assert!(is_listed(&twice(Some((XMIT_WAIT, 0)), wait)));
    assert!(is_listed(&twice(None, wait)));
    let denied = twice(Some((!XMIT_WAIT, 0)), wait);
    assert!(!is_listed(&denied));
    assert!(denied.run("- -V").ok().contains("port_xmit_wait: 777"));
}

#[test]
fn an_offer_holds_for_its_own_node_and_also_for_earlier_readings() {
    let with_later_offer = |place| {
        let mut script = twice(None, |count| wide_symbols(2, count.into()));
        offer(&mut script, place, 0, EXTENDED_ERRORS);
        report(&script)
    };
    assert_only(&with_later_offer(SWITCH), "counter_rose", &["switch[2]"]);
    assert_silent(&with_later_offer(BETA));
}
