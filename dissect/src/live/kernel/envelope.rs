//! Works out how a MAD travelled, and how much of that is known.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use etherparse::{IpNumber, Ipv4HeaderSlice};
use mad_codec::link::Grh;
use mad_codec::{Gid, Layout, MadView, MgmtClass};
use mad_dissect::link::Address;
use mad_dissect::link::build::{Envelope, Framing, GlobalRoute};
use mad_dissect::{Aspect, Evidence, probed};

use super::ports::{Fabric, Local};
use super::probes::{Destination, Mad, Peer, Way};
use crate::live::lids::{PERMISSIVE, in_wire_order, is_long};

/// What the kernel knew of the two ends.
struct Ends {
    peer: Option<Peer>,
    path_bits: Option<u8>,
    /// The source's and the destination's.
    gids: [Option<Gid>; 2],
    is_roce_v2: bool,
}

/// `destination` is that of a send's address handle, if the handle was made during the capture.
pub fn of(mad: &Mad, destination: Option<&Destination>, local: Local) -> (Envelope, Evidence) {
    let (natural, view) = (Envelope::for_mad(&mad.bytes), MadView::lenient(&mad.bytes));
    let received = matches!(mad.way, Way::In { .. });
    let ends = Ends::of(mad, destination, local.fabric);
    let (framing, [source, destination]) = match local.fabric {
        Some(Fabric::Ethernet) => ends.on_ethernet(),
        _ => ends.on_fabric(local, view.class(), received),
    };
    let route = match (framing, ends.gids) {
        (Framing::RoceV1 | Framing::RoceV2, _) => None,
        (_, [sgid, dgid]) => sgid.zip(dgid).map(|(sgid, dgid)| GlobalRoute::new(sgid, dgid)),
    };
    // InfiniBand's QP0 has no P_Key.
    let p_key = local.p_key.filter(|_| mad.qp != 0 || local.fabric == Some(Fabric::OmniPath));
    let evidence = (probed::EVIDENCE.observed_if(Aspect::Source, source.is_some()))
        .observed_if(Aspect::Destination, destination.is_some())
        .observed_if(Aspect::ServiceLevel, ends.peer.is_some() || local.lids.is_none())
        .observed_if(Aspect::PartitionKey, p_key.is_some());
    let unknown = match source.or(destination) {
        Some(Address::Ip(IpAddr::V4(_))) => Address::Ip(Ipv4Addr::UNSPECIFIED.into()),
        _ if framing == Framing::RoceV2 => Address::Ip(Ipv6Addr::UNSPECIFIED.into()),
        _ if framing == Framing::RoceV1 => Address::Gid(Gid::default()),
        _ => Address::Lid(0),
    };
    let [source_qp, dest_qp] = in_wire_order(received, [mad.qp, mad.peer_qp & 0xff_ffff]);
    let envelope = Envelope {
        framing,
        source: source.unwrap_or(unknown),
        destination: destination.unwrap_or(unknown),
        route,
        sl: ends.peer.map_or(0, |peer| peer.sl & 0xf),
        p_key: p_key.unwrap_or(natural.p_key),
        source_qp,
        dest_qp,
        received,
        port: mad.port.number,
        ..natural
    };
    (envelope, evidence)
}

impl Ends {
    fn of(mad: &Mad, destination: Option<&Destination>, fabric: Option<Fabric>) -> Self {
        match mad.way {
            Way::In { peer, path_bits, grh } => {
                let is_ethernet = fabric == Some(Fabric::Ethernet);
                let (gids, is_roce_v2) =
                    grh.map(|it| read_grh(&it, is_ethernet)).unwrap_or_default();
                Self { peer: Some(peer), path_bits: Some(path_bits), gids, is_roce_v2 }
            }
            Way::Out { gid, peer, .. } => {
                let is_omni_path = fabric == Some(Fabric::OmniPath);
                let lid = destination.map(|it| (it.lids[usize::from(is_omni_path)], it.sl));
                // Omni-Path's handles have a GID to pass a long LID, and no GRH is sent for it.
                let dgid = destination.and_then(|it| it.gid).filter(|_| !is_omni_path);
                Self {
                    peer: peer.or(lid.map(|((lid, _), sl)| Peer { lid, sl })),
                    path_bits: lid.map(|((_, path_bits), _)| path_bits),
                    gids: [gid.map(|(gid, _)| gid), dgid],
                    is_roce_v2: gid.is_some_and(|(_, is_roce_v2)| is_roce_v2),
                }
            }
        }
    }

    fn on_ethernet(&self) -> (Framing, [Option<Address>; 2]) {
        let ip = |gid: Gid| Address::Ip(Ipv6Addr::from(gid.0).to_canonical());
        match self.is_roce_v2 {
            true => (Framing::RoceV2, self.gids.map(|gid| gid.map(ip))),
            false => (Framing::RoceV1, self.gids.map(|gid| gid.map(Address::Gid))),
        }
    }

    fn on_fabric(
        &self,
        local: Local,
        class: MgmtClass,
        received: bool,
    ) -> (Framing, [Option<Address>; 2]) {
        let own = local.lids.and_then(|(base, lmc)| match lmc {
            0 => Some(base),
            _ => Some(base | (u32::from(self.path_bits?) % (1 << lmc.min(7)))),
        });
        let lids = match self.peer.map(|peer| peer.lid) {
            Some(PERMISSIVE | u32::MAX) if class == MgmtClass::SubnDirected => {
                [Some(PERMISSIVE); 2]
            }
            peer => in_wire_order(received, [own, peer]),
        };
        let is_long = lids.iter().flatten().copied().any(is_long);
        let framing = match local.fabric {
            Some(Fabric::OmniPath) if is_long => Framing::Opa16b,
            Some(Fabric::OmniPath) => Framing::Opa9b,
            _ => Framing::InfiniBand,
        };
        (framing, lids.map(|lid| lid.map(Address::Lid)))
    }
}

/// The GIDs, and whether they are from an IP header. IPv6's looks like a GRH. IPv4's fills the second
/// half and leaves the first undefined, so as in the kernel its checksum decides a doubt.
fn read_grh(bytes: &[u8; Grh::LEN], is_ethernet: bool) -> ([Option<Gid>; 2], bool) {
    let Ok(grh) = Grh::decode(bytes) else { return Default::default() };
    let ipv4 = Ipv4HeaderSlice::from_slice(&bytes[Grh::LEN / 2..]).ok().filter(|ip| {
        is_ethernet
            && (grh.ip_version != 6
                || ip.header_checksum() == ip.to_header().calc_header_checksum())
    });
    match ipv4 {
        Some(ip) => {
            let gid = |address: Ipv4Addr| Some(Gid(address.to_ipv6_mapped().octets()));
            ([ip.source_addr(), ip.destination_addr()].map(gid), true)
        }
        None => ([Some(grh.sgid), Some(grh.dgid)], grh.next_header == IpNumber::UDP.0),
    }
}
