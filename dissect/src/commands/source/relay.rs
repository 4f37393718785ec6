//! State that threads pass on from one batch to the next.

use std::sync::{Condvar, Mutex, PoisonError};

/// A batch's place in its capture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Turn(u64);

impl Turn {
    /// Moves on, and returns the turn that it was.
    pub(super) fn advance(&mut self) -> Self {
        std::mem::replace(self, Self(self.0 + 1))
    }
}

/// A value that must see the batches in order. Every batch has to take its turn at it, once.
pub struct Relay<T> {
    state: Mutex<(Turn, T)>,
    passed: Condvar,
}

impl<T> Relay<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new((Turn::default(), value)), passed: Condvar::new() }
    }

    /// Waits until the batches before have had the value, and then lends it to `work`.
    pub fn in_turn<R>(&self, turn: Turn, work: impl FnOnce(&mut T) -> R) -> R {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.passed.wait_while(state, |(next, _)| *next != turn);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let result = work(&mut state.1);
        state.0.advance();
        drop(state);
        self.passed.notify_all();
        result
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}
