//! Reads the topology that ibnetdiscover prints, with or without grouping.
//!
//! A node has lines such as `vendid=0x2c9`, then a heading, and then a line for each link:
//!
//! ```text
//! Switch  6 "S-0000000000200002"          # "leaf02" base port 0 lid 4 lmc 0
//! [1]     "H-0000000000100010"[1](100011) # "node0200" lid 14 4xSDR
//! Ca      1 "H-0000000000100010"          # "node0200"
//! [1](100011) "S-0000000000200002"[1]     # lid 14 lmc 0 "leaf02" lid 4 4xSDR
//! ```
//!
//! Any other line, such as the title of a chassis or a shell's prompt, is passed over.

use foldhash::HashMap;
use mad_codec::Guid;
use mad_codec::ib::smp::NodeType;

use super::{TextError, quoted};
use crate::model::facts::Identity;
use crate::model::{Lids, NodeId, PortId, Rate, Topology};

const NO_NODES: &str = "has no node as ibnetdiscover prints them without -l, -p, -H, -S or -R";

/// How `maddump topology` starts the ID of a capturing host whose GUID is unknown.
const STAND_INS: [&str; 2] = ["H-at-", "H-unknown"];

/// Whether a text that starts like this is a topology.
pub fn is_netdiscover(start: &str) -> bool {
    start.lines().map(str::trim).any(|line| heading(line).is_some() || line.starts_with("vendid="))
}

impl Topology {
    pub(in crate::model) fn from_netdiscover(text: &str) -> Result<Self, TextError> {
        let mut reader = Reader::default();
        let lines = || (1..).zip(text.lines().map(str::trim));
        // A link may lead to a node that comes later, so the nodes are read first.
        for take in [Reader::take_node, Reader::take_link] {
            reader.current = None;
            for (line, text) in lines() {
                take(&mut reader, text).map_err(|reason| TextError { line, reason })?;
            }
        }
        let Reader { mut topology, start, .. } = reader;
        if topology.nodes().len() == 0 {
            return Err(TextError { line: 0, reason: NO_NODES.into() });
        }
        let stand_ins = topology.nodes().filter(|(_, node)| node.is_stand_in());
        let links = stand_ins.flat_map(|(id, _)| topology.ports(id));
        let stand_in = links.filter(|(_, port)| port.peer.is_some()).map(|(id, _)| id).next();
        topology.local_port = start.and_then(|guid| topology.port_with_guid(guid)).or(stand_in);
        (topology.origin, topology.is_from_text) = (topology.local_port, true);
        topology.mark_namesakes();
        Ok(topology)
    }
}

#[derive(Default)]
struct Reader<'a> {
    topology: Topology,
    /// By the IDs with which lines refer to them.
    nodes: HashMap<&'a str, NodeId>,
    /// The node of the latest heading.
    current: Option<NodeId>,
    /// What the lines since then say of the next node. Zero stands for what they leave out.
    next: Preamble,
    /// The port at which ibnetdiscover ran.
    start: Option<Guid>,
}

#[derive(Default)]
struct Preamble {
    vendor_id: u32,
    device_id: u16,
    system_guid: Guid,
    port_guid: Option<Guid>,
}

impl<'a> Reader<'a> {
    fn take_node(&mut self, line: &'a str) -> Result<(), String> {
        if let Some(rest) = line.strip_prefix("# Initiated from node ") {
            self.start = word_after(rest, "port").and_then(hex).map(Guid);
        } else if let Some((kind, ports, rest)) = heading(line) {
            self.add_node(kind, ports, rest)?;
        } else if let Some((key, rest)) = line.split_once("=0x") {
            let value = || hex(rest.split(|it: char| !it.is_ascii_alphanumeric()).next()?);
            let mistake = || format!("{} is no value for {key}", quoted(rest));
            let next = &mut self.next;
            match key {
                "vendid" => next.vendor_id = narrowed(value()).ok_or_else(mistake)?,
                "devid" => next.device_id = narrowed(value()).ok_or_else(mistake)?,
                "sysimgguid" => next.system_guid = Guid(value().ok_or_else(mistake)?),
                "switchguid" => next.port_guid = port_guid(rest),
                _ => {}
            }
        }
        Ok(())
    }

    fn add_node(&mut self, kind: NodeType, ports: &str, rest: &'a str) -> Result<(), String> {
        let Preamble { vendor_id, device_id, system_guid, port_guid } =
            std::mem::take(&mut self.next);
        let port_count = ports.parse().ok().filter(|&count| count > 0);
        let port_count =
            port_count.ok_or_else(|| format!("no node has {} ports", quoted(ports)))?;
        let (_, id, comment) = between(rest, '"', '"').ok_or("the node's ID is cut short")?;
        let guid = node_guid(id)?;
        if let Some(&node) = self.nodes.get(id) {
            // With grouping, a switch may be listed in its slot and again with its chassis.
            let known = &self.topology[node];
            let is_same = (known.kind, known.port_count()) == (kind, port_count);
            return is_same.then_some(()).ok_or_else(|| format!("two nodes are {}", quoted(id)));
        }
        if self.topology.node_with_guid(guid).is_some() {
            return Err(format!("two nodes have the GUID {guid}"));
        }
        let identity = Identity {
            guid,
            system_guid,
            port_guid: Guid(0),
            kind,
            port_count,
            entry_port: 0,
            vendor_id,
            device_id,
            revision: 0,
        };
        let node = self.topology.add_node(&identity).ok_or("the ports are over the limit")?;
        self.nodes.insert(id, node);
        let (_, name, after) = named(comment);
        self.topology[node].description = (!name.is_empty()).then(|| name.into());
        if kind == NodeType::Switch {
            self.topology[node].enhanced_port0 = match after.split_whitespace().next() {
                Some("enhanced") => Some(true),
                Some("base") => Some(false),
                _ => None,
            };
            self.address(node.port(0), port_guid, after)?;
        }
        Ok(())
    }

