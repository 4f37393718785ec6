//! What a program's messages become.

use mad_codec::MadView;
use mad_codec::link::{Bth, Deth, Grh, Lrh};

use super::*;

#[test]
fn a_packet_has_the_addresses_of_its_port_and_peer() {
    let packets = Scene::new().record("client 1 global");
    assert_eq!(
        packets.iter().map(Packet::ends).collect::<Vec<_>>(),
        ["4 > 7", "7 > 4", "5 > 7", "7 > 5"]
    );
    for (packet, gids) in packets[2..].iter().zip(["fe80::4 fe80::7", "fe80::7 fe80::4"]) {
        let layers: Vec<_> = packet.link.layers(&packet.data).collect();
        let grh: Grh = layers[2].decode().unwrap();
        assert_eq!((format!("{} {}", grh.sgid, grh.dgid).as_str(), grh.hop_limit), (gids, 9));
        assert_eq!(
            (layers[1].get(Lrh::SL), layers[3].get(Bth::P_KEY).unwrap().0),
            (Some(3), 0x8010)
        );
        // The program gave 64 bytes, and the kernel would pad them.
        assert_eq!(packet.mad()[62..], [&[6, 7], &[0; 192][..]].concat());
    }
}

#[test]
fn a_packet_has_what_linux_makes_of_the_header() {
    let describe = |packet: &Packet| {
        let layers: Vec<_> = packet.link.layers(&packet.data).collect();
        let (bth, deth): (Bth, Deth) = (layers[2].decode().unwrap(), layers[3].decode().unwrap());
        let (qp, p_key, q_key) = (bth.dest_qp.0, bth.p_key.0, deth.q_key.0);
        format!("{} QP{qp} {p_key:#x} {q_key:#x}", packet.ends())
    };
    // The program gave Q_Key 0, path bits beyond the LMC and the index of an empty slot. Then it
    // sent an SMP to QP1, with a Q_Key of its own.
    assert_eq!(
        Scene::new().record("client careless").iter().map(describe).collect::<Vec<_>>(),
        ["5 > 7 QP1 0x0 0x80010000", "7 > 5 QP1 0xffff 0x80010000", "4 > 7 QP1 0xffff 0x0"]
    );
}

#[test]
fn the_local_gid_is_the_one_at_the_headers_index() {
    let scene = Scene::new();
    let gids = scene.add_device("mlx5_0", "mlx5_core").join("ports/1/gids");
    std::fs::create_dir_all(&gids).unwrap();
    for index in ["2", "3"] {
        let gid = format!("fe80:0000:0000:0000:0000:0000:0000:00a{index}\n");
        std::fs::write(gids.join(index), gid).unwrap();
    }
    let grh = |packet: &Packet| -> Grh {
        packet.link.layers(&packet.data).nth(2).unwrap().decode().unwrap()
    };
    let local_gids = |pair: &[Packet]| format!("{} {}", grh(&pair[0]).sgid, grh(&pair[1]).dgid);
    assert_eq!(
        scene.record("client aliases").chunks(2).map(local_gids).collect::<Vec<_>>(),
        ["fe80::a2", "fe80::a2", "fe80::a3", "fe80::4"].map(|gid| format!("{gid} {gid}"))
    );
}

#[test]
fn a_refused_send_and_a_timeout_are_not_packets() {
    let packets = Scene::new().record("client refused silent 1");
    assert_eq!(packets.iter().map(Packet::ends).collect::<Vec<_>>(), ["4 > 99", "4 > 7", "7 > 4"]);
}

#[test]
fn a_whole_message_becomes_segments() {
    let packets = Scene::new().record("client table");
    assert_eq!(packets.len(), 2 * 1500);
    for transfer in packets.chunks(1500) {
        let mut data = Vec::<u8>::new();
        for (packet, number) in transfer.iter().zip(1..) {
            let rmpp = MadView::lenient(packet.mad()).rmpp().unwrap();
            assert_eq!(
                (rmpp.segment_number, rmpp.first, rmpp.last),
                (number, number == 1, number == 1500)
            );
            data.extend(&packet.mad()[56..]);
        }
        assert!(data.into_iter().eq((0..300_000).map(|index| index as u8)));
    }
}

#[test]
fn a_programs_own_segment_is_left_alone() {
    let packets = Scene::new().record("client segment");
    assert_eq!(
        packets.iter().map(|packet| &packet.mad()[24..32]).collect::<Vec<_>>(),
        [[1, 1, 1, 0, 0, 0, 0, 5]; 2]
    );
}

