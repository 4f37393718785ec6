//! The program runs as it would have, and the file stays valid, whatever goes wrong.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

/// Starts `command`, and waits for the line that its program prints.
fn start(mut command: Command) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "ready\n");
    child
}

#[test]
fn the_exit_status_is_the_programs() {
    let status = |program| Scene::new().recorder(program).output().unwrap().status;
    assert_eq!(status("sh -c 'exit 42'").code(), Some(42));
    assert_eq!(status("sh -c 'kill -KILL $$'").signal(), Some(Signal::KILL.as_raw()));
    assert_eq!(status("sh -c 'kill -USR1 $$'").signal(), Some(Signal::USR1.as_raw()));
}

#[test]
fn a_program_that_cannot_start_costs_no_earlier_capture() {
    let scene = Scene::new();
    let missing = scene.recorder("no-such-program").output().unwrap();
    assert!(
        missing.status.code() == Some(127) && text(&missing.stderr).contains("no-such-program")
    );
    assert!(!scene.out().exists());

    fs::write(scene.out(), "earlier").unwrap();
    assert_eq!(scene.recorder("./out.pcap").output().unwrap().status.code(), Some(126));
    assert_eq!(fs::read(scene.out()).unwrap(), b"earlier");
}

#[test]
fn an_older_file_stays_until_the_first_packet() {
    for mode in [0o600, 0o644] {
        let scene = Scene::new();
        fs::write(scene.out(), [1; 1000]).unwrap();
        fs::set_permissions(scene.out(), fs::Permissions::from_mode(mode)).unwrap();
        let output = scene.recorder("false").output().unwrap();
        assert_eq!(fs::read(scene.out()).unwrap(), [1; 1000]);
        assert_eq!(scene.out().metadata().unwrap().permissions().mode() & 0o777, mode);
        assert_eq!(
            (output.status.code(), scene.0.path().read_dir().unwrap().count()),
            (Some(1), 1)
        );
        assert!(text(&output.stderr).contains("the older file was kept"), "{output:?}");

        let output = succeed(&mut scene.recorder("client 1"));
        assert_eq!((text(&output.stderr), packets(&scene.out()).len()), ("", 2));
    }
}

#[test]
fn a_new_or_empty_file_is_a_valid_capture_with_no_packet() {
    for setting in ["", "touch out.pcap;"] {
        let scene = Scene::new();
        let script = format!("{setting} maddump record -w out.pcap -- true");
        let output = succeed(&mut scene.shell(&script));
        assert!(!text(&output.stderr).contains("kept"), "{output:?}");
        assert_eq!((scene.out().metadata().unwrap().len(), packets(&scene.out()).len()), (24, 0));
    }
}

