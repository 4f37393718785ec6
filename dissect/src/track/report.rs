//! Findings and statistics.
