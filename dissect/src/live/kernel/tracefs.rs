//! A trace instance with probes of its own, which no other tracer sees or shares a buffer with.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use rustix::fs::{FlockOperation, OFlags, flock};
use rustix::io::Errno;

use super::format::{Format, Page};
use super::probes::{Kind, Probe, SEND_TRACEPOINT};
use crate::console;

const ROOT: &str = "/sys/kernel/tracing";

/// An instance and its group of probes are called this, and then 16 hex digits.
const PREFIX: &str = "maddump_";

/// The buffers of all CPUs together, and the bounds of each, in KiB.
const BUFFERS_KIB: usize = 64 * 1024;
const MIN_BUFFER_KIB: usize = 1024;
const MAX_BUFFER_KIB: usize = 16 * 1024;

/// Says what the host lacks for probes, if anything.
pub fn check_host() -> anyhow::Result<()> {
    ensure!(rustix::process::geteuid().is_root(), "-i needs root");
    // The lower level of lockdown, integrity, allows probes unless a distribution says otherwise.
    ensure!(lockdown().as_deref() != Some("confidentiality"), LOCKED_DOWN);
    ensure!(path("instances").exists(), "tracefs is not mounted at {ROOT}");
    ensure!(path("kprobe_events").exists(), "the kernel has no kprobes (CONFIG_KPROBE_EVENTS)");
    Ok(())
}

const LOCKED_DOWN: &str = "kernel lockdown forbids kprobes";

/// The level of lockdown, if there is one. The file has it in brackets, among the others.
fn lockdown() -> Option<String> {
    let levels = fs::read_to_string("/sys/kernel/security/lockdown").ok()?;
    levels.split(['[', ']']).nth(1).filter(|&level| level != "none").map(String::from)
}

fn path(name: &str) -> PathBuf {
    Path::new(ROOT).join(name)
}

/// Some files give only what the first read has room for, and others may change between reads.
fn read(path: &Path) -> io::Result<String> {
    let mut text = String::with_capacity(4096);
    File::open(path)?.read_to_string(&mut text)?;
    Ok(text)
}

/// Records from its start, and leaves nothing in the kernel once it is dropped.
pub struct Instance {
    name: String,
    folder: PathBuf,
    /// The number and the buffer of each CPU.
    buffers: Vec<(String, File)>,
    /// If the process is killed, the kernel closes this, and so stops recording and frees the buffers.
    dead_man: Option<File>,
}

/// The layouts of what an instance gives.
pub struct Formats {
    pub page: Format,
    pub events: Vec<(Kind, Format)>,
}

impl Instance {
    /// `stamp` must differ from that of any other instance.
    pub fn start(stamp: u64, probes: &[Probe]) -> anyhow::Result<(Self, Formats)> {
        // Until its files are open, another run would take this instance for one that was left behind.
        let turn = File::open(path("instances")).context("cannot open tracefs")?;
        flock(&turn, FlockOperation::LockExclusive).context("cannot lock tracefs")?;
        clear_leftovers();
        let name = format!("{PREFIX}{stamp:016x}");
        let folder = path("instances").join(&name);
        fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let mut instance = Self { name, folder, buffers: Vec::new(), dead_man: None };
        instance.open_buffers()?;
        drop(turn);

        let mut events = vec![(Kind::SendTracepoint, instance.enable(SEND_TRACEPOINT, "")?)];
        for probe in probes {
            // `kprobe_profile` does not give the group, so the name repeats it.
            let event = format!("{0}/{0}_{1}", instance.name, probe.name);
            match command(&probe.definition(&event)) {
                Ok(()) => events.push((probe.kind, instance.enable(&event, probe.filter)?)),
                Err(error) if is(&error, Errno::PERM) && lockdown().is_some() => {
                    bail!(LOCKED_DOWN)
                }
                Err(error) => bail!("the kernel refuses a kprobe on {}: {error}", probe.function),
            }
        }
        let page = instance.format("header_page")?;
        instance.set("tracing_on", "1")?;
        Ok((instance, Formats { page, events }))
    }

    fn open_buffers(&mut self) -> anyhow::Result<()> {
        self.set("tracing_on", "0")?;
        // The default clock may differ between CPUs.
        self.set("trace_clock", "mono")?;
        // Only in this mode does the kernel say where events were lost.
        self.set("options/overwrite", "1")?;
        self.set("options/disable_on_free", "1")?;
        for cpu in fs::read_dir(self.folder.join("per_cpu"))? {
            let cpu = cpu?;
            let path = cpu.path().join("trace_pipe_raw");
            let flags = OFlags::NONBLOCK.bits() as i32;
            let buffer = File::options().read(true).custom_flags(flags).open(&path);
            let buffer = buffer.with_context(|| path.display().to_string())?;
            self.buffers.push((cpu.file_name().to_string_lossy().into(), buffer));
        }
        self.dead_man = Some(File::options().write(true).open(self.folder.join("free_buffer"))?);
        let size = (BUFFERS_KIB / self.cpus().max(1)).clamp(MIN_BUFFER_KIB, MAX_BUFFER_KIB);
        self.set("buffer_size_kb", &size.to_string())
    }

