//! What the packets add up to. A model records and answers questions, and leaves judging to the checks.
//!
//! [`Fabric`] replays the SMPs and SA records of InfiniBand and Omni-Path. Each answer becomes facts
//! that are the same for both families, and these build the [`Topology`]. The other [`Model`]s
//! follow its changes, and know nothing of each other.
//!
//! The remaining models are about the traffic: each request to its answer, who answers what, the
//! subnet managers, error counters, and where the time went. Every model is bounded, and counts what
//! it leaves out.

mod alterations;
mod background;
mod clients;
mod compare;
mod contradictions;
pub(crate) mod counters;
pub(crate) mod delivery;
mod difference;
mod events;
mod fabric;
mod facts;
mod forwarding;
mod frames;
pub(crate) mod grouping;
mod hindsight;
mod history;
pub(crate) mod kept;
mod links;
mod lookup;
pub(crate) mod managers;
mod moment;
pub(crate) mod multicast;
mod node;
pub(crate) mod parties;
pub(crate) mod partitions;
mod path;
mod rate;
mod reach;
mod refusals;
pub(crate) mod requests;
pub(crate) mod rows;
mod sets;
mod settings;
pub(crate) mod statistics;
mod survey;
mod sweeps;
mod target;
pub(crate) mod timing;
mod topology;
mod virtual_ports;
mod window;

pub use alterations::SetGroup;
pub use background::{Background, NameMap, Recalled, TextError, is_netdiscover};
pub use compare::{Comparison, Disparity};
pub use contradictions::{Contradiction, Sighting};
pub use difference::{FieldChange, Keys};
pub use events::{Change, Event};
pub use fabric::{Fabric, Model};
pub(crate) use facts::{asked_state, means_already_active};
pub(crate) use forwarding::RouteTable;
pub use forwarding::{LidSet, Rerouting};
pub use frames::Frames;
pub use history::History;
pub use links::{Break, Fall, LinkHistory, Links};
pub use lookup::LookupError;
pub use moment::Moment;
pub(crate) use moment::Stamp;
pub use node::{Lids, Node, NodeId, Port, PortId};
pub use path::{End, Hop, Path};
pub use rate::{Abilities, Rate, Rates};
pub use reach::{Cause, Outage};
pub use sets::SetRecord;
pub use sweeps::{Phase, PhaseKind, Sweep, SweepKind};
pub(crate) use target::TargetRef;
pub use target::{Start, Target};
pub use topology::Topology;
pub use virtual_ports::VirtualPort;
pub use window::Window;
