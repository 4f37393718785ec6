//! What becomes of the file that `-w` names, however the run ends.

mod signals;

use crate::support::{
    self, MADDUMP, Run, capture_of, corpus, maddump, maddump_with_input, mads_in,
};
use mad_dissect::link;
use rustix::process::{Pid, Signal, kill_process};
use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const SWEEP: &str = "opensm/sweep.pcap";
const OLDER: &[u8] = b"an older capture";
const ENDING_SIGNALS: [Signal; 3] = [Signal::INT, Signal::TERM, Signal::HUP];

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// A command that writes a capture.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Writer {
    List,
    Decode,
    Encode,
}

use Writer::{Decode, Encode, List};

impl Writer {
    fn name(self) -> &'static str {
        match self {
            List => "",
            Decode => "decode",
            Encode => "encode",
        }
    }

    /// These MADs, in the form that the command reads.
    fn input(self, mads: &[Vec<u8>]) -> Vec<u8> {
        match self {
            List => capture_of(mads),
            Decode => {
                mads.iter().flat_map(|mad| (hex::encode(mad) + "\n\n").into_bytes()).collect()
            }
            Encode => maddump_with_input(["-T", "json", "-"], capture_of(mads)).stdout,
        }
    }

    /// The same, but it stops 100 bytes before the end of the last.
    fn cut_input(self, mads: &[Vec<u8>]) -> Vec<u8> {
        let input = self.input(mads);
        input[..input.len() - 100].into()
    }
}

fn mads(count: usize) -> Vec<Vec<u8>> {
    mads_in(SWEEP).into_iter().cycle().take(count).collect()
}

/// A directory in which `out` is written. Inputs are kept elsewhere, as `$IN/NAME`.
struct Scene {
    outputs: tempfile::TempDir,
    inputs: tempfile::TempDir,
}

impl Scene {
    fn new() -> Self {
        Self { outputs: tempfile::tempdir().unwrap(), inputs: tempfile::tempdir().unwrap() }
    }

    fn with_older_file() -> Self {
        let scene = Self::new();
        fs::write(scene.out(), OLDER).unwrap();
        fs::set_permissions(scene.out(), Permissions::from_mode(0o644)).unwrap();
        scene
    }

    fn out(&self) -> PathBuf {
        self.outputs.path().join("out")
    }

    fn add_input(&self, name: &str, bytes: &[u8]) {
        fs::write(self.inputs.path().join(name), bytes).unwrap();
    }

    /// Runs `maddump ARGUMENTS` in a shell, after `setting`. No signal is ignored unless that says so.
    fn command(&self, setting: &str, arguments: &str) -> Command {
        let script = format!("umask 0; {setting}\nexec \"$0\" {arguments}");
        let mut command = support::command("env");
        command.args(["--default-signal", "bash", "-c", &script, MADDUMP]);
        command.current_dir(&self.outputs).env("IN", self.inputs.path());
        command
    }

    fn run(&self, arguments: &str, input: &[u8]) -> Run {
        support::run(&mut self.command("", arguments), input)
    }

