//! What the lines before a dump say about it.

use crate::Timestamp;
use crate::source::nanoseconds;

/// What a tool calls the dump that follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// A umad header and a MAD, about to be sent.
    SendBuffer,
    Mad,
    /// A request of smpdump, which later prints only the data of the response.
    SmpdumpRequest,
    /// Bytes that are also in the packets around them.
    Excerpt,
}

/// The titles that libibmad and infiniband-diags pass to `xdump`.
const LABELS: &[(&str, Label)] = &[
    ("send buf", Label::SendBuffer),
    ("rcv buf", Label::Mad),
    ("mad respond pkt", Label::Mad),
    ("SA Request:", Label::Mad),
    ("SA Response:", Label::Mad),
    ("before send:", Label::SmpdumpRequest),
    ("mad send data", Label::Excerpt),
];

/// Whether a tool prints this line before the dump of a whole MAD.
pub(in crate::source) fn is_mad_title(line: &str) -> bool {
    let mut heading = Heading::default();
    heading.read(line);
    heading.label.is_some_and(|label| label != Label::Excerpt)
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Heading {
    /// From the line just before.
    pub label: Option<Label>,
    /// From tcpdump's latest line.
    pub time: Timestamp,
    /// The LID that libibumad last logged as a destination.
    pub dlid: Option<u16>,
}

impl Heading {
    /// Takes note of a line that is not hex.
    pub fn read(&mut self, line: &str) {
        let ends_with = |title: &str| {
            let start = line.len().checked_sub(title.len());
            start
                .and_then(|start| line.get(start..))
                .is_some_and(|end| end.eq_ignore_ascii_case(title))
        };
        self.label = LABELS.iter().find(|(title, _)| ends_with(title)).map(|&(_, label)| label);
        // tshark and maddump print the message that a frame completes.
        if line.starts_with("Reassembled ") {
            self.label = Some(Label::Excerpt);
        }
        self.time = time(line).map_or(self.time, Timestamp);
        if let Some((_, address)) = line.split_once("umad_set_addr:") {
            let mut words = address.split_whitespace().skip_while(|&word| word != "dlid");
            self.dlid = words.nth(1).and_then(|lid| lid.parse().ok());
        }
    }
}

/// tcpdump starts a packet's line with the time of day or, with `-tt`, the seconds since 1970.
fn time(line: &str) -> Option<i64> {
    const MINUTE: i64 = 60_000_000_000;
    let word = line.split(' ').next().filter(|word| word.contains('.'))?;
    match word.splitn(3, ':').collect::<Vec<_>>()[..] {
        [hour, minute, seconds] => {
            let minutes =
                60 * i64::from(hour.parse::<u8>().ok()?) + i64::from(minute.parse::<u8>().ok()?);
            nanoseconds(seconds)?.checked_add(minutes * MINUTE)
        }
        [seconds] if seconds.len() > "1000000000.".len() => nanoseconds(seconds),
        _ => None,
    }
}
