//! The MADs of a whole host, through probes on its kernel.
//!
//! [`types`] finds the members of the kernel's structures, [`probes`] says which to fetch, and
//! [`tracefs`] sets that up. [`events`] puts what the CPUs saw in order, and [`frames`] makes packets of it.

mod envelope;
mod events;
mod format;
mod frames;
mod ports;
mod probes;
mod tracefs;
mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use anyhow::anyhow;
use mad_codec::{MAD_LEN, MadHeader};
use mad_dissect::fields::text::{count, printable};
use mad_dissect::mark::Mark;
use mad_dissect::source::{self, Block};
use mad_dissect::{Frame, Source, Timestamp, link};
use rustix::time::{ClockId, clock_gettime};

use super::file::{CaptureFile, Prepared};
use crate::console::{self, Usage};
use crate::signals;
use events::{Event, Events};
use frames::Framer;
use ports::Fabric;
use tracefs::Instance;
use types::Types;

/// To wait for the kernel's wake-up would cost each MAD an interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// An event gets its time a little before it can be read.
const SETTLING_NANOS: u64 = 10_000_000;

/// A change in the time of day beyond this is a step, and not an error of reading two clocks.
const STEP_NANOS: u64 = 1_000_000;

const ALL_DEVICES: &str = "any";

/// Here any thread can remove the probes, whichever way the program ends.
static INSTANCE: Mutex<Option<Instance>> = Mutex::new(None);

fn instance() -> MutexGuard<'static, Option<Instance>> {
    INSTANCE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_probes() {
    *instance() = None;
}

/// A line for each port, as `-D` prints them.
pub fn devices() -> String {
    let mut text = String::new();
    for port in ports::all() {
        let fabric = match ports::fabric(&port) {
            Some(Fabric::InfiniBand) => "InfiniBand",
            Some(Fabric::OmniPath) => "Omni-Path",
            Some(Fabric::Ethernet) => "Ethernet",
            None => continue,
        };
        let state = ports::attribute(&port, "state").unwrap_or_default();
        let state = state.rsplit(' ').next().unwrap_or_default().to_lowercase();
        text += &format!("{}\tport {}\t{fabric}\t{state}\n", printable(&port.device), port.number);
    }
    text
}

/// The MADs that pass a device from now on. Each goes to the capture file before it is passed on.
pub struct Capture {
    name: String,
    events: Events,
    framer: Framer,
    file: CaptureFile,
    /// The time of day at which the monotonic clock was 0.
    epoch: i64,
    /// On the monotonic clock.
    deadline: u64,
    max_packets: u64,
    frames: u64,
    packets: u64,
    lost: u64,
    has_stopped: bool,
}

impl Capture {
    /// It stops at a signal, after `duration` or after `max_packets`.
    pub fn start(
        name: &str,
        duration: Option<Duration>,
        max_packets: Option<u64>,
        file: Prepared,
    ) -> anyhow::Result<Self> {
        let events = set_probes(name).inspect_err(|_| file.abandon())?;
        let length = duration.and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(u64::MAX);
        Ok(Self {
            name: name.into(),
            events,
            framer: Framer::new((name != ALL_DEVICES).then(|| name.into())),
            file: file.start(),
            epoch: Timestamp::now().0 - now() as i64,
            deadline: now().saturating_add(length),
            max_packets: max_packets.unwrap_or(u64::MAX),
            frames: 0,
            packets: 0,
            lost: 0,
            has_stopped: false,
        })
    }

    /// Writes the rest to the file, with no dissection.
    pub fn write_rest(&mut self) -> io::Result<()> {
        while !self.has_stopped {
            self.poll(None)?;
        }
        Ok(())
    }

    /// Says how much was captured, and returns whether the file has all of that.
    pub fn finish(self) -> bool {
        let packets = count(self.packets, "packet");
        console::note(match self.lost {
            0 => format!("{packets} captured"),
            lost => format!("{packets} captured, and {} lost in the kernel", count(lost, "event")),
        });
        let is_written = !self.file.has_failed;
        self.file.finish();
        is_written
    }

