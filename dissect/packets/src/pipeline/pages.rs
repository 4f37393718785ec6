//! An array of numbers that can be far longer than the memory that it takes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

const PAGE_LEN: u64 = 4096;
const PAGES_IN_MEMORY: u64 = 256;
const NUMBERS_IN_PAGE: u64 = PAGE_LEN / size_of::<u64>() as u64;

/// Every number is 0 at first. Pages for which memory has no room go to a file without a name.
#[derive(Default)]
pub(super) struct Pages {
    /// Each page has one place here, which it shares with others.
    places: Vec<Page>,
    file: Option<File>,
}

#[derive(Clone, Default)]
struct Page {
    number: Option<u64>,
    bytes: Vec<u8>,
    is_changed: bool,
}

impl Pages {
    pub fn get(&mut self, index: u64) -> io::Result<u64> {
        let page = self.page_of(index)?;
        Ok(u64::from_ne_bytes(*page.entry(index)))
    }

    pub fn set(&mut self, index: u64, value: u64) -> io::Result<()> {
        let page = self.page_of(index)?;
        (*page.entry(index), page.is_changed) = (value.to_ne_bytes(), true);
        Ok(())
    }

    fn page_of(&mut self, index: u64) -> io::Result<&mut Page> {
        let number = index / NUMBERS_IN_PAGE;
        self.places.resize(PAGES_IN_MEMORY as usize, Page::default());
        let page = &mut self.places[(number % PAGES_IN_MEMORY) as usize];
        if page.number != Some(number) {
            page.exchange(number, &mut self.file).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot use a temporary file: {error}"))
            })?;
        }
        Ok(page)
    }
}

impl Page {
    fn entry(&mut self, index: u64) -> &mut [u8; size_of::<u64>()] {
        &mut self.bytes.as_chunks_mut().0[(index % NUMBERS_IN_PAGE) as usize]
    }

    /// Stores this page if it has changed, and becomes the page `number`.
    fn exchange(&mut self, number: u64, file: &mut Option<File>) -> io::Result<()> {
        if let Some(old) = self.number.filter(|_| self.is_changed) {
            let file = match file {
                Some(file) => file,
                None => file.insert(tempfile::tempfile()?),
            };
            file.seek(SeekFrom::Start(old * PAGE_LEN))?;
            file.write_all(&self.bytes)?;
        }
        (self.number, self.is_changed) = (None, false);
        self.bytes.clear();
        if let Some(file) = file {
            file.seek(SeekFrom::Start(number * PAGE_LEN))?;
            file.take(PAGE_LEN).read_to_end(&mut self.bytes)?;
        }
        self.bytes.resize(PAGE_LEN as usize, 0);
        self.number = Some(number);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IN_MEMORY: u64 = PAGES_IN_MEMORY * NUMBERS_IN_PAGE;

    #[test]
    fn numbers_outlast_their_page() {
        let mut pages = Pages::default();
        (0..IN_MEMORY).step_by(7).for_each(|index| pages.set(index, index + 1).unwrap());
        assert!(pages.file.is_none());
        // Backwards, so that the file has holes, and then a change to a page that was stored.
        let later = (IN_MEMORY..3 * IN_MEMORY).filter(|index| index % 7 == 0);
        later.rev().for_each(|index| pages.set(index, index + 1).unwrap());
        pages.set(1, u64::MAX).unwrap();
        for index in 2..4 * IN_MEMORY {
            let expected = if index % 7 == 0 && index < 3 * IN_MEMORY { index + 1 } else { 0 };
            assert_eq!(pages.get(index).unwrap(), expected, "{index}");
        }
        assert_eq!((pages.get(0).unwrap(), pages.get(1).unwrap()), (1, u64::MAX));
    }
}
