//! The `txn` layer: where a MAD stands in its transaction and its connection.

use super::group::group;
use super::summary::part;
use super::text::push_decimal;
use super::{Datum, Fields, Packet, Type};
use crate::Buffer;
use crate::track::Txn;
use crate::track::connections::ConnectionState;
use mad_codec::write_duration;
use std::fmt::Write;

group! {
    TXN = "txn", emit, "The transaction that the MAD is part of.";
    ROLE = text("role",
        "request, response, message (it needs no response), wait (a CM MRA) or control (an RMPP ACK, STOP or ABORT).");
    FIRST_FRAME = count("first_frame",
        "The transaction's first frame, which its resends, responses, segments and ACKs share.");
    REQUEST_FRAME = count("request_frame", "In a response, the first send of its request.");
    RESPONSE_FRAME = count("response_frame", "With -2, in a request, its first response.");
    UNANSWERED = flag("unanswered", "With -2, in a request that is known to have got no answer.");
    LATENCY = new("latency", Type::Seconds,
        "Seconds since that frame, unless the clock went back.");
    RETRY = count("retry", "In a resend, how often the MAD was sent before.");
    DUPLICATE_OF = count("duplicate_of", "In a packet that was captured twice, its first frame.");
    CONNECTION = count("connection", "The first frame of the CM connection.");
    CONNECTION_STATE = text("connection_state",
        "After this message: requested, accepted, established, rejected, timed out, closing or closed.");
}

/// Whether the field `name` tells of the frames after a packet.
pub(super) fn needs_second_pass(name: &str) -> bool {
    name.strip_prefix("txn.").is_some_and(|it| [RESPONSE_FRAME.name, UNANSWERED.name].contains(&it))
}

fn emit(packet: &Packet, out: &mut Fields) {
    let Some(txn) = &packet.tracked.txn else { return };
    out.text(&ROLE, txn.role().name());
    out.number(&FIRST_FRAME, txn.first_frame());
    if let Some(frame) = txn.request_frame() {
        out.number(&REQUEST_FRAME, frame);
    }
    if let Some(frame) = txn.response_frame() {
        out.number(&RESPONSE_FRAME, frame);
    }
    if txn.is_unanswered() {
        out.number(&UNANSWERED, true);
    }
    if let Some(nanos) = packet.latency().and_then(|latency| latency.as_nanos().try_into().ok()) {
        out.put(&LATENCY, Datum::Seconds(nanos));
    }
    if txn.retry() > 0 {
        out.number(&RETRY, txn.retry());
    }
    if let Some(frame) = txn.duplicate_of() {
        out.number(&DUPLICATE_OF, frame);
    }
    if let Some(connection) = txn.connection() {
        out.number(&CONNECTION, connection.first_frame);
        out.text(&CONNECTION_STATE, connection.state.name());
    }
}

/// Appends this layer's part of the summary line, such as `[#81 +149µs]`.
#[inline]
pub fn summarise(packet: &Packet, txn: &Txn, out: &mut Buffer) {
    let start = out.len();
    if let Some(frame) = txn.duplicate_of() {
        out.push_str("[duplicate of #");
        push_decimal(out, frame);
        return out.push(']');
    }
    if let Some(state @ (ConnectionState::Established | ConnectionState::Closed)) =
        txn.connection().map(|it| it.state)
    {
        out.push_str(state.name());
    }
    part(out, start, "  ", |out| push_earlier(packet, txn, out));
    if let Some(frame) = txn.response_frame() {
        part(out, start, "  ", |out| _ = write!(out, "[answered in #{frame}]"));
    } else if txn.is_unanswered() {
        part(out, start, "  ", |out| out.push_str("[unanswered]"));
    }
}

/// Appends what the MAD answers or repeats.
#[inline]
fn push_earlier(packet: &Packet, txn: &Txn, out: &mut Buffer) {
    if txn.retry() == 0 && txn.request_frame().is_none() {
        return;
    }
    out.push('[');
    if txn.retry() > 0 {
        out.push_str("retry ");
        push_decimal(out, txn.retry().into());
        out.push_str(", ");
    }
    out.push('#');
    push_decimal(out, txn.request_frame().or(txn.awaits()).unwrap_or(txn.first_frame()));
    if let Some(latency) = packet.latency() {
        out.push_str(" +");
        _ = write_duration(latency, out);
    }
    out.push(']');
}
