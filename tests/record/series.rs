//! The series of files that `-b` asks for.

use std::os::unix::fs::PermissionsExt;

use super::marks::frames_in;
use super::*;

/// The files that a recording leaves, in order.
fn series(script: &str) -> (Scene, Vec<PathBuf>) {
    let scene = Scene::new();
    succeed(&mut scene.shell(script));
    let mut files = Vec::from_iter(scene.0.path().read_dir().unwrap().map(|it| it.unwrap().path()));
    files.sort();
    (scene, files)
}

fn serial(path: &Path) -> u32 {
    let name = path.file_name().unwrap().to_str().unwrap();
    let pattern = regex::Regex::new(r"^out_(\d{5})_\d{14}\.pcap$").unwrap();
    pattern.captures(name).expect(name)[1].parse().unwrap()
}

#[test]
fn files_of_a_size_have_every_packet_and_only_the_latest_are_kept() {
    // A record has 330 bytes, so the third takes a file past 1 kB.
    let (_scene, files) = series("maddump record -w out.pcap -b filesize:1 -- client 9");
    assert_eq!(Vec::from_iter(files.iter().map(|it| packets(it).len())), [3, 3, 3, 3, 3, 3]);
    assert!(files.iter().all(|it| it.metadata().unwrap().permissions().mode() & 0o777 == 0o600));
    assert_eq!(frames_in(&files[5]).last().unwrap(), "end, 0 dropped");

    let (_scene, files) = series("maddump record -w out.pcap -b filesize:1 -b files:2 -- client 9");
    assert_eq!(Vec::from_iter(files.iter().map(|it| serial(it))), [5, 6]);
}

#[test]
fn a_file_ends_after_its_duration_and_no_sooner() {
    let program = "sh -c 'client 1; sleep 0.3; client 1'";
    let last_len = |seconds| {
        let (_scene, files) =
            series(&format!("maddump record -w out.pcap -b duration:{seconds} -- {program}"));
        packets(files.last().unwrap()).len()
    };
    assert!(last_len(0.2) <= 2);
    assert_eq!(last_len(1000.0), 4);
}

#[test]
fn what_was_dropped_is_told_once_however_the_files_fall() {
    let (_scene, files) = series(
        "ulimit -f 400; maddump record -w out.pcap -b filesize:1 -- sh -c 'client 1 huge; sleep 0.3; client 9'",
    );
    let mut marks = Vec::new();
    for file in &files {
        for_each_frame(file, |frame| marks.extend(Mark::of(&frame, &link::parse(&frame))));
    }
    let count = |mark: &Mark| match *mark {
        Mark::Dropped { count } | Mark::End { dropped: count } => count,
        _ => 0,
    };
    assert_eq!(marks.iter().map(count).sum::<u64>(), 2);
    assert_eq!(marks.last(), Some(&Mark::End { dropped: 0 }));
}

#[test]
fn limits_that_make_no_series_are_refused() {
    for (options, cause) in [
        ("-w out.pcap -b files:3", "needs -b filesize:N or -b duration:N"),
        ("-w - -b filesize:1", "regular file"),
        ("-w out.pcap -b filesize:0", "above 0"),
        ("-w out.pcap -b duration:nan", "above 0"),
        ("-w out.pcap -b packets:3", "give filesize:N"),
        ("-b filesize:1", "--write"),
    ] {
        let scene = Scene::new();
        let output =
            scene.shell(&format!("maddump record {options} -- client 1")).output().unwrap();
        assert!(text(&output.stderr).contains(cause), "{output:?}");
        assert_eq!(
            (output.status.code(), scene.0.path().read_dir().unwrap().count()),
            (Some(2), 0)
        );
    }
}
