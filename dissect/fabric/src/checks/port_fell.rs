//! Ports that stopped passing data.

use super::*;

#[derive(Default)]
pub struct PortFell;

impl Check for PortFell {
    const KIND: Kind = Kind {
        name: "port_fell",
        severity: "error",
        description: "Ports left the Active state. Ports that come up are no finding.",
    };

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let falls = context.fabric.falls().map(|falls| &falls.by_port);
        let Some(falls) = falls.filter(|falls| !falls.is_empty()) else { return Vec::new() };
        let places = falls.iter().map(|(port, fall)| Place {
            // The link is at fault, and so a picture must not mark the node.
            who: Who { node: None, ..Who::node(context.fabric, port.node) },
            port: Some(port.number.into()),
            frames: fall.frames.clone(),
            note: Some(format!("to {}", fall.to)),
        });
        let title = format!("{} fell from Active", count(falls.len(), "port"));
        vec![Finding::new(Error, title, places).explain(context.doubt_of_joins())]
    }
}
