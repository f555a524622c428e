//! Growing Lenia's creatures from noise. A creature is an attractor of its rules, so some blurred
//! patches settle into one.

use std::time::Instant;

use rotifer_lenia::{Pattern, Rules, Update, World};
use rotifer_math::Random;

use super::gates::{EXTINCTION, FLOOD, LEAST_PACE, STASIS};
use super::trial::Stop;
use crate::watch::Meter;

/// The patches of noise that one candidate is given.
const ATTEMPTS: usize = 12;
/// The blur of the noise and the radius of its widest patch, as shares of the rules' radius.
const BLUR: f64 = 0.19;
const DISC: f64 = 1.55;
/// The radius of the first patch in 3D, where creatures are smaller.
const BALL: f64 = 0.8;
/// The mass is looked at this often on the way.
const LOOKS: u64 = 12;

/// The side of a dish that has room for one creature.
pub(super) fn side(rules: &Rules) -> usize {
    ((4.9 * rules.radius) as usize).next_multiple_of(16).max(32)
}

/// The cell strings of what first lasts for `steps` in a small `dish`, does not fill it, and
/// moves, unless it `may_rest`.
pub(super) fn grow(
    mut dish: World,
    inherited: Option<Pattern>,
    steps: u64,
    seed: u64,
    may_rest: bool,
    meter: &mut Meter<'_>,
) -> Result<Vec<String>, Stop> {
    let (mut random, mut disc, mut fates) = (Random::new(seed, "nursery"), DISC, Vec::new());
    if dish.rules().update == Update::Flow {
        // Matter is conserved, so the patch alone decides how large a creature can be.
        disc *= f64::from(random.between(0.25, 1.0));
    } else if dish.size().len() == 3 {
        disc = BALL;
    }
    let inherited = inherited.filter(|pattern| dish.place(pattern).is_ok());
    for attempt in 0..ATTEMPTS {
        if attempt > 0 || inherited.is_none() {
            dish.set_cells(&primordium(&dish, disc, &mut random))?;
        }
        let start = dish.pattern();
        match raise(&mut dish, steps, meter)? {
            Some(STASIS) if may_rest => {}
            None => {}
            Some(fate) => {
                // Creatures lie between the patches that starve and those that flood.
                disc = if fate == FLOOD { 0.75 * disc } else { DISC.min(1.15 * disc) };
                fates.push(fate);
                continue;
            }
        }
        // Flow Lenia piles matter higher than a cell string can say, so it keeps its start.
        return Ok(dish.pattern().encode().or_else(|_| start.encode())?);
    }
    let count = |kind: &&str| fates.iter().filter(|fate| *fate == kind).count();
    Err(Stop::Rejected(fates.iter().copied().max_by_key(count).unwrap_or(EXTINCTION)))
}

/// What has gone wrong within `steps`, if anything.
fn raise(
    dish: &mut World,
    steps: u64,
    meter: &mut Meter<'_>,
) -> Result<Option<&'static str>, Stop> {
    let stride = steps.div_ceil(LOOKS);
    for look in 1..=LOOKS {
        meter.may_go_on()?;
        let start = Instant::now();
        dish.run(stride);
        meter.stepping += start.elapsed();
        meter.steps += stride;
        if dish.mass() < 0.5 {
            return Ok(Some(EXTINCTION));
        } else if dish.coverage() > if look < LOOKS { 0.8 } else { 0.5 } {
            return Ok(Some(FLOOD));
        }
    }
    let pace = measure_centroid_speed(dish) / dish.rules().radius / dish.rules().dt;
    Ok((pace < LEAST_PACE).then_some(STASIS))
}

/// Returns how far the next step moves the centroid of all of `dish`, which is cut out as one pattern.
fn measure_centroid_speed(dish: &World) -> f64 {
    let mut next = dish.clone();
    next.step();
    let shift = dish.centroid().zip(next.centroid()).map(|(from, to)| dish.displacement(from, to));
    shift.unwrap_or_default().iter().map(|component| component * component).sum::<f64>().sqrt()
}

/// Blurred noise at a random level and contrast, inside a disc or ball in the middle. The channels
/// share most of it.
fn primordium(dish: &World, disc: f64, random: &mut Random) -> Vec<f32> {
    let (rules, side, dimensions) = (dish.rules(), dish.size()[0], dish.size().len());
    let mut noise = || blurred_noise(side, dimensions, BLUR * rules.radius, random);
    let shared = noise();
    let fields: Vec<Vec<f32>> = match rules.channels {
        1 => vec![shared],
        count => {
            let mix =
                |own: Vec<f32>| own.iter().zip(&shared).map(|(a, b)| 0.6 * a + 0.8 * b).collect();
            (0..count).map(|_| mix(noise())).collect()
        }
    };
    // Rules that favour a higher potential need denser starts.
    let mu = rules.kernels.iter().map(|kernel| kernel.mu).sum::<f64>() / rules.kernels.len() as f64;
    let (level, contrast) = (random.between(0.0, 2.0 * mu as f32), random.between(0.15, 0.5));
    let square = |at: usize| (at as f64 - side as f64 / 2.0).powi(2);
    let mut cells = Vec::with_capacity(dish.cells().len());
    for field in &fields {
        for (index, row) in field.chunks(side).enumerate() {
            let depth = if dimensions == 3 { square(index / side) } else { 0.0 };
            let room = (disc * rules.radius).powi(2) - square(index % side) - depth;
            let cell = |(x, z): (usize, &f32)| {
                if square(x) <= room { (level + contrast * z).clamp(0.0, 1.0) } else { 0.0 }
            };
            cells.extend(row.iter().enumerate().map(cell));
        }
    }
    cells
}

/// A cube of white noise under a Gaussian blur of this `width`, with mean 0 and variance 1.
fn blurred_noise(side: usize, dimensions: usize, width: f64, random: &mut Random) -> Vec<f32> {
    let (count, reach) = (side.pow(dimensions as u32), (2.5 * width).ceil() as usize);
    let bell = |tap: usize| libm::exp(-0.5 * ((tap as f64 - reach as f64) / width).powi(2)) as f32;
    let taps: Vec<f32> = (0..=2 * reach).map(bell).collect();
    let mut noise: Vec<f32> = (0..count).map(|_| random.between(-1.0, 1.0)).collect();
    for stride in (0..dimensions as u32).map(|axis| side.pow(axis)) {
        let mut blurred = vec![0.0; count];
        for weight in &taps {
            blurred.iter_mut().zip(&noise).for_each(|(sum, z)| *sum += weight * z);
            noise.rotate_left(stride);
        }
        noise = blurred;
    }
    // Uniform noise from −1 to 1 has a variance of a third.
    let gain: f32 = taps.iter().map(|weight| weight * weight).sum();
    let deviation = ((0..dimensions).map(|_| gain).product::<f32>() / 3.0).sqrt();
    noise.into_iter().map(|z| z / deviation).collect()
}
