//! Packets that were dropped for their M_Key, P_Key or Q_Key.

use mad_codec::ib::common::{BadKey, BadMKey, TrapNumber};
use mad_codec::ib::smp::{PortInfo, PortState};
use mad_codec::{Attribute, Key, Mad, Method};

use super::managers::{deliver, notice, report, trap};
use crate::fabric::script::{Script, port};

const WRONG_KEY: u64 = 0x1122_3344_5566_7788;

/// A Set to beta gets no answer, and the port with LID `issuer` reports one with a wrong key.
fn dropped_set(mut script: Script, place: &str, issuer: u16) -> Script {
    script.ask(place, Mad::set(&port(3, PortState::NoChange)).unwrap());
    let details = BadMKey {
        method: Method::Set,
        attr_id: PortInfo::ID,
        m_key: Key(WRONG_KEY),
        ..BadMKey::default()
    };
    deliver(&mut script, trap(&notice(TrapNumber::BadMKey, issuer, &details)));
    script
}

#[test]
fn a_set_that_trap_256_names_had_a_wrong_m_key() {
    let report = report(&dropped_set(Script::small(), "0,1,2", 3));
    assert_eq!((report.causes(), report.effects()), (vec!["bad_key"], vec!["unanswered"]));
    assert_eq!(report.targets("bad_key"), ["beta"]);
    assert_eq!(report.finding("bad_key")["severity"], "error");
}

#[test]
fn a_lid_is_enough_to_join_the_set_to_its_trap() {
    let report = report(&dropped_set(Script::default(), "lid 3", 3));
    assert_eq!(report.causes()[0], "bad_key");
    assert_eq!(report.finding("bad_key")["severity"], "error");
}

#[test]
fn the_trap_of_another_node_explains_nothing() {
    let report = report(&dropped_set(Script::small(), "0,1,2", 2));
    assert_eq!(report.causes(), ["unanswered", "bad_key"]);
    assert_eq!(report.targets("bad_key"), ["switch"]);
}

#[test]
fn the_key_is_shown_only_on_request() {
    let script = dropped_set(Script::small(), "0,1,2", 3);
    let shows_key = |line| {
        String::from_utf8_lossy(&script.run(line).stdout).contains(&format!("{WRONG_KEY:x}"))
    };
    assert!(!shows_key("report -") && !shows_key("report -T json -"));
    assert!(shows_key("report -K -"));
}

#[test]
fn traps_of_p_keys_and_q_keys_are_violations() {
    for number in [TrapNumber::BadPKey, TrapNumber::BadQKey, TrapNumber::BadPKeyOrBKey] {
        let mut script = Script::small();
        deliver(&mut script, trap(&notice(number, 2, &BadKey::default())));
        let report = report(&script);
        assert_eq!(report.causes(), ["bad_key"]);
        assert_eq!(report.targets("bad_key"), ["switch"]);
    }
}

#[test]
fn only_a_rise_of_a_violation_counter_counts() {
    let outcome = |readings: [u16; 2]| {
        let mut script = Script::small();
        for p_key_violations in readings {
            script.port("lid 3", 1, &PortInfo { p_key_violations, ..port(3, PortState::Active) });
        }
        report(&script).outcome("bad_key").to_owned()
    };
    assert_eq!(outcome([4, 9]), "failed");
    assert_eq!(outcome([4, 4]), "passed");
}
