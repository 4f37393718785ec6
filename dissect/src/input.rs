//! Text into frames.
