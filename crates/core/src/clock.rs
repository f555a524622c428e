use core::time::Duration;

/// At normal speed, the most steps that one tick makes up for.
const STEPS_PER_TICK: f64 = 4.0;

/// Turns wall time into whole steps, so that a world takes the same path at any frame rate.
///
/// ```
/// use core::time::Duration;
/// use rotifer_core::Clock;
///
/// let mut clock = Clock::default();
/// let frame = Duration::from_millis(10);
/// let steps: u32 = (0..101).map(|_| clock.tick(frame, 60.0, 1.0)).sum();
/// assert_eq!(steps, 60);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Clock {
    /// The part of a step that time has already paid for.
    owed: f64,
    behind: bool,
}

impl Clock {
    /// The steps to take now that `elapsed` has passed, for a world that normally takes
    /// `steps_per_second`. At most four are due in one tick, and the time for any more is dropped.
    /// `speed` scales both the rate and that limit.
    pub fn tick(&mut self, elapsed: Duration, steps_per_second: f64, speed: f64) -> u32 {
        let earned = elapsed.as_secs_f64() * steps_per_second * speed;
        if !(earned.is_finite() && earned >= 0.0) {
            return 0;
        }
        let limit = libm::ceil(STEPS_PER_TICK * speed).max(1.0);
        let due = libm::floor(self.owed + earned);
        self.owed = self.owed + earned - due;
        self.behind = due > limit;
        due.min(limit) as u32
    }

    /// Whether the last tick dropped time.
    pub fn is_behind(&self) -> bool {
        self.behind
    }
}
