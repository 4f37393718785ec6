//! Tells apart the programs that send directed routes, since each may run on another host.
//!
//! A directed route does not name its sender, but a program counts its TIDs up one by one.

use super::PortId;

const MAX_CLIENTS: usize = 64;

/// OpenSM sends its QoS tables out of order, and then looks like a new program with each request.
/// While all run at one port, that is not worth a long search.
const MAX_CLIENTS_OF_ONE_PORT: usize = 4;

/// A response comes within this many requests of its own, and threads reorder by fewer.
const MAX_STEP: i32 = 64;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Client {
    /// The half of its highest TID that the kernel leaves alone.
    latest: u32,
    /// Where its routes start.
    pub origin: Option<PortId>,
    /// Whether its own traffic has shown that. Until then it is taken to be where the last one was.
    pub has_shown_origin: bool,
}

#[derive(Debug, Default)]
pub(super) struct Clients {
    /// The sender of the latest packet.
    pub current: Client,
    /// The most recent first.
    others: Vec<Client>,
}

impl Clients {
    /// Makes the sender of a request or the receiver of a response the current client.
    /// While all run at one port, it does no harm to take one for another whose TIDs are near.
    #[inline]
    pub fn meet(&mut self, tid: u64, is_request: bool, has_several_origins: bool) {
        let id = tid as u32;
        let step = |client: &Client| id.wrapping_sub(client.latest) as i32;
        let expected = if is_request { 1..=1 } else { -MAX_STEP..=0 };
        let is_near = |client: &Client| (-MAX_STEP..=MAX_STEP).contains(&step(client));
        let is_current = match has_several_origins {
            true => expected.contains(&step(&self.current)),
            false => is_near(&self.current),
        };
        if !is_current {
            let next = match self.others.iter().position(|it| expected.contains(&step(it))) {
                Some(index) => Some(self.others.remove(index)),
                None if is_near(&self.current) => None,
                None => Some(match self.others.iter().position(is_near) {
                    Some(index) => self.others.remove(index),
                    None => Client { latest: id, has_shown_origin: false, ..self.current },
                }),
            };
            if let Some(next) = next {
                self.others.insert(0, std::mem::replace(&mut self.current, next));
                self.others.truncate(if has_several_origins {
                    MAX_CLIENTS
                } else {
                    MAX_CLIENTS_OF_ONE_PORT
                });
            }
        }
        if step(&self.current) > 0 {
            self.current.latest = id;
        }
    }

    /// A port that stood in for an unknown one has turned out to be `known`.
    pub fn replace_origin(&mut self, stand_in: PortId, known: PortId) {
        let clients = self.others.iter_mut().chain([&mut self.current]);
        clients.filter(|it| it.origin == Some(stand_in)).for_each(|it| it.origin = Some(known));
    }
}
