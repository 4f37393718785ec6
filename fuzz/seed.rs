//! Writes each fuzz target's seeds to `fuzz/corpus/`: `cargo run --example seed-fuzzers`.

#[path = "src/lib.rs"]
mod fuzz;

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let all = fuzz::seeds::all(&root.join("corpus"));
    for (target, _) in fuzz::TARGETS {
        let seeds = &all[target];
        let folder = root.join("fuzz/corpus").join(target);
        fs::create_dir_all(&folder)?;
        for (number, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
        println!("{target}: {} seeds", seeds.len());
    }
    Ok(())
}
