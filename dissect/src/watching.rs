//! The options of a capture that is made now: which device, for how long, and in how many files.

#![cfg_attr(not(recorder), allow(dead_code, unused_variables))]

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::Path;
use std::time::Duration;

use mad_dissect::Source;

use crate::console::{Outcome, Usage};
use crate::listing::Listing;

/// `-i` and `-a`, for a command whose other input is the group `inputs`.
#[derive(clap::Args, Clone, Default)]
pub struct Watching {
    /// Capture the MADs of this host, on one device or on `any`. This needs root
    #[arg(short = 'i', long, value_name = "DEVICE", conflicts_with = "inputs")]
    pub interface: Option<String>,

    /// With -i, stop after so many seconds
    #[arg(short = 'a', long, value_name = "duration:N", value_parser = autostop)]
    #[arg(requires = "interface", conflicts_with = "inputs")]
    autostop: Option<Duration>,
}

/// The same with `-c`, for a command that lists no packets.
#[derive(clap::Args, Clone, Default)]
pub struct Counted {
    #[command(flatten)]
    pub watching: Watching,

    /// With -i, stop after N packets
    #[arg(short = 'c', long, value_name = "N", requires = "interface", conflicts_with = "inputs")]
    count: Option<u64>,
}

/// The `-b` option.
#[derive(clap::Args, Clone, Default)]
pub struct Ring {
    /// Start a new file for -w after filesize:N kB or duration:N seconds, and keep only the latest
    /// files:N
    #[arg(short = 'b', long = "ring-buffer", value_name = "LIMIT:N", value_parser = limit)]
    #[arg(requires = "write")]
    limits: Vec<Limits>,
}

/// When a file is complete, and how many are kept.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub file_len: Option<u64>,
    pub duration: Option<Duration>,
    pub files: Option<usize>,
}

/// What `-w` and `-b` ask for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub path: &'a Path,
    pub limits: Option<Limits>,
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|it| !it.is_zero())
}

fn autostop(text: &str) -> Result<Duration, &'static str> {
    text.strip_prefix("duration:").and_then(seconds).ok_or("give duration:N, in seconds above 0")
}

fn limit(text: &str) -> Result<Limits, &'static str> {
    let parse = || {
        let mut limits = Limits::default();
        match text.split_once(':')? {
            ("filesize", size) => {
                limits.file_len = Some(size.parse::<NonZeroU64>().ok()?.get().checked_mul(1000)?);
            }
            ("duration", length) => limits.duration = Some(seconds(length)?),
            ("files", count) => limits.files = Some(count.parse::<NonZeroUsize>().ok()?.get()),
            _ => return None,
        }
        Some(limits)
    };
    parse().ok_or("give filesize:N in kB, duration:N in seconds or files:N, with N above 0")
}

impl Ring {
    pub fn is_given(&self) -> bool {
        !self.limits.is_empty()
    }

    pub fn target<'a>(&self, out: Option<&'a Path>) -> Result<Option<Target<'a>>, Usage> {
        let Some(path) = out else { return Ok(None) };
        let limits = self.limits.iter().copied().reduce(|earlier, later| Limits {
            file_len: later.file_len.or(earlier.file_len),
            duration: later.duration.or(earlier.duration),
            files: later.files.or(earlier.files),
        });
        match limits {
            Some(Limits { file_len: None, duration: None, .. }) => {
                Err(Usage::new("-b files:N needs -b filesize:N or -b duration:N"))
            }
            Some(_) if path == Path::new("-") || path.exists() && !path.is_file() => {
                Err(Usage::new("-b needs the name of a regular file after -w"))
            }
            _ => Ok(Some(Target { path, limits })),
        }
    }
}

#[cfg(recorder)]
use crate::live;

#[cfg(not(recorder))]
fn unsupported<T>() -> anyhow::Result<T> {
    Err(Usage::new("-i and -D need Linux, and a build that is not static").into())
}

impl Watching {
    /// Sends the device's MADs to a capture, a listing or both.
    pub fn run(
        &self,
        device: &str,
        count: Option<u64>,
        out: Option<Target>,
        listing: Option<Listing>,
    ) -> Outcome {
        #[cfg(recorder)]
        return live::watch(device, self.autostop, count, out, listing);
        #[cfg(not(recorder))]
        unsupported()
    }
}

impl Counted {
    /// Starts the capture, if `-i` asks for one.
    pub fn open(&self) -> anyhow::Result<Option<Box<dyn Source>>> {
        let Some(device) = &self.watching.interface else { return Ok(None) };
        #[cfg(recorder)]
        return Ok(Some(Box::new(live::capture(
            device,
            self.watching.autostop,
            self.count,
            None,
        )?)));
        #[cfg(not(recorder))]
        unsupported()
    }
}

/// Carries out `-D`.
pub fn list_devices() -> Outcome {
    #[cfg(recorder)]
    return live::list_devices();
    #[cfg(not(recorder))]
    unsupported()
}
