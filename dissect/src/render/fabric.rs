//! The fabric as text, DOT, JSON and SVG.
