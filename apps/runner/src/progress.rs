//! What every long command has: a progress bar, and an orderly end on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// `timeout` and terminals may deliver one request twice, so a repeat within this time is no new one.
const ECHO: Duration = Duration::from_millis(500);

/// Installs signal handlers, and returns the flag that SIGINT, SIGTERM and SIGHUP set. A later SIGINT
/// or SIGTERM ends the process at once.
pub(crate) fn interruption() -> &'static AtomicBool {
    static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let [interrupted, watched, is_final] = <[Arc<AtomicBool>; 3]>::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, is_final.clone())
                .and_then(|_| flag::register(signal, interrupted.clone()))
                .and_then(|_| flag::register(signal, watched.clone()))
                .expect("these signals can be caught");
        }
        // A logout sends SIGHUP several times, and SIGTERM too, so SIGHUP never counts as a repeat.
        #[cfg(unix)]
        if !rotifer_sim::is_hangup_ignored() {
            flag::register(signal_hook::consts::SIGHUP, interrupted.clone())
                .expect("SIGHUP can be caught");
        }
        thread::spawn(move || {
            while !watched.load(Ordering::Relaxed) {
                thread::sleep(ECHO);
            }
            thread::sleep(ECHO);
            is_final.store(true, Ordering::Relaxed);
        });
        interrupted
    });
    &INTERRUPTED
}

/// It draws on standard error, and only on a terminal.
pub(crate) fn bar(length: u64, position: u64, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left");
    let bar = ProgressBar::new(length)
        .with_style(style.expect("the template is valid"))
        .with_message(unit)
        .with_position(position);
    bar.reset_eta();
    bar
}
