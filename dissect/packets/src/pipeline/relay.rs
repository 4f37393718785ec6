//! State that threads pass on from one batch to the next.

use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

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

/// The value, which passes to the next batch when this is dropped.
pub(super) struct Turn<'a, T> {
    state: MutexGuard<'a, State<T>>,
    passed: &'a Condvar,
}

impl<T> Relay<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new(State { value, turn: 0, waiting: 0 }), passed: Condvar::new() }
    }

    /// Waits until the batches before have had the value, and takes it.
    pub fn take(&self, turn: u64) -> Turn<'_, T> {
        Turn { state: self.wait_for(turn), passed: &self.passed }
    }

    /// Only waits for that.
    pub fn wait(&self, turn: u64) {
        drop(self.wait_for(turn));
    }

    fn wait_for(&self, turn: u64) -> MutexGuard<'_, State<T>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.waiting += 1;
        let waited = self.passed.wait_while(state, |state| state.turn != turn);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.waiting -= 1;
        state
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).value
    }
}

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.state.value
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.state.value
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        self.state.turn += 1;
        if self.state.waiting > 0 {
            self.passed.notify_all();
        }
    }
}
