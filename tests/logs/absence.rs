//! What a log does not say is in no output.

use serde_json::json;

use super::*;

const LINE: &str =
    "ERR 3113: MAD completed in error (IB_TIMEOUT): SubnSet(PortInfo), attr_mod 0x0, TID 0x3002\n";

#[test]
fn json_has_only_the_fields_that_are_given() {
    let mut packet = packets(LINE).remove(0);
    packet.as_object_mut().unwrap().remove("info");
    let expected = json!({
        "frame": {"number": 1},
        "mad": {"method": 2, "tid": "0x0000000000003002", "attr_id": 21, "attr_mod": 0},
        "modifier": packet["modifier"],
        "txn": {"role": "request", "first_frame": 1},
        "log": {"line": 1, "event": "unanswered", "code": "3113"},
    });
    assert_eq!(packet, expected);
    assert_eq!(packet["modifier"]["port"], 0);
    assert_eq!(Report::of(LINE).0["unanswered"][0]["sends"], Value::Null);
}

#[test]
fn no_other_field_has_a_value_under_any_name() {
    let own = crate::SCHEMA.distinct().into_iter().map(|field| field.name.to_string());
    let names = own.chain(mad_dissect::fields::tshark_names().map(|name| name.to_string()));
    let names = Vec::from_iter(
        names.filter(|name| !["txn.response_frame", "txn.unanswered"].contains(&&**name)),
    );
    let mut args = vec!["-Tfields".to_owned(), "-".into()];
    args.extend(names.iter().map(|name| format!("-e{name}")));
    let row = maddump_with_input(args, LINE).ok();
    let present = names
        .iter()
        .zip(row.trim_end_matches('\n').split('\t'))
        .filter(|(_, value)| !value.is_empty());
    let is_told = |name: &&String| {
        let ends = [
            "method",
            "tid",
            "transactionid",
            "attr_id",
            "attributeid",
            "attr_mod",
            "attributemodifier",
            "number",
            "No.",
            "nfo",
        ];
        ["log", "txn", "modifier"].iter().any(|start| name.starts_with(start))
            || ends.iter().any(|end| name.ends_with(end))
            || ["frame", "mad", "infiniband", "infiniband.mad"].contains(&name.as_str())
    };
    let (told, others): (Vec<_>, Vec<_>) = present.map(|(name, _)| name).partition(is_told);
    assert!(told.len() > 10 && others.is_empty(), "{others:?}");
}

#[test]
fn the_tree_the_hex_and_filters_agree() {
    let tree = maddump_with_input(["-V", "-"], LINE).ok();
    assert!(
        tree.contains("mad.tid") && !tree.contains("status") && !tree.contains("port_info."),
        "{tree}"
    );
    let hex = maddump_with_input(["-x", "-"], LINE).ok();
    assert!(hex.contains("?? ?? ?? 02 ?? ?? ?? ??   00 00 00 00 00 00 30 02"), "{hex}");
    for (filter, matches) in
        [("mad.status == 0", 0), ("smp", 0), ("port_info", 0), ("mad.attr_mod == 0", 1)]
    {
        assert_eq!(
            maddump_with_input(["-Y", filter, "-"], LINE).ok().lines().count(),
            matches,
            "{filter}"
        );
    }
}

#[test]
fn a_request_and_its_response_in_one_line_have_no_latency() {
    assert_eq!(rows(sample("opensm-errors.log"), "txn.request_frame txn.latency")[5], "5|");
    assert_eq!(
        rows(sample("opensm-sa-dump.log"), "txn.request_frame txn.latency")[1],
        "1|0.000139000"
    );
}

#[test]
fn encode_says_that_it_makes_up_the_rest() {
    let json = maddump(["-T", "json", "corpus/logs/opensm-sa-dump.log"]).stdout;
    let run = maddump_with_input(["encode", "-w", "-"], json);
    assert!(
        run.status == Some(0) && run.stderr.contains("what the log did not give"),
        "{}",
        run.stderr
    );
}
