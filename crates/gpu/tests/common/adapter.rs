//! How every test of the GPU gets its adapter.

use std::io::Write;
use std::sync::LazyLock;

use rotifer_gpu::{Error, Gpu};

/// The shared adapter. Without one a test says that it is skipped, or fails if `ROTIFER_REQUIRE_GPU`
/// is set.
pub(crate) fn gpu() -> Option<&'static Gpu> {
    static GPU: LazyLock<Result<Gpu, Error>> = LazyLock::new(Gpu::new);
    if let Err(error) = &*GPU {
        assert!(std::env::var_os("ROTIFER_REQUIRE_GPU").is_none(), "{error}");
        // Written past the test harness, which hides what a passing test prints.
        let test = std::thread::current();
        _ = writeln!(std::io::stderr(), "SKIPPED {}: {error}", test.name().unwrap_or(""));
    }
    GPU.as_ref().ok()
}
