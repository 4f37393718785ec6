//! The real program in a pseudo-terminal, whose screen vt100 keeps.

use crate::library::private_class;
use crate::support::{self, MADDUMP, corpus};
use maddump::view::Screen;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

const REJECTED: &str = "corpus/kernel/cm-rej-consumer.pcap";

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

struct Session {
    child: Child,
    /// `None` once the terminal has hung up.
    master: Option<File>,
    /// Keeps the terminal's modes, and its unread output, after the program has gone.
    slave: File,
    parser: vt100::Parser,
}

impl Session {
    /// Runs a shell command with `$0` as the program, and a new terminal as its controlling one.
    fn start(script: &str) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags).unwrap();
        pty::unlockpt(&master).unwrap();
        termios::tcsetwinsize(&master, size(24, 80)).unwrap();
        let slave = File::from(pty::ioctl_tiocgptpeer(&master, flags).unwrap());
        let end = || slave.try_clone().unwrap();
        let mut command = support::command("setsid");
        command.args(["-c", "sh", "-c", script, MADDUMP]).env("TERM", "xterm");
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        Self { child, master: Some(master.into()), slave, parser: vt100::Parser::new(24, 80, 0) }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.master.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    fn resize(&mut self, rows: u16, columns: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows, columns);
        termios::tcsetwinsize(self.master.as_ref().unwrap(), size(rows, columns)).unwrap();
        self
    }

    fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// Takes in the output that arrives soon, and says whether there was any.
    fn read(&mut self) -> bool {
        let Some(mut master) = self.master.as_ref() else { return false };
        let soon = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
        let is_ready = poll(&mut [PollFd::new(&master, PollFlags::IN)], Some(&soon)) == Ok(1);
        if is_ready {
            let mut bytes = [0; 4096];
            let len = master.read(&mut bytes).unwrap();
            self.parser.process(&bytes[..len]);
        }
        is_ready
    }

    #[track_caller]
    fn wait_until(&mut self, is_so: impl Fn(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE, "stuck at\n{}", self.parser.screen().contents());
            self.read();
        }
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.wait_until(|session| session.parser.screen().contents().contains(text))
    }

    fn is_restored(&self) -> bool {
        let (screen, modes) = (self.parser.screen(), termios::tcgetattr(&self.slave).unwrap());
        modes.local_modes.contains(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG)
            && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste())
    }

    #[track_caller]
    fn ends(&mut self) -> ExitStatus {
        self.wait_until(|session| session.child.try_wait().unwrap().is_some());
        while self.read() {}
        assert!(self.master.is_none() || self.is_restored());
        self.child.wait().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn size(ws_row: u16, ws_col: u16) -> Winsize {
    Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }
}

fn view_rejected() -> Session {
    let mut session = Session::start(&format!("exec \"$0\" view {REJECTED}"));
    assert!(!session.shows("CM REJ").is_restored());
    session
}

#[test]
fn takes_keys_and_follows_a_resize() {
    let mut session = view_rejected();
    session.press("\x1b[B").shows("reason: 28 (consumer reject)");
    session.resize(40, 150).shows("0.000000");
    session.press("fcm_req\r").shows("1 of 2 packets");
    assert_eq!(session.press("q").ends().code(), Some(0));
    assert_eq!(session.parser.screen().contents(), "");
}

#[test]
fn reads_a_compressed_pipe_with_keys_from_the_terminal() {
    let mut session = Session::start(&format!("gzip <{REJECTED} | \"$0\" view -"));
    session.shows("standard input").shows("CM REJ").press("p").shows("reason: 28");
    assert_eq!(session.press("\x03").ends().code(), Some(0));
}

