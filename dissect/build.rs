//! Compiles the library that `maddump record` preloads, which the program then embeds.
//!
//! It is not a crate of its own, because `cargo package` would leave a nested crate out.

use std::env;
use std::path::PathBuf;
use std::process::Command;

// Never compiled here, but this is how rustfmt finds it.
#[cfg(any())]
#[path = "preload/interpose.rs"]
mod interpose;

fn main() {
    println!("cargo::rerun-if-changed=preload");
    println!("cargo::rustc-check-cfg=cfg(recorder)");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_static_musl = variable("CARGO_CFG_TARGET_ENV") == "musl"
        && variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || is_static_musl {
        return;
    }

    // Under `cargo clippy` the wrapper is clippy, which then checks the library too.
    let mut compiler = [variable("RUSTC_WORKSPACE_WRAPPER"), variable("RUSTC")]
        .into_iter()
        .filter(|word| !word.is_empty());
    let mut rustc = Command::new(compiler.next().expect("cargo names the compiler"));
    rustc
        .args(compiler)
        .args(["preload/interpose.rs", "--edition=2024", "--crate-type=cdylib"])
        .args([
            "-Copt-level=3",
            "-Clto",
            "-Ccodegen-units=1",
            "-Cpanic=abort",
            "-Cstrip=symbols",
            "-Ctarget-feature=-crt-static",
        ])
        .arg(format!("--target={}", variable("TARGET")))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg("-o")
        .arg(PathBuf::from(variable("OUT_DIR")).join("libmaddump_preload.so"));
    let status = rustc.status().expect("the compiler runs");
    assert!(status.success(), "preload/interpose.rs did not compile");
    println!("cargo::rustc-cfg=recorder");
}
