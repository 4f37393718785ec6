//! MADs and layouts in the shape that `docs/json.md` describes.
//!
//! One reader serves both serde and `maddump encode`, which adds the frame around the MAD. So it is
//! public for `mad-dissect`, and is no promised API.

pub mod body;
mod de;
pub mod fields;
pub mod identity;
pub mod layers;
pub mod mad;
pub mod names;
pub mod node;
mod problem;
mod retired;
mod ser;
mod strings;
pub mod value;

pub use de::{deserialize_layout, deserialize_number};
pub use problem::{Problem, quoted};
pub use ser::{serialize_layout, serialize_number};
pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The most bytes in one message that spans RMPP segments.
pub const MAX_MESSAGE_LEN: usize = 64 << 20;
