//! What each key does. The help is drawn from the same table.

use Action::*;
use KeyCode::{
    BackTab, Char, Down, End, Enter, Esc, F, Home, Left, PageDown, PageUp, Right, Tab, Up,
};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Rows(isize),
    HalfPages(isize),
    First,
    Last,
    Packets(isize),
    Sideways(i16),
    Panes(isize),
    Open,
    Close,
    Toggle,
    AllOpen(bool),
    Zoom,
    Time,
    Filter,
    FilterOnField,
    NarrowToField,
    Follow,
    Back,
    Counterpart,
    Problem {
        is_forward: bool,
    },
    GoTo,
    Search,
    SearchAgain {
        is_forward: bool,
    },
    Save,
    Help,
    Redraw,
    Suspend,
    Quit,
    /// Quits from anywhere, and does not wait for a save.
    Interrupt,
}

type Stroke = (KeyCode, KeyModifiers);

pub struct Binding {
    pub label: &'static str,
    pub meaning: &'static str,
    strokes: &'static [(Stroke, Action)],
}

const fn key(code: KeyCode) -> Stroke {
    (code, KeyModifiers::NONE)
}

const fn letter(character: char) -> Stroke {
    key(Char(character))
}

const fn ctrl(character: char) -> Stroke {
    (Char(character), KeyModifiers::CONTROL)
}

macro_rules! bindings {
    ($($label:literal, $meaning:literal: $($stroke:expr => $action:expr),+;)+) => {
        &[$(Binding { label: $label, meaning: $meaning, strokes: &[$(($stroke, $action)),+] }),+]
    };
}

/// The columns of the help.
pub const SECTIONS: [(&str, &[Binding]); 2] = [("Move", MOVE), ("Find", FIND)];

const MOVE: &[Binding] = bindings! {
    "↓ ↑  j k", "down, up":
        key(Down) => Rows(1), key(Up) => Rows(-1), letter('j') => Rows(1), letter('k') => Rows(-1);
    "PgDn PgUp", "by a page; also ^F ^B":
        key(PageDown) => HalfPages(2), key(PageUp) => HalfPages(-2),
        ctrl('f') => HalfPages(2), ctrl('b') => HalfPages(-2);
    "^D ^U", "by half a page": ctrl('d') => HalfPages(1), ctrl('u') => HalfPages(-1);
    "Home g", "first": key(Home) => First, letter('g') => First;
    "End G", "last, and stay there": key(End) => Last, letter('G') => Last;
    "J K", "next, previous packet": letter('J') => Packets(1), letter('K') => Packets(-1);
    "Tab S-Tab", "next, previous pane": key(Tab) => Panes(1), key(BackTab) => Panes(-1);
    "→ ←  l h", "open, close a field":
        key(Right) => Open, key(Left) => Close, letter('l') => Open, letter('h') => Close;
    "Enter Space", "open or close it": key(Enter) => Toggle, letter(' ') => Toggle;
    "+ -", "open, close all": letter('+') => AllOpen(true), letter('-') => AllOpen(false);
    "> <", "scroll sideways": letter('>') => Sideways(1), letter('<') => Sideways(-1);
    "z", "zoom the pane": letter('z') => Zoom;
    "t", "show or hide the time": letter('t') => Time;
    "^L", "redraw": ctrl('l') => Redraw;
    "^Z", "suspend": ctrl('z') => Suspend;
};

const FIND: &[Binding] = bindings! {
    "f", "filter; Tab completes": letter('f') => Filter;
    "=", "filter on this field": letter('=') => FilterOnField;
    "&", "add this field to the filter": letter('&') => NarrowToField;
    "c", "follow the conversation": letter('c') => Follow;
    "Esc", "cancel; the filter before": key(Esc) => Back;
    "r", "request ↔ response": letter('r') => Counterpart;
    "p P", "next, previous problem (!)":
        letter('p') => Problem { is_forward: true }, letter('P') => Problem { is_forward: false };
    ":", "go to a frame": letter(':') => GoTo;
    "/", "search lines and fields": letter('/') => Search;
    "n N", "next, previous match":
        letter('n') => SearchAgain { is_forward: true },
        letter('N') => SearchAgain { is_forward: false };
    "w", "save the listed packets": letter('w') => Save;
    "? F1", "these keys": letter('?') => Help, key(F(1)) => Help;
    "q ^C", "quit": letter('q') => Quit, ctrl('c') => Interrupt;
};

pub fn action(event: KeyEvent) -> Option<Action> {
    // The code already says whether Shift was down.
    let pressed = (event.code, event.modifiers - KeyModifiers::SHIFT);
    let bindings = SECTIONS.iter().flat_map(|(_, bindings)| *bindings);
    let mut strokes = bindings.flat_map(|binding| binding.strokes);
    strokes.find(|(stroke, _)| *stroke == pressed).map(|&(_, action)| action)
}