    /// Passes on what has happened, or as much of it as fills `block`.
    fn poll(&mut self, mut block: Option<&mut Block>) -> io::Result<()> {
        let before = self.frames;
        while self.packets < self.max_packets
            && let Some((time, event)) = self.events.pop()
        {
            self.take(time, event, block.as_deref_mut());
            if block.as_ref().is_some_and(|block| block.is_full()) {
                self.file.flush();
                return Ok(());
            }
        }
        let horizon = self.events.horizon();
        let is_counted = self.packets == self.max_packets;
        self.has_stopped = is_counted || horizon >= self.deadline || self.file.is_given_up;
        // A mark alone must not replace an older capture. After the last of so many packets, what
        // else happened until the horizon is left out.
        if self.has_stopped && self.frames > 0 && !is_counted {
            let time = self.stamp(horizon);
            if let Some(frame) = self.framer.mark(Mark::Stop, time) {
                pass_on(frame, &mut self.frames, &mut self.file, block.as_deref_mut());
            }
        }
        self.file.flush();
        if self.has_stopped {
            remove_probes();
        } else if block.is_none() || self.frames == before {
            self.read_kernel()?;
        }
        Ok(())
    }

    fn take(&mut self, time: u64, event: Event, block: Option<&mut Block>) {
        if let Event::Loss { until, .. } = event {
            self.file.hold_until(self.stamp(until));
        }
        let stamp = self.stamp(time);
        let Some(frame) = self.framer.frame(event, time, stamp) else { return };
        match Mark::of(&frame, &link::parse(&frame)) {
            Some(Mark::Dropped { count }) => self.lost += count,
            _ => self.packets += 1,
        }
        pass_on(frame, &mut self.frames, &mut self.file, block);
    }

    fn read_kernel(&mut self) -> io::Result<()> {
        let due = self.events.horizon() + SETTLING_NANOS + POLL_INTERVAL.as_nanos() as u64;
        thread::sleep(Duration::from_nanos(due.saturating_sub(now())));
        let (before, time_of_day, after) = (now(), Timestamp::now(), now());
        let epoch = time_of_day.0 - before as i64;
        if epoch.abs_diff(self.epoch) > STEP_NANOS + (after - before) {
            self.epoch = epoch;
        }
        if signals::is_caught() {
            self.deadline = self.deadline.min(after);
        }
        let horizon = self.deadline.min(after - SETTLING_NANOS);
        let instance = instance();
        let instance = instance.as_ref().ok_or(io::Error::other("the probes were removed"))?;
        self.events.read(instance, horizon, horizon == self.deadline)
    }

    fn stamp(&self, time: u64) -> Timestamp {
        Timestamp(self.epoch + time as i64)
    }
}

fn pass_on(frame: Frame, frames: &mut u64, file: &mut CaptureFile, block: Option<&mut Block>) {
    *frames += 1;
    file.write(&frame);
    block.into_iter().for_each(|block| block.push(&Frame { number: *frames, ..frame }));
}

impl Source for Capture {
    fn name(&self) -> &str {
        &self.name
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, source::Error> {
        block.clear();
        while block.frames().len() == 0 && !self.has_stopped {
            self.poll(Some(block)).map_err(|error| source::Error::new(&self.name, error))?;
        }
        Ok(!self.has_stopped || block.frames().len() > 0)
    }
}

fn set_probes(name: &str) -> anyhow::Result<Events> {
    let mut ports = ports::all();
    ports.retain(|port| name == ALL_DEVICES || port.device == name);
    if ports.is_empty() {
        return Err(match name {
            ALL_DEVICES => anyhow!(NO_DEVICE),
            _ => Usage::new(format!("there is no device `{name}`; -D lists them")).into(),
        });
    }
    let is_omni_path = ports.iter().any(|port| ports::fabric(port) == Some(Fabric::OmniPath));
    let mad_len =
        if is_omni_path { MadHeader::max_mad_len(MadHeader::OPA_VERSION) } else { MAD_LEN };
    let set = || {
        tracefs::check_host()?;
        let probes = probes::all(&Types::load()?, mad_len)?;
        signals::catch_every(remove_probes)?;
        let (mut slot, start) = (instance(), now());
        let (instance, formats) = Instance::start(start, &probes)?;
        anyhow::Ok(Events::new(slot.insert(instance), formats, start))
    };
    let events = set().map_err(|error| {
        anyhow!(
            "{error:#}\n(`maddump record -- COMMAND` captures one program, and needs no probes)"
        )
    })?;
    console::note(format_args!("capturing on {name}"));
    Ok(events)
}

pub const NO_DEVICE: &str = "this host has no RDMA device";

/// Nanoseconds on the monotonic clock, which the events have.
fn now() -> u64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
