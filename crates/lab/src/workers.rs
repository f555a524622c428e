//! Many runs at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use rayon::ThreadPoolBuilder;

/// The result of `run` for each job, in order, on as many threads as rayon's current pool has.
///
/// Each worker has a pool of its own. In a shared one, every step of a world would be split among
/// threads that are busy with other worlds.
pub(crate) fn run_each<J: Sync, R: Send>(jobs: &[J], run: impl Fn(&J) -> R + Sync) -> Vec<R> {
    let (threads, next) = (rayon::current_num_threads(), AtomicUsize::new(0));
    let workers = threads.min(jobs.len());
    let drain = || -> Vec<(usize, R)> {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, run(jobs.get(place)?)))).collect()
    };
    let work = || {
        let pool = ThreadPoolBuilder::new().num_threads(threads / workers).build();
        pool.map_or_else(|_| drain(), |pool| pool.install(drain))
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let all: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        all.into_iter()
            .flat_map(|one| one.join().unwrap_or_else(|p| panic::resume_unwind(p)))
            .collect()
    });
    results.sort_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}
