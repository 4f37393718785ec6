//! The `crc` layer: a packet's checksums, each with a verdict.

use super::Found;
use crate::fields::{Fields, Group, Packet, Spec, Type};
use crate::link::{Content, Crc, Verdict};
use mad_codec::layout::Number;

pub static CRC: Group = Group {
    name: "crc",
    doc: "The checksums of an InfiniBand or RoCE packet.",
    repeats: false,
    fields: &[&ICRC.value, &ICRC.status, &VCRC.value, &VCRC.status],
    emit,
};

struct Kind {
    name: &'static str,
    value: Spec,
    status: Spec,
}

static ICRC: Kind = Kind {
    name: "ICRC",
    value: Spec::new(
        "icrc",
        Type::Number(&Number::hex(32)),
        "The invariant CRC, which protects the packet from end to end.",
    ),
    status: Spec::new(
        "icrc_status",
        Type::Text,
        "correct, wrong, absent if the capture tool left it zero, or computed if maddump made it up.",
    ),
};
static VCRC: Kind = Kind {
    name: "VCRC",
    value: Spec::new(
        "vcrc",
        Type::Number(&Number::hex(16)),
        "The variant CRC, which protects the packet on one InfiniBand link.",
    ),
    status: Spec::new(
        "vcrc_status",
        Type::Text,
        "correct, wrong, absent if the capture tool left it zero, or computed if maddump made it up.",
    ),
};

/// One checksum of a packet.
#[derive(Clone)]
pub struct Checksum {
    kind: &'static Kind,
    crc: Crc,
}

impl Checksum {
    /// The ICRC and the VCRC, if the frame has them.
    pub fn all(packet: &Packet) -> [Option<Self>; 2] {
        let (link, data) = (packet.link, packet.frame.data);
        let has_transport = matches!(link.content, Content::Mad | Content::Data(_));
        let icrc = has_transport.then(|| link.icrc(data)).flatten();
        [(&ICRC, icrc), (&VCRC, link.vcrc(data))].map(|(kind, crc)| Some(Self { kind, crc: crc? }))
    }

    /// Whether it is right, wrong, made up, or was never filled in.
    pub fn verdict(&self) -> Verdict {
        self.crc.verdict()
    }

    pub(super) fn check(&self, problems: &mut Found) {
        if self.verdict() == Verdict::Wrong {
            let (Crc { found, computed, range, .. }, name) = (&self.crc, self.kind.name);
            // Either value would narrow down a hidden key.
            let difference = found ^ computed;
            let width = "0x".len() + 2 * range.len();
            problems.fault(
                self.kind.value.name,
                format_args!("the {name} differs from that of the packet's bytes in bits {difference:#0width$x}"),
            );
        }
    }
}

fn emit(packet: &Packet, out: &mut Fields) {
    if packet.link.is_logged() {
        return;
    }
    for checksum in packet.checksums().iter().flatten() {
        let Checksum { kind, crc } = checksum;
        if checksum.verdict() != Verdict::Computed {
            out.at(crc.range.clone()).number(&kind.value, crc.found);
        }
        out.at(crc.range.clone()).text(&kind.status, checksum.verdict().name());
    }
}
