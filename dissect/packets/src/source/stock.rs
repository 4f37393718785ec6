//! Bytes that one thread reads from a stream, and that another takes later.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::compression::Stream;
use super::input::read_once;

/// A decoder that meets damage drops what it has made in that call. So every call asks for this much,
/// and the frames before the damage are the same on any number of threads.
pub(super) const CHUNK_LEN: usize = 128 * 1024;

/// A stream, and the chunks of it that are read and not yet taken.
pub(crate) struct Stock {
    state: Mutex<State>,
    changed: Condvar,
    max_chunks: usize,
}

#[derive(Default)]
struct State {
    /// None while a thread reads it, and after its end.
    stream: Option<Stream>,
    /// Each buffer, and the part of it that is still to be taken.
    chunks: VecDeque<(Vec<u8>, Range<usize>)>,
    spare: Vec<Vec<u8>>,
    /// What follows the chunks, once the stream has ended or failed.
    end: Option<io::Result<()>>,
}

impl State {
    fn is_waiting(&self) -> bool {
        self.chunks.is_empty() && self.end.is_none()
    }
}

type Guard<'a> = MutexGuard<'a, State>;

impl Stock {
    /// A stock of at most `len` bytes.
    pub(super) fn new(len: usize, stream: Stream) -> Self {
        let state = State { stream: Some(stream), ..State::default() }.into();
        Self { state, changed: Condvar::new(), max_chunks: len.div_ceil(CHUNK_LEN) }
    }

    /// Reads until the stock is full. Returns at once if another thread is at it.
    pub fn top_up(&self) {
        drop(self.fill(self.lock(), self.max_chunks));
    }

    /// Reads one chunk, if there is none and no other thread is at it.
    pub(super) fn fill_if_empty(&self) {
        drop(self.fill(self.lock(), 1));
    }

    /// Tops the stock up whenever it has room, until the stream ends or is [ended](Self::end).
    pub(super) fn keep_full(&self) {
        let is_full = |it: &mut State| it.chunks.len() >= self.max_chunks && it.end.is_none();
        let mut state = self.lock();
        while state.end.is_none() {
            let filled = self.fill(state, self.max_chunks);
            state =
                self.changed.wait_while(filled, is_full).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Reads no more of the stream, and has `end` follow what was read.
    pub(super) fn end(&self, end: io::Result<()>) {
        self.lock().end = Some(end);
        self.changed.notify_all();
    }

    /// Whether so many bytes, or the end, can be taken without waiting.
    pub(super) fn holds(&self, len: usize) -> bool {
        let state = self.lock();
        state.end.is_some() || state.chunks.iter().map(|(_, it)| it.len()).sum::<usize>() >= len
    }

    /// Waits at most this long for bytes, an error or the end, and says whether any has come.
    pub(super) fn wait(&self, patience: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(self.lock(), patience, |it| it.is_waiting());
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    /// Waits for the first bytes, and takes as many as there are.
    pub(super) fn take(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let waited = self.changed.wait_while(self.lock(), |it| it.is_waiting());
        let state = &mut *waited.unwrap_or_else(PoisonError::into_inner);
        if state.chunks.is_empty() {
            state.end.replace(Ok(())).transpose()?;
        }
        let mut len = 0;
        while let Some((chunk, rest)) = state.chunks.front_mut().filter(|_| len < buffer.len()) {
            let taken = (&chunk[rest.clone()]).read(&mut buffer[len..])?;
            (rest.start, len) = (rest.start + taken, len + taken);
            if rest.start == rest.end {
                state.spare.extend(state.chunks.pop_front().map(|(chunk, _)| chunk));
                self.changed.notify_all();
            }
        }
        Ok(len)
    }

    /// The lock is free during each read, so that the chunks before can be taken meanwhile.
    fn fill<'a>(&'a self, mut state: Guard<'a>, chunks: usize) -> Guard<'a> {
        while state.chunks.len() < chunks
            && state.end.is_none()
            && let Some(mut stream) = state.stream.take()
        {
            let mut chunk = state.spare.pop().unwrap_or_else(|| vec![0; CHUNK_LEN]);
            drop(state);
            // Other threads wait for this read, so it must have a result.
            let read = panic::catch_unwind(AssertUnwindSafe(|| read_once(&mut stream, &mut chunk)));
            state = self.lock();
            match read.unwrap_or_else(|_| Err(io::Error::other("its reader failed"))) {
                Ok(len @ 1..) => {
                    state.chunks.push_back((chunk, 0..len));
                    state.stream = Some(stream);
                }
                end => state.end = Some(end.map(drop)),
            }
            self.changed.notify_all();
        }
        state
    }

    fn lock(&self) -> Guard<'_> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