#[test]
fn an_omni_path_port_gives_9b_and_16b_packets() {
    let describe = |packet: &Packet| {
        let layers: Vec<_> =
            packet.link.layers(&packet.data).map(|layer| layer.table().name).collect();
        format!("{} {} {}", packet.ends(), layers[2..5].join(" "), packet.mad().len())
    };
    let expected = [
        "4 > 7 opa_pbc opa_9b bth 42",
        "7 > 4 opa_rhf opa_9b bth 42",
        "4 > 7 opa_pbc opa_9b bth 256",
        "7 > 4 opa_rhf opa_9b bth 256",
        "4 > 1193046 opa_pbc opa_16b opa_fm 2048",
        "1193046 > 4 opa_rhf opa_16b opa_fm 2048",
    ];
    let scene = Scene::new();
    scene.add_device("opap24s0", "hfi1");
    let packets = scene.record("client on=opap24s0 omni-path");
    assert_eq!(packets.iter().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn the_driver_decides_the_framing_and_without_one_the_mad_does() {
    let scene = Scene::new();
    scene.add_device("hfi_by_name", "mlx5_core");
    // The first request has Omni-Path's base version, and the second has InfiniBand's.
    let are_omni_path = |device| {
        let packets = scene.record(&format!("client on={device} omni-path"));
        [&packets[0], &packets[2]].map(|packet| {
            packet.link.layers(&packet.data).any(|layer| layer.table().name == "opa_9b")
        })
    };
    assert_eq!(are_omni_path("hfi_by_name"), [false, false]);
    assert_eq!(are_omni_path("simulated"), [true, false]);
}

#[test]
fn threads_forks_children_daemons_and_plug_ins_are_recorded() {
    for (program, exchanges) in [
        ("client crowd", 2000),
        ("sh -c 'client 1 & client 2; wait'", 3),
        ("client daemon 2", 2),
        ("loader \"$BUILT/client.so\" 2", 2),
    ] {
        assert_eq!(Scene::new().record(program).len(), 2 * exchanges, "{program}");
    }
}

#[test]
fn the_ring_wraps_without_loss() {
    // The limit shrinks the ring to 576 KiB, and the client waits for each batch to come out of the pipe.
    let script = "mkfifo turn; exec 3<>turn; ulimit -f 600
        maddump record -w - -- client 600 read 600 read 600 <&3 |
            { head -c 24; for _ in 1 2; do head -c $((1200 * 330)); echo >&3; done; cat; }";
    let scene = Scene::new();
    std::fs::write(scene.out(), succeed(&mut scene.shell(script)).stdout).unwrap();
    let packets = packets(&scene.out());
    assert_eq!(packets.len(), 3600);
    assert!(
        packets
            .chunks(2)
            .all(|pair| pair[0].mad() == packets[0].mad() && pair[1].mad() == packets[1].mad())
    );
}

#[test]
fn a_recorder_that_keeps_up_has_the_program_use_the_same_memory_again() {
    // Each batch of 600 messages fills over three blocks, and is in the file before the next starts.
    let script = "maddump record -w out.pcap -- bash -c '
        for batch in {1..20}; do
            client 300
            until (($(wc -c <out.pcap) > batch * 600 * 330)); do sleep 0.01; done
        done
        stat -L -c \"%b * %B\" $MADDUMP_RING' | xargs expr";
    let scene = Scene::new();
    let used: usize = text(&succeed(&mut scene.shell(script)).stdout).trim().parse().unwrap();
    assert_eq!(packets(&scene.out()).len(), 20 * 600);
    assert!((1..1 << 20).contains(&used), "{used} bytes");
}

#[test]
fn a_backlog_comes_out_in_order_from_blocks_that_are_not() {
    let script = "maddump record -w out.pcap -- bash -c '
        for batch in 100 700 50 1500 300; do
            client $batch table; kill -STOP $PPID; client table $batch; kill -CONT $PPID
        done'";
    let scene = Scene::new();
    assert_eq!(text(&succeed(&mut scene.shell(script)).stderr), "");
    let table: Vec<_> = Scene::new().record("client table");
    let exchange = Scene::new().record("client 1");
    let expected = [100, 700, 50, 1500, 300].into_iter().flat_map(|batch| {
        let exchanges = || exchange.iter().cycle().take(2 * batch);
        exchanges().chain(&table).chain(&table).chain(exchanges())
    });
    assert!(packets(&scene.out()).iter().map(Packet::mad).eq(expected.map(Packet::mad)));
}

#[test]
fn without_a_file_the_traffic_has_standard_output_to_itself() {
    let scene = Scene::new();
    let shown = succeed(&mut scene.shell("maddump record -- client hello 1"));
    assert_eq!(
        text(&shown.stdout).lines().filter(|line| line.contains("(PortCounters)")).count(),
        2,
        "{shown:?}"
    );
    assert!(text(&shown.stderr).starts_with("hello\n") && !text(&shown.stdout).contains("hello"));

    let piped = succeed(&mut scene.shell("maddump record -w - -- client hello 1 >out.pcap"));
    assert!(text(&piped.stderr).starts_with("hello\n"));
    assert_eq!(packets(&scene.out()).len(), 2);

    assert_eq!(succeed(&mut scene.recorder("client hello 1")).stdout, b"hello\n");
}

#[test]
fn the_listing_takes_its_options_and_can_go_with_a_file() {
    let scene = Scene::new();
    let shown = |options| {
        let script = format!("maddump record {options} -T fields -e frame.number -- client 3");
        String::from_utf8(succeed(&mut scene.shell(&script)).stdout).unwrap()
    };
    assert_eq!(shown("-Y 'lrh.slid == 7' -c 2"), "2\n4\n");
    assert_eq!((shown("-w out.pcap").lines().count(), packets(&scene.out()).len()), (6, 6));
    for options in ["-w out.pcap -c 1", "-w - -V", "-Y '('"] {
        let refused =
            scene.shell(&format!("maddump record {options} -- client hello")).output().unwrap();
        assert!(
            refused.status.code() == Some(2) && !text(&refused.stderr).contains("hello"),
            "{refused:?}"
        );
    }
}

#[test]
fn an_empty_recording_is_explained() {
    for (program, expected) in
        [("true", "true made no libibumad call"), ("client", "client loaded libibumad, but")]
    {
        let scene = Scene::new();
        let output = succeed(&mut scene.recorder(program));
        assert!(text(&output.stderr).contains(expected), "{output:?}");
        assert!(packets(&scene.out()).is_empty());
    }
}
