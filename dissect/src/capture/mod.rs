//! A file or pipe into frames.
