//! Every value that `tools.values.tsv` has for a MAD, against the JSON of its frame.

#[path = "../../codec/tests/opa/members.rs"]
mod members;

use super::frames;
use members::{Member, recorded_bits, structures};
use serde_json::Value;
use std::collections::HashMap;
use std::net::IpAddr;

/// Structures that are not Omni-Path attributes: Intel's name, the layer, and `member=field` pairs.
const OTHERS: &[(&str, &str, &str)] = &[
    (
        "MAD_COMMON",
        "mad",
        "BaseVersion=base_version MgmtClass=mgmt_class ClassVersion=class_version mr=method \
         u.NS.Status=status u.DR.s.Status=status u.DR.s.D=direction u.DR.HopPointer=hop_pointer \
         u.DR.HopCount=hop_count TransactionID=tid AttributeID=attr_id AttributeModifier=attr_mod",
    ),
    (
        "RMPP_HEADER",
        "rmpp",
        "RmppVersion=version RmppType=type RmppFlags.s.RRespTime=resp_time RmppFlags.s.Active=active \
         RmppFlags.s.FirstPkt=first RmppFlags.s.LastPkt=last RmppStatus=status \
         u1.SegmentNum=segment_number u2.PayloadLen=payload_length u2.NewWindowLast=new_window_last",
    ),
    ("SA_HDR", "sa", "SmKey=sm_key AttributeOffset=attr_offset ComponentMask=component_mask"),
    (
        "STL_SMP",
        "opa_smp",
        "M_Key=m_key SmpExt.DirectedRoute.DrSLID=dr_slid SmpExt.DirectedRoute.DrDLID=dr_dlid \
         SmpExt.DirectedRoute.InitPath=initial_path SmpExt.DirectedRoute.RetPath=return_path",
    ),
    (
        "IB_PATH_RECORD",
        "path_record",
        "ServiceID=service_id DGID=dgid SGID=sgid DLID=dlid SLID=slid u1.s.RawTraffic=raw_traffic \
         u1.s.FlowLabel=flow_label u1.s.HopLimit=hop_limit TClass=tclass Reversible=reversible \
         NumbPath=numb_path P_Key=p_key u2.s.SL=sl MtuSelector=mtu_selector Mtu=mtu \
         RateSelector=rate_selector Rate=rate PktLifeTimeSelector=packet_life_time_selector \
         PktLifeTime=packet_life_time Preference=preference",
    ),
    (
        "IB_SERVICE_RECORD",
        "service_record",
        "RID.ServiceID=service_id RID.ServiceGID=service_gid RID.ServiceP_Key=service_p_key \
         ServiceLease=service_lease ServiceKey=service_key ServiceName=service_name \
         ServiceData8[]=service_data8[] ServiceData16[]=service_data16[] \
         ServiceData32[]=service_data32[] ServiceData64[]=service_data64[]",
    ),
];

/// The link headers have tests of their own, and InfiniBand has one field where Intel has two QoS.
const LEFT_OUT: [&str; 7] =
    ["WFR_SnC_HDR", "IB_LRH", "IB_BTH", "IB_DETH", "STL_16B_", "STL_FMH", "u2.s.Qos"];

/// The layer and the members of each structure.
struct Names(HashMap<&'static str, (&'static str, Vec<Member>)>);

impl Names {
    fn new() -> Self {
        let member = |pair: &'static str| {
            let (name, field) = pair.split_once('=').unwrap();
            Member { name, field, embeds: None }
        };
        let others = OTHERS
            .iter()
            .map(|&(name, layer, pairs)| (name, (layer, pairs.split(' ').map(member).collect())));
        Self(
            structures()
                .into_iter()
                .map(|s| (s.name, (s.table.name, s.members)))
                .chain(others)
                .collect(),
        )
    }

    /// Follows a path such as `STL_NODE_RECORD[2].RID.LID` from the object that has its layer.
    fn layer(&self, json: &Value, path: &str) -> Option<Found> {
        let (head, rest) = path.split_once('.').unwrap();
        let (structure, index) = head.split_once('[').unwrap_or((head, "0]"));
        let parent = if structure.starts_with("STL_TRAP_") { &json["opa_notice"] } else { json };
        // A request for ImageInfo is only its first member.
        if structure == "STL_PA_IMAGE_INFO_DATA" && parent.get("opa_image_id").is_some() {
            return self.member(
                &parent["opa_image_id"][0],
                "STL_PA_IMAGE_ID_DATA",
                rest.strip_prefix("imageId.")?,
            );
        }
        let layer = parent.get(self.0[structure].0)?;
        let index: usize = index.trim_end_matches(']').parse().unwrap();
        let object = if layer.is_array() { layer.get(index)? } else { layer };
        if rest.starts_with("STL_") {
            self.layer(object, rest)
        } else {
            self.member(object, structure, rest)
        }
    }

    fn member(&self, object: &Value, structure: &str, path: &str) -> Option<Found> {
        let mut members = self.0[structure].1.iter().filter(|member| !member.field.contains(':'));
        let (member, indices, rest) = members
            .find_map(|member| {
                strip(path, member.name).map(|(indices, rest)| (member, indices, rest))
            })
            .unwrap_or_else(|| panic!("no field stands for {structure}.{path}"));
        let mut pointer = format!("/{}", member.field.replace('.', "/"));
        for index in indices {
            pointer = pointer.replacen("[]", &format!("/{index}"), 1);
        }
        let value = object.pointer(&pointer)?;
        if let Some(embedded) = member.embeds {
            return self.member(value, embedded, &rest[1..]);
        }
        let part = (!rest.is_empty()).then(|| {
            let whole = recorded_bits(structure, &path[..path.len() - rest.len()]).unwrap();
            let part = recorded_bits(structure, path).unwrap();
            Part { whole: whole.len(), shift: whole.end - part.end, bits: part.len() }
        });
        Some(Found { value: value.clone(), part })
    }
}

