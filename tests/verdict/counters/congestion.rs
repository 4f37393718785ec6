//! How much waiting is too much.

use super::*;

const BILLION: u32 = 1_000_000_000;

/// Two readings of the wait and the data sent, some seconds apart.
fn waiting(mask: Option<u16>, seconds: i64, waits: [u32; 2], sent: [u32; 2]) -> Script {
    let mut script = Script::small();
    mask.into_iter().for_each(|mask| offer(&mut script, SWITCH, mask, 0));
    for (port_xmit_wait, port_xmit_data) in waits.into_iter().zip(sent) {
        script.time += seconds * SECOND;
        script.get(SWITCH, 0, &PortCounters { port_xmit_wait, port_xmit_data, ..symbols(2, 0) });
    }
    script
}

fn outcome(seconds: i64, waits: [u32; 2], sent: [u32; 2]) -> String {
    report(&waiting(Some(XMIT_WAIT), seconds, waits, sent)).outcome("congestion").into()
}

#[test]
fn waiting_is_judged_against_the_data_sent_and_the_time() {
    let script = waiting(Some(XMIT_WAIT), 1, [5, 5 + BILLION], [0, 3 * BILLION]);
    assert_only(&report(&script), "congestion", &["switch[2]"]);
    assert_note(&report(&script), "congestion", "25%");
    assert_eq!(outcome(1, [0, BILLION / 4], [0, 3 * BILLION]), "passed");
    assert_eq!(outcome(60, [0, BILLION / 10], [0, 0]), "failed");
    assert_eq!(outcome(3600, [0, BILLION / 10], [0, 0]), "passed");
    assert_eq!(outcome(0, [0, 50_000], [0, 0]), "passed");
    assert_eq!(outcome(1, [BILLION, BILLION], [0, 0]), "passed");
    assert_eq!(outcome(1, [u32::MAX; 2], [0, 0]), "no_data");
}

#[test]
fn a_data_counter_that_stopped_or_fell_is_no_measure() {
    for sent in [[u32::MAX; 2], [BILLION, 5]] {
        assert_eq!(outcome(60, [0, BILLION], sent), "passed");
        assert_eq!(outcome(1, [0, BILLION], sent), "failed");
    }
}

#[test]
fn the_wide_data_counter_stands_in_for_one_that_stopped() {
    let mut script = Script::small();
    offer(&mut script, SWITCH, XMIT_WAIT, 0);
    for port_xmit_wait in [0, BILLION] {
        script.time += 5 * SECOND;
        let narrow = PortCounters { port_xmit_wait, port_xmit_data: u32::MAX, ..symbols(2, 0) };
        let port_xmit_data = 30 * u64::from(port_xmit_wait);
        script.get(SWITCH, 0, &narrow);
        script.get(SWITCH, 0, &PortCountersExtended { port_xmit_data, ..wide_symbols(2, 0) });
    }
    assert_eq!(report(&script).outcome("congestion"), "passed");
}

#[test]
fn data_that_was_cleared_alone_is_no_measure() {
    let mut script = waiting(Some(XMIT_WAIT), 1, [0, 0], [0, 0]);
    script.get(SWITCH, 0, &PortCounters { port_xmit_data: 5, ..symbols(2, 0) });
    script.time += 60 * SECOND;
    let set = PortCounters { counter_select: CounterSelect::PORT_XMIT_DATA, ..symbols(2, 0) };
    script.set(SWITCH, 0, &set, &set);
    script.get(SWITCH, 0, &PortCounters { port_xmit_wait: BILLION, ..symbols(2, 0) });
    assert_eq!(report(&script).outcome("congestion"), "passed");
}

#[test]
fn a_wait_that_is_not_known_to_be_offered_raises_no_alarm() {
    let unknown = report(&waiting(None, 1, [0, BILLION], [0, 0]));
    assert_eq!(unknown.finding("congestion")["severity"], "note");
    assert_eq!(unknown.outcome("congestion"), "no_data");
    assert_silent(&report(&waiting(Some(!XMIT_WAIT), 1, [0, BILLION], [0, 0])));
}
