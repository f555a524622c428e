//! The signal disposition that the process has inherited.

use std::process::Command;

/// Returns whether SIGHUP is ignored, as under `nohup`. A program that installs a handler for it
/// must check this first, or it ends with its terminal despite `nohup`.
pub fn is_hangup_ignored() -> bool {
    // `sigaction` needs `unsafe`. Linux reports the disposition, and elsewhere a child inherits it.
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        // SIGHUP is signal 1, the mask's lowest bit.
        mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
            .is_some_and(|mask| mask & 1 == 1)
    } else {
        let status = Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).status();
        status.is_ok_and(|status| status.success())
    }
}
