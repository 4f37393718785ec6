//! Ports that fell from Active or lost their link.

use std::collections::BTreeMap;

use mad_codec::ib::smp::PortState;

use super::{Change, Frames, Moment, PortId, Window};

/// The times that one port fell.
#[derive(Debug)]
pub struct Fall {
    /// The state to which it first fell.
    pub to: PortState,
    /// Each time.
    pub frames: Frames,
}

/// The falls of each port.
#[derive(Debug, Default)]
pub struct Falls {
    /// Those within the [`Window`].
    pub by_port: BTreeMap<PortId, Fall>,
    /// For each port that has fallen or lost its link at any time, the first such change.
    pub first_troubles: BTreeMap<PortId, Change>,
    /// Those after the window, which count if it grows.
    beyond: BTreeMap<PortId, Fall>,
}

impl Falls {
    pub(super) fn add(&mut self, at: Moment, change: &Change, window: &Window) {
        let port = match *change {
            Change::PortState { port, new: to, .. } if change.is_fall() => {
                let fall = Fall { to, frames: Frames::at(at) };
                if window.covers(at.frame) {
                    count(&mut self.by_port, port, fall);
                } else if window.has_begun() {
                    count(&mut self.beyond, port, fall);
                }
                port
            }
            Change::LinkLost([port, _]) => port,
            _ => return,
        };
        self.first_troubles.entry(port).or_insert_with(|| change.clone());
    }

    /// The window now reaches the latest frame.
    pub(super) fn catch_up(&mut self) {
        for (port, fall) in std::mem::take(&mut self.beyond) {
            count(&mut self.by_port, port, fall);
        }
    }
}

fn count(falls: &mut BTreeMap<PortId, Fall>, port: PortId, later: Fall) {
    falls.entry(port).and_modify(|fall| fall.frames.merge(&later.frames)).or_insert(later);
}
