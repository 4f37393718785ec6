//! Failures that a log tells of, and that no other check can judge.

use hashlink::LinkedHashMap;
use mad_dissect::logged::{Entry, Event};

use super::*;

/// Beyond this many sorts of error, the rest are one finding.
const MAX_SORTS: usize = 256;

/// This much of a message that has no number tells its sort.
const SORT_LEN: usize = 32;

#[derive(Default)]
pub struct LoggedError {
    sorts: LinkedHashMap<String, Sort>,
}

struct Sort {
    frames: Frames,
    title: String,
    first: String,
    meaning: Option<&'static str>,
}

impl Check for LoggedError {
    const KIND: Kind = Kind {
        name: "logged_error",
        severity: "warning",
        description: "A log has an error that tells of no MAD, or of a send that failed other than by a timeout. Those with the same number are one finding.",
        examines: "MAD",
        needs: "any MAD",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        if let Some(entry) =
            packet.logged().filter(|it| it.event == Event::Error && packet.is_selected)
        {
            self.add(&entry, Moment::of(&packet.frame));
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        let finding = |Sort { frames, title, first, meaning }| {
            let title = format!("the log has {}{title}", count(frames.count, "error"));
            Finding::new(Warning, title, [Place { frames, ..Place::default() }])
                .explain(meaning)
                .explain([first])
        };
        self.sorts.into_iter().map(|(_, sort)| finding(sort)).collect()
    }
}

impl LoggedError {
    fn add(&mut self, entry: &Entry, at: Moment) {
        // Messages of one sort differ in their numbers.
        let words =
            entry.text.split(' ').filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
        let mut key = match entry.code {
            "" => words.flat_map(str::chars).take(SORT_LEN).collect(),
            code => code.to_owned(),
        };
        let is_beyond = self.sorts.len() >= MAX_SORTS && !self.sorts.contains_key(&key);
        if is_beyond {
            key = "\n".into();
        }
        let new = || {
            let (place, text) = (words::log_place(entry.line, entry.time), entry.text);
            let (title, first) = match entry.code {
                _ if is_beyond => (" of other sorts".into(), format!("At {place}: {text}")),
                "" => (format!(": {text}"), format!("The first is at {place}.")),
                code => (format!(" with OpenSM's number {code}"), format!("At {place}: {text}")),
            };
            Sort {
                frames: Frames::default(),
                title,
                first,
                meaning: meaning(entry).filter(|_| !is_beyond),
            }
        };
        self.sorts.entry(key).or_insert_with(new).frames.add(at);
    }
}

/// OpenSM has used some numbers twice, so those go by their words.
fn meaning(entry: &Entry) -> Option<&'static str> {
    let has = |words| entry.text.contains(words);
    Some(match entry.code {
        "0D01" => {
            "Two ports lead to the same GUID: two nodes share it, or a cable was moved during the sweep."
        }
        "3315" => {
            "The port's link is up, but what is behind it has not answered. The manager keeps asking."
        }
        "3319" => "The node did not give its description, and the manager asks again.",
        "331D" => {
            "A Set of the switch's forwarding table did not take, so some of its routes are stale."
        }
        "3809" => {
            "A trap came from a LID that the manager does not know, as from a node that it has just lost."
        }
        "1F02" | "1F03" | "1F05" | "1F07" => {
            "A path query failed because the forwarding tables lead nowhere, as they do between a link's fall and the next sweep."
        }
        "1F1A" | "1F1B" => {
            "A path query failed because the two ports have no partition in common, or are both limited members."
        }
        "1A04" | "2F18" | "2F1A" | "2F1B" => {
            "The sender's key is not this manager's. Give all managers and trusted tools the same."
        }
        _ if has("Failed to obtain request madw for received") => {
            "A response came after the manager had given up on its request, or came twice."
        }
        _ if has("evicting entry") => {
            "More requests were waiting for answers than the manager has room for."
        }
        _ if has("SM port is down") => {
            "The link of the manager's own port is down, so it reaches nothing."
        }
        _ if has("Errors during initialization") => {
            "A Set that the sweep depends on failed, and the manager sweeps again. The errors before this say which."
        }
        _ => return None,
    })
}