    fn take_link(&mut self, line: &'a str) -> Result<(), String> {
        if let Some((_, _, rest)) = heading(line) {
            self.current =
                between(rest, '"', '"').and_then(|(_, id, _)| self.nodes.get(id).copied());
            return Ok(());
        }
        let Some((number, rest)) = port_number(line) else { return Ok(()) };
        let node = self.current.ok_or("a link comes before any node")?;
        let (own, id, rest) = between(rest, '"', '"').ok_or("the link is cut short")?;
        let (far_number, comment) = port_number(rest).ok_or("the link is cut short")?;
        let far = *self.nodes.get(id).ok_or_else(|| {
            format!(
                "the link leads to {}, which is not described; is the text cut short?",
                quoted(id)
            )
        })?;
        let ends = [self.port(node, number)?, self.port(far, far_number)?];
        for [end, peer] in [ends, [ends[1], ends[0]]] {
            if end == peer || self.topology[end].peer.replace(peer).is_some_and(|it| it != peer) {
                let name = quoted(&self.topology.label(end.node));
                return Err(format!("port {} of {name} has two links", end.number));
            }
        }
        let (before, _, after) = named(comment);
        if let Some((rate, is_fdr10)) = after.split_whitespace().find_map(Rate::parse) {
            let port = &mut self.topology[ends[0]];
            (port.rate, port.fdr10) = (Some(rate), Some(is_fdr10));
        }
        if self.topology[node].is_switch() {
            return Ok(());
        }
        self.address(ends[0], port_guid(own), before)
    }

    fn port(&self, node: NodeId, number: &str) -> Result<PortId, String> {
        let port = number.parse().ok().filter(|&number| number > 0);
        port.and_then(|number| self.topology.port(node, number)).ok_or_else(|| {
            format!("{} has no port {}", quoted(&self.topology.label(node)), quoted(number))
        })
    }

    /// Gives an end port its GUID, and the LIDs that `words` have as `lid 4 lmc 0`.
    fn address(&mut self, port: PortId, guid: Option<Guid>, words: &str) -> Result<(), String> {
        if let Some(guid) = guid {
            self.topology[port].guid = Some(guid);
            self.topology.by_port_guid.entry(guid).or_insert(port);
        }
        let base = word_after(words, "lid").and_then(|lid| lid.parse().ok());
        let Some((base, lmc)) = base.zip(word_after(words, "lmc")) else { return Ok(()) };
        let lids = Lids { base, lmc: lmc.parse().ok() };
        if lids.lmc > Some(Lids::MAX_LMC) {
            return Err(format!("no port has LID {base} with LMC {}", quoted(lmc)));
        }
        if !self.topology.has_room_for_lids() {
            return Err("the LIDs are over the limit".into());
        }
        if self.topology[port].lids.is_none() {
            self.topology.assign(port, Some(lids));
        }
        Ok(())
    }
}

/// The kind of a node, its number of ports, and the rest of the line.
fn heading(line: &str) -> Option<(NodeType, &str, &str)> {
    let (kind, rest) = line.split_once(char::is_whitespace)?;
    let kind = match kind {
        "Switch" => NodeType::Switch,
        "Ca" | "Hca" => NodeType::Ca,
        "Rt" => NodeType::Router,
        _ => return None,
    };
    let (ports, rest) = rest.trim_start().split_once(char::is_whitespace)?;
    (is_number(ports) && rest.trim_start().starts_with('"')).then_some((kind, ports, rest))
}

fn node_guid(id: &str) -> Result<Guid, String> {
    if STAND_INS.iter().any(|start| id.starts_with(start)) {
        return Ok(Guid(0));
    }
    let digits = ["S-", "H-", "R-"].iter().find_map(|letter| id.strip_prefix(letter));
    digits.and_then(hex).filter(|&guid| guid != 0).map(Guid).ok_or_else(|| {
        format!(
            "{} has no GUID, as a file for ibsim may not; give ibnetdiscover's text",
            quoted(id)
        )
    })
}

/// As in `[22]`, with what follows it.
fn port_number(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('[')?.split_once(']').filter(|(number, _)| is_number(number))
}

/// As in `(2c90300a1b2c4)`.
fn port_guid(text: &str) -> Option<Guid> {
    hex(between(text, '(', ')')?.1).filter(|&guid| guid != 0).map(Guid)
}

/// What a comment has before a name, the name, and what follows. A name may hold quotes itself.
fn named(comment: &str) -> (&str, &str, &str) {
    let parts = comment.split_once('"').and_then(|(before, rest)| {
        rest.rsplit_once('"').map(|(name, after)| (before, name, after))
    });
    parts.unwrap_or((comment, "", ""))
}

fn between(text: &str, open: char, close: char) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(open)?;
    rest.split_once(close).map(|(inside, after)| (before, inside, after))
}

fn word_after<'a>(words: &'a str, key: &str) -> Option<&'a str> {
    words.split_whitespace().skip_while(|&word| word != key).nth(1)
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

fn narrowed<T: TryFrom<u64>>(number: Option<u64>) -> Option<T> {
    number?.try_into().ok()
}
