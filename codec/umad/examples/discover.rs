//! Walks the fabric along directed routes, as ibnetdiscover does, and prints each link from each end
//! that it leaves by.
//!
//! ```text
//! cargo run -p mad-umad --example discover
//! ```

use std::collections::{HashSet, VecDeque};

use mad_codec::Route;
use mad_codec::ib::smp::{NodeDescription, NodeInfo, NodeType, PortInfo, PortState};
use mad_umad::{Client, Error, Port};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut client = Client::open(Port::find(None, None)?)?;
    let mut seen = HashSet::new();
    let mut routes = VecDeque::from([(Route::default(), String::from("this port"))]);

    while let Some((route, from)) = routes.pop_front() {
        let node = match client.get::<NodeInfo>(route, 0) {
            Err(Error::Timeout { .. }) => {
                println!("{from} -> no response");
                continue;
            }
            node => node?,
        };
        let name = client.get::<NodeDescription>(route, 0)?.description;
        println!("{from} -> {}[{}] {name}", node.node_guid, node.local_port_num);
        if !seen.insert(node.node_guid) {
            continue;
        }
        // Only a switch passes packets on, and our own adapter sends them.
        let exits = match node.node_type {
            NodeType::Switch => 1..=node.num_ports,
            _ if route.ports().is_empty() => node.local_port_num..=node.local_port_num,
            _ => continue,
        };
        for exit in exits {
            let port: PortInfo = client.get(route, exit.into())?;
            if let Some(onward) = route.then(exit).filter(|_| port.port_state != PortState::Down) {
                routes.push_back((onward, format!("{}[{exit}]", node.node_guid)));
            }
        }
    }
    Ok(())
}
