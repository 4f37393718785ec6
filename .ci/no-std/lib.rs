//! Fails to compile if the codec or a dependency brings in `std`, whose panic handler would clash
//! with this one.

#![no_std]

pub use mad_codec::Mad;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
