//! Puts off the end that INT, TERM or HUP asks for until an output file, or the kernel, is in order.

use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
#[cfg(unix)]
use std::thread;
use std::time::Duration;

use mad_dissect::source::ReadAhead;
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
#[cfg(unix)]
use signal_hook::iterator::Signals;

/// How long a live input is still read after a signal. A source that got the same Ctrl-C writes out
/// its buffer as it ends, and those packets belong in the file.
pub const GRACE: Duration = Duration::from_secs(1);

/// After a signal, a source that is silent for this long has no more to give.
const SILENCE: Duration = Duration::from_millis(200);

/// The signal, or 0. The handler itself sets it, so it is known by the time that a source which died
/// of the same signal is seen to end.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// What must be done before the program ends, from whichever thread ends it.
static LAST_DUTY: OnceLock<fn()> = OnceLock::new();

/// Catches the signals. The program then has `grace` to reach [`obey`] by itself. If it is held up, as
/// by a read or a write that waits, another thread calls `tidy_up` and ends it.
#[cfg(unix)]
pub fn catch(grace: Duration, tidy_up: impl FnOnce() + Send + 'static) -> io::Result<()> {
    catch_these(&[SIGHUP, SIGINT, SIGTERM], move |_| {
        thread::sleep(grace);
        tidy_up();
    })
}

/// Catches every signal that people send to end a program, which then has until a second signal to
/// reach [`obey`]. `duty` is done however it ends.
#[cfg(recorder)]
pub fn catch_every(duty: fn()) -> io::Result<()> {
    use signal_hook::consts::{SIGALRM, SIGQUIT, SIGUSR1, SIGUSR2};

    LAST_DUTY.get_or_init(|| duty);
    catch_these(&[SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM], |signals| {
        // `timeout` sends its signal twice.
        thread::sleep(GRACE);
        signals.pending().for_each(drop);
        signals.forever().next();
    })
}

/// After a signal, a thread calls `wait` and then ends the program.
#[cfg(unix)]
fn catch_these(ending: &[i32], wait: impl FnOnce(&mut Signals) + Send + 'static) -> io::Result<()> {
    // Only Linux says which are ignored.
    let heeded = heeded(ending.iter().copied()).unwrap_or_else(|_| ending.into());
    let mut signals = Signals::new(&heeded)?;
    for signal in heeded {
        signal_hook::flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize)?;
    }
    // With SIGXFSZ caught, a file that reaches its limit gives an error.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let watch = move || {
        let Some(signal) = signals.forever().next() else { return };
        CAUGHT.store(signal as usize, Ordering::SeqCst);
        wait(&mut signals);
        obey();
    };
    thread::Builder::new().name("signals".into()).spawn(watch).map(drop)
}

#[cfg(not(unix))]
pub fn catch(_: Duration, _: impl FnOnce() + Send + 'static) -> io::Result<()> {
    Ok(())
}

/// Leaves out the signals that the program was started to ignore, as under `nohup`.
#[cfg(unix)]
pub fn heeded(signals: impl IntoIterator<Item = i32>) -> io::Result<Vec<i32>> {
    let ignored = std::fs::read_to_string("/proc/self/status")?
        .lines()
        .find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    Ok(signals.into_iter().filter(|signal| ignored.unwrap_or(0) >> (signal - 1) & 1 == 0).collect())
}

/// Whether a signal has asked the program to end.
pub fn is_caught() -> bool {
    CAUGHT.load(Ordering::SeqCst) != 0
}

/// Does what [`catch_every`] was given.
pub fn do_last_duty() {
    LAST_DUTY.get().inspect(|duty| duty());
}

/// Dies of the signal that was caught, if one was. The program is about to end in either case.
pub fn obey() {
    do_last_duty();
    #[cfg(unix)]
    if is_caught() {
        _ = signal_hook::low_level::emulate_default_handler(CAUGHT.load(Ordering::SeqCst) as i32);
    }
}

/// An input that a signal ends. A reader of text holds back its last packet until it sees the end.
pub struct Interruptible(ReadAhead);

impl Interruptible {
    pub fn new(input: impl Read + Send + 'static) -> io::Result<Self> {
        Ok(Self(ReadAhead::new(input)))
    }
}

impl Read for Interruptible {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let was_caught = is_caught();
            if self.0.wait(SILENCE) {
                return self.0.read(buffer);
            } else if was_caught {
                return Ok(0);
            }
        }
    }
}
