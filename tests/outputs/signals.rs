//! What a signal leaves of a file that is being written.

use super::*;

#[test]
fn a_signal_makes_a_waiting_pipe_s_packets_the_file() {
    let mads = mads(5);
    for writer in [List, Decode, Encode] {
        for signal in ENDING_SIGNALS {
            let scene = if writer == Encode { Scene::new() } else { Scene::with_older_file() };
            let mut running = scene.start("", &format!("{} - -w out", writer.name()));
            running.feed(&writer.input(&mads));
            running.end_with(signal);
            scene.has_only(&mads);
        }
    }
}

#[test]
fn a_signal_makes_a_fifo_s_packets_the_file() {
    let mads = mads(5);
    for writer in [List, Decode, Encode] {
        let scene = Scene::new();
        // The program holds the FIFO open for writing too, so it never ends.
        let setting = "mkfifo $IN/fifo; exec 7<>$IN/fifo";
        let mut running = scene.start(setting, &format!("{} $IN/fifo -w out", writer.name()));
        fs::write(scene.inputs.path().join("fifo"), writer.input(&mads)).unwrap();
        running.end_with(Signal::INT);
        scene.has_only(&mads);
    }
}

#[test]
fn a_signal_drops_a_cut_last_record_whether_or_not_the_source_dies_too() {
    let mads = mads(5);
    for writer in [List, Decode, Encode] {
        for source_dies in [false, true] {
            let scene = if writer == Encode { Scene::new() } else { Scene::with_older_file() };
            let mut running = scene.start("", &format!("{} - -w out", writer.name()));
            running.feed(&writer.cut_input(&mads));
            running.signal(Signal::INT);
            if source_dies {
                running.close_input();
            }
            running.dies_of(Signal::INT);
            scene.has_only(&mads[..4]);
        }
    }
}

/// `timeout` sends its signal twice, and tcpdump writes out its buffer as it ends.
#[test]
fn what_a_source_writes_as_it_ends_is_kept() {
    let (scene, mads) = (Scene::new(), mads(5));
    let input = List.input(&mads);
    let mut running = scene.start("", "- -w out");
    running.signal(Signal::TERM);
    running.signal(Signal::TERM);
    running.feed(&input);
    running.close_input();
    running.dies_of(Signal::TERM);
    scene.has_only(&mads);
}

#[test]
fn a_signal_before_the_first_packet_replaces_nothing() {
    for (writer, input) in
        [(List, &capture_of(mads(0))[..]), (List, b""), (Decode, b""), (Encode, b"")]
    {
        for source_dies in [false, true] {
            let scene = Scene::with_older_file();
            let mut running = scene.start("", &format!("{} - -w out", writer.name()));
            running.feed(input);
            running.signal(Signal::INT);
            if source_dies {
                running.close_input();
            }
            running.dies_of(Signal::INT);
            scene.has_only_the_older_file();
        }
    }
}

#[test]
fn an_interrupted_encode_spares_the_capture_that_it_may_be_editing() {
    let (scene, mads) = (Scene::with_older_file(), mads(5));
    let mut running = scene.start("", "encode -w out");
    running.feed(&Encode.input(&mads));
    running.end_with(Signal::INT);
    assert_holds(&scene.beside_the_older_file(), &mads);
}

#[test]
fn a_signal_keeps_the_packets_while_the_listing_waits_for_its_reader() {
    let (scene, mads) = (Scene::new(), mads(150));
    let mut running = scene.start("", "- -V -x -w out");
    running.feed(&List.input(&mads));
    scene.wait_for_packets(&running);
    running.end_with(Signal::TERM);
    assert_eq!(scene.files(), [scene.out()]);
    let saved = saved(&scene.out());
    assert!(!saved.is_empty() && mads.starts_with(&saved));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let (scene, mads) = (Scene::new(), mads(5));
    let mut running = scene.start("trap '' HUP", "- -w out");
    running.signal(Signal::HUP);
    running.feed(&List.input(&mads));
    running.close_input();
    assert_eq!(running.ends().code(), Some(0));
    scene.has_only(&mads);
}

#[test]
fn a_killed_live_capture_is_left_beside_the_file() {
    let (scene, mads) = (Scene::with_older_file(), mads(1));
    let mut running = scene.start("", "- -w out");
    running.feed(&List.input(&mads));
    scene.wait_for_packets(&running);
    running.end_with(Signal::KILL);
    assert_holds(&scene.beside_the_older_file(), &mads);
}

#[test]
fn with_a_regular_file_a_signal_leaves_nothing_behind() {
    for writer in [List, Decode] {
        let scene = Scene::with_older_file();
        scene.add_input("in", &writer.input(&mads(500)));
        for signal in ENDING_SIGNALS.into_iter().chain([Signal::KILL]) {
            for input in ["$IN/in", "- <$IN/in"] {
                // Nothing reads the rest of the listing, so the run cannot end.
                let mut running = scene.start("", &format!("{} -V -w out {input}", writer.name()));
                running.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
                running.end_with(signal);
                scene.has_only_the_older_file();
            }
        }
    }
}
