//! Lets the threads that list a compressed file also unpack it, between their batches.
//!
//! Unpacking within a read keeps the other threads waiting for their turn to read. A further thread
//! does too, where it takes the core of one whose batch is next.

use std::io::{self, Cursor, Read};
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use super::compression::Stream;
use super::input::read_once;

/// A decoder that meets damage drops what it has made in that call. So every call asks for this much,
/// and the frames before the damage are the same on any number of threads.
const CALL_LEN: usize = 128 * 1024;

/// Listing this much takes about as long as unpacking one of lz4's blocks of 4 MiB.
const LEAD: usize = 2 << 20;

/// The bytes of a decoder. They are unpacked as they are read, unless an [`Errand`] has done it.
pub(super) struct Unpacked {
    current: Cursor<Vec<u8>>,
    ahead: Errand,
}

/// Unpacks the next part of a file, while other threads read the part before it.
#[derive(Clone)]
pub(crate) struct Errand(Arc<Mutex<Ahead>>);

struct Ahead {
    decoder: Stream,
    buffer: Vec<u8>,
    /// How much of the buffer is unpacked.
    len: usize,
    /// What follows those bytes, once the decoder has ended or failed.
    end: Option<io::Result<()>>,
}

impl Unpacked {
    pub fn new(decoder: Stream) -> Self {
        let ahead = Ahead { decoder, buffer: Vec::new(), len: 0, end: None };
        Self { current: Cursor::default(), ahead: Errand(Arc::new(ahead.into())) }
    }

    pub fn errand(&self) -> Errand {
        self.ahead.clone()
    }
}

impl Errand {
    /// Returns at once if another thread is at it, or the next part is ready.
    pub fn run(&self) {
        if let Ok(mut ahead) = self.0.try_lock() {
            ahead.unpack(LEAD);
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
            let ahead = &mut *self.ahead.0.lock().unwrap_or_else(PoisonError::into_inner);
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

    /// Gives bytes in blocks. Like a real decoder, it drops what it has made in the call that fails.
    struct Damaged {
        bytes: Cursor<Vec<u8>>,
        block_len: u64,
    }

    impl Read for Damaged {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let rest_of_block = self.block_len - self.bytes.position() % self.block_len;
            let len = self.bytes.by_ref().take(rest_of_block).read(buffer)?;
            if self.bytes.position() == self.bytes.get_ref().len() as u64 {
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
            let decoder = Damaged { bytes: Cursor::new(bytes.clone()), block_len: 4 << 20 };
            let (mut unpacked, mut read) = (Unpacked::new(Box::new(decoder)), Vec::new());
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
        let mut unpacked = Unpacked::new(Box::new(io::repeat(7)));
        let errand = unpacked.errand();
        let ahead = || errand.0.lock().unwrap().len;
        unpacked.read_exact(&mut [0]).unwrap();
        assert_eq!((unpacked.current.get_ref().len(), ahead()), (CALL_LEN, 0));
        errand.run();
        errand.run();
        assert_eq!(ahead(), LEAD);
    }
}
