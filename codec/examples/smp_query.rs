//! Builds the request that `smpquery` would send, and prints every field of the response.
//!
//! ```text
//! cargo run -p mad-codec --example smp_query -- portinfo 0,1,5 2
//! cargo run -p mad-codec --example smp_query -- --opa nodeinfo 7
//! ```
//!
//! A destination with a comma, or `0`, is a directed route, and any other is a LID. A function stands
//! in for `/dev/infiniband/umad0` and the switch behind it.

use mad_codec::ib::smp::{NodeDescription, NodeInfo, NodeType, PortInfo, PortState};
use mad_codec::layout::{Item, Scope, Sensitivity, Value};
use mad_codec::linux::{REGISTER_AGENT2, Registration, UmadHeader, UmadHeaderSize};
use mad_codec::opa::smp::{OpaNodeInfo, OpaPortInfo, OpaPortInfoModifier};
use mad_codec::{Attribute, Guid, Lid, Mad, MadView, Method, OpaLid, Protocol, StatusCode};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: smp_query [--opa] ATTRIBUTE LID|ROUTE [MODIFIER]";
const HEADER_SIZE: UmadHeaderSize = UmadHeaderSize::WithPKeyIndex;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match &arguments[..] {
        ["--opa", rest @ ..] => query(Protocol::OpaSubn, rest),
        rest => query(Protocol::Subn, rest),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn query(protocol: Protocol, arguments: &[&str]) -> Result<()> {
    let (name, destination, modifier) = match *arguments {
        [name, destination] => (name, destination, 0),
        [name, destination, modifier] => (name, destination, modifier.parse()?),
        _ => return Err(USAGE.into()),
    };
    let (request, lid) = request(protocol, name, destination, modifier)?;
    let class = request.header.mgmt_class;

    // Directed routes are a class of their own. The ioctl writes the agent's number into its argument.
    let argument =
        Registration { mgmt_class: class, ..Registration::new(protocol) }.encode_request();
    println!("ioctl {REGISTER_AGENT2:#x} {}", hex::encode(argument));
    let (agent, _) = Registration::decode_request(&argument)?;

    let header = UmadHeader { timeout_ms: 1000, retries: 3, ..UmadHeader::to(agent, lid, class) };
    let written = header.encode(HEADER_SIZE, &request.encode()?);
    println!("write {}", hex::encode(&written));

    let read = device(&written)?;
    let (header, bytes) = UmadHeader::decode(HEADER_SIZE, &read)?;
    if header.status != 0 {
        return Err("no response".into());
    }
    let response = MadView::new(bytes)?;
    response.check_status()?;
    let attribute = response.placed_attribute().ok_or("the attribute has no public layout")?;
    print(attribute.name, attribute, &response.scope())
}

/// The Get, and the LID that it goes to.
fn request(protocol: Protocol, name: &str, destination: &str, modifier: u32) -> Result<(Mad, Lid)> {
    let attribute =
        protocol.attribute_named(name).ok_or(format!("no attribute is named {name}"))?;
    let mut get = Mad::new(protocol, Method::Get, attribute.id).with_tid(1).with_modifier(modifier);
    if (protocol, attribute.id) == (Protocol::OpaSubn, OpaPortInfo::ID) {
        // Omni-Path can ask for several ports at once, so it must say how many.
        let ports =
            OpaPortInfoModifier { count: 1, port: modifier.try_into()?, ..Default::default() };
        get = get.with_modifier_fields(&ports)?;
    }
    if destination == "0" || destination.contains(',') {
        Ok((get.along(destination.parse()?), Lid::PERMISSIVE))
    } else {
        Ok((get, destination.parse()?))
    }
}

/// Prints a line for each number and string in `item`.
fn print(path: &str, item: Item<'_>, scope: &Scope) -> Result<()> {
    let (mut value, mut meaning) = (String::new(), String::new());
    match item.value {
        Value::Struct(view) => {
            let print =
                |field: Item<'_>| print(&format!("{path}.{}", field.name), field, view.scope());
            return view.items().try_for_each(print);
        }
        Value::List(list) => {
            let print = |(index, entry)| print(&format!("{path}[{index}]"), entry, scope);
            return list.iter().enumerate().try_for_each(print);
        }
        _ if item.field.sensitivity == Some(Sensitivity::Key) && !item.value.is_zero() => {
            value.push_str("(hidden)");
        }
        Value::Bytes(format, bytes) => format.write(bytes, &mut value)?,
        Value::Number(number, raw) => {
            number.digits(raw, &mut value)?;
            number.explain(raw, scope, &mut meaning)?;
        }
    }
    // A node's description may hold control characters.
    println!("{}", format!("{path:.<60} {} {meaning}", value.escape_debug()).trim_end());
    Ok(())
}

/// What a `read` would give after this `write`.
fn device(written: &[u8]) -> Result<Vec<u8>> {
    let (header, bytes) = UmadHeader::decode(HEADER_SIZE, written)?;
    let request = Mad::decode(bytes)?;
    let response = request.response();
    let (node_type, node_guid, port_state) = (NodeType::Switch, Guid(0x20_0000), PortState::Active);
    let response = match (request.protocol(), request.header.attr_id) {
        (_, NodeDescription::ID) => {
            response.with_body(&NodeDescription { description: "leaf01".parse()? })?
        }
        (Protocol::Subn, NodeInfo::ID) => response.with_body(&NodeInfo {
            node_type,
            node_guid,
            num_ports: 36,
            ..Default::default()
        })?,
        (Protocol::Subn, PortInfo::ID) => {
            response.with_body(&PortInfo { lid: Lid(7), port_state, ..Default::default() })?
        }
        (Protocol::OpaSubn, OpaNodeInfo::ID) => response.with_body(&OpaNodeInfo {
            node_type,
            node_guid,
            num_ports: 48,
            ..Default::default()
        })?,
        (Protocol::OpaSubn, OpaPortInfo::ID) => {
            response.with_records(&[OpaPortInfo { lid: OpaLid(7), ..Default::default() }])?
        }
        _ => response.with_status(StatusCode::UnsupportedAttribute),
    };
    Ok(header.encode(HEADER_SIZE, &response.encode()?))
}
