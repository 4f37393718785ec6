//! Acts on what is typed at a prompt.

use super::App;
use crate::view::list::Query;
use crate::view::prompt::{Prompt, Question};
use crate::view::task::{Save, Task};
use ratatui::crossterm::event::{Event, KeyCode};
use regex::RegexBuilder;
use std::path::{Path, PathBuf};

impl App {
    /// Passes an event to the prompt, which stays open unless the event is Enter or Esc.
    pub(super) fn answer(&mut self, mut prompt: Prompt, event: &Event) {
        match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Esc) => {}
            Some(KeyCode::Enter) => self.submit(prompt),
            _ => {
                prompt.edit(event);
                self.prompt = Some(prompt);
            }
        }
    }

    fn submit(&mut self, mut prompt: Prompt) {
        let text = prompt.input.value();
        match prompt.question {
            Question::Filter => match Query::new(text) {
                Ok(query) => self.apply(query),
                Err(mistake) => {
                    prompt.refuse(mistake);
                    self.prompt = Some(prompt);
                }
            },
            _ if text.trim().is_empty() => {}
            Question::Search => {
                match RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build() {
                    Ok(pattern) => {
                        self.search = Some(pattern);
                        self.search(true);
                    }
                    Err(_) => self.complain("this text is too long to search for"),
                }
            }
            // The summary line writes a frame as `#81`.
            Question::Frame => match text.trim().trim_start_matches('#').parse() {
                Ok(frame @ 1..) => self.start(Task::GoTo(frame)),
                _ => self.complain(format!("`{text}` is not a frame number; they count from 1")),
            },
            Question::Save | Question::Replace => {
                let path = expand_home(text.trim());
                let asks = prompt.question == Question::Save && path.exists();
                match Save::new(path, &self.path, self.list.query.clone()) {
                    Ok(_) if asks => {
                        prompt.question = Question::Replace;
                        self.prompt = Some(prompt);
                    }
                    Ok(save) => self.start(Task::Save(Box::new(save))),
                    Err(error) => self.complain(format!("cannot write {error}")),
                }
            }
        }
    }
}

/// Expands a leading `~`, as a shell would have.
fn expand_home(name: &str) -> PathBuf {
    let in_home = Path::new(name).strip_prefix("~").ok().zip(std::env::home_dir());
    in_home.map_or_else(|| name.into(), |(rest, home)| home.join(rest))
}
