//! What a file of layouts imports. `docs/layouts.md` is the guide.

pub(crate) use crate::Protocol;
pub(crate) use crate::definition::registry;
pub(crate) use crate::layout::{Choice, Layout, Table};
pub(crate) use crate::types::*;
pub(crate) use crate::{codes, flags, number};
pub(crate) use alloc::vec::Vec;
pub(crate) use deku::{DekuRead, DekuWrite};
pub(crate) use mad_codec_derive::deku_layout;
