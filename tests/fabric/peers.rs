//! The programs that read what `topology` writes.

use super::contradictions::HOSTILE_NAME;
use super::records;
use super::script::{Script, host};
use crate::support::{command, ibsim, maddump, run};

/// What ibnetdiscover finds in a simulator that has loaded `topology`.
fn rediscover(topology: &str, first_host: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, topology).unwrap();
    let fabric = ibsim::Fabric::start(file.path());
    run(&mut fabric.command(first_host, "ibnetdiscover"), &[]).ok()
}

fn hostile() -> Script {
    let mut script = Script::small();
    script.node("0,1,2", &host(0xb0), HOSTILE_NAME, 3);
    script
}

#[test]
#[ignore = "needs ibsim"]
fn ibsim_brings_up_the_captured_fabric() {
    let ours = maddump(["topology", "corpus/opensm/sweep.pcap"]).ok();
    assert_eq!(records(&rediscover(&ours, "H-0000000000100000")), records(&ours));
}

#[test]
#[ignore = "needs ibsim"]
fn ibsim_loads_unknown_values_and_hostile_names() {
    let links = |text: &str| {
        let lines = text.lines().filter(|line| line.starts_with('['));
        let mut links: Vec<_> =
            lines.map(|line| line.split('#').next().unwrap().to_owned()).collect();
        links.sort();
        links
    };
    for (ours, first_host) in [
        (
            maddump(["topology", "corpus/opensm/faults.pcap", "--at", "400"]).ok(),
            "H-0000000000100000",
        ),
        (maddump(["topology", "corpus/recorded/dead-route.pcap"]).ok(), "H-000000000010000e"),
        (hostile().run("topology -").ok(), "H-00000000000000a0"),
    ] {
        let (theirs, mut ours) = (links(&rediscover(&ours, first_host)), links(&ours));
        assert_eq!(theirs.len(), ours.len());
        // ibsim gives a GUID to a host that has none, which shows in both lines of its link.
        ours.retain(|line| {
            !line.contains("H-at-") && !line.starts_with("[1]\t\"S-0000000000200000\"[1]")
        });
        assert!(ours.iter().all(|line| theirs.contains(line)), "{ours:#?} {theirs:#?}");
    }
}

#[test]
#[ignore = "needs graphviz"]
fn graphviz_draws_every_node_and_link() {
    let draw = |graph: String| run(command("dot").arg("-Tsvg"), graph.as_bytes()).ok();
    let drawn = draw(maddump(["topology", "corpus/opensm/discover.pcap", "-T", "dot"]).ok());
    assert_eq!(
        [drawn.matches("class=\"node\"").count(), drawn.matches("class=\"edge\"").count()],
        [17, 18]
    );
    let drawn = draw(hostile().run("topology - -T dot").ok());
    assert!(drawn.contains(r"a&quot;b\\n\u{1b}[2J&lt;i&gt;&amp;lt; w=99"), "{drawn}");
}
