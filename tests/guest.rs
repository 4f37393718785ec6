//! `maddump -i` on real kernels. Probes are set only inside a QEMU guest, by `guest/capture.sh`, and
//! these tests judge what that leaves. They need `guest/fetch-kernels`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, thread};

use mad_dissect::link::{self, Address};
use mad_dissect::mark::Mark;
use mad_dissect::{Timestamp, Vantage};
use serde_json::Value;

use crate::support::{MADDUMP, command, example, for_each_frame, maddump, root, run};

const HUP: i32 = 1;
const USR1: i32 = 10;
const TERM: i32 = 15;

/// What a run in a guest left.
#[derive(Debug)]
struct Guest(PathBuf);

/// Each kernel is booted once for all the tests. If that fails, the others do not try again.
static GUESTS: LazyLock<[Guest; 2]> = LazyLock::new(|| {
    thread::scope(|scope| {
        ["6.1", "6.12"].map(|it| scope.spawn(|| Guest::boot(it))).map(|it| it.join().unwrap())
    })
});

impl Guest {
    fn boot(kernel: &str) -> Self {
        let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("guest").join(kernel);
        _ = fs::remove_dir_all(&out);
        let umad = example("umad-in-guest");
        let mut boot = command(root().join("tests/guest/boot"));
        run(boot.args([kernel, "tests/guest/capture.sh"]).arg(&out).arg(MADDUMP).arg(umad), &[])
            .ok();
        Self(out)
    }

