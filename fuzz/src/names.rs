//! Any text is a name map or a topology, or is refused in words that are safe for a terminal.

use mad_fabric::documents::netdiscover;
use mad_fabric::model::{Background, Comparison, Fabric, Keys, NameMap, Target, is_netdiscover};

use super::stages::{self, assert_is_text};

/// A name map, and a topology with grouping, a router and the host of a wire capture.
pub const SEEDS: [&str; 2] = [
    "# Spines\n0x0000000000000002 \"spine (rack 1)\"\n3 leaf # no quotes\n",
    r#"# Initiated from node 0000000000000004 port 0000000000000005
Chassis 1 (guid 0x1)
vendid=0x8f1
sysimgguid=0x1		# Chassis 1
switchguid=0x2(2)	# ISR9288 Line 1 Chip 1
Switch	3 "S-0000000000000002"		# "line" enhanced port 0 lid 1 lmc 0
[1][ext 6]	"R-0000000000000004"[1](5) 		# "router" lid 2 4xFDR10
[2]	"H-at-0000000000000002-port-2"[1]		# "" lid ? ?????
Non-Chassis Nodes
Rt	1 "R-0000000000000004"		# "router"
[1](5) 	"S-0000000000000002"[1][ext 6]		# lid 2 lmc 1 "line" lid 1 4xFDR10
Ca	1 "H-at-0000000000000002-port-2"		# ""
"#,
];

pub fn run(input: &[u8]) {
    let text = stages::input(input).into_text().unwrap();
    let names = text.parse::<NameMap>().inspect_err(|error| assert_is_text(&error.to_string()));
    let background = Background::of_names(names.unwrap_or_default());
    let seed = Fabric::from_netdiscover(SEEDS[1]).unwrap();
    stages::render_fabric(&seed.with_background(background.clone()));

    let fabric = match Fabric::from_netdiscover(&text) {
        Ok(fabric) => fabric,
        Err(error) => return assert_is_text(&error.to_string()),
    };
    assert!(is_netdiscover(&text));
    stages::render_fabric(&fabric);
    assert_reads_back(&fabric);

    let background = background.with_fabric(fabric, "input", None).unwrap();
    let later = Fabric::from_netdiscover(SEEDS[1]).unwrap().with_background(background);
    for route in [&[0, 1, 2], &[0, 1, 3], &input[..input.len().min(8)]] {
        _ = later.recall(&Target::route(route), 1).map(|it| it.label());
    }
    stages::render_fabric(&later);
}

fn assert_reads_back(fabric: &Fabric) {
    // Hosts with no GUID cannot always be told apart.
    if fabric.topology().nodes().any(|(_, node)| node.is_stand_in()) {
        return;
    }
    let printed = netdiscover(fabric.topology(), (1, fabric.origins()), None);
    let again = Fabric::from_netdiscover(&printed).unwrap();
    let differences = Comparison::of(fabric, &again, Keys::Hidden);
    assert!(differences.is_empty(), "{differences:?}\n{printed}");
}
