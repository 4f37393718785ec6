//! Ports that OpenSM's log says it has lost.

use hashlink::LinkedHashMap;
use mad_codec::Guid;
use mad_dissect::logged::Event;

use super::super::*;

/// A subnet has no more ports than LIDs.
const MAX_PORTS: usize = 49_152;

#[derive(Default)]
pub struct Removed(LinkedHashMap<Option<Guid>, Port>);

#[derive(Default)]
struct Port {
    node: String,
    frames: Frames,
    first: String,
    /// The frame at which it was last found again, unless it has been removed since.
    back: Option<u64>,
}

impl Removed {
    #[inline]
    pub fn observe(&mut self, packet: &Packet) {
        let Some(entry) = packet.logged() else { return };
        if entry.event == Event::PortRemoved && packet.is_selected {
            let is_kept =
                |guid: &Guid| self.0.len() < MAX_PORTS || self.0.contains_key(&Some(*guid));
            let guid = entry.port_guid.filter(is_kept);
            let port = self.0.entry(guid).or_insert_with(|| Port {
                node: if guid.is_some() { entry.node.into() } else { String::new() },
                first: words::log_place(entry.line, entry.time),
                ..Port::default()
            });
            port.frames.add(Moment::of(&packet.frame));
            port.back = None;
        } else if entry.event == Event::PortFound
            && let Some(port) = self.0.get_mut(&entry.port_guid)
        {
            port.back = Some(packet.frame.number);
        }
    }

    pub fn finding(self, context: &Context) -> Option<Finding> {
        let first = format!("The first is at {}.", self.0.front()?.1.first);
        let were = if self.0.len() == 1 { "was" } else { "were" };
        let title = format!("{} {were} lost to the subnet manager", count(self.0.len(), "port"));
        let places = self.0.into_iter().map(|(guid, Port { node, frames, back, .. })| {
            let known = guid.and_then(|guid| context.fabric.topology().label_of_guid(guid));
            let name = known.or(Some(node).filter(|node| !node.is_empty()));
            let who = Who { name, address: guid.map(|guid| format!("port {guid}")), node: None };
            let back = back
                .map(|it| format!("found again at frame {}", context.fabric.origins().cite(it)));
            Place { who, frames, ..Place::default() }.noting(back)
        });
        let meaning = "A sweep no longer reached them: the node went down or was cut off, or left an SMP unanswered.";
        Some(Finding::new(Error, title, places).explain([meaning.into(), first]))
    }
}
