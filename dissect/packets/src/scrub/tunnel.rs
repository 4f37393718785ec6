//! The headers of a tunnel, whose addresses get the same stand-ins as those inside.

use std::ops::Range;

use etherparse::checksum::Sum16BitWords;
use mad_codec::link::vcrc;

use super::fields::Copier;
use super::network::{self, Datagram};
use super::stand_ins::{StandIns, replace};
use crate::Frame;
use crate::link::{Tunnel, TunnelKind};

/// A scrubbed tunnel that has no checksums yet.
pub(super) struct Wrapping {
    /// Where its first header starts, be that Ethernet's, IP's or an LRH.
    pub start: usize,
    datagram: Option<Datagram>,
    /// Where GRE's checksum or the outer VCRC goes, and the bytes that it covers.
    checksum: Option<(Range<usize>, Range<usize>)>,
}

impl Wrapping {
    pub fn copy(frame: &Frame, tunnel: &Tunnel, stand_ins: &StandIns, out: &mut [u8]) -> Self {
        let data = frame.data;
        let datagram = Datagram::before(tunnel.start, &tunnel.network, data);
        let routed_start = datagram.as_ref().map_or(tunnel.start, Datagram::start);
        network::copy_link_header(frame, &tunnel.network, routed_start, stand_ins, out);
        datagram.iter().for_each(|datagram| datagram.copy(data, stand_ins, out));
        tunnel.headers(data).for_each(|header| Copier { stand_ins, out }.layout(&header));
        if let Some(key) = &tunnel.key {
            let range = key.range.clone();
            replace(&data[range.clone()], &mut out[range], |key| stand_ins.key(32, key));
        }
        if let Some(sequence) = &tunnel.sequence {
            out[sequence.range.clone()].copy_from_slice(&data[sequence.range.clone()]);
        }

        let covered = tunnel.start..tunnel.inner.end;
        let checksum = tunnel.checksum.clone().filter(|place| match tunnel.kind {
            // The datagram has it.
            TunnelKind::Vxlan => false,
            TunnelKind::IbMirror => data[place.clone()] == vcrc(&data[covered.clone()]),
            _ => tunnel.is_whole,
        });
        let ethernet = tunnel.network.eth_destination.as_ref();
        Self {
            start: ethernet.map_or(routed_start, |address| address.range.start),
            datagram,
            checksum: checksum.map(|place| (place, covered)),
        }
    }

    /// Fills in the checksums, once all that the tunnel carries is final.
    pub fn seal(&self, out: &mut [u8]) {
        if let Some((place, covered)) = self.checksum.clone() {
            let sum = match self.datagram {
                Some(_) => {
                    Sum16BitWords::new().add_slice(&out[covered]).ones_complement().to_ne_bytes()
                }
                None => vcrc(&out[covered]),
            };
            out[place].copy_from_slice(&sum);
        }
        self.datagram.iter().for_each(|datagram| datagram.seal(out));
    }
}
