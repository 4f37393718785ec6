//! A line that is being typed.

use super::completion::{Completion, is_name_character};
use crate::SCHEMA;
use mad_dissect::fields::Type;
use mad_dissect::fields::text::is_control;
use mad_dissect::filter::{self, Filter};
use ratatui::crossterm::event::{Event, KeyCode};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Filter,
    Search,
    Frame,
    Save,
    /// The file to save to exists. Any change to its name makes this [`Save`](Self::Save) again.
    Replace,
}

pub struct Prompt {
    pub question: Question,
    pub input: Input,
    pub mistake: Option<filter::Error>,
    pub completion: Completion,
    needs_review: bool,
}

impl Question {
    pub fn label(self) -> &'static str {
        match self {
            Self::Filter => "Filter: ",
            Self::Search => "Search: ",
            Self::Frame => "Go to frame: ",
            Self::Save => "Save the listed packets as: ",
            Self::Replace => "It exists; Enter replaces it: ",
        }
    }
}

impl Prompt {
    pub fn new(question: Question, text: &str) -> Self {
        let input = Input::new(one_line(text));
        Self {
            question,
            input,
            mistake: None,
            completion: Completion::default(),
            needs_review: false,
        }
    }

    pub fn edit(&mut self, event: &Event) {
        match (event, event.as_key_event().map(|key| key.code)) {
            (_, Some(KeyCode::Down)) => return self.review().move_by(1),
            (_, Some(KeyCode::Up | KeyCode::BackTab)) => return self.review().move_by(-1),
            (_, Some(KeyCode::Tab)) => self.complete(),
            (_, Some(KeyCode::Char(character))) if is_control(character) => return,
            (Event::Paste(text), _) => {
                let (before, after) = self.split();
                self.set([before, &one_line(text)].concat(), after.into());
            }
            _ if self.input.handle_event(event).is_none() => return,
            _ => {}
        }
        self.needs_review = self.question == Question::Filter;
        if self.question == Question::Replace {
            self.question = Question::Save;
        }
    }

    /// Finds a filter's completions or else its mistake. That is put off until they are needed,
    /// because looking for the nearest name is too slow for each of a burst of keys.
    pub fn review(&mut self) -> &mut Completion {
        if std::mem::take(&mut self.needs_review) {
            self.completion = Completion::new(self.split().0);
            let is_settled = self.completion.candidates.is_empty();
            self.mistake =
                is_settled.then(|| Filter::compile(&SCHEMA, self.input.value()).err()).flatten();
        }
        &mut self.completion
    }

    pub fn refuse(&mut self, mistake: filter::Error) {
        (self.mistake, self.completion) = (Some(mistake), Completion::default());
        self.needs_review = false;
    }

    /// Puts the chosen name in place of the word. Once a layer's name is whole, goes on to its fields.
    fn complete(&mut self) {
        let Some(entry) = self.review().chosen() else { return };
        let (before, after) = self.split();
        let (kept, word) = before.split_at(self.completion.start);
        if word != entry.name {
            let after = after.trim_start_matches(is_name_character);
            self.set([kept, &entry.name].concat(), after.into());
        } else if matches!(entry.ty, Type::Layer) {
            self.input.handle(InputRequest::InsertChar('.'));
        }
    }

    /// The text on each side of the cursor.
    fn split(&self) -> (&str, &str) {
        let text = self.input.value();
        text.split_at(text.char_indices().nth(self.input.cursor()).map_or(text.len(), |(at, _)| at))
    }

    fn set(&mut self, before: String, after: String) {
        let cursor = before.chars().count();
        self.input = Input::new(before + &after).with_cursor(cursor);
    }
}

pub fn one_line(text: &str) -> String {
    text.replace(is_control, " ")
}
