//! A subnet administrator that answers PathRecord queries from a table of its own. It takes the place
//! of the subnet manager, so run it on a simulator, at the host whose manager has ended.
//!
//! ```text
//! ibsim-run target/debug/examples/sa_responder
//! ```

use std::time::Duration;

use mad_codec::ib::common::{ClassPortInfo, Mtu};
use mad_codec::ib::sa::{PathRecord, Selector};
use mad_codec::{Attribute, Lid, Mad, MadView, Method, Protocol, Query, SaStatus, StatusCode};
use mad_umad::{Port, Server};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let port = Port::find(None, None)?;
    let paths: Vec<_> = (1..=25).flat_map(|from| (1..=25).map(move |to| path(from, to))).collect();

    // The claim raises a trap, and ibsim crashes a program that has no agent for what it is sent.
    let _traps = Server::open(port.clone(), Protocol::Subn, [Method::Trap])?;
    let mut server = Server::open(port, Protocol::SubnAdm, [Method::Get, Method::GetTable])?;
    let _claim = server.port().claim_as_manager()?;
    println!("answering at LID {}", server.port().lid);
    while let Some(request) = server.receive(Duration::MAX)? {
        server.reply(&request, &answer(&request.mad, &paths)?)?;
    }
    Ok(())
}

fn path(from: u16, to: u16) -> PathRecord {
    PathRecord {
        slid: Lid(from),
        dlid: Lid(to),
        mtu_selector: Selector::Exactly,
        mtu: if to.is_multiple_of(2) { Mtu::Bytes4096 } else { Mtu::Bytes1024 },
        ..PathRecord::default()
    }
}

fn answer(request: &Mad, paths: &[PathRecord]) -> Result<Mad> {
    let response = request.response();
    // saquery asks this first.
    if request.header.attr_id == ClassPortInfo::ID {
        return Ok(response);
    }
    let Ok(query) = Query::<PathRecord>::from_request(&MadView::new(&request.encode()?)?) else {
        return Ok(response.with_status(StatusCode::UnsupportedAttribute));
    };
    let matching: Vec<_> = paths.iter().filter(|path| query.matches(path)).copied().collect();
    Ok(match (request.header.method, &matching[..]) {
        (Method::GetTable, table) => response.with_records(table)?,
        (_, [path]) => response.with_body(path)?,
        (_, []) => response.with_status(SaStatus::NoRecords),
        _ => response.with_status(SaStatus::TooManyRecords),
    })
}
