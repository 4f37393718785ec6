//! The `txn` layer: where a MAD stands in its transaction and its connection.

use super::text::push_decimal;
use super::{Fields, Group, Packet, Spec, Type};
use crate::track::connections::ConnectionState;
use mad_codec::write_duration;

pub const GROUPS: &[&Group] = &[&TXN];

static TXN: Group = Group {
    name: "txn",
    doc: "The transaction that the MAD is part of.",
    repeats: false,
    fields: &[
        &ROLE,
        &FIRST_FRAME,
        &REQUEST_FRAME,
        &LATENCY,
        &RETRY,
        &DUPLICATE_OF,
        &CONNECTION,
        &CONNECTION_STATE,
    ],
    emit,
};
static ROLE: Spec = Spec::new(
    "role",
    Type::Text,
    "request, response, message (it needs no response), wait (a CM MRA) or control (an RMPP ACK, STOP or ABORT).",
);
static FIRST_FRAME: Spec = Spec::count(
    "first_frame",
    "The transaction's first frame, which its resends, responses, segments and ACKs share.",
);
static REQUEST_FRAME: Spec =
    Spec::count("request_frame", "In a response, the first send of its request.");
static LATENCY: Spec =
    Spec::new("latency", Type::Seconds, "Seconds since that frame, unless the clock went back.");
static RETRY: Spec = Spec::count("retry", "In a resend, how often the MAD was sent before.");
static DUPLICATE_OF: Spec =
    Spec::count("duplicate_of", "In a packet that was captured twice, its first frame.");
static CONNECTION: Spec = Spec::count("connection", "The first frame of the CM connection.");
static CONNECTION_STATE: Spec = Spec::new(
    "connection_state",
    Type::Text,
    "After this message: requested, accepted, established, rejected, timed out, closing or closed.",
);

fn emit(packet: &Packet, out: &mut Fields) {
    let Some(txn) = &packet.tracked.txn else { return };
    out.text(&ROLE, txn.role().name());
    out.number(&FIRST_FRAME, txn.first_frame());
    if let Some(frame) = txn.request_frame() {
        out.number(&REQUEST_FRAME, frame);
    }
    if let Some(nanos) = txn.latency().and_then(|latency| latency.as_nanos().try_into().ok()) {
        out.seconds(&LATENCY, nanos);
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
pub fn summarise(packet: &Packet, out: &mut String) {
    let Some(txn) = &packet.tracked.txn else { return };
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
    if txn.retry() == 0 && txn.request_frame().is_none() {
        return;
    }
    out.push_str(if out.len() > start { "  [" } else { "[" });
    if txn.retry() > 0 {
        out.push_str("retry ");
        push_decimal(out, txn.retry().into());
        out.push_str(", ");
    }
    out.push('#');
    push_decimal(out, txn.request_frame().or(txn.awaits()).unwrap_or(txn.first_frame()));
    if let Some(latency) = txn.latency() {
        out.push_str(" +");
        _ = write_duration(latency, out);
    }
    out.push(']');
}