#[test]
fn signals_reach_the_program() {
    let scene = Scene::new();
    // bash leaves a trap pending if its signal comes just before a read, so the read must end.
    let script = "trap \"exit 7\" HUP; echo ready; while read -rt 1; (($? > 128)); do :; done";
    let mut recorder = start(scene.recorder(&format!("bash -c '{script}'")));
    let _input = recorder.stdin.take();
    kill_process(Pid::from_child(&recorder), Signal::HUP).unwrap();
    assert_eq!(recorder.wait().unwrap().code(), Some(7));

    let mut recorder = start(scene.recorder("client 3 ready read"));
    let _input = recorder.stdin.take();
    kill_process(Pid::from_child(&recorder), Signal::TERM).unwrap();
    assert_eq!(recorder.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(packets(&scene.out()).len(), 6);
}

#[test]
fn the_program_inherits_its_signals_descriptors_priority_and_preloads() {
    // The signals from 32 up include the C library's own.
    let look = "bash -c 'grep ^Sig[BI] /proc/self/status | grep -o .......$; ls /proc/self/fd; nice; echo \"${LD_PRELOAD##*:}\"'";
    let run = |prefix| {
        let script = format!("trap '' HUP; LD_PRELOAD=$BUILT/libibumad.so.3 exec {prefix} {look}");
        String::from_utf8(succeed(&mut Scene::new().shell(&script)).stdout).unwrap()
    };
    assert_eq!(run("maddump record -w out.pcap --"), run(""));
}

#[test]
fn killing_the_recorder_leaves_a_valid_file_and_a_running_program() {
    let scene = Scene::new();
    let mut recorder = start(scene.recorder("client 3 ready read 3 finished"));
    while fs::metadata(scene.out()).unwrap().len() < 24 + 6 * 330 {
        assert!(recorder.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    recorder.kill().unwrap();
    let mut input = recorder.stdin.take().unwrap();
    recorder.wait().unwrap();
    input.write_all(b"\n").unwrap();
    assert_eq!(recorder.wait_with_output().unwrap().stdout, b"finished\n");
    assert_eq!(packets(&scene.out()).len(), 6);
}

#[test]
fn a_full_disk_stops_only_the_recording() {
    let scene = Scene::new();
    let full = succeed(&mut scene.shell("maddump record -w /dev/full -- client 5 finished"));
    assert!(
        full.stdout == b"finished\n" && text(&full.stderr).contains("/dev/full: No space left"),
        "{full:?}"
    );

    let script = "ulimit -f 600; maddump record -w out.pcap -- sh -c '
        client 700; while [ $(wc -c <out.pcap) -lt 450000 ]; do sleep 0.01; done; client 700 finished'";
    let limited = succeed(&mut scene.shell(script));
    assert!(
        limited.stdout == b"finished\n" && text(&limited.stderr).contains("File too large"),
        "{limited:?}"
    );
    assert_eq!(packets(&scene.out()).len(), (600 * 1024 - 24) / 330);
}

#[test]
fn a_reader_that_leaves_or_stalls_does_not_stop_the_program() {
    for output in ["", "-w -"] {
        for reader in ["head -c 1", "until [ -e done ]; do sleep 0.01; done"] {
            let script = format!(
                "maddump record {output} -- sh -c 'client 2000 && touch done; exit 9' | {reader}; exit $PIPESTATUS"
            );
            let scene = Scene::new();
            let output = scene.shell(&script).output().unwrap();
            assert_eq!((output.status.code(), text(&output.stderr)), (Some(9), ""), "{script}");
        }
    }
}

#[test]
fn a_listing_that_cannot_be_written_does_not_stop_the_recording() {
    for listing in ["| head -c 1", ">/dev/full"] {
        let scene = Scene::new();
        succeed(
            &mut scene.shell(&format!("maddump record -V -w out.pcap -- client 700 {listing}")),
        );
        assert_eq!(packets(&scene.out()).len(), 1400);
    }
}

#[test]
fn a_message_too_long_for_the_ring_is_counted() {
    let scene = Scene::new();
    let output =
        succeed(&mut scene.shell("ulimit -f 512; maddump record -w out.pcap -- client huge 1"));
    assert!(text(&output.stderr).contains("2 messages were not recorded"), "{output:?}");
    assert_eq!(packets(&scene.out()).len(), 2);
}

#[test]
fn only_the_owner_can_read_the_file() {
    let scene = Scene::new();
    for _ in 0..2 {
        assert_eq!(scene.record("client 1").len(), 2);
        assert_eq!(scene.out().metadata().unwrap().permissions().mode() & 0o777, 0o600);
        fs::write(scene.out(), [1; 1000]).unwrap();
        fs::set_permissions(scene.out(), fs::Permissions::from_mode(0o644)).unwrap();
    }
}

#[test]
fn whoever_opened_an_earlier_file_cannot_read_the_recording() {
    let scene = Scene::new();
    let earlier = scene.0.path().join("earlier");
    fs::write(&earlier, "public").unwrap();
    fs::set_permissions(&earlier, fs::Permissions::from_mode(0o644)).unwrap();
    std::os::unix::fs::symlink(&earlier, scene.out()).unwrap();
    let reader = fs::File::open(&earlier).unwrap();
    assert_eq!((scene.record("client 1").len(), packets(&earlier).len()), (2, 2));
    assert_eq!(std::io::read_to_string(reader).unwrap(), "public");
    assert_eq!(scene.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn ctrl_c_reaches_the_program_once() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let name = ptsname(&terminal, []).unwrap().into_string().unwrap();
    let scene = Scene::new();
    let script =
        format!("exec setsid -c maddump record -w out.pcap -- client 1 interrupts 1 <{name}");
    let recorder = start(scene.shell(&script));
    rustix::io::write(&terminal, b"\x03").unwrap();
    let output = recorder.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(0), "1\n"));
    assert_eq!(packets(&scene.out()).len(), 4);
}
