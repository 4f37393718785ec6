//! Reads a stream before its bytes are asked for.

use std::io::{self, Read};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::compression::Stream;
use super::stock::{CHUNK_LEN, Stock};

/// A stream that is read a little ahead. Its reader can stop waiting for it, or work beside it.
///
/// The thread ends with the stream, or with its first read after this is dropped.
pub struct ReadAhead {
    stock: Arc<Stock>,
    has_thread: bool,
}

impl ReadAhead {
    /// Starts the thread. If that fails, so does the first read.
    pub fn new(stream: impl Read + Send + 'static) -> Self {
        Self::with_thread(4 * CHUNK_LEN, Box::new(stream))
    }

    /// The same, with `lead` bytes of room.
    pub(super) fn with_thread(lead: usize, stream: Stream) -> Self {
        let stock = Arc::new(Stock::new(lead, stream));
        let kept = Arc::clone(&stock);
        if let Err(error) =
            thread::Builder::new().name("input".into()).spawn(move || kept.keep_full())
        {
            stock.end(Err(error));
        }
        Self { stock, has_thread: true }
    }

    /// Leaves reading ahead to the threads that list the file, which [top up](Stock::top_up) between
    /// their batches.
    ///
    /// If a thread unpacks within its read, the others wait for their turn to read. If a further thread
    /// unpacks, it takes the core of one that has a batch, and the others wait for that batch.
    pub(super) fn without_thread(lead: usize, stream: Stream) -> Self {
        Self { stock: Arc::new(Stock::new(lead, stream)), has_thread: false }
    }

    pub(super) fn stock(&self) -> Arc<Stock> {
        Arc::clone(&self.stock)
    }

    /// Waits at most this long for bytes, an error or the end, and says whether any has come.
    pub fn wait(&mut self, patience: Duration) -> bool {
        self.stock.wait(patience)
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_thread {
            self.stock.fill_if_empty();
        }
        self.stock.take(buffer)
    }
}

impl Drop for ReadAhead {
    fn drop(&mut self) {
        self.stock.end(Ok(()));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    const LEAD: usize = 16 * CHUNK_LEN;

    #[test]
    fn it_gives_all_bytes_before_an_error() {
        struct Failing;

        impl Read for Failing {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::Error::other("broken"))
            }
        }

        let bytes: Vec<u8> = (0..9 * CHUNK_LEN + 5).map(|at| (at % 251) as u8).collect();
        let mut ahead = ReadAhead::new(io::Cursor::new(bytes.clone()).chain(Failing));
        let mut read = Vec::new();
        assert_eq!(ahead.read_to_end(&mut read).unwrap_err().to_string(), "broken");
        assert!(read == bytes);
    }

    #[test]
    fn a_reader_that_panics_is_an_error_and_not_the_end() {
        struct Panicking;

        impl Read for Panicking {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                panic!("a fault in a decoder")
            }
        }

        assert!(ReadAhead::new(Panicking).read(&mut [0]).is_err());
    }

    #[test]
    fn it_tells_silence_from_bytes_and_from_the_end() {
        let (pipe, mut writer) = io::pipe().unwrap();
        let (mut ahead, buffer) = (ReadAhead::new(pipe), &mut [0; 9]);
        assert!(!ahead.wait(Duration::ZERO));
        writer.write_all(b"abc").unwrap();
        assert!(ahead.wait(Duration::MAX));
        assert!(ahead.stock.holds(3) && !ahead.stock.holds(4));
        assert_eq!(ahead.read(buffer).unwrap(), 3);
        assert!(!ahead.wait(Duration::ZERO) && !ahead.stock.holds(1));
        drop(writer);
        assert!(ahead.wait(Duration::MAX));
        assert_eq!(ahead.read(buffer).unwrap(), 0);
        assert!(ahead.stock.holds(1 << 20));
    }

    /// Fails on its last byte. Like a real decoder, it drops what it has made in that call.
    struct Damaged(io::Cursor<Vec<u8>>);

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
        fn neither_topping_up_nor_the_size_of_reads_change_what_comes_before_an_error(
            whole_calls in prop::sample::select(vec![0, 1, 16, 17, 40]),
            steps in prop::collection::vec((1_000..3 * CHUNK_LEN, any::<bool>()), 1..9),
        ) {
            let sound_len = whole_calls * CHUNK_LEN;
            let bytes = Vec::from_iter(0..251).repeat(sound_len / 251 + 100);
            let decoder = Damaged(io::Cursor::new(bytes.clone()));
            let (mut ahead, mut read) = (ReadAhead::without_thread(LEAD, Box::new(decoder)), Vec::new());
            let error = steps.into_iter().cycle().find_map(|(len, tops_up)| {
                if tops_up {
                    ahead.stock.top_up();
                }
                match ahead.by_ref().take(len as u64).read_to_end(&mut read) {
                    Ok(0) => Some("the end".into()),
                    result => result.err().map(|error| error.to_string()),
                }
            });
            prop_assert_eq!(error.unwrap(), "damaged");
            prop_assert!(read == bytes[..sound_len]);
        }
    }

    #[test]
    fn without_a_thread_only_topping_up_reads_ahead_and_no_further_than_the_lead() {
        let mut ahead = ReadAhead::without_thread(LEAD, Box::new(io::repeat(7)));
        let stock = ahead.stock();
        let holds_just = |len| stock.holds(len) && !stock.holds(len + 1);
        ahead.read_exact(&mut [0]).unwrap();
        assert!(holds_just(CHUNK_LEN - 1));
        stock.top_up();
        stock.top_up();
        assert!(holds_just(LEAD - 1));
        assert_eq!(ahead.read(&mut vec![0; 2 * LEAD]).unwrap(), LEAD - 1);
    }

    #[test]
    fn the_thread_lets_go_of_the_stream_when_its_reader_is_dropped() {
        let (pipe, mut writer) = io::pipe().unwrap();
        drop(ReadAhead::new(pipe));
        let error = io::copy(&mut io::repeat(7), &mut writer).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::BrokenPipe);
    }
}
