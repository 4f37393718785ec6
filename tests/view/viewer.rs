//! Drives the viewer on a screen in memory.

use crate::support::corpus;
use clap::Parser;
use maddump::commands::view::Args;
use maddump::view::{Activity, App};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::crossterm::event::{Event, KeyCode};
use std::path::Path;
use std::time::Duration;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    args: Args,
}

pub struct Viewer {
    app: App,
    terminal: Terminal<TestBackend>,
}

impl Viewer {
    /// Opens a capture of the corpus, or any by its full path, at 80 by 24.
    pub fn open(capture: impl AsRef<Path>, options: &[&str]) -> Self {
        let path = corpus(capture.as_ref().to_str().unwrap());
        let words = ["view", path.to_str().unwrap()].into_iter().chain(options.iter().copied());
        let app = App::open(Command::parse_from(words).args.into()).unwrap();
        let mut viewer = Self { app, terminal: Terminal::new(TestBackend::new(80, 24)).unwrap() };
        viewer.finish_work().draw();
        viewer
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.send(Event::Resize(width, height)).draw()
    }

    /// Presses a key for each character. `\n`, `\t` and `\x1b` are Enter, Tab and Esc.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for character in keys.chars() {
            let code = match character {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                '↓' => KeyCode::Down,
                '↑' => KeyCode::Up,
                '→' => KeyCode::Right,
                '←' => KeyCode::Left,
                '⇟' => KeyCode::PageDown,
                _ => KeyCode::Char(character),
            };
            self.send(Event::Key(code.into()));
        }
        self.draw()
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Event::Paste(text.into())).draw()
    }

    pub fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    pub fn text(&self) -> String {
        self.text_where(|_| true)
    }

    /// The screen, with the other cells blank.
    pub fn text_where(&self, is_wanted: impl Fn(&Cell) -> bool) -> String {
        let rows = self.buffer().content.chunks(self.buffer().area.width.into()).map(|row| {
            let cells = row.iter().map(|cell| if is_wanted(cell) { cell.symbol() } else { " " });
            format!("{}\n", String::from_iter(cells).trim_end())
        });
        rows.collect()
    }

    /// The number of the selected frame, from the rule above the tree.
    #[track_caller]
    pub fn frame(&self) -> u64 {
        let text = self.text();
        let number = |(_, after): (&str, &str)| after.split([':', ' ']).next()?.parse().ok();
        text.split_once(" Frame ").and_then(number).expect(&text)
    }

    #[track_caller]
    pub fn shows(&mut self, wanted: &str) -> &mut Self {
        assert!(self.text().contains(wanted), "no `{wanted}` in\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, unwanted: &str) -> &mut Self {
        assert!(!self.text().contains(unwanted), "`{unwanted}` in\n{}", self.text());
        self
    }

    fn send(&mut self, event: Event) -> &mut Self {
        assert_eq!(self.app.handle(&event), None);
        self.finish_work()
    }

    fn finish_work(&mut self) -> &mut Self {
        loop {
            match self.app.work().unwrap() {
                Activity::Busy => {}
                Activity::Waiting => std::thread::sleep(Duration::from_millis(1)),
                Activity::Idle => return self,
            }
        }
    }

    fn draw(&mut self) -> &mut Self {
        self.terminal.draw(|frame| self.app.draw(frame).unwrap()).unwrap();
        self
    }
}
