//! The `maddump` program.

fn main() {}
