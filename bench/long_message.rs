//! Writes a capture of the longest message that is reassembled, a table of PathRecords, to standard output.

use std::io::{self, Write};

use mad_codec::ib::sa::PathRecord;
use mad_codec::json::MAX_MESSAGE_LEN;
use mad_codec::{Attribute, Layout, Mad, Method, Protocol, rmpp};
use mad_dissect::Timestamp;
use mad_dissect::link::build::{self, Envelope};
use mad_dissect::output::Writer;

fn main() -> anyhow::Result<()> {
    // One record less leaves room for the headers.
    let len = MAX_MESSAGE_LEN - PathRecord::LEN;
    let table = Mad::new(Protocol::SubnAdm, Method::GetTableResp, PathRecord::ID)
        .with_data(Vec::from_iter((0..len).map(|at| (at % 251) as u8)))?;
    let (mut writer, mut buffer) = (Writer::new(io::BufWriter::new(io::stdout())), Vec::new());
    for (micros, mad) in (0..).zip(rmpp::segments(&table.encode()?)?) {
        let time = Timestamp(micros * 1000);
        writer.write(&build::frame(&Envelope::for_mad(&mad), time, &mad, &mut buffer)?)?;
    }
    Ok(writer.finish()?.flush()?)
}