    fn path(&self, name: &str) -> String {
        self.0.join(name).to_str().unwrap().into()
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn status(&self, name: &str) -> i32 {
        self.text(&format!("{name}.status")).trim().parse().unwrap()
    }

    fn packets(&self, name: &str) -> Vec<Packet> {
        let mut packets = Vec::new();
        for_each_frame(self.path(name).as_ref(), |frame| {
            let link = link::parse(&frame);
            let (ends, time) = ([link.source, link.destination], frame.time);
            packets.extend(link.mad(frame.data).map(|mad| Packet { mad: mad.into(), ends, time }));
        });
        packets
    }

    /// A line for each packet that matches.
    fn fields(&self, name: &str, filter: &str, fields: &str) -> Vec<String> {
        let path = self.path(name);
        let fields = fields.split(' ').flat_map(|field| ["-e", field]);
        let arguments = [&path, "-Y", filter, "-T", "fields", "-E", "separator=/s"];
        maddump(arguments.into_iter().chain(fields)).ok().lines().map(String::from).collect()
    }

    fn report(&self, name: &str) -> Value {
        serde_json::from_str(&maddump(["report", "-T", "json", &self.path(name)]).ok()).unwrap()
    }
}

struct Packet {
    mad: Vec<u8>,
    ends: [Option<Address>; 2],
    time: Timestamp,
}

fn kinds(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

/// In the order of each direction, since the two may pass each other between the kernel and the link.
fn by_direction(packets: &[Packet]) -> Vec<(&[Option<Address>; 2], &[u8])> {
    let mut packets = Vec::from_iter(packets.iter().map(|it| (&it.ends, &it.mad[..])));
    packets.sort_by_key(|(ends, _)| *ends);
    packets
}

#[test]
#[ignore = "needs QEMU"]
fn the_kernel_shows_the_bytes_and_addresses_that_tcpdump_sees_on_the_link() {
    for guest in &*GUESTS {
        let (on_link, in_kernel) = (guest.packets("link.pcap"), guest.packets("one.pcap"));
        assert_eq!(by_direction(&in_kernel), by_direction(&on_link), "{guest:?}");
        let listing = guest.text("one.out");
        for shown in ["CM RTU", "CM DREP", "CM REJ", "[retry 2,", "RMPP ACK", "5 of 5, completes"] {
            assert!(listing.contains(shown), "{shown} in {listing}");
        }
        assert_eq!(listing, maddump([guest.path("one.pcap")]).ok());

        // The first request leaves the kernel before it is on the link, and its answer comes after that.
        let times = [&in_kernel[0], &on_link[0], &in_kernel[1]].map(|it| it.time.0 / 1000);
        assert!(times.is_sorted(), "{guest:?}: {times:?}");
    }
}

#[test]
#[ignore = "needs QEMU"]
fn any_has_each_mad_at_both_ends_and_counts_it_once() {
    for guest in &*GUESTS {
        let at = |device: &str, direction: &str| {
            let filter =
                format!("frame.device == \"{device}\" && frame.direction == \"{direction}\"");
            guest.fields("any.pcap", &filter, "frame.port ip.src ip.dst mad.tid mad.method")
        };
        assert_eq!(at("rxe0", "sent"), at("rxe1", "received"));
        assert_eq!(at("rxe1", "sent"), at("rxe0", "received"));
        assert!(at("rxe0", "sent")[0].starts_with("1 192.0.2.1 192.0.2.2 "));

        // So this has the RMPP segments as they were sent.
        let mut both = guest.packets("link.pcap");
        both.extend(guest.packets("link.pcap"));
        let sorted = |packets: Vec<Packet>| {
            let mut packets = Vec::from_iter(packets.into_iter().map(|it| (it.ends, it.mad)));
            packets.sort();
            packets
        };
        assert_eq!(sorted(guest.packets("any.pcap")), sorted(both), "{guest:?}");
        assert_eq!(kinds(&guest.report("any.pcap")), ["connection_rejected", "unanswered"]);
    }
}

#[test]
#[ignore = "needs QEMU"]
fn packets_of_several_cpus_are_in_order() {
    for guest in &*GUESTS {
        let packets = guest.packets("busy.pcap");
        assert_eq!(packets.len(), 2 * 300 * 4, "{guest:?}");
        assert!(packets.is_sorted_by_key(|packet| packet.time));
        assert!(packets.iter().all(|packet| packet.ends.iter().all(Option::is_some)));
        let unpaired = "mad.method == GetResp && !txn.request_frame && !txn.duplicate_of";
        assert_eq!(guest.fields("busy.pcap", unpaired, "frame.number"), [""; 0]);
    }
}

#[test]
#[ignore = "needs QEMU"]
fn report_view_and_the_limits_work_live() {
    for guest in &*GUESTS {
        let report = serde_json::from_str(&guest.text("report.out")).unwrap();
        assert_eq!(kinds(&report), ["connection_rejected", "unanswered"], "{guest:?}");

        let screen = fs::read(guest.path("view.out")).unwrap();
        assert!(String::from_utf8_lossy(&screen).contains("CM REJ"), "{guest:?}");

        let counted = guest.text("counted.out");
        assert_eq!(counted.matches("Vendor30").count(), counted.lines().count());
        assert_eq!(counted.lines().count(), 2);
        assert_eq!(guest.packets("timed.pcap").len(), 0);
        assert_eq!([guest.status("counted"), guest.status("timed")], [0, 0]);
        assert_eq!(
            guest.text("devices.out"),
            "rxe0\tport 1\tEthernet\tactive\nrxe1\tport 1\tEthernet\tactive\n"
        );
    }
}

#[test]
#[ignore = "needs QEMU"]
fn no_probe_is_left_and_another_tracer_is_not_disturbed() {
    for guest in &*GUESTS {
        let before = guest.text("before.left");
        assert_eq!(before, "p:other/send ib_send_mad\nother\n");
        for (name, signal) in
            [("one", TERM), ("any", HUP), ("report", USR1), ("view", TERM), ("stuck", TERM)]
        {
            assert_eq!(guest.status(name), 128 + signal, "{guest:?}: {name}");
        }
        for when in ["signalled", "cleared", "last"] {
            assert_eq!(guest.text(&format!("{when}.left")), before, "{guest:?}: {when}");
        }
        assert!(guest.text("killed.left").contains("maddump_"));
        assert_eq!(guest.text("killed.tracing_on"), "0\n");
        assert_eq!(guest.text("other.count").trim(), guest.packets("link.pcap").len().to_string());
    }
}

#[test]
#[ignore = "needs QEMU"]
fn after_a_kill_the_file_with_the_gap_says_so_and_the_others_do_not() {
    for guest in &*GUESTS {
        let names = fs::read_dir(&guest.0).unwrap().map(|it| it.unwrap().file_name().into_string());
        let names = Vec::from_iter(names.flatten().filter(|name| name.starts_with("ring_")));
        assert_eq!(names.len(), 4, "{guest:?}");
        let mut all_lost = 0;
        for name in &names {
            assert_eq!(fs::metadata(guest.path(name)).unwrap().permissions().mode() & 0o777, 0o600);
            let mut lost = 0;
            for_each_frame(guest.path(name).as_ref(), |frame| {
                assert_eq!(frame.evidence.vantage, Vantage::InKernel);
                if let Some(Mark::Dropped { count }) = Mark::of(&frame, &link::parse(&frame)) {
                    lost += count;
                }
            });
            let report = guest.report(name);
            if lost > 0 {
                all_lost += lost;
                assert_eq!(
                    (kinds(&report), &report["healthy"]),
                    (vec!["damaged_file"], &false.into())
                );
            } else {
                assert!(!kinds(&report).contains(&"damaged_file"));
            }
        }
        assert!(all_lost > 0);
        assert_eq!(all_lost.to_string(), guest.text("ring.overruns").trim(), "{guest:?}");
    }
}

#[test]
#[ignore = "needs QEMU"]
fn lids_and_p_keys_come_from_sysfs_and_omni_paths_probes_give_the_same_bytes() {
    for guest in &*GUESTS {
        let fields = "frame.device frame.direction lrh.slid opa_9b.dlid bth.p_key";
        let requests =
            guest.fields("fabrics.pcap", "mad.method == Get && rmpp.active == 0", fields);
        assert_eq!(requests, ["rxe0 sent 42  0x8001", "rxe1 received  42 0x8001"], "{guest:?}");
        let data = |name| {
            let segments = guest.packets(name).into_iter().filter(|it| it.mad[3] == 0x81);
            let mut data = Vec::from_iter(segments.map(|it| it.mad[16..].to_vec()));
            data.sort();
            data
        };
        let mut expected = data("any.pcap");
        expected.retain(|data| data[1] == 0x12);
        assert_eq!((data("fabrics.pcap"), expected.len()), (expected, 10));
    }
}

#[test]
#[ignore = "needs QEMU"]
fn a_refusal_names_what_is_missing() {
    for guest in &*GUESTS {
        for (name, status, cause, offers_record) in [
            ("no_root", 3, "needs root", true),
            ("no_btf", 3, "no BTF", true),
            ("no_tracefs", 3, "tracefs is not mounted", true),
            ("no_kprobes", 3, "no kprobes", true),
            ("lockdown", 3, "lockdown", true),
            ("no_device", 3, "no RDMA device", false),
            ("no_such_device", 2, "no device `mlx5_0`", false),
            ("filtered_file", 2, "-w takes every packet", false),
        ] {
            let message = guest.text(&format!("{name}.err"));
            assert!(message.contains(cause), "{guest:?}: {message}");
            assert_eq!(
                (guest.status(name), message.contains("maddump record")),
                (status, offers_record)
            );
        }
        assert!(!guest.0.join("refused.pcap").exists());
    }
}

#[test]
#[ignore = "needs QEMU and tshark"]
fn tshark_reads_the_same_mads() {
    for guest in &*GUESTS {
        let mut tshark = command("tshark");
        tshark.args(["-r", &guest.path("one.pcap"), "-Y", "infiniband.mad", "-T", "fields"]);
        let theirs = run(tshark.args(["-e", "infiniband.mad.transactionid"]), &[]).ok();
        assert_eq!(Vec::from_iter(theirs.lines()), guest.fields("one.pcap", "mad", "mad.tid"));
    }
}

#[test]
#[ignore = "needs QEMU"]
fn mad_umad_works_on_a_real_kernel() {
    let expected = "\
rxe0 port 1: Ethernet, Active, fe80::ff:fe00:1
rxe1 port 1: Ethernet, Active, fe80::ff:fe00:2
one MAD: 216 bytes
another method: Sysstat request failed: unsupported method for this attribute (0x000c)
no answer: timeout, sent to GID fe80::ff:fe00:2
the kernel's RMPP: 20000 bytes
ignored: 3
user RMPP: 20000 bytes
acknowledged: true
";
    for guest in &*GUESTS {
        assert_eq!(guest.text("umad.out") + &guest.text("umad.err"), expected, "{guest:?}");
    }
}
