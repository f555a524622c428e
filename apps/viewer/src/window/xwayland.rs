//! Prefers XWayland in a Wayland session, because winit 0.30 delivers dropped files only on X11.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use eframe::EventLoopBuilderHook;
use winit::platform::x11::EventLoopBuilderExtX11;

/// Returns whether the environment names both a Wayland compositor and an X server.
fn has_both_displays() -> bool {
    let is_set = |name: &str| env::var_os(name).is_some_and(|value| !value.is_empty());
    is_set("DISPLAY") && (is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET"))
}

/// Returns a hook that selects X11 if there is a choice.
pub(super) fn create_event_loop_hook() -> Option<EventLoopBuilderHook> {
    has_both_displays()
        .then(|| -> EventLoopBuilderHook { Box::new(|builder| _ = builder.with_x11()) })
}

/// Replaces the process by the same command without `DISPLAY`, for when X11 was preferred and gave no
/// window: winit allows one event loop per process. Returns if there is no Wayland to fall back on.
pub(super) fn restart_on_wayland() {
    if has_both_displays()
        && let Ok(program) = env::current_exe()
    {
        _ = Command::new(program).args(env::args_os().skip(1)).env_remove("DISPLAY").exec();
    }
}
