//! The `reassembly` layer, and what the summary line says of an RMPP packet.

use std::fmt::Write;

use mad_codec::{MadView, RmppType};

use super::group::group;
use super::summary::part;
use super::{Fields, Packet};
use crate::Buffer;
use crate::track::reassembly::{Reason, Reassembly};

group! {
    REASSEMBLY = "reassembly", emit,
        "The RMPP transfer that the packet is part of, as far as it has come.";
    FIRST_FRAME = count("first_frame", "The transfer's first frame in the capture.");
    SEGMENTS = count("segments", "How many segments the message has, if known.");
    RECEIVED = count("received", "How many different segments have been seen.");
    RESENT = flag("resent", "1 if this segment was seen before.");
    MISSING = text("missing",
        "At the last segment, the final ACK, a STOP or an ABORT: the segments not seen.");
    LENGTH = count("length", "At the frame that completes the message: its bytes of data.");
    DATA = bytes("data", "At the frame that completes the message: its data, if it has no layout.");
}

fn emit(packet: &Packet, out: &mut Fields) {
    let Some(reassembly) = &packet.tracked.reassembly else { return };
    if let Some(progress) = reassembly.progress() {
        out.number(&FIRST_FRAME, progress.first_frame);
        progress.segments.inspect(|&segments| out.number(&SEGMENTS, segments));
        out.number(&RECEIVED, progress.received);
    }
    if reassembly.is_resent() {
        out.number(&RESENT, true);
    }
    if let Some(missing) = reassembly.missing() {
        out.written(&MISSING, |text| _ = write!(text, "{missing}"));
    }
    if let (Some(mad), Some(bytes)) = (packet.mad, reassembly.message()) {
        let message = mad.registry().view(bytes);
        out.number(&LENGTH, message.data().len() as u64);
        if message.placed_attribute().is_none() {
            out.bytes(&DATA, message.data());
        }
    }
}

/// Appends the packet's place in its transfer.
pub fn summarise(reassembly: &Reassembly, mad: &MadView, out: &mut Buffer) {
    let Some(header) = mad.rmpp() else { return };
    let (start, progress) = (out.len(), reassembly.progress());
    let push_segment = |out: &mut Buffer| {
        _ = write!(out, "segment {}", header.segment_number);
        let segments = progress.and_then(|progress| progress.segments);
        segments.inspect(|segments| _ = write!(out, " of {segments}"));
    };
    match header.r#type {
        RmppType::Data if mad.is_segment() => push_segment(out),
        RmppType::Ack => {
            match header.segment_number {
                0 => out.push_str("ready for the response"),
                _ => push_segment(out),
            }
            _ = write!(out, ", window to {}", header.payload_length);
        }
        RmppType::Stop | RmppType::Abort => _ = write!(out, "ERROR {}", Reason(header.status)),
        _ => {}
    }
    if reassembly.is_resent() {
        part(out, start, ", ", |out| out.push_str("resent"));
    }
    if let Some(progress) = progress.filter(|_| mad.is_segment() && reassembly.message().is_some())
    {
        _ = write!(out, ", completes #{}", progress.first_frame);
    }
    if let Some(missing) = reassembly.missing() {
        let verb = if header.r#type == RmppType::Ack { "not captured:" } else { "missing" };
        part(out, start, ", ", |out| _ = write!(out, "{verb} {missing}"));
    }
    if let Some(fault) = reassembly.fault() {
        part(out, start, "  ", |out| _ = write!(out, "[{fault}]"));
    }
}
