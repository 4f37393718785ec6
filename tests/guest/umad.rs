//! Runs in the guest: `mad-umad` at both ends of a link, on a real kernel. It prints what happened.

use std::thread;
use std::time::{Duration, Instant};

use mad_codec::linux::Registration;
use mad_codec::rmpp::{Receiver, Sender};
use mad_codec::{Mad, Method, Protocol};
use mad_umad::{Client, Device, Error, Patience, Port, Server};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PROTOCOL: Protocol = Protocol::OpenIbSysstat;
const LONG_WAIT: Duration = Duration::from_secs(20);

/// The server answers the first with the request's data in reverse, and ignores the second.
const REVERSE: u16 = 0x20;
const SILENCE: u16 = 0x21;

/// The data of one MAD, and of more than the kernel's window of 64 segments.
const SHORT: usize = 216;
const LONG: usize = 20_000;

fn main() -> Result {
    let ports = Port::list()?;
    ports.iter().for_each(|it| println!("{it}: {:?}, {}, {}", it.link_layer, it.state, it.gid));
    let [near, far] = &ports[..] else { return Err("the guest has two ports".into()) };
    let mut client = Client::open(near.clone())?;
    let mut ask = |what: &str, method, attribute, len, timeout| -> Result {
        client.options.patience = Patience { timeout, retries: 2 };
        let data = Vec::from_iter((0..len).map(|at| (at % 251) as u8));
        match client.ask(far.gid, Mad::new(PROTOCOL, method, attribute).with_data(&*data)?) {
            Ok(answer) if answer.data.iter().eq(data.iter().rev()) => {
                println!("{what}: {len} bytes")
            }
            Ok(answer) => println!("{what}: {} wrong bytes", answer.data.len()),
            // The TID before the last comma differs each time.
            Err(Error::Timeout { request }) => {
                println!("{what}: timeout,{}", request.rsplit(',').next().unwrap_or_default())
            }
            Err(error) => println!("{what}: {error}"),
        }
        Ok(())
    };

    let server = Server::open(far.clone(), PROTOCOL, [Method::Set])?;
    let serving = thread::spawn(|| serve(server));
    ask("one MAD", Method::Set, REVERSE, SHORT, LONG_WAIT)?;
    ask("another method", Method::Get, REVERSE, SHORT, LONG_WAIT)?;
    ask("no answer", Method::Set, SILENCE, SHORT, Duration::from_millis(100))?;
    ask("the kernel's RMPP", Method::Set, REVERSE, LONG, LONG_WAIT)?;
    println!("ignored: {}", serving.join().unwrap()?);

    let mut device = Device::new(far.clone());
    let registration =
        Registration::new(PROTOCOL).with_methods([Method::Get, Method::Set]).with_user_rmpp();
    device.register(&registration)?;
    let serving = thread::spawn(|| serve_by_segments(device));
    ask("user RMPP", Method::Set, REVERSE, LONG, LONG_WAIT)?;
    println!("acknowledged: {}", serving.join().unwrap()?);
    Ok(())
}

fn answer(request: &Mad) -> Result<Mad> {
    Ok(request.response().with_data(Vec::from_iter(request.data.iter().rev().copied()))?)
}

/// Answers until nothing more comes after a long request, and returns how many it ignored.
fn serve(mut server: Server) -> Result<u32> {
    let (mut ignored, mut wait) = (0, LONG_WAIT);
    while let Some(request) = server.receive(wait)? {
        match request.mad.header.attr_id {
            SILENCE => ignored += 1,
            _ => server.reply(&request, &answer(&request.mad)?)?,
        }
        // The kernel sends the segments only while the agent lasts.
        if request.mad.data.len() == LONG {
            wait = Duration::from_secs(3);
        }
    }
    Ok(ignored)
}

/// Answers one long request, and returns whether all of the answer was acknowledged.
fn serve_by_segments(mut device: Device) -> Result<bool> {
    let (mut receiver, start) = (Receiver::new(), Instant::now());
    let last = loop {
        let segment = device.receive(LONG_WAIT)?.ok_or("no segment came")?;
        receiver.handle(&segment.bytes);
        while let Some(ack) = receiver.transmit(start.elapsed()) {
            device.send(segment.agent, &segment.peer, &ack, Patience::NONE)?;
        }
        if receiver.outcome().is_some() {
            break segment;
        }
    };
    let request = Mad::decode(receiver.message().ok_or("the request is not whole")?)?;
    let mut sender = Sender::new(answer(&request)?.encode()?)?;
    while sender.outcome().is_none() {
        while let Some(segment) = sender.transmit(start.elapsed()) {
            device.send(last.agent, &last.peer, &segment, Patience::NONE)?;
        }
        if let Some(ack) = device.receive(Duration::from_millis(100))? {
            sender.handle(&ack.bytes);
        }
    }
    Ok(sender.outcome() == Some(Ok(())))
}
