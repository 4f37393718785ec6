//! What is known of a fabric from outside the input: a name map, and the fabric at an earlier time.
//!
//! It is kept apart from the [`Topology`] that the input builds, and is asked only for names. So it
//! can raise no finding and prove no health.

mod name_map;
mod netdiscover;
mod recall;

pub use name_map::NameMap;
pub use netdiscover::is_netdiscover;
pub use recall::Recalled;

use std::sync::Arc;

use mad_codec::Guid;

use super::{Fabric, LookupError, NodeId, PortId, Topology};

/// A line of a name map or of a topology that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{reason}", if *.line > 0 { format!("line {line}: ") } else { String::new() })]
pub struct TextError {
    /// From 1, or 0 for the text as a whole.
    pub line: usize,
    /// What is wrong. What it quotes is escaped.
    pub reason: String,
}

/// The start of a word, for a message.
fn quoted(word: &str) -> String {
    format!("`{}`", String::from_iter(word.chars().take(40).flat_map(char::escape_debug)))
}

/// Names from outside the input. Clones share them, and the default has none.
#[derive(Debug, Clone, Default)]
pub struct Background {
    names: Option<Arc<NameMap>>,
    earlier: Option<Arc<Earlier>>,
}

#[derive(Debug)]
struct Earlier {
    topology: Topology,
    /// What messages call its file.
    source: String,
    /// Where directed routes start, unless the input shows that.
    route_start: Option<PortId>,
}

impl Background {
    /// These names win over the nodes' own descriptions, as they do in infiniband-diags.
    pub fn of_names(names: NameMap) -> Self {
        Self { names: Some(Arc::new(names)), earlier: None }
    }

    /// Adds a fabric that names what the input does not. Messages call it `source`.
    ///
    /// Unless the input shows where its directed routes start, they start at the node `route_start`
    /// of that fabric, or else where its own did.
    pub fn with_fabric(
        self,
        fabric: Fabric,
        source: &str,
        route_start: Option<&str>,
    ) -> Result<Self, LookupError> {
        let mut topology = fabric.into_topology();
        topology.background = Self { earlier: None, ..self.clone() };
        topology.mark_namesakes();
        let chosen = route_start.map(|text| topology.find(text)).transpose()?;
        let route_start = chosen.map(|(port, _)| port).or(topology.vantage());
        let earlier = Earlier { topology, source: source.into(), route_start };
        Ok(Self { earlier: Some(Arc::new(earlier)), ..self })
    }

    /// Whether it has nothing.
    pub fn is_empty(&self) -> bool {
        self.names.is_none() && self.earlier.is_none()
    }

    /// What messages call the earlier fabric, if there is one.
    pub fn source(&self) -> Option<&str> {
        Some(&self.earlier.as_ref()?.source)
    }

    pub(super) fn mapped_name(&self, guid: Guid) -> Option<&Arc<str>> {
        self.names.as_ref()?.get(guid)
    }
}

impl Topology {
    /// What is known from outside the input.
    pub fn background(&self) -> &Background {
        &self.background
    }

    /// A node's name: that of the name map, its description, or the one that it had earlier.
    /// The text is not escaped.
    #[inline]
    pub fn name(&self, id: NodeId) -> Option<&Arc<str>> {
        let node = &self[id];
        let former = || {
            let earlier = &self.background.earlier.as_ref()?.topology;
            earlier.name(self.twin(id, earlier)?)
        };
        self.background.mapped_name(node.guid).or(node.description.as_ref()).or_else(former)
    }
}
