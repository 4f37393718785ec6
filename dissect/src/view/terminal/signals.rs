//! Holds back the signals that end or stop the program until the terminal has been given back.

use rustix::process::{self, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::sync::mpsc::Sender;
use std::{io, thread};

pub const SUSPEND: i32 = SIGTSTP;

pub fn forward<T: Send + 'static>(sender: Sender<T>, wrap: fn(i32) -> T) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SUSPEND])?;
    let forward = move || {
        let mut is_ending = false;
        for signal in &mut signals {
            // A second signal acts at once, in case the main thread is stuck in a write.
            if is_ending || sender.send(wrap(signal)).is_err() {
                _ = obey(signal);
            }
            is_ending |= signal != SUSPEND;
        }
    };
    thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}

/// Does what the signal would have done. After a stop, returns when the program goes on.
pub fn obey(signal: i32) -> io::Result<()> {
    if signal != SUSPEND {
        crate::signals::do_last_duty();
    }
    emulate_default_handler(signal)
}

/// Does what Ctrl-Z does outside raw mode: the whole pipeline stops.
pub fn suspend_job() -> io::Result<()> {
    Ok(process::kill_current_process_group(Signal::TSTP)?)
}