    /// Returns once the program has opened its output.
    fn start(&self, setting: &str, arguments: &str) -> Running {
        let mut command = self.command(setting, arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let running = Running(command.spawn().unwrap());
        wait_until(|| self.open_output(&running).is_some());
        running
    }

    /// A way to the file that the program is writing, which may have no name.
    fn open_output(&self, running: &Running) -> Option<PathBuf> {
        let directory = self.outputs.path().canonicalize().unwrap();
        let descriptors = fs::read_dir(format!("/proc/{}/fd", running.0.id())).unwrap();
        descriptors.flatten().map(|entry| entry.path()).find(|descriptor| {
            descriptor.read_link().is_ok_and(|file| file.parent() == Some(&directory))
        })
    }

    fn wait_for_packets(&self, running: &Running) {
        let file = self.open_output(running).unwrap();
        wait_until(|| file.metadata().unwrap().len() > 0);
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = self.outputs.path().read_dir().unwrap();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    #[track_caller]
    fn has_only(&self, mads: &[Vec<u8>]) {
        assert_eq!(self.files(), [self.out()]);
        assert_holds(&self.out(), mads);
    }

    #[track_caller]
    fn has_only_the_older_file(&self) {
        assert_eq!(self.files(), [self.out()]);
        assert!(fs::read(self.out()).unwrap() == OLDER, "the older file was replaced");
    }

    /// Checks that the older file is intact, and returns the one other.
    #[track_caller]
    fn beside_the_older_file(&self) -> PathBuf {
        assert!(fs::read(self.out()).unwrap() == OLDER, "the older file was replaced");
        let [_, other] = self.files().try_into().unwrap();
        assert!(other.to_str().unwrap().contains("/out.partial-"), "{other:?}");
        other
    }
}

struct Running(Child);

impl Running {
    fn feed(&mut self, bytes: &[u8]) {
        self.0.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }

    fn close_input(&mut self) {
        self.0.stdin = None;
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// `Child::wait` would close the input.
    fn ends(&mut self) -> std::process::ExitStatus {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }

    #[track_caller]
    fn dies_of(&mut self, signal: Signal) {
        assert_eq!(self.ends().signal(), Some(signal.as_raw()));
    }

    #[track_caller]
    fn end_with(&mut self, signal: Signal) {
        self.signal(signal);
        self.dies_of(signal);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "stuck");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

/// The MADs of a capture, which must be undamaged and private.
#[track_caller]
fn saved(path: &Path) -> Vec<Vec<u8>> {
    assert_eq!(mode(path), 0o600);
    let mut mads = Vec::new();
    support::for_each_frame(path, |frame| {
        mads.push(link::parse(&frame).mad(frame.data).unwrap().to_vec());
    });
    mads
}

#[track_caller]
fn assert_holds(path: &Path, mads: &[Vec<u8>]) {
    let saved = saved(path);
    assert!(saved == mads, "has {} MADs, and not these {}", saved.len(), mads.len());
}

#[test]
fn a_capture_is_private_whether_it_is_new_or_replaces_one() {
    let mads = mads(4);
    for writer in [List, Decode, Encode] {
        for arguments in ["- -w out", "$IN/in -w out", "- -w - >out"] {
            for scene in [Scene::new(), Scene::with_older_file()] {
                let input = writer.input(&mads);
                scene.add_input("in", &input);
                scene.run(&format!("{} {arguments}", writer.name()), &input).ok();
                scene.has_only(&mads);
            }
        }
    }
}

#[test]
fn a_capture_is_private_while_it_is_written() {
    for arguments in ["- -w out", "-V $IN/in -w out"] {
        let scene = Scene::with_older_file();
        scene.add_input("in", &List.input(&mads(500)));
        let mut running = scene.start("", arguments);
        if arguments.starts_with("-V") {
            running.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        }
        assert_eq!(mode(&scene.open_output(&running).unwrap()), 0o600);
    }
}

#[test]
fn the_file_is_finished_when_the_listing_cannot_be_written() {
    let mads = mads(1000);
    let closed_pipe = || std::io::pipe().unwrap().1;
    for writer in [List, Decode] {
        for options in ["-P", "-T csv"] {
            let full = File::options().write(true).open("/dev/full").unwrap();
            for (stdout, status) in [(Stdio::from(closed_pipe()), 0), (full.into(), 3)] {
                let scene = Scene::new();
                scene.add_input("in", &writer.input(&mads));
                let arguments = format!("{} {options} -w out $IN/in", writer.name());
                let output = scene.command("", &arguments).stdout(stdout).output().unwrap();
                let message = String::from_utf8_lossy(&output.stderr);
                assert_eq!(output.status.code(), Some(status), "{message}");
                assert_eq!(message.contains("standard output"), status == 3, "{message}");
                scene.has_only(&mads);
            }
        }
    }
}

#[test]
fn a_listing_is_not_mixed_into_the_capture() {
    let run = Scene::new().run("- -P -w /dev/stdout >out", &List.input(&mads(2)));
    assert!(run.fails_with(2).contains("cannot both"));
}

#[test]
fn encode_refuses_input_that_gives_no_packet() {
    let all =
        maddump(["--all", "-Y!mad", "-Tjson", corpus("kernel/cm-rping-v4.pcap").to_str().unwrap()]);
    let without_mads = all.ok();
    assert!(!without_mads.is_empty());
    for input in ["", " \n\t\r\n", "[]", &without_mads] {
        for format in ["capture", "raw", "hex"] {
            let scene = Scene::with_older_file();
            let run = scene.run(&format!("encode -T {format} -w out"), input.as_bytes());
            assert!(run.fails_with(3).contains("no packet"));
            scene.has_only_the_older_file();
        }
    }
}

#[test]
fn a_source_that_gives_no_packet_replaces_nothing() {
    let scene = Scene::with_older_file();
    assert!(scene.run("- -w out", &capture_of(mads(0))).fails_with(3).contains("no packet"));
    scene.has_only_the_older_file();

    // That a filter selects none of the packets is a result.
    scene.run("- -Y 'frame.number > 2' -w out", &capture_of(mads(2))).ok();
    scene.has_only(&[]);
}

#[test]
fn a_failed_run_keeps_its_packets_and_an_older_file() {
    let mads = mads(5);
    let bad_dump = [Decode.input(&mads[..4]), b"send:\n0101 0101 011\n".into()].concat();
    for (arguments, input) in [
        ("$IN/in", List.cut_input(&mads)),
        ("-", List.cut_input(&mads)),
        ("$IN/in $IN/missing", List.input(&mads[..4])),
        ("$IN/missing $IN/in", List.input(&mads[..4])),
        ("decode $IN/in", bad_dump),
        ("decode $IN/in $IN/missing", Decode.input(&mads[..4])),
    ] {
        let fail = |scene: &Scene, options: &str| {
            scene.add_input("in", &input);
            scene.run(&format!("{arguments} {options} -w out"), &input).fails_with(3)
        };
        let scene = Scene::with_older_file();
        fail(&scene, "-Y 'frame.number > 9'");
        scene.has_only_the_older_file();

        let message = fail(&scene, "");
        let other = scene.beside_the_older_file();
        assert!(message.contains(other.file_name().unwrap().to_str().unwrap()), "{message}");
        assert_holds(&other, &mads[..4]);

        let scene = Scene::new();
        fail(&scene, "");
        scene.has_only(&mads[..4]);
    }
}

#[test]
fn scrub_keeps_a_pipe_s_packets_at_a_signal() {
    let scene = Scene::with_older_file();
    let mut running = scene.start("", "scrub - -w out");
    running.feed(&List.cut_input(&mads(5)));
    running.end_with(Signal::INT);
    assert_eq!((scene.files(), saved(&scene.out()).len()), (vec![scene.out()], 4));
}

#[test]
fn scrub_spares_an_older_file_if_its_input_is_damaged() {
    let input = List.cut_input(&mads(5));
    for arguments in ["scrub $IN/in -w out", "scrub - -w out"] {
        let [older, new] = [Scene::with_older_file(), Scene::new()].map(|scene| {
            scene.add_input("in", &input);
            assert!(scene.run(arguments, &input).fails_with(3).contains("cut short"));
            scene
        });
        assert_eq!(saved(&older.beside_the_older_file()).len(), 4);
        assert_eq!(saved(&new.out()).len(), 4);
    }
}

#[test]
fn a_live_capture_that_outgrows_its_room_keeps_what_fitted() {
    let (scene, mads) = (Scene::new(), mads(2000));
    let run = support::run(&mut scene.command("ulimit -f 300", "- -w out"), &List.input(&mads));
    assert!(run.fails_with(3).contains("File too large"));
    assert_eq!(scene.files(), [scene.out()]);
    let saved = saved(&scene.out());
    assert!(!saved.is_empty() && mads.starts_with(&saved));
}
