//! The `maddump` program.

fn main() -> std::process::ExitCode {
    maddump::main_with(mad_codec::Registry::STANDARD)
}
