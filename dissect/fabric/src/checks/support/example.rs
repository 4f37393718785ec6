//! The first case of a finding, as the listing would show it.

use mad_codec::ib::cm::CmRej;
use mad_codec::{MadView, Method, Protocol};
use mad_dissect::fields::summary::{part, push_mad_details, push_mad_operation};
use mad_dissect::fields::text::without_end_zeros;

use super::Context;
use crate::model::kept::Kept;
use crate::model::requests::Answer;

/// A response, and its request if the capture has that.
#[derive(Debug)]
pub struct Exchange {
    pub request: Option<Kept>,
    pub response: Kept,
}

impl Exchange {
    pub fn of(answer: &Answer) -> Self {
        let request = answer.request.map(|request| request.mad.clone());
        Self { request, response: Kept::of(answer.seen) }
    }

    pub fn lines(&self, context: &Context) -> Vec<String> {
        self.request.iter().chain([&self.response]).map(|kept| line(kept, context)).collect()
    }

    /// A summary has a REJ's private data in hex, and programs often put a sentence there.
    pub fn private_text(&self) -> Option<String> {
        let data = MadView::lenient(&self.response.bytes()).attribute::<CmRej>().ok()?.private_data;
        let text = without_end_zeros(&data.0);
        let is_text = !text.is_empty() && text.iter().all(|byte| (b' '..=b'~').contains(byte));
        is_text.then(|| format!("Its private data reads \"{}\".", text.escape_ascii()))
    }
}

pub fn line(kept: &Kept, context: &Context) -> String {
    let (frame, bytes) = (context.fabric.origins().cite(kept.at.frame), kept.bytes());
    let mad = MadView::lenient(&bytes);
    // Logs name a request by its TID, but a connection by its communication IDs.
    let mut line = match (mad.protocol(), mad.method()) {
        (Protocol::CommMgt, _) | (_, Method::Trap) => format!("Frame {frame}: "),
        _ => format!("Frame {frame}, TID {:#x}: ", mad.tid()),
    };
    push_mad_operation(&mad, &mut line);
    part(&mut line, 0, "  ", |line| push_mad_details(&mad, context.show_keys, line));
    line
}
