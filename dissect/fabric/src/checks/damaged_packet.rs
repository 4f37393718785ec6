//! MADs that are not whole.

use mad_dissect::link::{Content, Damage, Verdict};

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    SnapLength,
    Mirror,
    Damage,
    WrongCrc,
}

#[derive(Default)]
pub struct DamagedPacket(Cases<Cause, Option<Damage>>);

impl Check for DamagedPacket {
    const KIND: Kind = Kind {
        name: "damaged_packet",
        severity: "warning; note for the snap length or a mirror that truncates, which rules out a healthy verdict",
        description: "MADs were cut short or had a wrong ICRC.",
        examines: "MAD",
        needs: "any MAD",
    };

    #[inline]
    fn packet(&mut self, Packet { frame, link, is_selected, .. }: &Packet) {
        // Captures of data traffic are cut short on purpose.
        if !is_selected || !matches!(link.content, Content::Mad | Content::Damaged) {
            return;
        }
        let cause = match link.damage {
            Some(damage) if damage.is_cut_by_mirror() => Cause::Mirror,
            Some(damage) if damage.is_snapped() => Cause::SnapLength,
            Some(_) => Cause::Damage,
            None if link.icrc(frame.data).is_some_and(|crc| crc.verdict() == Verdict::Wrong) => {
                Cause::WrongCrc
            }
            None => return,
        };
        self.0.add(Key::new(cause, None, None), Moment::of(frame), || link.damage);
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(|cause, group| {
            let (frames, was, first) = (group.count("frame"), group.was(), group.first());
            let (severity, title) = match cause {
                Cause::SnapLength => {
                    (Note, format!("{frames} {was} cut short by the capture's snap length"))
                }
                Cause::Mirror => (Note, format!("{frames} {was} cut short by a mirror")),
                Cause::Damage => (Warning, format!("{frames} {was} damaged")),
                Cause::WrongCrc => (Warning, format!("{} had a wrong ICRC", group.count("MAD"))),
            };
            let frame = context.fabric.origins().cite(first.frames.first());
            let example = first.evidence.map(|it| format!("Frame {frame}: {it}"));
            let advice = "`maddump check` gives the reason for each frame.";
            let finding = group.finding(severity, title, context);
            match cause {
                Cause::SnapLength | Cause::Mirror => finding.leaving_doubt().explain(example),
                _ => finding.explain([advice]).explain(example),
            }
        })
    }
}
