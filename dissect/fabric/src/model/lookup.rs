//! Finds the port that a person means.

use mad_codec::{Guid, Route};

use super::{Lids, NodeId, PortId, Target, Topology};

const MAX_LISTED: usize = 4;

/// Why some text stands for no one port.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant has its message")]
pub enum LookupError {
    #[error("the capture shows no port with LID {0}")]
    UnknownLid(u32),
    #[error("two ports have LID {0}; give a GUID: {1}")]
    DuplicateLid(u32, String),
    #[error("the capture does not show where route {0} ends")]
    UnknownRoute(String),
    #[error("the capture shows no node or port `{0}`{hint}", hint = .1.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
    Unknown(String, Option<String>),
    #[error("`{0}` can mean several nodes; give a GUID: {1}")]
    Ambiguous(String, String),
}

/// A port, and the LID by which it was named, if it was.
pub type Found = (PortId, Option<u32>);

impl Topology {
    /// The port with a LID or GUID, or at the end of a directed route, or of a node with a GUID or
    /// name. The first word of a name is enough, as that is usually the host's name.
    pub fn find(&self, text: &str) -> Result<Found, LookupError> {
        let text = text.trim();
        let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let hex = hex.or((text.len() == 16).then_some(text));
        let hex = hex.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        if let Some(guid) = hex.map(Guid) {
            let of_node = || self.node_with_guid(guid).map(|node| self.main_port(node));
            if let Some(port) = self.port_with_guid(guid).or_else(of_node) {
                return Ok((port, self.virtual_port_with_guid(guid).and_then(|it| it.lid)));
            }
        }
        let lid = hex.or(text.parse().ok()).and_then(|number| u32::try_from(number).ok());
        let unknown = if let Some(lid) = lid.filter(|lid| (1..=Lids::MAX).contains(lid)) {
            match self.holders(lid).collect::<Vec<_>>()[..] {
                [] => Some(LookupError::UnknownLid(lid)),
                [port] => return Ok((port, Some(lid))),
                ref ports => return Err(LookupError::DuplicateLid(lid, self.guids(ports))),
            }
        } else if let Ok(route) = text.parse::<Route<64>>() {
            if let Some(port) = self.resolve(&Target::route(&route.0[..=route.ports().len()])) {
                return Ok((self.end_port(port), None));
            }
            Some(LookupError::UnknownRoute(text.into()))
        } else {
            None
        };
        let unknown = || {
            unknown.unwrap_or_else(|| LookupError::Unknown(text.into(), self.nearest_name(text)))
        };
        if let Some(port) = self.find_name(text)? {
            return Ok((port, None));
        }
        let recalled = self.recall_text(text).filter(|it| it.is_in(self));
        Ok((recalled.ok_or_else(unknown)?.port, lid.filter(|&lid| self.recall_lid(lid).is_some())))
    }

    fn find_name(&self, text: &str) -> Result<Option<PortId>, LookupError> {
        let named = |matches: &dyn Fn(&str) -> bool| {
            let nodes = self.nodes().filter(|&(id, node)| {
                self.name(id).into_iter().chain(&node.description).any(|name| matches(name))
            });
            self.only(text, nodes.map(|(id, _)| self.main_port(id)).collect())
        };
        match named(&|name| name.trim() == text)? {
            None => named(&|name| {
                name.split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case(text))
            }),
            found => Ok(found),
        }
    }

    fn only(&self, text: &str, ports: Vec<PortId>) -> Result<Option<PortId>, LookupError> {
        if ports.len() < 2 {
            return Ok(ports.first().copied());
        }
        Err(LookupError::Ambiguous(text.into(), self.guids(&ports)))
    }

    fn guids(&self, ports: &[PortId]) -> String {
        let guids = ports.iter().take(MAX_LISTED).map(|port| match &self[port.node] {
            node if node.is_stand_in() => self.label(port.node),
            node => node.guid.to_string(),
        });
        let more = (ports.len() > MAX_LISTED).then(|| "…".to_owned());
        guids.chain(more).collect::<Vec<_>>().join(", ")
    }

    fn nearest_name(&self, text: &str) -> Option<String> {
        let names = self.nodes().filter_map(|(id, _)| self.name(id).map(|name| &**name));
        mad_dissect::nearest_name(text, names).map(String::from)
    }

    /// The first port of a node that is in use.
    fn main_port(&self, node: NodeId) -> PortId {
        let best = self.end_ports(node).min_by_key(|(_, port)| {
            (
                port.lids.is_none_or(|lids| lids.base == 0),
                port.inactive_state().is_some(),
                port.guid.is_none(),
            )
        });
        best.map_or(node.port(0), |(id, _)| id)
    }
}
