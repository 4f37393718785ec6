//! The `maddump` program.

fn main() -> std::process::ExitCode {
    maddump::commands::main()
}
