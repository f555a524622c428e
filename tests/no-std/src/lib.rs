//! std has a panic handler, so defining another fails if anything below links it.

#![no_std]

use {
    rotifer_core as _, rotifer_field as _, rotifer_hash as _, rotifer_lenia as _,
    rotifer_math as _, rotifer_metrics as _,
};

#[cfg(feature = "panic-handler")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