#[test]
fn shows_a_live_capture_as_it_arrives() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    rustix::fs::mkfifoat(rustix::fs::CWD, &fifo, rustix::fs::Mode::RWXU).unwrap();
    let mut writer = File::options().read(true).write(true).open(&fifo).unwrap();
    let mut session = Session::start(&format!("exec \"$0\" view '{}'", fifo.display()));
    let capture = fs::read(corpus("kernel/cm-rej-consumer.pcap")).unwrap();
    let (early, late) = capture.split_at(capture.len() - 10);
    writer.write_all(early).unwrap();
    session.shows(" 1 packet ").shows("live").press("G?").shows("Keys").press(" ");
    session.press("p").shows("no problem so far");
    writer.write_all(late).unwrap();
    session.shows("reason: 28");
    assert_eq!(session.press("q").ends().code(), Some(0));
}

#[test]
fn restores_the_terminal_after_a_signal() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        assert_eq!(view_rejected().signal(signal).ends().signal(), Some(signal.as_raw()));
    }
}

#[test]
fn gives_the_terminal_back_while_it_is_suspended() {
    let mut session = view_rejected();
    let status = format!("/proc/{}/status", session.child.id());
    let is_stopped = || fs::read_to_string(&status).unwrap().contains("(stopped)");
    session.press("\x1a").wait_until(|session| session.is_restored() && is_stopped());
    assert!(!session.signal(Signal::CONT).shows("CM REJ").is_restored());
    assert_eq!(session.press("q").ends().code(), Some(0));
}

#[test]
fn ends_when_the_terminal_hangs_up() {
    let mut session = view_rejected();
    session.master = None;
    assert!(!session.ends().success());
}

/// No input makes the viewer panic, so this test runs itself in the terminal and panics there.
#[test]
fn restores_the_terminal_before_a_panic_is_reported() {
    if std::env::var_os("PANIC_ON_SCREEN").is_some() {
        let _screen = Screen::take().unwrap();
        panic!("on purpose");
    }
    let (tests, test) = (std::env::current_exe().unwrap(), std::thread::current());
    let (tests, test) = (tests.display(), test.name().unwrap());
    let script = format!("PANIC_ON_SCREEN=1 RUST_BACKTRACE=0 exec '{tests}' --nocapture {test}");
    let mut session = Session::start(&script);
    assert_eq!(session.ends().code(), Some(101));
    assert!(session.parser.screen().contents().contains("on purpose"));
}

#[test]
fn damage_is_said_again_on_the_way_out() {
    let mut session = Session::start(&format!("head -c 500 {REJECTED} | \"$0\" view -"));
    session.shows("CM REQ").shows("! record 2 at byte");
    assert_eq!(session.press("q").ends().code(), Some(3));
    assert!(session.parser.screen().contents().starts_with("maddump: standard input: record 2"));
}

#[test]
fn refuses_bad_arguments_in_plain_text() {
    for (command, status, reason) in [
        ("\"$0\" view Cargo.toml", 3, "not a capture"),
        ("\"$0\" view -", 2, "pipe a capture"),
        (&format!("\"$0\" view -Y nonsense {REJECTED}"), 2, "bad filter"),
        (&format!("TERM=dumb \"$0\" view {REJECTED}"), 2, "needs a terminal"),
        (&format!("TMPDIR=/no/such/folder \"$0\" view {REJECTED}"), 3, "TMPDIR"),
    ] {
        let mut session = Session::start(command);
        assert_eq!(session.ends().code(), Some(status), "{command}");
        assert!(session.parser.screen().contents().contains(reason), "{command}");
    }
}

#[test]
#[ignore = "builds an example"]
fn a_private_class_is_shown() {
    let (program, folder) =
        (crate::support::example("private_class"), tempfile::tempdir().unwrap());
    let capture = folder.path().join("fans.pcapng");
    fs::write(&capture, private_class::capture()).unwrap();
    let script = format!("exec '{}' view '{}'", program.display(), capture.display());
    let mut session = Session::start(&script);
    session.resize(40, 160).shows("GetResp(FanStatus)").shows("rpm 9000").press("q");
    session.child.wait().unwrap();
}
