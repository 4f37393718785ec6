//! State that threads pass on from one batch to the next.

use std::sync::{Condvar, Mutex, PoisonError};

/// A value that must see the batches in order. Every batch has to take its turn at it, once.
pub(super) struct Relay<T> {
    state: Mutex<State<T>>,
    passed: Condvar,
}

struct State<T> {
    value: T,
    turn: u64,
    /// Waking threads is a system call, even if none waits.
    waiting: usize,
}

impl<T> Relay<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new(State { value, turn: 0, waiting: 0 }), passed: Condvar::new() }
    }

    /// Waits until the batches before have had the value, and then lends it to `work`.
    pub fn in_turn(&self, turn: u64, work: impl FnOnce(&mut T)) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.waiting += 1;
        let waited = self.passed.wait_while(state, |state| state.turn != turn);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.waiting -= 1;
        work(&mut state.value);
        state.turn += 1;
        if state.waiting > 0 {
            drop(state);
            self.passed.notify_all();
        }
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).value
    }
}
