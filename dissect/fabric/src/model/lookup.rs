//! Finds the port that a person means.

use mad_codec::{Guid, OpaLid, Route};

use super::{Lids, NodeId, PortId, Target, Topology};

const MAX_LISTED: usize = 4;
const GUID_DIGITS: usize = 16;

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
        let with_guid = text.parse().ok().and_then(|guid: Guid| {
            let of_node = || self.node_with_guid(guid).map(|node| self.main_port(node));
            let port = self.port_with_guid(guid).or_else(of_node)?;
            Some((port, self.virtual_port_with_guid(guid).and_then(|it| it.lid)))
        });
        // Short digits without `0x` are rather a LID or a name.
        let is_guid = text.len() >= GUID_DIGITS || text.starts_with("0x") || text.starts_with("0X");
        if let Some(found) = with_guid.filter(|_| is_guid) {
            return Ok(found);
        }
        let lid = text.parse().ok().map(|OpaLid(lid)| lid);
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
        // ibnetdiscover writes a port's GUID with neither `0x` nor its first zeros.
        if let Some(found) = with_guid.filter(|_| lid.is_none_or(|lid| lid > Lids::MAX)) {
            return Ok(found);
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
