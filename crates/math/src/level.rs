use alloc::vec;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::Level;

static BASELINE_ONLY: AtomicBool = AtomicBool::new(false);

/// The SIMD level that engines start with: the processor's widest, unless [`limit_to_baseline`]
/// was called.
pub fn default_level() -> Level {
    match Level::try_detect() {
        Some(level) if !BASELINE_ONLY.load(Ordering::Relaxed) => level,
        _ => Level::baseline(),
    }
}

/// From now on, new engines in this process use only the target's baseline instructions.
pub fn limit_to_baseline() {
    BASELINE_ONLY.store(true, Ordering::Relaxed);
}

/// Every level up to the default one, narrowest first.
pub fn available_levels() -> Vec<Level> {
    let widest = default_level();
    let wider = cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => [
            widest.as_sse4_2().map(Level::Sse4_2),
            widest.as_avx2().map(Level::Avx2),
            widest.as_avx512().map(Level::Avx512),
        ],
        _ => [Some(widest)],
    };
    let mut levels = vec![Level::baseline()];
    levels.extend(wider.into_iter().flatten());
    levels.dedup_by_key(|level| core::mem::discriminant(level));
    levels
}
