#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| maddump_fuzz::log::run(input));
