//! Every packet of the corpus round-trips, and the fuzz targets run on stable Rust.

#[path = "../fuzz/src/lib.rs"]
pub mod fuzz;

use std::collections::HashSet;
use std::{fs, panic};

use mad_codec::Mad;
use mad_dissect::link;

use crate::support::{captures, corpus, for_each_frame, root};

#[test]
fn every_mad_in_the_corpus_round_trips() {
    let mut verified = HashSet::new();
    for path in captures() {
        for_each_frame(&path, |frame| {
            let Some(mad) = link::parse(&frame).mad(frame.data) else { return };
            let place = format!("{}, frame {}", path.display(), frame.number);
            assert_eq!(Mad::decode(mad).expect(&place).encode().as_deref(), Ok(mad), "{place}");
            // deku is slow in a debug build, and many MADs differ only in their TIDs.
            if verified.insert([&mad[..8], &mad[16..]].concat()) {
                Mad::verify_round_trip(mad).expect(&place);
                mad_codec::MadView::lenient(mad).cross_check().expect(&place);
            }
        });
    }
    assert!(verified.len() > 1000);
}

#[test]
fn each_fuzz_target_passes_a_sample_of_its_seeds() {
    const SAMPLE: usize = 40;
    let seeds = fuzz::seeds::all(&corpus(""));
    for (target, run) in fuzz::TARGETS {
        let seeds = &seeds[target];
        seeds.iter().step_by(seeds.len().div_ceil(SAMPLE)).for_each(|seed| run(seed));
    }
}

#[test]
fn saved_findings_stay_fixed() {
    let mut replayed = 0;
    for (target, run) in fuzz::TARGETS {
        for file in root().join("fuzz/findings").join(target).read_dir().into_iter().flatten() {
            let path = file.unwrap().path();
            let input = fs::read(&path).unwrap();
            assert!(panic::catch_unwind(|| run(&input)).is_ok(), "{}", path.display());
            replayed += 1;
        }
    }
    assert!(replayed > 0);
}
