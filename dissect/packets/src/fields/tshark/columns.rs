//! The columns of tshark's summary line, and its times that are dates or depend on what is shown.

use crate::fields::group::group;
use crate::fields::schema::Route;
use crate::fields::{Datum, Fields, Packet, Selector, Spec, Type};
use crate::link::{Address, Content};
use crate::{Aspect, Buffer, Timestamp};
use mad_codec::link::Grh;

group! {
    COLUMNS = "", emit, "";
    DATE = new("frame.time", Type::Time, "The local date and time.");
    UTC_DATE = new("frame.time_utc", Type::Time, "The date and time in UTC.");
    SINCE_SHOWN = new("frame.time_delta_displayed", Type::Seconds,
        "Seconds since the packet that was shown before.");
    NUMBER = count("_ws.col.number", "The frame's number.");
    TIME = new("_ws.col.cls_time", Type::Time, "The time, in the form that -t gives.");
    SOURCE = text("_ws.col.def_src", "The sender's address.");
    DESTINATION = text("_ws.col.def_dst", "The receiver's address.");
    PROTOCOL = text("_ws.col.protocol",
        "InfiniBand, RoCE for version 1, RRoCE for version 2, Omni-Path, or what else the frame holds.");
    LENGTH = count("_ws.col.packet_length", "The packet's length before any snap length.");
}

/// Before version 4.2, tshark names a column by its title.
pub(super) static TITLES: [(&str, &Spec); 6] = [
    ("_ws.col.No.", &NUMBER),
    ("_ws.col.Time", &TIME),
    ("_ws.col.Source", &SOURCE),
    ("_ws.col.Destination", &DESTINATION),
    ("_ws.col.Protocol", &PROTOCOL),
    ("_ws.col.Length", &LENGTH),
];

/// How a column shows a time, other than as the seconds that a filter compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeForm {
    /// As a date in the local zone.
    LocalDate,
    /// As a date in UTC.
    UtcDate,
    /// As on the summary line.
    Line,
    /// As seconds since the packet that was shown before.
    SinceShown,
}

impl Selector {
    /// For one of tshark's times that has a form of its own, that form.
    pub fn time_form(&self) -> Option<TimeForm> {
        let [Route::Group(_, Some(spec))] = self.routes[..] else { return None };
        let forms = [
            (&DATE, TimeForm::LocalDate),
            (&UTC_DATE, TimeForm::UtcDate),
            (&TIME, TimeForm::Line),
            (&SINCE_SHOWN, TimeForm::SinceShown),
        ];
        forms.into_iter().find(|&(own, _)| std::ptr::eq(own, spec)).map(|(_, form)| form)
    }
}

fn emit(packet: &Packet, out: &mut Fields) {
    let Packet { frame, link, .. } = packet;
    out.number(&NUMBER, frame.number);
    if let Some(Timestamp(time)) = frame.observed_time() {
        out.put(&TIME, Datum::Time(time));
        if frame.evidence.observed(Aspect::Date) {
            out.put(&DATE, Datum::Time(time));
            out.put(&UTC_DATE, Datum::Time(time));
        }
        if let Some(Timestamp(shown)) = packet.previous_shown {
            out.put(&SINCE_SHOWN, Datum::Seconds(time.saturating_sub(shown)));
        }
    }
    for (spec, is_source) in [(&SOURCE, true), (&DESTINATION, false)] {
        if let Some(address) = out.wants(spec).then(|| address(packet, is_source)).flatten() {
            out.text(spec, &address);
        }
    }
    if packet.bare_mad().is_none() {
        out.written(&PROTOCOL, |text| push_protocol(packet, text));
        out.number(&LENGTH, link.packet_len(frame));
    }
}

/// The address in the innermost header that has one.
fn address(packet: &Packet, is_source: bool) -> Option<String> {
    let (link, data) = (packet.link, packet.frame.data);
    let aspect = if is_source { Aspect::Source } else { Aspect::Destination };
    packet.frame.evidence.observed(aspect).then_some(())?;
    let network = link.network(data);
    let (gid, own, ip, mac) = match is_source {
        true => (Grh::SGID, link.source, network.ip_source, network.eth_source),
        false => (Grh::DGID, link.destination, network.ip_destination, network.eth_destination),
    };
    let mut headers = link.layers(data).filter(|header| packet.observed_header(header));
    let gid = headers.find_map(|header| header.get(gid)).map(Address::Gid);
    Some(match gid.or(own).or(ip.map(|ip| Address::Ip(ip.value))) {
        Some(Address::Lid(lid)) => format!("LID: {lid}"),
        Some(Address::Gid(gid)) => format!("GID: {gid}"),
        Some(Address::Ip(ip)) => ip.to_string(),
        None => Datum::Mac(mac?.value).to_string(),
    })
}

fn push_protocol(packet: &Packet, out: &mut Buffer) {
    let (link, data) = (packet.link, packet.frame.data);
    let has = |start| link.layers(data).any(|header| header.table().name.starts_with(start));
    out.push_str(match link.content {
        _ if link.is_infiniband(data) => match (has("lrh") || has("opa_"), has("grh")) {
            (true, _) => "InfiniBand",
            (false, true) => "RoCE",
            (false, false) => "RRoCE",
        },
        _ if has("opa_") => "Omni-Path",
        Content::Netlink { .. } | Content::OtherNetlink(_) => "Netlink",
        other => return out.push_str(&other.to_string()),
    });
}
