//! The capture filter of docs/capturing.md, run by the real tcpdump.

use mad_codec::Gid;
use mad_dissect::link::Address;
use mad_dissect::link::build::{self, Envelope, Framing};
use mad_dissect::output::Writer;
use mad_dissect::{Frame, LinkType, Timestamp};

use crate::support::{captures, command, corpus, for_each_frame, mads_in, root, run};

/// How many frames of `capture` the document's command keeps, after `edit` has changed it.
fn kept(capture: &[u8], edit: impl Fn(String) -> String) -> usize {
    let document = std::fs::read_to_string(root().join("docs/capturing.md")).unwrap();
    let mut blocks = document.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
    let script = blocks.find(|block| block.contains("tcpdump")).unwrap();
    let script = edit(script.replace("-i eth0 -w roce.pcap", "-q -n -r -"));
    run(command("sh").args(["-c", &script]), capture).ok().lines().count()
}

#[test]
#[ignore = "needs tcpdump"]
fn the_filter_keeps_every_roce_frame_that_linux_sent() {
    let mut total = 0;
    for path in captures().iter().filter(|path| path.starts_with(corpus("kernel"))) {
        let mut link_types = Vec::new();
        for_each_frame(path, |frame| link_types.push(frame.link_type));
        let capture = std::fs::read(path).unwrap();
        let count = match link_types[0] {
            LinkType::ETHERNET => kept(&capture, |script| script),
            // The document's advice for `-i any`.
            LinkType::LINUX_SLL2 => {
                kept(&capture, |script| format!("{}\"$roce\"", script.split('"').next().unwrap()))
            }
            _ => continue,
        };
        assert_eq!(count, link_types.len(), "{}", path.display());
        total += count;
    }
    assert!(total > 800);
}

#[test]
#[ignore = "needs tcpdump"]
fn the_filter_keeps_each_version_behind_tags_and_nothing_else() {
    const TYPE_OFFSET: usize = 12;
    let first = |name| {
        let mut data = None;
        for_each_frame(&corpus(name), |frame| _ = data.get_or_insert(frame.data.to_vec()));
        data.unwrap()
    };
    let (mad, mut buffer) = (&mads_in("kernel/cm-rping-v4.pcap")[0], Vec::new());
    let gid = Address::Gid(Gid([1; 16]));
    let envelope = Envelope {
        framing: Framing::RoceV1,
        source: gid,
        destination: gid,
        ..Envelope::for_mad(mad)
    };
    let v1 = build::frame(&envelope, Timestamp(0), mad, &mut buffer).unwrap();
    // Each with the offset of the byte that makes it RoCE: the end of the port or the EtherType.
    let frames = [
        (first("kernel/cm-rping-v4.pcap"), 14 + 20 + 3),
        (first("kernel/cm-rping-v6.pcap"), 14 + 40 + 3),
        (v1.data.to_vec(), TYPE_OFFSET + 1),
    ];
    for (roce, mark) in frames {
        let mut other = roce.clone();
        other[mark] ^= 1;
        for tags in [&[][..], &[0x81, 0, 0, 5], &[0x88, 0xa8, 0, 6, 0x81, 0, 0, 5]] {
            let counts = [&roce, &other].map(|frame| {
                let data = &[&frame[..TYPE_OFFSET], tags, &frame[TYPE_OFFSET..]].concat();
                let mut writer = Writer::new(Vec::new());
                writer.write(&Frame { data, original_len: data.len() as _, ..v1 }).unwrap();
                kept(&writer.finish().unwrap(), |script| script)
            });
            assert_eq!(counts, [1, 0], "tags {tags:02x?}, mark at {mark}");
        }
    }
}
