//! Shares jobs over rayon's current pool under the `parallel` feature, and runs them in order on
//! the calling thread without it. Engines therefore have one code path for both.

/// How many threads can work at once.
pub fn count() -> usize {
    cfg_select! {
        feature = "parallel" => rayon::current_num_threads(),
        _ => 1,
    }
}

/// How many threads should share `work`, if one that got less than `least_share` would cost more
/// than it saves. Small work never starts rayon's pool.
pub fn count_for(work: usize, least_share: usize) -> usize {
    match work / least_share.max(1) {
        0 | 1 => 1,
        shares => shares.min(count()),
    }
}

/// Runs `work` inside the pool if `threads` is above 1, so that the calls to [`share`] within it
/// need not each wake the pool from outside.
pub fn enter<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    match threads {
        #[cfg(feature = "parallel")]
        2.. => rayon::scope(|_| work()),
        _ => work(),
    }
}

/// Runs every job once, on as many threads as there are `workers`. Each thread has one worker for
/// scratch space and takes the next job when it is free, so results must not depend on which
/// worker gets which job.
///
/// # Panics
///
/// If there is no worker.
pub fn share_with<W: Send, J: Send>(
    workers: &mut [W],
    jobs: impl Iterator<Item = J> + Send,
    run: impl Fn(&mut W, J) + Sync,
) {
    #[cfg(feature = "parallel")]
    if workers.len() > 1 {
        use rayon::prelude::*;

        let queues = std::sync::Mutex::new(crate::queues::Queues::new(jobs, workers.len()));
        return workers.par_iter_mut().with_max_len(1).for_each(|worker| {
            let thread = rayon::current_thread_index().unwrap_or(0);
            let next = || queues.lock().ok()?.take(thread);
            while let Some(job) = next() {
                run(worker, job);
            }
        });
    }
    let worker = &mut workers[0];
    for job in jobs {
        run(worker, job);
    }
}

/// Runs every job once, on at most `threads` threads.
pub fn share<J: Send>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    run: impl Fn(J) + Sync,
) {
    // A vector of units does not allocate.
    share_with(&mut alloc::vec![(); threads.max(1)], jobs, |(), job| run(job));
}
