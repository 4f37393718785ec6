//! State that threads pass on from one batch to the next.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A value that must see the batches in order. Every batch has to take its turn at it, once.
pub(super) struct Relay<T> {
    value: Mutex<T>,
    /// It changes only under the lock, but can be read while another batch has that.
    turn: AtomicU64,
    bell: Bell,
}

#[derive(Default)]
struct Bell {
    passed: Condvar,
    /// Waking threads is a system call, even if none waits.
    waiting: AtomicUsize,
}

/// The value, which passes to the next batch when this is dropped.
pub(super) struct Turn<'a, T> {
    value: MutexGuard<'a, T>,
    turn: &'a AtomicU64,
    /// It is dropped after the lock, so that a thread does not wake only to wait for that.
    _ring: Ring<'a>,
}

struct Ring<'a>(&'a Bell);

impl<T> Relay<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), turn: AtomicU64::new(0), bell: Bell::default() }
    }

    /// Whether the batches before have had the value.
    pub fn has_come(&self, turn: u64) -> bool {
        self.turn.load(Ordering::Relaxed) == turn
    }

    /// Waits for that, and takes the value.
    pub fn take(&self, turn: u64) -> Turn<'_, T> {
        Turn { value: self.wait_for(turn), turn: &self.turn, _ring: Ring(&self.bell) }
    }

    /// Only waits.
    pub fn wait(&self, turn: u64) {
        drop(self.wait_for(turn));
    }

    fn wait_for(&self, turn: u64) -> MutexGuard<'_, T> {
        let value = self.value.lock().unwrap_or_else(PoisonError::into_inner);
        self.bell.waiting.fetch_add(1, Ordering::Relaxed);
        let waited = self.bell.passed.wait_while(value, |_| !self.has_come(turn));
        self.bell.waiting.fetch_sub(1, Ordering::Relaxed);
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        self.turn.fetch_add(1, Ordering::Relaxed);
    }
}

impl Drop for Ring<'_> {
    fn drop(&mut self) {
        if self.0.waiting.load(Ordering::Relaxed) > 0 {
            self.0.passed.notify_all();
        }
    }
}
