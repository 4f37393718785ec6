//! Lets the threads that list a compressed file also unpack it, between their batches.
//!
//! If a thread unpacks within its read, the others wait for their turn to read. If a further thread
//! unpacks, it takes the core of one that has a batch, and the others wait for that batch.

use std::io::{self, Cursor, Read};
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use super::compression::Stream;
use super::input::read_once;

/// A decoder that meets damage drops what it has made in that call. So every call asks for this much,
/// and the frames before the damage are the same on any number of threads.
const CALL_LEN: usize = 128 * 1024;

/// The bytes of a decoder. They are unpacked as they are read, unless an [`Errand`] has done it.
pub(super) struct Unpacked {
    current: Cursor<Vec<u8>>,
    errand: Errand,
}

/// Unpacks the next part of a file, while other threads read the part before it.
#[derive(Clone)]
pub(crate) struct Errand {
    ahead: Arc<Mutex<Ahead>>,
    lead: usize,
}

struct Ahead {
    decoder: Stream,
    buffer: Vec<u8>,
    /// How much of the buffer is unpacked.
    len: usize,
    /// What follows those bytes, once the decoder has ended or failed.
    end: Option<io::Result<()>>,
}

impl Unpacked {
    /// An errand unpacks about `lead` bytes.
    pub fn new(lead: usize, decoder: Stream) -> Self {
        let ahead = Ahead { decoder, buffer: Vec::new(), len: 0, end: None };
        Self { current: Cursor::default(), errand: Errand { ahead: Arc::new(ahead.into()), lead } }
    }

    pub fn errand(&self) -> Errand {
        self.errand.clone()
    }
}

impl Errand {
    /// Returns at once if another thread is at it, or the next part is ready.
    pub fn run(&self) {
        if let Ok(mut ahead) = self.ahead.try_lock() {
            ahead.unpack(self.lead);
        }
    }
}

impl Ahead {
    fn unpack(&mut self, least: usize) {
        while self.len < least && self.end.is_none() {
            let room = self.len..self.len + CALL_LEN;
            self.buffer.resize(self.buffer.len().max(room.end), 0);
            match read_once(&mut self.decoder, &mut self.buffer[room]) {
                Ok(len @ 1..) => self.len += len,
                end => self.end = Some(end.map(drop)),
            }
        }
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            let ahead = &mut *self.errand.ahead.lock().unwrap_or_else(PoisonError::into_inner);
            ahead.unpack(1);
            if ahead.len == 0 {
                ahead.end.replace(Ok(())).transpose()?;
            }
            ahead.buffer.truncate(mem::take(&mut ahead.len));
            mem::swap(self.current.get_mut(), &mut ahead.buffer);
            self.current.set_position(0);
        }
        self.current.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LEAD: usize = 16 * CALL_LEN;

    /// Fails on its last byte. Like a real decoder, it drops what it has made in that call.
    struct Damaged(Cursor<Vec<u8>>);

    impl Read for Damaged {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let len = self.0.read(buffer)?;
            if self.0.position() == self.0.get_ref().len() as u64 {
                return Err(io::Error::other("damaged"));
            }
            Ok(len)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn neither_errands_nor_the_size_of_reads_change_what_comes_before_an_error(
            whole_calls in prop::sample::select(vec![0, 1, 16, 17, 40]),
            steps in prop::collection::vec((1_000..3 * CALL_LEN, any::<bool>()), 1..9),
        ) {
            let sound_len = whole_calls * CALL_LEN;
            let bytes = Vec::from_iter(0..251).repeat(sound_len / 251 + 100);
            let decoder = Damaged(Cursor::new(bytes.clone()));
            let (mut unpacked, mut read) = (Unpacked::new(LEAD, Box::new(decoder)), Vec::new());
            let error = steps.into_iter().cycle().find_map(|(len, runs_errand)| {
                if runs_errand {
                    unpacked.errand().run();
                }
                match unpacked.by_ref().take(len as u64).read_to_end(&mut read) {
                    Ok(0) => Some("the end".into()),
                    result => result.err().map(|error| error.to_string()),
                }
            });
            prop_assert_eq!(error.unwrap(), "damaged");
            prop_assert!(read == bytes[..sound_len]);
        }
    }

    #[test]
    fn only_an_errand_unpacks_far_ahead_and_it_does_so_once() {
        let mut unpacked = Unpacked::new(LEAD, Box::new(io::repeat(7)));
        let errand = unpacked.errand();
        let ahead = || errand.ahead.lock().unwrap().len;
        unpacked.read_exact(&mut [0]).unwrap();
        assert_eq!((unpacked.current.get_ref().len(), ahead()), (CALL_LEN, 0));
        errand.run();
        errand.run();
        assert_eq!(ahead(), LEAD);
    }
}
