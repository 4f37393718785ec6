//! The first case of a finding, as the listing would show it.

use std::fmt::Write;

use mad_codec::ib::cm::CmRej;
use mad_codec::{MadHeader, Method, Protocol};
use mad_dissect::Buffer;
use mad_dissect::fields::summary::{
    hops_without_route, part, push_mad_details, push_mad_operation,
};
use mad_dissect::fields::text::without_end_zeros;

use super::Context;
use crate::model::kept::Kept;
use crate::model::requests::Answer;
use crate::words;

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
        let data = self.response.read(|mad| mad.attribute::<CmRej>().ok())?.private_data;
        let text = without_end_zeros(&data.0);
        let is_text = !text.is_empty() && text.iter().all(|byte| (b' '..=b'~').contains(byte));
        is_text.then(|| format!("Its private data reads \"{}\".", text.escape_ascii()))
    }
}

pub fn line(kept: &Kept, context: &Context) -> String {
    let mut line = Buffer::default();
    _ = write!(line, "Frame {}", context.fabric.origins().cite(kept.at.frame));
    if let Some(logged) = &kept.logged {
        _ = write!(line, " ({})", words::log_place(logged.line, &logged.time));
    }
    kept.read(|mad| {
        // Logs name a request by its TID, but a connection by its communication IDs.
        let has_name = mad.protocol() != Protocol::CommMgt && mad.method() != Method::Trap;
        if has_name && mad.given().has(MadHeader::TID) {
            _ = write!(line, ", TID {:#x}", mad.tid());
        }
        line.push_str(": ");
        push_mad_operation(mad, &mut line);
        part(&mut line, 0, "  ", |line| push_mad_details(mad, context.show_keys, line));
        if let Some(hops) = hops_without_route(mad) {
            _ = write!(
                line,
                "  on a route of {} that the log does not give",
                words::count(hops, "hop")
            );
        }
    });
    if let Some(logged) = &kept.logged {
        part(&mut line, 0, "  ", |line| line.push_str(&logged.summary));
    }
    line.as_str().into()
}
