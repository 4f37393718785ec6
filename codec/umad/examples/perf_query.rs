//! Reads the counters of some ports of a node, all at once, as perfquery does for one.
//!
//! ```text
//! cargo run -p mad-umad --example perf_query -- 3 1 2 5
//! ```

use mad_codec::ib::pm::PortCounters;
use mad_codec::{Lid, Mad, Method};
use mad_umad::{Client, Port};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let lid: Lid = arguments.next().ok_or("usage: perf_query LID PORT...")?.parse()?;

    let mut client = Client::open(Port::find(None, None)?)?;
    let mut batch = client.batch();
    for port in arguments {
        let select = PortCounters { port_select: port.parse()?, ..PortCounters::default() };
        batch.push(lid, Mad::request(Method::Get, &select)?, port);
    }
    while let Some((port, answer)) = batch.next_answer() {
        match answer.and_then(|response| Ok(response.attribute::<PortCounters>()?)) {
            Ok(counters) => println!(
                "port {port}: {} symbol errors, {} packets sent, {} received",
                counters.symbol_error_counter, counters.port_xmit_pkts, counters.port_rcv_pkts
            ),
            Err(error) => println!("port {port}: {error}"),
        }
    }
    Ok(())
}
