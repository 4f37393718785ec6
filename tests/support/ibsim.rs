//! A simulated fabric, on which the real OpenSM and infiniband-diags run.
//!
//! It needs Debian's ibsim-utils, libumad2sim0, opensm and infiniband-diags.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

/// OpenSM with a log that is flushed, and no sweeps on a timer.
pub const OPENSM: [&str; 7] =
    ["opensm", "--log_file", "opensm.log", "--erase_log_file", "-d2", "--sweep", "0"];

/// A running ibsim with sockets of its own. Dropping it ends the simulator and its OpenSM.
pub struct Fabric {
    directory: TempDir,
    simulator: Child,
    manager: Option<Child>,
    commands: usize,
}

impl Fabric {
    /// Switches on the fabric of a topology file, such as `corpus/opensm/fabric.net`. No port has a LID yet.
    pub fn start(topology: &Path) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let log = File::create(directory.path().join("ibsim.log")).unwrap();
        let simulator = Command::new("ibsim")
            .arg("-s")
            .arg(topology)
            .env("IBSIM_SOCKNAME", directory.path().file_name().unwrap())
            .stdin(Stdio::piped())
            .stderr(log.try_clone().unwrap())
            .stdout(log)
            .spawn()
            .expect("ibsim is installed");
        let mut fabric = Self { directory, simulator, manager: None, commands: 0 };
        fabric.console("# started");
        fabric
    }

    /// A file in the directory where programs run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// A command that runs on `host`, as do the programs that it starts.
    pub fn command(&self, host: &str, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("ibsim-run");
        command
            .arg(program)
            .current_dir(&self.directory)
            .env_remove("LD_PRELOAD")
            .env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()))
            .env("IBSIM_SOCKNAME", self.directory.path().file_name().unwrap())
            .env("SIM_HOST", host)
            .envs([
                ("OSM_CACHE_DIR", self.directory.path()),
                ("OSM_TMP_DIR", self.directory.path()),
            ]);
        command
    }

    /// Leaves OpenSM running on `host`, and returns once it has brought the fabric up.
    pub fn start_manager(&mut self, host: &str) {
        self.start_manager_with(host, &[]);
    }

    pub fn start_manager_with(&mut self, host: &str, options: &[&str]) {
        let mut command = self.command(host, OPENSM[0]);
        self.manager =
            Some(command.args(&OPENSM[1..]).args(options).stdout(Stdio::null()).spawn().unwrap());
        self.wait_for("opensm.log", "SUBNET UP", 1);
    }

    /// Stops OpenSM where it is, so that it answers nothing more.
    #[cfg(unix)]
    pub fn hold_manager(&self) {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(self.manager.as_ref().unwrap()), Signal::STOP).unwrap();
    }

    /// Gives the simulator a command, such as `Unlink "leaf00"[1]`, and waits until it is done.
    pub fn console(&mut self, command: &str) {
        writeln!(self.simulator.stdin.as_ref().unwrap(), "{command}\n# done").unwrap();
        self.commands += 1;
        self.wait_for("ibsim.log", "# done", self.commands);
    }

    /// Waits until the file `log` has `text` so many times.
    pub fn wait_for(&self, log: &str, text: &str, times: usize) {
        let read =
            || String::from_utf8_lossy(&fs::read(self.path(log)).unwrap_or_default()).into_owned();
        for _ in 0..3000 {
            if read().matches(text).count() >= times {
                return;
            }
            thread::sleep(Duration::from_millis(20));
        }
        panic!("no {text:?} in {log}:\n{}", read());
    }
}

impl Drop for Fabric {
    fn drop(&mut self) {
        for process in self.manager.iter_mut().chain([&mut self.simulator]) {
            _ = process.kill();
            _ = process.wait();
        }
    }
}
