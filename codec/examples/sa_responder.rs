//! A subnet administrator that answers PathRecord queries and runs RMPP itself, and a client that asks
//! it over a link that loses a packet.
//!
//! ```text
//! cargo run -p mad-codec --example sa_responder
//! ```

use mad_codec::ib::common::Mtu;
use mad_codec::ib::sa::{PathRecord, Selector};
use mad_codec::linux::{Delivery, Registration};
use mad_codec::rmpp::{Receiver, Sender};
use mad_codec::{Lid, Mad, MadView, Method, Protocol, Query, SaStatus, StatusCode};
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let paths: Vec<_> = (2..=25).map(path_to).collect();
    let large_mtu = Query::new()
        .with(PathRecord::SLID, Lid(1))
        .with(PathRecord::MTU_SELECTOR, Selector::GreaterThan)
        .with(PathRecord::MTU, Mtu::Bytes2048);
    let unknown_lid = Query::new().with(PathRecord::DLID, Lid(99));
    let agent = Registration::new(Protocol::SubnAdm)
        .with_methods([Method::Get, Method::GetTable])
        .with_user_rmpp();

    for (tid, query, method) in [(1, large_mtu, Method::GetTable), (2, unknown_lid, Method::Get)] {
        let request = query.request(method)?.with_tid(tid).encode()?;
        let request = MadView::new(&request)?;
        if agent.delivery(&request) != Delivery::Delivered {
            continue;
        }
        println!("{method}");
        let response = answer(&request, &paths)?;
        let received =
            if response.uses_rmpp() { transfer(&response)? } else { response.encode()? };

        let received = MadView::new(&received)?;
        if let Err(error) = received.check_status() {
            println!("  {error}");
            continue;
        }
        for path in received.records::<PathRecord>()? {
            println!("  LID {} to {}, MTU {}", path.slid, path.dlid, path.mtu);
        }
    }
    Ok(())
}

fn path_to(lid: u16) -> PathRecord {
    let mtu = if lid.is_multiple_of(2) { Mtu::Bytes4096 } else { Mtu::Bytes2048 };
    let mtu_selector = Selector::Exactly;
    PathRecord { slid: Lid(1), dlid: Lid(lid), mtu_selector, mtu, ..PathRecord::default() }
}

fn answer(request: &MadView<'_>, paths: &[PathRecord]) -> Result<Mad> {
    let response = Mad::decode(request.bytes())?.response();
    let Ok(query) = Query::<PathRecord>::from_request(request) else {
        return Ok(response.with_status(StatusCode::UnsupportedAttribute));
    };
    let matching: Vec<_> = paths.iter().filter(|path| query.matches(path)).cloned().collect();
    Ok(match (request.method(), &matching[..]) {
        (Method::GetTable, table) => response.with_records(table)?,
        (Method::Get, [path]) => response.with_body(path)?,
        (Method::Get, []) => response.with_status(SaStatus::NoRecords),
        (Method::Get, _) => response.with_status(SaStatus::TooManyRecords),
        _ => response.with_status(StatusCode::UnsupportedMethod),
    })
}

/// Carries `response` to the client, and returns the message that arrives.
fn transfer(response: &Mad) -> Result<Vec<u8>> {
    let (mut server, mut client) = (Sender::new(response.encode()?)?, Receiver::new());
    let (mut now, mut sent) = (Duration::ZERO, 0);
    loop {
        if let Some(segment) = server.transmit(now) {
            sent += 1;
            let is_lost = sent == 3;
            log(now, &segment, if is_lost { ", lost" } else { "" });
            if !is_lost {
                client.handle(&segment);
            }
        } else if let Some(ack) = client.transmit(now) {
            log(now, &ack, "");
            server.handle(&ack);
        } else if let Some(deadline) = server.deadline() {
            // A real program waits for a packet until then.
            now = deadline;
        } else {
            server.outcome().transpose()?;
            return client.into_message().ok_or("the table did not arrive".into());
        }
    }
}

fn log(now: Duration, packet: &[u8], fate: &str) {
    if let Some(rmpp) = MadView::lenient(packet).rmpp() {
        println!("  {}s {} {}{fate}", now.as_secs(), rmpp.r#type, rmpp.segment_number);
    }
}
