//! An ffmpeg child process.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

const MAX_MESSAGE_BYTES: u64 = 1000;

pub(super) struct Ffmpeg {
    child: Child,
    stderr: File,
}

impl Ffmpeg {
    /// Starts ffmpeg after `configure` has added arguments. Standard input defaults to a pipe.
    pub(super) fn spawn(configure: impl FnOnce(&mut Command) -> &mut Command) -> io::Result<Self> {
        let (mut command, stderr) = (Command::new("ffmpeg"), tempfile::tempfile()?);
        command.args(["-hide_banner", "-loglevel", "error"]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(stderr.try_clone()?);
        Ok(Self { child: spawn_with_signals_blocked(configure(&mut command))?, stderr })
    }

    /// Closes standard input and waits for the exit. An error includes ffmpeg's message.
    pub(super) fn wait(&mut self) -> io::Result<()> {
        let status = self.child.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut message = Vec::new();
        self.stderr.rewind()?;
        (&self.stderr).take(MAX_MESSAGE_BYTES).read_to_end(&mut message)?;
        let message = String::from_utf8_lossy(message.trim_ascii());
        Err(io::Error::other(format!("ffmpeg ended with {status}: {message}")))
    }

    /// Writes to standard input. If ffmpeg has failed, the error is that of [`wait`](Self::wait).
    pub(super) fn write_input(&mut self, bytes: &[u8]) -> io::Result<()> {
        let stdin = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(bytes).or_else(|cause| self.wait().and(Err(cause)))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // A running ffmpeg could create its output again after the temporary file is removed.
        _ = self.child.wait();
    }
}

/// Slurm and systemd signal every process of a job, and ffmpeg installs handlers even for ignored
/// signals. It inherits the signal mask, though, and then exits only at the end of its input.
#[cfg(unix)]
fn spawn_with_signals_blocked(command: &mut Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;

    use nix::sys::signal::{SigSet, SigmaskHow, Signal};

    let signals = SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]);
    let previous_mask = signals.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    // A launcher may clear the mask; a separate process group still excludes the terminal's signals.
    let child = command.process_group(0).spawn();
    previous_mask.thread_set_mask()?;
    child
}

#[cfg(not(unix))]
fn spawn_with_signals_blocked(command: &mut Command) -> io::Result<Child> {
    #[cfg(windows)]
    {
        // Ctrl-C is disabled in a new process group.
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
    command.spawn()
}
