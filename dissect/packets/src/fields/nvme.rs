//! The `nvme` layer: a second reading of a CM message's private data, which its connection decides.

use super::Packet;
use super::keys::Hiding;
use super::summary::push_layout;
use crate::Buffer;
use mad_codec::ib::cm::nvme;
use mad_codec::layout::View;

impl<'a> Packet<'a> {
    /// What NVMe over Fabrics has put in the private data. Its offsets count from the MAD's start.
    #[inline]
    pub fn nvme(&self) -> Option<View<'a>> {
        let connection = self.tracked.txn.as_ref().and_then(|txn| txn.connection());
        nvme::read(self.mad.as_ref()?, connection.is_some_and(|it| it.is_nvme))
    }
}

/// Appends this layer's part of the summary line.
pub(super) fn summarise(view: &View, out: &mut Buffer) {
    out.push_str("NVMe ");
    push_layout(view, Hiding::Keys, out);
}