/// Matches `member` against the start of `path`, and gives the indices that stood for each `[]`.
fn strip<'a>(path: &'a str, member: &str) -> Option<(Vec<&'a str>, &'a str)> {
    let mut pieces = member.trim_end_matches("[*]").split("[]");
    let (mut rest, mut indices) = (path.strip_prefix(pieces.next()?)?, Vec::new());
    for piece in pieces {
        let (index, after) = rest.strip_prefix('[')?.split_once(']')?;
        indices.push(index);
        rest = after.strip_prefix(piece)?;
    }
    (rest.is_empty() || rest.starts_with(['.', '['])).then_some((indices, rest))
}

struct Found {
    value: Value,
    part: Option<Part>,
}

/// Some of a field's bits, such as one flag or half a GID.
struct Part {
    whole: usize,
    shift: usize,
    bits: usize,
}

impl Found {
    fn equals(&self, expected: &str) -> bool {
        if expected.starts_with('"') {
            return self.value == expected.trim_matches('"');
        }
        if let Some(digits) = expected.strip_prefix("hex:") {
            let (bytes, text) =
                (hex::decode(digits).unwrap(), self.value.as_str().unwrap_or_default());
            return match bytes.len() {
                64 => {
                    let mut route: Vec<u8> =
                        text.split(',').map(|port| port.parse().unwrap()).collect();
                    route.resize(64, 0);
                    route == bytes
                }
                _ => {
                    text == digits
                        || number(&self.value, 0) == u128::from_str_radix(digits, 16).unwrap()
                }
            };
        }
        let value = match &self.part {
            Some(Part { whole, shift, bits }) => {
                number(&self.value, *whole).checked_shr(*shift as u32).unwrap_or(0)
                    & ((1 << bits) - 1)
            }
            None => number(&self.value, 0),
        };
        // The only signed member has 32 bits.
        Ok(value)
            == expected
                .parse()
                .or_else(|_| expected.parse().map(|signed: i32| (signed as u32).into()))
    }
}

/// A value as one number. A list shares `bits` among its entries.
fn number(value: &Value, bits: usize) -> u128 {
    match value {
        Value::Array(entries) => {
            entries.iter().fold(0, |all, entry| all << (bits / entries.len()) | number(entry, 0))
        }
        Value::String(text) => match (text.strip_prefix("0x"), text.parse()) {
            (Some(digits), _) => u128::from_str_radix(digits, 16).unwrap(),
            (None, Ok(IpAddr::V4(address))) => address.to_bits().into(),
            (None, Ok(IpAddr::V6(address))) => address.to_bits(),
            (None, Err(_)) => text.parse().unwrap(),
        },
        _ => value.as_u64().unwrap_or_else(|| panic!("{value} is no number")).into(),
    }
}

#[test]
fn json_has_the_values_of_intels_programs() {
    let (names, frames) = (Names::new(), frames());
    let (mut compared, mut wrong) = (0, Vec::new());
    for line in include_str!("../../corpus/omni-path/tools.values.tsv").lines().skip(1) {
        let [frame, path, expected, evidence] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("bad line: {line}");
        };
        if LEFT_OUT.iter().any(|name| path.contains(name)) {
            continue;
        }
        match names.layer(&frames[frame.parse::<usize>().unwrap() - 1], path) {
            Some(found) if found.equals(expected) => compared += 1,
            Some(found) => wrong.push(format!("{line}: found {}", found.value)),
            // The zeros that fill out a request are not shown.
            None if evidence == "request" && is_blank(expected) => {}
            None => wrong.push(format!("{line}: absent")),
        }
    }
    assert!(
        wrong.is_empty(),
        "{} values differ, such as {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(20)]
    );
    println!("{compared} values agree");
    assert!(compared > 8000, "only {compared} values were compared");
}

fn is_blank(expected: &str) -> bool {
    expected.trim_start_matches("hex:").chars().all(|digit| matches!(digit, '0' | '"'))
}
