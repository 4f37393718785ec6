//! Runs the program, and finds and makes its input.

pub mod ibsim;

use mad_dissect::link::{self, build, build::Envelope};
use mad_dissect::output::Writer;
use mad_dissect::source::Frames;
use mad_dissect::{Frame, Timestamp};
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;

pub const MADDUMP: &str = env!("CARGO_BIN_EXE_maddump");

/// What a run of a program left.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    /// Standard output, whatever the exit status.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).expect("the output is UTF-8")
    }

    /// Standard output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.text().into()
    }

    /// The JSON lines of a run that must have succeeded.
    #[track_caller]
    pub fn json_lines(self) -> Vec<serde_json::Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// Standard error of a run that must have ended with `status`.
    #[track_caller]
    pub fn fails_with(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self.stderr
    }
}

/// The checkout, in which every command runs. So `corpus/opensm/sweep.pcap` is an argument.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn corpus(path: &str) -> PathBuf {
    root().join("corpus").join(path)
}

/// Every capture in the corpus, sorted.
pub fn captures() -> Vec<PathBuf> {
    let list = |folder: PathBuf| {
        folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let is_capture = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().contains(".pcap");
    let mut paths: Vec<_> = list(corpus("")).flat_map(list).filter(is_capture).collect();
    assert!(paths.len() > 30, "the corpus is missing");
    paths.sort();
    paths
}

pub fn for_each_frame(path: &Path, mut visit: impl FnMut(Frame)) {
    let mut reader = Frames::new(mad_dissect::source::open(&crate::SCHEMA, path).unwrap());
    while let Some(frame) = reader.next_frame().unwrap() {
        visit(frame);
    }
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(root())
        .env("TZ", "UTC")
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

/// An example of any crate, which `cargo test --tests` would not build.
pub fn example(name: &str) -> PathBuf {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let mut cargo = command(env!("CARGO"));
        // Build scripts watch some of what Cargo sets for a test, and would all run again.
        let inherited = std::env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| name.to_string_lossy().starts_with("CARGO_PKG_")) {
            cargo.env_remove(name);
        }
        cargo.args(["build", "--quiet", "--workspace", "--examples"]);
        run(cargo.args((!cfg!(debug_assertions)).then_some("--release")), b"").ok();
    });
    Path::new(MADDUMP).with_file_name("examples").join(name)
}

pub fn maddump<S: AsRef<OsStr>>(args: impl IntoIterator<Item = S>) -> Run {
    maddump_with_input(args, [])
}

pub fn maddump_with_input<S: AsRef<OsStr>>(
    args: impl IntoIterator<Item = S>,
    input: impl AsRef<[u8]>,
) -> Run {
    run(command(MADDUMP).args(args), input.as_ref())
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child =
        child.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may stop reading early.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code(),
        stdout: output.stdout,
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

/// A capture of these MADs, a millisecond apart, each in the framing that suits it.
pub fn capture_of(mads: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let (mut writer, mut buffer) = (Writer::new(Vec::new()), Vec::new());
    for (index, mad) in (0..).zip(mads) {
        let (mad, time) = (mad.as_ref(), Timestamp(index * 1_000_000));
        writer
            .write(&build::frame(&Envelope::for_mad(mad), time, mad, &mut buffer).unwrap())
            .unwrap();
    }
    writer.finish().unwrap()
}

/// The MADs of a capture in the corpus, in order.
pub fn mads_in(path: &str) -> Vec<Vec<u8>> {
    let mut mads = Vec::new();
    for_each_frame(&corpus(path), |frame| {
        mads.extend(link::parse(&frame).mad(frame.data).map(Vec::from))
    });
    mads
}
