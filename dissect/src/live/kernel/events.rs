//! The events of all CPUs, in the order of their times.

use std::collections::VecDeque;
use std::io;

use super::format::Record;
use super::probes::{Destination, Kind, Mad};
use super::tracefs::{Formats, Instance};

/// How often the kernel is asked whether a probe could not run.
const MISSES_NANOS: u64 = 1_000_000_000;

/// The tracepoint of a send is at most this many events after its probe, with those of interrupts.
const MAX_EVENTS_TO_TRACEPOINT: usize = 16;

/// A thread. The idle threads of all CPUs have the ID 0, so those also have their CPU.
pub type Thread = (u64, Option<usize>);

pub enum Event {
    Mad(Thread, Mad),
    /// A thread starts to make an address handle.
    AddressCall(Thread, Destination),
    /// It has made this one.
    AddressReturn(Thread, u64),
    /// So many events were lost, from here until that time.
    Loss {
        count: u64,
        until: u64,
    },
}

#[derive(Clone, Copy, Default)]
struct Cpu {
    latest: u64,
    overruns: u64,
}

/// Times are nanoseconds of the monotonic clock.
pub struct Events {
    formats: Formats,
    page: Vec<u8>,
    cpus: Vec<Cpu>,
    queue: VecDeque<(u64, Event)>,
    /// All that happened until this time is in the queue, or has left it.
    horizon: u64,
    misses: u64,
    misses_read_at: u64,
}

impl Events {
    pub fn new(instance: &Instance, formats: Formats, start: u64) -> Self {
        Self {
            page: vec![0; formats.page.size()],
            formats,
            cpus: vec![Cpu::default(); instance.cpus()],
            queue: VecDeque::new(),
            horizon: start,
            misses: 0,
            misses_read_at: start,
        }
    }

    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    /// The next event before the horizon.
    pub fn pop(&mut self) -> Option<(u64, Event)> {
        self.queue.front().filter(|(time, _)| *time <= self.horizon)?;
        self.queue.pop_front()
    }

    /// Moves the horizon on. That takes no more memory than the kernel's buffers do.
    pub fn read(&mut self, instance: &Instance, horizon: u64, is_last: bool) -> io::Result<()> {
        for cpu in 0..self.cpus.len() {
            self.read_cpu(instance, cpu, horizon)?;
        }
        if is_last || horizon >= self.misses_read_at + MISSES_NANOS {
            let count = rise(&mut self.misses, instance.misses()?);
            self.queue.extend((count > 0).then_some((horizon, Event::Loss { count, until: 0 })));
            self.misses_read_at = horizon;
        }
        self.queue.make_contiguous().sort_by_key(|(time, _)| *time);
        self.horizon = horizon;
        Ok(())
    }

    fn read_cpu(&mut self, instance: &Instance, cpu: usize, horizon: u64) -> io::Result<()> {
        let Self { formats, queue, .. } = self;
        let Cpu { latest, overruns } = &mut self.cpus[cpu];
        while *latest <= horizon
            && let Some(page) = instance.read(cpu, &formats.page, &mut self.page)?
        {
            if page.follows_loss {
                let count = rise(overruns, instance.overruns(cpu)?);
                let loss = Event::Loss { count, until: page.time };
                queue.push_back((self.horizon.max(*latest), loss));
            }
            for (time, bytes) in page {
                *latest = time;
                let events = formats.events.iter().map(|(kind, it)| (*kind, it.id, it.of(bytes)));
                for (kind, _, record) in
                    events.filter(|(_, id, it)| it.number("common_type") == *id)
                {
                    add(queue, time, cpu, kind, record);
                }
            }
        }
        Ok(())
    }
}

fn add(queue: &mut VecDeque<(u64, Event)>, time: u64, cpu: usize, kind: Kind, record: Record) {
    let id = record.number("common_pid");
    let thread = (id, (id == 0).then_some(cpu));
    let event = match kind {
        Kind::Receipt => Event::Mad(thread, Mad::received(record)),
        Kind::Send | Kind::LaterSegment => match Mad::sent(record, kind) {
            Some(mad) => Event::Mad(thread, mad),
            None => Event::Loss { count: 1, until: 0 },
        },
        Kind::AddressCall => Event::AddressCall(thread, Destination::of(record)),
        Kind::AddressReturn => Event::AddressReturn(thread, record.number("ah")),
        Kind::SendTracepoint => {
            let mut recent = queue.iter_mut().rev().take(MAX_EVENTS_TO_TRACEPOINT);
            let send = recent.find_map(|(_, event)| match event {
                Event::Mad(sender, mad) if *sender == thread => Some(mad),
                _ => None,
            });
            return send.into_iter().for_each(|send| send.add_peer(record));
        }
    };
    queue.push_back((time, event));
}

/// How much a count has grown since it was `known`, which it then becomes.
fn rise(known: &mut u64, now: u64) -> u64 {
    now.saturating_sub(std::mem::replace(known, now))
}
