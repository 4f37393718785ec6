//! Makes the captures in this folder: `cargo run --example synthetic-corpus`.

mod layouts;
#[path = "../../fuzz/src/tables.rs"]
mod tables;

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use mad_codec::ib::sa::PathRecord;
use mad_codec::linux::DriverId;
use mad_codec::linux::netlink::{Attribute, AttributeId, Command, Flags, Message, Value};
use mad_codec::rmpp::{Receiver, Sender};
use mad_codec::{Gid, Guid, Lid, Mad, Method, Protocol};
use mad_dissect::link::Address;
use mad_dissect::link::build::{self, Envelope, Framing, GlobalRoute};
use mad_dissect::output::Writer;
use mad_dissect::source::{self, Frames};
use mad_dissect::{Frame, LinkType, Timestamp};

/// A frame's link type and bytes.
type Record = (LinkType, Vec<u8>);

fn main() -> Result<()> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
    let mut search = layouts::Search::default();
    for folder in fs::read_dir(&corpus)?.flatten().filter(|it| it.file_name() != "synthetic") {
        for file in fs::read_dir(folder.path()).into_iter().flatten() {
            let Ok(mut reader) = source::open(&Default::default(), file?.path()).map(Frames::new)
            else {
                continue;
            };
            while let Ok(Some(frame)) = reader.next_frame() {
                search.learn_frame(&frame);
            }
        }
    }
    let captures = [
        ("layouts", framed(search.missing_layouts()?)?),
        ("rmpp", framed(transfers()?)?),
        ("framings", framings()?),
        ("netlink", vec![netlink()?]),
    ];
    for (name, records) in captures {
        let mut writer =
            Writer::new(File::create(corpus.join(format!("synthetic/{name}.pcapng")))?);
        for (number, (link_type, data)) in (1..).zip(&records) {
            let (link_type, original_len) = (*link_type, data.len() as u32);
            let frame = Frame {
                number,
                time: time_of(number),
                link_type,
                original_len,
                data,
                evidence: Default::default(),
            };
            search.learn_frame(&frame);
            writer.write(&frame)?;
        }
        writer.finish()?;
        println!("{name}: {} frames", records.len());
    }
    println!("in no capture: {}", search.unreached().join(", "));
    Ok(())
}

fn time_of(number: u64) -> Timestamp {
    Timestamp(1_000_000 * number as i64)
}

fn frame(number: u64, envelope: &Envelope, mad: &[u8]) -> Result<Record> {
    let mut bytes = Vec::new();
    Ok((build::frame(envelope, time_of(number), mad, &mut bytes)?.link_type, bytes))
}

fn framed(mads: Vec<Vec<u8>>) -> Result<Vec<Record>> {
    (1..).zip(mads).map(|(number, mad)| frame(number, &Envelope::for_mad(&mad), &mad)).collect()
}

/// A table whose windows arrive backwards, a request in several segments, and Omni-Path's ACKs.
fn transfers() -> Result<Vec<Vec<u8>>> {
    let paths: Vec<_> =
        (1..=12).map(|lid| PathRecord { dlid: Lid(lid), ..Default::default() }).collect();
    let query = Mad::new(Protocol::SubnAdm, Method::GetTable, 0x35).with_tid(1);
    let long = |protocol, tid, len| {
        Mad::new(protocol, Method::Send, 0xff00).with_tid(tid).with_data(vec![0x5a; len])
    };
    let mut packets = vec![query.encode()?];
    for message in [
        query.response().with_records(&paths)?,
        long(Protocol::DevMgt, 2, 500)?,
        long(Protocol::OpaSubnAdm, 3, 5000)?,
    ] {
        let (mut sender, mut receiver) = (Sender::new(message.encode()?)?, Receiver::new());
        while sender.outcome().is_none() {
            let window: Vec<_> = std::iter::from_fn(|| sender.transmit(Duration::ZERO)).collect();
            for segment in window.into_iter().rev() {
                receiver.handle(&segment);
                packets.push(segment);
            }
            packets.extend(receiver.transmit(Duration::ZERO).inspect(|ack| _ = sender.handle(ack)));
        }
    }
    Ok(packets)
}

/// A request and its response with a GRH, and over RoCEv1.
fn framings() -> Result<Vec<Record>> {
    let gid = |address| match address {
        Address::Lid(lid) => Gid::new(0xfe80 << 48, Guid(lid.into())),
        _ => Gid::default(),
    };
    let mut records = Vec::new();
    for (tid, framing) in (1..).zip([Framing::InfiniBand, Framing::RoceV1]) {
        let request = Mad::new(Protocol::Perf, Method::Get, 0x0001).with_tid(tid);
        for mad in [request.encode()?, request.response().encode()?] {
            let mut envelope = Envelope { framing, ..Envelope::for_mad(&mad) };
            let (source, destination) = (gid(envelope.source), gid(envelope.destination));
            envelope.route = Some(GlobalRoute::new(source, destination));
            if framing == Framing::RoceV1 {
                (envelope.source, envelope.destination) =
                    (Address::Gid(source), Address::Gid(destination));
            }
            records.push(frame(records.len() as u64 + 1, &envelope, &mad)?);
        }
    }
    Ok(records)
}

/// A memory region with a driver's own keys and values.
fn netlink() -> Result<Record> {
    use AttributeId as Id;
    let text = |text: &str| (Id::DRIVER_STRING, Value::Text(text.into()));
    let pairs = [
        text("odp"),
        text("implicit"),
        text("key"),
        (Id::DRIVER_PRINT_TYPE, Value::U8(1)),
        (Id::DRIVER_U32, Value::U32(0xdead_beef)),
        text("offset"),
        (Id::DRIVER_S32, Value::I32(-2)),
        text("bytes"),
        (Id::DRIVER_U64, Value::U64(1 << 40)),
        text("drift"),
        (Id::DRIVER_S64, Value::I64(-1 << 40)),
    ];
    let pairs = pairs.map(|(id, value)| Attribute::new(id, value)).to_vec();
    let nests = [Id::DRIVER, Id::RES_MR_ENTRY, Id::RES_MR].into_iter();
    let mut attributes =
        nests.fold(pairs, |inner, id| vec![Attribute::new(id, Value::Nested(inner))]);
    attributes.insert(0, Attribute::new(Id::UVERBS_DRIVER_ID, Value::U32(DriverId::Mlx5.into())));
    let message =
        Message { flags: Flags::MULTI, ..Message::request(Command::ResMrGet, attributes) };
    let cooked_header = [0, 4, 0x03, 0x38, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 20];
    Ok((LinkType::NETLINK, [&cooked_header[..], &message.encode()?].concat()))
}
