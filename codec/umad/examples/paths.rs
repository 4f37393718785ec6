//! Asks the SA for the paths from this port to a LID.
//!
//! ```text
//! cargo run -p mad-umad --example paths -- 3
//! ```

use mad_codec::Query;
use mad_codec::ib::sa::PathRecord;
use mad_umad::{Client, Port};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let dlid = std::env::args().nth(1).ok_or("usage: paths LID")?.parse()?;
    let mut client = Client::open(Port::find(None, None)?)?;

    let query = Query::new().with(PathRecord::SLID, client.port().lid).with(PathRecord::DLID, dlid);
    for PathRecord { slid, dlid, sl, mtu, rate, .. } in client.table(query)? {
        println!("LID {slid} to {dlid}: SL {sl}, MTU {mtu}, {rate}");
    }
    Ok(())
}
