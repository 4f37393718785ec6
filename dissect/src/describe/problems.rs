//! What is wrong with a packet.

use super::{Fields, Group, Packet, Spec, Type};
use std::fmt::{Display, Write};

pub const GROUPS: &[&Group] = &[&PROBLEMS];

static PROBLEMS: Group = Group {
    name: "problems",
    doc: "What is wrong with the packet.",
    repeats: true,
    fields: &[&REASON],
    emit,
};
static REASON: Spec = Spec::new("reason", Type::Text, "The problem, in words.");

fn emit(packet: &Packet, out: &mut Fields) {
    for_each_damage(packet, &mut |reason| {
        out.next_entry();
        out.written(&REASON, |text| _ = write!(text, "{reason}"));
    });
}

/// The problems that keep part of a packet from being read. They are cheap enough to find for every
/// summary line.
fn for_each_damage(packet: &Packet, visit: &mut dyn FnMut(&dyn Display)) {
    if let Some(damage) = &packet.link.damage {
        return visit(damage);
    }
    let Some(mad) = &packet.mad else { return };
    let attributes = packet.attribute().into_iter().flat_map(|item| item.views());
    if let Some(short) = mad.headers().chain(attributes).find_map(|view| view.check_len().err()) {
        visit(&short);
    }
}

/// Appends the damage to the summary line.
pub fn summarise(packet: &Packet, out: &mut String) {
    for_each_damage(packet, &mut |reason| _ = write!(out, "[DAMAGED: {reason}]"));
}
