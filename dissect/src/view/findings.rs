//! The frames that the report's findings point to.

use std::collections::BTreeMap;

use mad_dissect::Severity;
use mad_fabric::Finding;

/// The errors and warnings of a capture, with their effects.
#[derive(Default)]
pub struct Findings {
    list: Vec<Finding>,
    /// For each frame, its findings as indexes into the list, which has causes before their effects.
    by_frame: BTreeMap<u64, Vec<usize>>,
}

impl Findings {
    pub fn new(list: Vec<Finding>) -> Self {
        let mut by_frame = BTreeMap::<_, Vec<_>>::new();
        let is_problem = |it: &Finding| it.severity != Severity::Note || it.caused_by.is_some();
        for (index, finding) in list.iter().enumerate().filter(|(_, it)| is_problem(it)) {
            let of_targets = finding.targets.iter().flat_map(|place| &place.frames.earliest);
            for &frame in finding.frames.earliest.iter().chain(of_targets) {
                let indexes = by_frame.entry(frame).or_default();
                indexes.extend((indexes.last() != Some(&index)).then_some(index));
            }
        }
        Self { list, by_frame }
    }

    pub fn point_to(&self, frame: u64) -> bool {
        self.by_frame.contains_key(&frame)
    }

    /// The first finding at a frame, with its number in the report.
    pub fn describe(&self, frame: u64) -> Option<String> {
        let (&first, others) = self.by_frame.get(&frame)?.split_first()?;
        let finding = &self.list[first];
        let role = match finding.caused_by {
            Some(cause) => format!("effect of {cause}"),
            None => finding.severity.name().into(),
        };
        let mut text =
            format!("Finding {} of {}, {role}: {}", finding.id, self.list.len(), finding.title);
        // A title that counts its targets does not say which of them this frame is about.
        let place = finding.targets.iter().find(|place| place.frames.earliest.contains(&frame));
        let name = place.and_then(|place| place.who.name.as_ref());
        text.extend(name.filter(|&it| !finding.title.contains(it)).map(|it| format!(", at {it}")));
        if !others.is_empty() {
            let ids: Vec<_> = others.iter().map(|&index| self.list[index].id.to_string()).collect();
            text += &format!(" (also {})", ids.join(", "));
        }
        Some(text)
    }
}
