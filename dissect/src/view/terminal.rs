//! Takes over the terminal, runs the viewer in it, and gives it back however the viewer ends.

#[cfg(unix)]
mod signals;

use super::app::{Activity, App, Options, Request};
use anyhow::Context;
use ratatui::DefaultTerminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};
use std::io::{self, stdout};
use std::mem::ManuallyDrop;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, thread};

/// How often progress is drawn. A key is answered at once.
const REFRESH: Duration = Duration::from_millis(40);
/// How often the reading thread is asked for news.
const POLL: Duration = Duration::from_millis(10);

const TERMINAL_FAILURE: &str = "cannot use the terminal";

/// Whether the terminal is taken. It is held while drawing, so that nothing is drawn after a panic on
/// another thread has given the terminal back.
static IS_TAKEN: Mutex<bool> = Mutex::new(false);

/// The terminal, in raw mode on its alternate screen until this is dropped or a thread panics.
pub struct Screen {
    /// Never dropped, because ratatui panics in its drop if the terminal has hung up.
    terminal: ManuallyDrop<DefaultTerminal>,
}

impl Screen {
    pub fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let (report, drawing_thread) = (panic::take_hook(), thread::current().id());
            panic::set_hook(Box::new(move |panic| {
                if thread::current().id() != drawing_thread {
                    *is_taken() = false;
                }
                give_back();
                report(panic);
            }));
        });
        let terminal = ManuallyDrop::new(DefaultTerminal::new(CrosstermBackend::new(stdout()))?);
        let screen = Self { terminal };
        terminal::enable_raw_mode()?;
        *is_taken() = true;
        // Pasted text must not be taken for commands.
        execute!(stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        execute!(stdout(), terminal::Clear(terminal::ClearType::All))?;
        Ok(screen)
    }

    fn draw(&mut self, app: &mut App) -> anyhow::Result<()> {
        let (is_taken, mut drawn) = (is_taken(), Ok(()));
        anyhow::ensure!(*is_taken, "a thread panicked");
        self.terminal.draw(|frame| drawn = app.draw(frame)).context(TERMINAL_FAILURE)?;
        drawn
    }

    /// Makes the next draw write every cell.
    fn clear(&mut self) -> io::Result<()> {
        self.terminal.swap_buffers();
        execute!(stdout(), terminal::Clear(terminal::ClearType::All))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn is_taken() -> std::sync::MutexGuard<'static, bool> {
    IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Restores the terminal, unless that has been done: leaving the alternate screen a second time would
/// move the cursor back over an error message.
fn give_back() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        // If the terminal has gone, there is nothing to restore and nowhere to say so.
        _ = execute!(stdout(), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}

enum Input {
    Event(io::Result<Event>),
    #[cfg(unix)]
    Signal(i32),
}

/// Runs the viewer until it is told to quit. Returns the damage that cut the capture short, if any.
pub fn run(options: Options) -> anyhow::Result<Option<String>> {
    let mut app = App::open(options)?;
    let (sender, inputs) = mpsc::channel();
    #[cfg(unix)]
    signals::forward(sender.clone(), Input::Signal)?;
    // `--color` already takes account of NO_COLOR.
    style::force_color_output(true);
    let mut screen = Screen::take().context(TERMINAL_FAILURE)?;
    forward_events(sender)?;
    let mut next_draw = Instant::now();
    loop {
        let activity = app.work()?;
        // Keys that were typed ahead are taken before anything is drawn.
        let mut input = inputs.try_recv().ok();
        if input.is_none() {
            if app.has_changed && (activity == Activity::Idle || Instant::now() >= next_draw) {
                screen.draw(&mut app)?;
                next_draw = Instant::now() + REFRESH;
            }
            input = wait(&inputs, activity);
        }
        let Some(input) = input else { continue };
        next_draw = Instant::now();
        match input {
            Input::Event(event) => match app.handle(&event.context(TERMINAL_FAILURE)?) {
                Some(Request::Quit) => return Ok(app.damage().map(Into::into)),
                Some(Request::Redraw) => screen.clear().context(TERMINAL_FAILURE)?,
                #[cfg(unix)]
                Some(Request::Suspend) => signals::suspend_job()?,
                _ => {}
            },
            #[cfg(unix)]
            Input::Signal(signal) => {
                drop(screen);
                if signal != signals::SUSPEND {
                    // An unfinished save removes its file.
                    app.task = None;
                }
                signals::obey(signal)?;
                screen = Screen::take().context(TERMINAL_FAILURE)?;
                app.has_changed = true;
            }
        }
    }
}

fn wait(inputs: &Receiver<Input>, activity: Activity) -> Option<Input> {
    match activity {
        Activity::Busy => None,
        Activity::Waiting => inputs.recv_timeout(POLL).ok(),
        Activity::Idle => inputs.recv().ok(),
    }
}

/// Keys are read on a thread of their own, because crossterm's read never returns once the terminal
/// has hung up. It reads `/dev/tty` when standard input is the capture.
fn forward_events(sender: Sender<Input>) -> io::Result<()> {
    let forward = move || while sender.send(Input::Event(event::read())).is_ok() {};
    thread::Builder::new().name("keys".into()).spawn(forward).map(drop)
}
