//! Chooses the library that undoes an input's compression.

use std::io::{self, BufRead, BufReader, Read};

use infer::archive;
use liblzma::read::XzDecoder;
use lz4_flex::frame::{Error as Lz4Error, FrameDecoder};

use super::capture::erf;

pub(super) type Stream = Box<dyn Read + Send>;

/// What `lz4 -l` starts with.
const LEGACY_LZ4_MAGIC: u32 = 0x184c_2102;

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Lz4,
}

impl Compression {
    /// The compression of a file that starts with `head`.
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            _ if archive::is_gz(head) => Self::Gzip,
            _ if archive::is_zst(head) => Self::Zstd,
            _ if archive::is_xz(head) => Self::Xz,
            _ if archive::is_bz2(head) => Self::Bzip2,
            _ if archive::is_lz4(head) => Self::Lz4,
            _ if head.starts_with(&LEGACY_LZ4_MAGIC.to_le_bytes()) => Self::Lz4,
            _ => return None,
        })
    }

    /// Each decoder goes on through several streams, which `cat` and parallel compressors make.
    pub fn decoder(self, source: impl Read + Send + 'static) -> io::Result<Stream> {
        let (name, decoder): (_, Stream) = match self {
            Self::Gzip => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(source))),
            Self::Zstd => ("zstd", Box::new(zstd::Decoder::new(source)?)),
            Self::Xz => {
                ("xz", Box::new(Xz { decoder: XzDecoder::new_multi_decoder(source), error: None }))
            }
            Self::Bzip2 => ("bzip2", Box::new(bzip2::read::MultiBzDecoder::new(source))),
            Self::Lz4 => ("lz4", Box::new(Lz4Frames(FrameDecoder::new(BufReader::new(source))))),
        };
        Ok(Box::new(Explained { name, decoder }))
    }

    /// Whether unpacking takes so much longer than listing that it needs a core to itself.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::Xz | Self::Bzip2)
    }

    /// How much is unpacked ahead, so that the other threads have work while the decoder fills a block.
    pub fn lead(self) -> usize {
        match self {
            Self::Gzip | Self::Zstd => 512 << 10,
            // lz4 is quick, but its blocks have 4 MiB by default.
            Self::Xz | Self::Bzip2 | Self::Lz4 => 1 << 20,
        }
    }
}

/// The name of the archive or other packed format that `head` starts, if it is one that is not read.
pub(super) fn other_packing(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        _ if archive::is_zip(head) => "a zip archive",
        _ if archive::is_7z(head) => "a 7z archive",
        _ if archive::is_rar(head) => "a RAR archive",
        _ if archive::is_tar(head) => "a tar archive",
        _ if archive::is_lz(head) => "an lzip file",
        _ if archive::is_bz3(head) => "a bzip3 file",
        // This magic number has two bytes, so the time that starts an ERF file can match it.
        _ if archive::is_z(head) && !erf::starts_with_two_records(head) => "a .Z file",
        _ if Compression::of(head).is_some() => "compressed twice",
        _ => return None,
    })
}

/// Gives a decoder's errors the words that tell them from damage to the capture inside.
struct Explained {
    name: &'static str,
    decoder: Stream,
}

impl Read for Explained {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            let message = match error.kind() {
                io::ErrorKind::UnexpectedEof => "cut short: the compressed data ends early".into(),
                _ => format!("cannot decompress {}: {error}", self.name),
            };
            io::Error::new(error.kind(), message)
        })
    }
}

/// The xz library meets what follows a stream in the read that gives the stream's end. If that
/// is damage, it returns the error without those sound bytes.
struct Xz<R: Read> {
    decoder: XzDecoder<R>,
    error: Option<io::Error>,
}

impl<R: Read> Read for Xz<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.error.take().map_or(Ok(()), Err)?;
        let before = self.decoder.total_out();
        self.decoder.read(buffer).or_else(|error| match self.decoder.total_out() - before {
            0 => Err(error),
            len => {
                self.error = Some(error);
                Ok(len as usize)
            }
        })
    }
}

/// The lz4 library stops after each frame, and leaves skippable frames to its caller.
struct Lz4Frames<R: BufRead>(FrameDecoder<R>);

impl<R: BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer).map_err(Lz4Error::from) {
                Ok(0) if !buffer.is_empty() && !self.0.get_mut().fill_buf()?.is_empty() => {}
                Err(Lz4Error::SkippableFrame(len)) => {
                    let mut frame = self.0.get_mut().take(len.into());
                    if io::copy(&mut frame, &mut io::sink())? < len.into() {
                        return Err(io::ErrorKind::UnexpectedEof.into());
                    }
                }
                result => return Ok(result?),
            }
        }
    }
}
