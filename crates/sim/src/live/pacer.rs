//! Turns wall time into steps, and notices when they fall short.

use std::time::{Duration, Instant};

use rotifer_core::Clock;
use rotifer_scene::System;

const LENIA_STEPS_PER_SECOND: f64 = 60.0;
/// The speed that is reached is measured over at least this long, and this many steps.
const WINDOW: Duration = Duration::from_millis(700);
const WINDOW_STEPS: f64 = 20.0;
/// A world keeps up if it takes this share of its steps.
const ENOUGH: f64 = 0.9;

pub(super) struct Pacer {
    clock: Clock,
    pub(super) speed: f64,
    last_tick: Instant,
    /// When the present window began, and the steps taken since.
    window: (Instant, u64),
    /// The speed that was reached in the last window, if it was too low.
    pub(super) shortfall: Option<f64>,
    /// Whether any window has fallen short. Steps then no longer wait for frames.
    pub(super) is_pressed: bool,
}

fn steps_per_second(system: &System) -> f64 {
    match system {
        System::Lenia(_) => LENIA_STEPS_PER_SECOND,
        _ => 1.0 / system.dt(),
    }
}

impl Pacer {
    pub(super) fn new(speed: f64) -> Self {
        let now = Instant::now();
        let (clock, window) = (Clock::default(), (now, 0));
        Self { clock, speed, last_tick: now, window, shortfall: None, is_pressed: false }
    }

    /// The steps that are due.
    pub(super) fn tick(&mut self, system: &System) -> u64 {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_tick, now);
        self.clock.tick(elapsed, steps_per_second(system), self.speed).into()
    }

    /// How long it is until the next tick is worth taking.
    pub(super) fn nap(&self, system: &System) -> Duration {
        let seconds = (0.2 / (steps_per_second(system) * self.speed)).clamp(0.001, 0.05);
        Duration::from_secs_f64(seconds).saturating_sub(self.last_tick.elapsed())
    }

    pub(super) fn count(&mut self, taken: u64, system: &System) {
        self.window.1 += taken;
        let (elapsed, taken) = (self.window.0.elapsed(), self.window.1 as f64);
        let normal = elapsed.as_secs_f64() * steps_per_second(system);
        if elapsed >= WINDOW && normal * self.speed >= WINDOW_STEPS {
            self.shortfall = Some(taken / normal).filter(|&reached| reached < ENOUGH * self.speed);
            self.is_pressed |= self.shortfall.is_some();
            self.window = (Instant::now(), 0);
        }
    }
}