    fn enable(&self, event: &str, filter: &str) -> anyhow::Result<Format> {
        if !filter.is_empty() {
            self.set(&format!("events/{event}/filter"), filter)?;
        }
        self.set(&format!("events/{event}/enable"), "1")?;
        self.format(&format!("{event}/format"))
    }

    fn set(&self, file: &str, value: &str) -> anyhow::Result<()> {
        let path = self.folder.join(file);
        let opened = File::options().write(true).open(&path);
        let written = opened.and_then(|mut file| file.write_all(value.as_bytes()));
        written.with_context(|| format!("cannot set {} to {value}", path.display()))
    }

    fn format(&self, file: &str) -> anyhow::Result<Format> {
        let path = self.folder.join("events").join(file);
        let format = Format::parse(&read(&path).with_context(|| path.display().to_string())?);
        ensure!(format.size() > 0, "{} describes no field", path.display());
        Ok(format)
    }

    pub fn cpus(&self) -> usize {
        self.buffers.len()
    }

    /// Takes the oldest events of a CPU, if it has any.
    pub fn read<'a>(
        &self,
        cpu: usize,
        format: &'a Format,
        page: &'a mut [u8],
    ) -> io::Result<Option<Page<'a>>> {
        match (&self.buffers[cpu].1).read(page) {
            Ok(0) => Ok(None),
            Ok(_) => Ok(Some(Page::new(format.of(page)))),
            // A CPU that has never been online has no buffer.
            Err(error) if is(&error, Errno::AGAIN) || is(&error, Errno::NODEV) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// How many events a CPU's buffer has had no room for.
    pub fn overruns(&self, cpu: usize) -> io::Result<u64> {
        let path = self.folder.join("per_cpu").join(&self.buffers[cpu].0).join("stats");
        let count = |line: &str| line.split_once("overrun: ")?.1.parse::<u64>().ok();
        Ok(read(&path)?.lines().filter_map(count).sum())
    }

    /// How often a probe could not run, as when it interrupts another.
    pub fn misses(&self) -> io::Result<u64> {
        let profile = fs::read_to_string(path("kprobe_profile"))?;
        let own = profile.lines().filter(|line| line.trim_start().starts_with(&self.name));
        Ok(own.filter_map(|line| line.split_whitespace().next_back()?.parse::<u64>().ok()).sum())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        (self.buffers, self.dead_man) = (Vec::new(), None);
        // Another run that starts just now may be quicker.
        let is_gone = |error: &io::Error| is(error, Errno::NOENT) || is(error, Errno::NODEV);
        let removed = fs::remove_dir(&self.folder);
        let failure = removed.err().filter(|error| !is_gone(error));
        if let Some(error) = failure.or_else(|| remove_probes(|group| group == self.name).err()) {
            let name = &self.name;
            console::note(format_args!("{name} stays in {ROOT} until the next capture: {error}"));
        }
    }
}

fn is(error: &io::Error, number: Errno) -> bool {
    Errno::from_io_error(error) == Some(number)
}

/// Removes what runs that were killed have left. The kernel refuses to remove an instance whose
/// files are open, which tells a live run from a dead one even across containers.
fn clear_leftovers() {
    let is_ours = |name: &str| {
        let stamp = name.strip_prefix(PREFIX).unwrap_or_default();
        stamp.len() == 16 && stamp.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    for instance in fs::read_dir(path("instances")).into_iter().flatten().flatten() {
        if instance.file_name().to_str().is_some_and(is_ours) {
            _ = fs::remove_dir(instance.path());
        }
    }
    _ = remove_probes(|group| is_ours(group) && !path("instances").join(group).exists());
}

fn remove_probes(in_group: impl Fn(&str) -> bool) -> io::Result<()> {
    let definitions = fs::read_to_string(path("kprobe_events"))?;
    let events = definitions.lines().filter_map(|line| line.split([':', ' ']).nth(1));
    let own = events.filter(|event| event.split('/').next().is_some_and(&in_group));
    let failures = own.filter_map(|event| command(&format!("-:{event}")).err());
    failures.filter(|error| !is(error, Errno::NOENT)).reduce(|first, _| first).map_or(Ok(()), Err)
}

/// To truncate this file would remove the probes of every tracer.
fn command(line: &str) -> io::Result<()> {
    File::options().append(true).open(path("kprobe_events"))?.write_all(line.as_bytes())
}
