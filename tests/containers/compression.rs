//! Compressed captures, and archives.

use std::io::Write;
use std::num::NonZero;

use mad_dissect::output::Writer;
use mad_dissect::{Pipeline, source};

use super::{frames, message, read, sweep, unhex};
use crate::SCHEMA;
use crate::support::{command, run};

/// A frame that zstd and lz4 both pass over. pzstd puts one before each of its own.
const SKIPPABLE_FRAME: &str = "502a4d18 04000000 f1000000";

fn output_of(script: &str, input: &[u8]) -> Vec<u8> {
    let run = run(command("sh").args(["-c", script]), input);
    assert_eq!(run.status, Some(0), "{script}: {}", run.stderr);
    run.stdout
}

/// `bytes` in each format, by the libraries.
fn compressed(bytes: &[u8]) -> [(&'static str, Vec<u8>); 5] {
    let whole = |mut encoder: Box<dyn std::io::Read + '_>| {
        let mut out = Vec::new();
        encoder.read_to_end(&mut out).unwrap();
        out
    };
    let mut lz4 = lz4_flex::frame::FrameEncoder::new(Vec::new());
    lz4.write_all(bytes).unwrap();
    [
        ("gzip", whole(Box::new(flate2::read::GzEncoder::new(bytes, flate2::Compression::best())))),
        ("zstd", zstd::encode_all(bytes, 1).unwrap()),
        ("xz", whole(Box::new(liblzma::read::XzEncoder::new(bytes, 1)))),
        ("bzip2", whole(Box::new(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast())))),
        ("lz4", lz4.finish().unwrap()),
    ]
}

/// The sweep in each format, as two streams that part inside a record, with an empty one between.
fn in_several_streams() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let file = sweep();
    let parts = [&file[..20_000], &[], &file[20_000..]].map(compressed);
    (0..parts[0].len())
        .map(move |at| (parts[0][at].0, parts.iter().flat_map(|part| part[at].1.clone()).collect()))
}

#[test]
fn every_stream_of_a_file_is_read() {
    for (format, file) in in_several_streams() {
        assert!(frames(&file) == frames(&sweep()), "{format}");
    }
}

#[test]
fn skippable_frames_are_passed_over() {
    let skippable = unhex(SKIPPABLE_FRAME);
    for (format, file) in in_several_streams().filter(|(name, _)| ["zstd", "lz4"].contains(name)) {
        let file = [&skippable[..], &file, &skippable].concat();
        assert!(frames(&file) == frames(&sweep()), "{format}");
        assert!(message(&file[..file.len() - 1]).contains("cut short"), "{format}");
    }
}

#[test]
fn a_cut_file_gives_what_can_be_decompressed() {
    for (format, file) in in_several_streams() {
        for missing in [1, 4, 200] {
            let (before, error) = read(&file[..file.len() - missing]);
            assert!(!before.is_empty() && frames(&sweep()).starts_with(&before), "{format}");
            let error = error.expect(format).to_string();
            assert!(error.ends_with("the compressed data ends early"), "{format}: {error}");
        }
    }
}

/// A file is unpacked in another way than a stream, and by whichever thread has time.
#[test]
fn a_long_file_with_damage_at_its_end_gives_every_frame_on_any_number_of_threads() {
    let copy = |bytes: &[u8], threads| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let (mut pipeline, mut writer) = (Pipeline::new(&SCHEMA), Writer::new(vec![]));
        pipeline.threads = NonZero::new(threads);
        let mut source = source::open(&SCHEMA, &file).unwrap();
        let damage = pipeline.run(&mut *source, &mut [&mut writer]).unwrap().damage;
        (writer.finish().unwrap(), damage.map(|error| error.to_string()))
    };
    let times = (5 << 20) / sweep().len();
    let (expected, _) = copy(&sweep().repeat(times), 1);
    assert_eq!(frames(&expected).len(), times * frames(&sweep()).len());
    for (format, stream) in compressed(&sweep()) {
        let file = [&stream.repeat(times)[..], b"these bytes start no stream"].concat();
        for threads in [1, 4] {
            let (copied, damage) = copy(&file, threads);
            assert!(copied == expected, "{format} on {threads}");
            assert!(damage.unwrap().contains(&format!("cannot decompress {format}: ")));
        }
    }
}

#[test]
fn damage_after_a_stream_costs_no_frame_and_is_put_down_to_the_compression() {
    for (format, mut file) in compressed(&sweep()) {
        file.extend(b"these bytes start no stream");
        let (before, error) = read(&file);
        assert!(before == frames(&sweep()), "{format}");
        let error = error.expect(format).to_string();
        assert!(error.contains(&format!("cannot decompress {format}: ")), "{error}");
    }
}

#[test]
#[ignore = "needs lz4, bzip2, zstd and xz"]
fn the_compressors_own_output_is_read() {
    let (file, expected) = (sweep(), frames(&sweep()));
    let compressors =
        ["gzip -9", "xz", "zstd", "pzstd -c", "bzip2", "lz4", "lz4 -B4 -BD -BX --no-frame-crc"];
    for compressor in compressors {
        let parts = [&file[..1000], &file[1000..]].map(|part| output_of(compressor, part));
        assert!(frames(&parts.concat()) == expected, "{compressor}");
    }
    assert!(frames(&output_of("lz4 -l", &file)) == expected);
}

#[test]
fn a_packing_that_is_not_read_is_named_though_it_could_pass_for_erf() {
    let erf = unhex("0000000000000000 15 04 0200 0000 0100");
    for (magic, name) in [
        (&b"PK\x03\x04"[..], "a zip archive"),
        (b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
        (b"Rar!\x1a\x07\x01", "a RAR archive"),
        (b"LZIP", "an lzip file"),
        (b"\x1f\x9d\x90", "a .Z file"),
    ] {
        let file = [magic, &erf[magic.len()..]].concat();
        assert_eq!(message(&file), format!("test: is {name}: unpack it first"));
    }
    let [(_, gzip), ..] = compressed(&sweep());
    for (format, twice) in compressed(&gzip) {
        assert_eq!(message(&twice), "test: is compressed twice: unpack it first", "{format}");
    }
}

#[test]
fn an_erf_file_whose_time_starts_like_a_z_file_is_read() {
    let record = unhex("1f9d9000 07000000 15 04 0018 0000 0002 aabb000000000000");
    assert_eq!(frames(&record.repeat(2)).len(), 2);
}

#[test]
#[ignore = "needs tar"]
fn a_tar_archive_is_named() {
    // The ninth letter of this name is also the type of an ERF pad record.
    let tar = "tar -c -C corpus/opensm --transform s/sweep/capture-01-of-the-day/ sweep.pcap";
    for script in [tar, &format!("{tar} | gzip")] {
        assert_eq!(message(&output_of(script, b"")), "test: is a tar archive: unpack it first");
    }
}
