//! A port that falls again and again, through many batches of frames.

use mad_codec::ib::smp::PortState;
use mad_fabric::model::Model;
use serde_json::{Value, json};

use super::model::replay_in;
use super::script::{Script, port};

const FALLS: usize = 10_000;

/// With the frame of each fall.
fn flapping() -> (Script, Vec<u64>) {
    let mut script = Script::small();
    let falls = (0..FALLS).map(|_| {
        script.port("0,1", 2, &port(0, PortState::Initialize));
        let frame = script.frame();
        script.port("0,1", 2, &port(0, PortState::Active));
        frame
    });
    let falls = falls.collect();
    (script, falls)
}

/// The count and the frames of the finding.
fn reported(script: &Script, options: &str) -> Option<Value> {
    let report = script.run(format!("report - -T json {options}").trim()).json_lines().remove(0);
    let finding = report["findings"].as_array()?.iter().find(|it| it["kind"] == "port_fell")?;
    Some(json!([finding["count"], finding["targets"][0]["frames"]]))
}

#[test]
fn the_report_counts_each_fall_between_the_smps_that_match() {
    let (script, falls) = flapping();
    assert_eq!(reported(&script, ""), Some(json!([FALLS, falls[..5]])));

    let between = |first: u64, last: u64| {
        reported(&script, &format!("-Y frame.number=={first}||frame.number=={last}"))
    };
    assert_eq!(between(falls[10], falls[1500]), Some(json!([1491, falls[10..15]])));
    assert_eq!(between(falls[10] + 1, falls[1500] - 1), Some(json!([1489, falls[11..16]])));
    assert_eq!(between(falls[1998], falls[1999]), Some(json!([2, falls[1998..2000]])));
    assert_eq!(between(1, 2), None);
}

#[test]
fn each_model_is_kept_only_if_it_is_chosen() {
    let capture = flapping().0.capture();
    let kept = |models| {
        let fabric = replay_in(models, capture.clone());
        let falls =
            fabric.links().map(|links| links.falls.values().map(|it| it.frames.count).sum());
        (fabric.events().len() > 2 * FALLS, falls)
    };
    assert_eq!(kept(&[]), (false, None));
    assert_eq!(kept(&[Model::Links]), (false, Some(FALLS as u64)));
    assert_eq!(kept(&[Model::Events]), (true, None));
}
