//! `maddump record`, on a mock of libibumad and on the real one with a simulated fabric.

mod harmless;
mod marks;
mod outliving;
mod packets;
mod selections;
mod series;
mod simulated;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use mad_dissect::link::{self, Link};
use mad_dissect::mark::Mark;

use crate::support::{MADDUMP, for_each_frame, root};

/// Where `client`, `client.so` and `loader` are built, with the mock that they link to.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("record");
    std::fs::create_dir_all(&built).unwrap();
    let sources = root().join("tests/record");
    for (source, arguments) in [
        ("mock.c", "-shared -fPIC -Wl,-soname,libibumad.so.3 -o libibumad.so.3"),
        ("client.c", "-pthread libibumad.so.3 -Wl,-rpath,$ORIGIN -o client"),
        ("client.c", "-shared -fPIC -pthread libibumad.so.3 -Wl,-rpath,$ORIGIN -o client.so"),
        ("loader.c", "-ldl -o loader"),
    ] {
        let mut cc = Command::new("cc");
        assert!(
            cc.current_dir(&built)
                .arg(sources.join(source))
                .args(arguments.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }
    built
});

/// A directory for one test, in which the capture is `out.pcap`.
struct Scene(tempfile::TempDir);

impl Scene {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn out(&self) -> PathBuf {
        self.0.path().join("out.pcap")
    }

    /// Adds a device to the mock's sysfs, and returns its folder.
    fn add_device(&self, name: &str, driver: &str) -> PathBuf {
        let folder = self.0.path().join("sys/class/infiniband").join(name);
        std::fs::create_dir_all(folder.join("device")).unwrap();
        let driver = format!("../../../bus/pci/drivers/{driver}");
        std::os::unix::fs::symlink(driver, folder.join("device/driver")).unwrap();
        folder
    }

    /// A shell that has `maddump`, `client` and `loader` on its path.
    fn shell(&self, script: &str) -> Command {
        let maddump = Path::new(MADDUMP).parent().unwrap().display();
        let mut command = Command::new("bash");
        command.args(["-c", script]).current_dir(&self.0).env("BUILT", &*BUILT);
        command.env(
            "PATH",
            format!("{maddump}:{}:{}", BUILT.display(), std::env::var("PATH").unwrap()),
        );
        command
    }

    fn recorder(&self, program: &str) -> Command {
        self.shell(&format!("exec maddump record -w out.pcap -- {program}"))
    }

    fn record(&self, program: &str) -> Vec<Packet> {
        succeed(&mut self.recorder(program));
        packets(&self.out())
    }
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

struct Packet {
    link: Link,
    data: Vec<u8>,
}

impl Packet {
    fn mad(&self) -> &[u8] {
        self.link.mad(&self.data).unwrap()
    }

    fn ends(&self) -> String {
        format!("{} > {}", self.link.source.unwrap(), self.link.destination.unwrap())
    }
}

/// The packets of a capture, which must be whole, in order of time and with valid CRCs.
fn packets(path: &Path) -> Vec<Packet> {
    let (mut packets, mut time) = (Vec::new(), Default::default());
    for_each_frame(path, |frame| {
        let link = link::parse(&frame);
        assert!(link.damage.is_none() && std::mem::replace(&mut time, frame.time) <= frame.time);
        assert!(
            link.icrc(frame.data)
                .into_iter()
                .chain(link.vcrc(frame.data))
                .all(|crc| crc.found == crc.computed)
        );
        if Mark::of(&frame, &link).is_none() {
            packets.push(Packet { link, data: frame.data.to_vec() });
        }
    });
    packets
}
