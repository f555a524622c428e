//! Rejects an image size that does not fit in memory, because a failed allocation aborts the process.

use std::hint::black_box;
use std::path::Path;
use std::thread::available_parallelism;

use rotifer_render::Size;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Error, Format};

/// Below this requirement the system's memory is not queried.
const MIN_QUERIED_BYTES: u64 = 256 << 20;

/// Checks that images of `size` can be rendered and encoded in all `formats` at once. The error
/// names `path`.
pub(super) fn check_memory(path: &Path, size: Size, formats: &[Format]) -> Result<(), Error> {
    let (width, height) = (size.width() as u64, size.height() as u64);
    let required_bytes = width * height * formats.iter().map(get_bytes_per_pixel).sum::<u64>();
    let available_bytes =
        (required_bytes >= MIN_QUERIED_BYTES).then(query_available_bytes).flatten();
    let limit = match available_bytes {
        Some(bytes) if bytes < required_bytes => format!("only {} MiB are available", bytes >> 20),
        _ if !can_allocate(required_bytes) => "the process cannot allocate that much".into(),
        _ => return Ok(()),
    };
    let problem = format_args!(
        "--size {width}x{height} needs about {} MiB of memory, but {limit}",
        required_bytes >> 20
    );
    Err(Error::in_file(path, problem))
}

/// Returns the peak memory per pixel of the RGB image and its encoder.
fn get_bytes_per_pixel(format: &Format) -> u64 {
    match format {
        Format::Png | Format::Gif => 6,
        // libx264 buffers frames for its lookahead and for each of its threads.
        Format::Mp4 => {
            90 + 10 * available_parallelism().map_or(1, |count| count.get().min(32) as u64)
        }
        _ => 0,
    }
}

/// Detects `ulimit -v` and strict overcommit. The pages are never touched.
fn can_allocate(bytes: u64) -> bool {
    let mut buffer = Vec::<u8>::new();
    usize::try_from(bytes)
        .is_ok_and(|bytes| black_box(&mut buffer).try_reserve_exact(bytes).is_ok())
}

/// Returns the unused memory and swap, within the limit of the process's cgroup (as Slurm, systemd
/// and containers set it), or `None` if the platform does not report them.
fn query_available_bytes() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let processes = ProcessesToUpdate::Some(&[pid]);
    _ = system.refresh_processes_specifics(processes, false, ProcessRefreshKind::nothing());
    let cgroup = system.process(pid).and_then(|process| process.cgroup_limits());
    // A cgroup's `free_memory` excludes the page cache, which is reclaimable.
    let cgroup_bytes = cgroup
        .filter(|limits| limits.total_memory < system.total_memory())
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let system_bytes = system.available_memory() + system.free_swap();
    (system_bytes > 0).then_some(system_bytes.min(cgroup_bytes))
}
