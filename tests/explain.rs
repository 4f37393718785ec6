//! `maddump explain` and `maddump fields`.

mod printed;

use crate::support::maddump;

#[test]
fn numbers_from_logs() {
    let questions = [
        "mad.status 0x1c",
        "mad.status 0x801c",
        "mad.status 0x0200",
        "sa.status 0x0200",
        "sa.status 6",
        "cm_rej.reason 8",
        "cm_rej.reason -28",
        "mad.attr_id 0x15",
        "mad.attr_id PathRecord --class sa",
        "mad.attr_mod 0x2300 --attribute SLtoVLMappingTable",
        "mc_member_record.component_mask 0x10083 --expected 0x130c7",
        "port_info.capability_mask 0x05100002",
        "cm_req.service_id 0x01061144",
        "port_info.subnet_timeout 18",
        "rmpp.status 118",
        "mad.method 0x55",
    ];
    let answers = questions.map(|question| {
        format!(
            "$ {question}\n{}",
            maddump(["explain"].into_iter().chain(question.split(' '))).ok()
        )
    });
    insta::assert_snapshot!(answers.concat());
}

#[test]
fn questions_that_cannot_be_answered_say_why() {
    let refusal =
        |question: &str| maddump(["explain"].into_iter().chain(question.split(' '))).fails_with(2);
    assert!(refusal("mad.attr_mod 0x2300").contains("--attribute"));
    assert!(refusal("mad.status 1c").contains("needs 0x"));
    assert!(refusal("mad.status 0x10000").contains("16 bits"));
    assert!(refusal("mad.statu 1").contains("`mad.status`"));
    assert!(refusal("path_record.dgid 1").contains("not a number"));
    assert!(refusal("nothing.component_mask 1").contains("`nothing`"));
}

#[test]
fn the_field_reference_gives_type_position_and_meaning() {
    let text = maddump(["fields", "port_info.port_s*"]).ok();
    assert!(text.starts_with("port_info.port_state  number    32.4:4 "), "{text}");
    let field =
        &maddump(["fields", "-T", "json", "port_info_record.port_info.li?"]).json_lines()[0];
    assert_eq!((field["bit_offset"].as_u64(), field["bits"].as_u64()), (Some(160), Some(16)));
}
