//! The rules of the link, the MAD headers and RMPP.

use super::Found;
use crate::Severity;
use crate::fields::Packet;
use crate::link::{GSI_QP, MANAGEMENT_VL, SMI_QP};
use crate::track::Seen;
use crate::track::reassembly::Fault;
use mad_codec::layout::Layout;
use mad_codec::link::{Bth, Deth, Grh, Lrh};
use mad_codec::{DirectedSmpHeader, MAD_LEN, MadHeader, MadView, Method, Protocol, QKey};

pub(super) fn check(packet: &Packet, found: &mut Found) {
    let Some(Seen { mad, .. }) = &packet.seen() else { return };
    lengths(packet, mad, found);
    versions(packet, mad, found);
    delivery(packet, mad, found);
    directed_route(mad, found);
    if !(mad.is_response() || mad.is_rmpp_control() || mad.status().is_success()) {
        found.warning(
            "status",
            format_args!("a request has status {}, where only a response has one", mad.status()),
        );
    }
    rmpp(packet, found);
}

fn lengths(packet: &Packet, mad: &MadView, found: &mut Found) {
    let (len, max) = (packet.link.mad_len(), MadHeader::max_mad_len(mad.base_version()));
    if mad.base_version() == MadHeader::IB_VERSION && len != MAD_LEN {
        found.fault(
            "length",
            format_args!("the link header leaves {len} bytes for a MAD of {MAD_LEN}"),
        );
    } else if len > max {
        found.fault(
            "length",
            format_args!("the link header leaves {len} bytes for a MAD of at most {max}"),
        );
    }
    if let Some(claimed) = packet.link.field(packet.frame.data, Grh::PAYLOAD_LENGTH)
        && let Some(words) = packet.link.field(packet.frame.data, Lrh::PACKET_LENGTH)
        && let left = (4 * usize::from(words)).saturating_sub(Lrh::LEN + Grh::LEN)
        && usize::from(claimed) != left
    {
        found.fault(
            "length",
            format_args!("the GRH says that {claimed} bytes follow it, and the LRH {left}"),
        );
    }
}

fn versions(packet: &Packet, mad: &MadView, found: &mut Found) {
    use Protocol::*;
    let zero_versions = [
        ("link", packet.link.field(packet.frame.data, Lrh::LINK_VERSION)),
        ("transport", packet.link.field(packet.frame.data, Bth::TRANSPORT_VERSION)),
    ];
    for (layer, version) in zero_versions {
        if let Some(version @ 1..) = version {
            found.fault(
                "version",
                format_args!("the {layer} version is {version}, and only 0 exists"),
            );
        }
    }
    let (base, protocol, version) = (mad.base_version(), mad.protocol(), mad.class_version());
    // Other classes have had several versions, or their vendor's.
    let has_one_version =
        protocol.is_omni_path() || matches!(protocol, Subn | SubnAdm | Perf | CommMgt | Congestion);
    if ![MadHeader::IB_VERSION, MadHeader::OPA_VERSION].contains(&base) {
        found.fault(
            "version",
            format_args!("the base version is {base}, neither InfiniBand's 1 nor Omni-Path's 128"),
        );
    } else if has_one_version && version != protocol.class_version() {
        found.fault(
            "version",
            format_args!(
                "the class version is {version}, but {protocol} uses {}",
                protocol.class_version()
            ),
        );
    }
}

/// Subnet management has a queue pair and a lane to itself.
fn delivery(packet: &Packet, mad: &MadView, found: &mut Found) {
    let is_smp = mad.class().is_subnet_management();
    for (way, qp) in [("to", packet.link.dest_qp), ("from", packet.link.source_qp)] {
        match qp {
            Some(SMI_QP) if !is_smp => found.fault(
                "qp",
                format_args!("a {} MAD is sent {way} QP0, which is only for SMPs", mad.protocol()),
            ),
            Some(qp) if is_smp && qp != SMI_QP => {
                found.fault("qp", format_args!("an SMP is sent {way} QP{qp} instead of QP0"))
            }
            _ => {}
        }
    }
    if let Some(key) = packet.link.field(packet.frame.data, Deth::Q_KEY)
        && !is_smp
        && packet.link.dest_qp == Some(GSI_QP)
        && key != QKey::GENERAL_SERVICES
    {
        found.fault(
            "q_key",
            format_args!("the Q_Key is {key}, and QP1 drops all but {}", QKey::GENERAL_SERVICES),
        );
    }
    // Tools that make up link headers do not all know the lane.
    match packet.link.field(packet.frame.data, Lrh::VL) {
        Some(MANAGEMENT_VL) if !is_smp => found.warning(
            "vl",
            format_args!("a {} MAD is on VL15, which is only for SMPs", mad.protocol()),
        ),
        Some(vl) if is_smp && vl != MANAGEMENT_VL => {
            found.warning("vl", format_args!("an SMP is on VL{vl} instead of VL15"))
        }
        _ => {}
    }
}

fn directed_route(mad: &MadView, found: &mut Found) {
    let (Some(count), Some(pointer), Some(is_returning)) =
        (mad.hop_count(), mad.hop_pointer(), mad.is_returning())
    else {
        return;
    };
    // Entry 0 of a path is not used.
    let most = DirectedSmpHeader::INITIAL_PATH.bits() / 8 - 1;
    if usize::from(count) > most {
        found.fault(
            "hops",
            format_args!("the hop count is {count}, but a route has at most {most} hops"),
        );
    } else if pointer > count + 1 {
        found.fault(
            "hops",
            format_args!(
                "the hop pointer is {pointer}, past the end of a route with hop count {count}"
            ),
        );
    }
    match (mad.method(), is_returning) {
        (Method::Get | Method::Set, true) => found.fault(
            "direction",
            format_args!("a request has its direction bit set, as if it were on its way back"),
        ),
        (Method::GetResp, false) => found.fault(
            "direction",
            format_args!("a response has its direction bit clear, as if it were on its way out"),
        ),
        _ => {}
    }
}

fn rmpp(packet: &Packet, found: &mut Found) {
    match packet.tracked.reassembly.as_ref().and_then(|reassembly| reassembly.fault()) {
        // A segment that is cut short has been reported as such.
        Some(Fault::Segment(_)) if packet.link.damage.is_some() => {}
        Some(limit @ Fault::TooLong { .. }) => {
            found.add(Severity::Note, "rmpp", format_args!("{limit}"))
        }
        Some(fault) => found.fault("rmpp", format_args!("{fault}")),
        None => {}
    }
}
