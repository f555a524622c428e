//! Cuts a world across its longer side into strips that fit the cache. A thread takes one alone, with
//! a halo round it. All sums are exact, which makes results independent of where the cuts fall.

use alloc::vec::Vec;
use core::ops::Range;

use rotifer_math::{Number, threads};

use crate::model::Model;
use crate::particle::{Body, dot, wrap};
use crate::search::Search;

/// Strips are cut between rows, of which there are this many to a unit of length.
const ROWS_PER_UNIT: f64 = 8.0;
/// The rows of the bodies are noted in chunks of this many.
const CHUNK: usize = 256;
const LEAST_BODIES_PER_THREAD: usize = 500;
/// Strips are made no smaller than this, unless a thread would go without.
const BODIES_PER_STRIP: usize = 4096;
const STRIP_HEIGHT_PER_DEPTH: f64 = 12.0;

pub(crate) fn thread_count(bodies: usize) -> usize {
    threads::count_for(bodies, LEAST_BODIES_PER_THREAD)
}

#[derive(Debug, Default)]
pub(crate) struct Strips {
    /// The axis along which rows are counted.
    axis: usize,
    /// The world's length along the rows, and across them.
    size: [f64; 2],
    row_count: u32,
    body_count: usize,
    /// How many ranges deep the halos are.
    depth: u32,
    chunks: Vec<Chunk>,
    row_counts: Vec<u32>,
    /// Each strip's rows, and the number of bodies in them.
    pub(crate) cuts: Vec<(Range<u32>, usize)>,
}

/// Where consecutive bodies are. They lie close together, so a strip can pass over most chunks.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Chunk {
    rows: [u16; CHUNK],
    span: Range<u32>,
    top_speed_squared: f64,
    top_battery: f64,
}

impl Strips {
    /// Cuts strips that hold about equally many bodies, for halos of this `depth`.
    pub(crate) fn cut(&mut self, model: &Model, bodies: &[Body], depth: u32) {
        let (count, threads) = (bodies.len(), thread_count(bodies.len()));
        self.axis = usize::from(model.size[1] >= model.size[0]);
        self.size = [model.size[1 - self.axis], model.size[self.axis]];
        self.row_count = (self.size[1] * ROWS_PER_UNIT) as u32;
        (self.body_count, self.depth) = (count, depth);
        self.locate(bodies, model.rules.dt, threads);

        let least_height = STRIP_HEIGHT_PER_DEPTH * f64::from(depth);
        let wanted = (count / BODIES_PER_STRIP).min((self.size[1] / least_height) as usize);
        let strips = (wanted / threads).max(1) * threads;
        self.cuts.clear();
        let (mut start, mut taken) = (0, 0);
        if strips > 1 {
            self.row_counts.clear();
            self.row_counts.resize(self.row_count as usize, 0);
            for (index, chunk) in self.chunks.iter().enumerate() {
                let rows = &chunk.rows[..CHUNK.min(count - index * CHUNK)];
                rows.iter().for_each(|&row| self.row_counts[usize::from(row)] += 1);
            }
            let mut passed = 0;
            for (end, &in_row) in (1..).zip(&self.row_counts) {
                passed += in_row as usize;
                if passed > taken && passed >= count.div_ceil(strips) * (self.cuts.len() + 1) {
                    self.cuts.push((start..end, passed - taken));
                    (start, taken) = (end, passed);
                }
            }
        }
        if taken < count {
            self.cuts.push((start..self.row_count, count - taken));
        }
    }

    /// Fills in the chunks.
    fn locate(&mut self, bodies: &[Body], dt: f64, threads: usize) {
        let empty =
            Chunk { rows: [0; CHUNK], span: 0..0, top_speed_squared: 0.0, top_battery: 0.0 };
        self.chunks.resize(bodies.len().div_ceil(CHUNK), empty);
        let (axis, row_count) = (self.axis, self.row_count);
        let rows_per_unit = f64::from(row_count) / self.size[1];
        let share = self.chunks.len().div_ceil(threads).max(1);
        let jobs = self.chunks.chunks_mut(share).zip(bodies.chunks(share * CHUNK));
        threads::share(threads, jobs, |(chunks, bodies)| {
            for (chunk, bodies) in chunks.iter_mut().zip(bodies.chunks(CHUNK)) {
                let (mut low, mut high, mut speed, mut battery) = (u32::MAX, 0, 0.0, 0.0);
                for (noted, body) in chunk.rows.iter_mut().zip(bodies) {
                    let row = ((body.position[axis] * rows_per_unit) as u32).min(row_count - 1);
                    let velocity = body.predicted_velocity(dt);
                    (*noted, low, high) = (row as u16, low.min(row), high.max(row));
                    speed = Number::max(speed, dot(velocity, velocity));
                    battery = Number::max(battery, body.battery);
                }
                (chunk.span, chunk.top_speed_squared, chunk.top_battery) =
                    (low..high + 1, speed, battery);
            }
        });
    }

    /// The greatest predicted speed, and the greatest battery.
    pub(crate) fn extremes(&self) -> (f64, f64) {
        let top = |of: fn(&Chunk) -> f64| self.chunks.iter().map(of).fold(0.0, f64::max);
        (Number::sqrt(top(|chunk| chunk.top_speed_squared)), top(|chunk| chunk.top_battery))
    }
}

/// One strip's *members*: its own bodies and those of its halo.
#[derive(Debug, Default)]
pub(crate) struct Band {
    /// Each member's place among the world's bodies.
    pub(crate) sources: Vec<u32>,
    /// For each, the fewest pairs that can lead from it to the strip.
    pub(crate) depths: Vec<u8>,
    pub(crate) search: Search,
    /// The height of the space that is searched. It rarely changes, so that the index can stay.
    height: f64,
}

impl Band {
    /// Finds the members of the strip of these `rows`, and their pairs within `reach`.
    pub(crate) fn find(&mut self, strips: &Strips, bodies: &[Body], rows: Range<u32>, reach: f64) {
        let Strips { axis, size: [width, length], row_count, depth, .. } = *strips;
        let row_height = length / f64::from(row_count);
        let rows_per_depth = (reach / row_height) as u32 + 1;
        self.select(strips, rows.clone(), rows_per_depth);

        let halo = rows_per_depth * depth;
        let needed = (rows.len() as f64 + f64::from(2 * halo + 2)) * row_height + reach;
        if !(needed..1.5 * needed).contains(&self.height) {
            self.height = 1.2 * needed;
        }
        self.height = self.height.min(length);
        let bottom = (f64::from(rows.start) - f64::from(halo + 1)) * row_height;
        let bottom = if self.height < length { bottom } else { 0.0 };

        let [xs, ys] = &mut self.search.points;
        xs.resize(self.sources.len(), 0.0);
        ys.resize(self.sources.len(), 0.0);
        for ((x, y), &source) in xs.iter_mut().zip(ys).zip(&self.sources) {
            let position = &bodies[source as usize].position;
            (*x, *y) = (position[1 - axis] as f32, wrap(position[axis] - bottom, length) as f32);
        }
        // A search is quickest along long rows.
        let mut size = [width, self.height];
        if self.height > 4.0 * width {
            size.reverse();
            self.search.points.reverse();
        }
        self.search.run(size, reach);
    }

    fn select(&mut self, strips: &Strips, rows: Range<u32>, rows_per_depth: u32) {
        let Strips { row_count, body_count, depth: deepest, .. } = *strips;
        let depth_of = |row: u32| {
            let ahead =
                |from: u32, to: u32| if to >= from { to - from } else { to + row_count - from };
            let away = ahead(row, rows.start).min(ahead(rows.end - 1, row));
            if rows.contains(&row) { 0 } else { away.div_ceil(rows_per_depth) }
        };

        self.sources.clear();
        self.depths.clear();
        for (first, chunk) in (0..).step_by(CHUNK).zip(&strips.chunks) {
            let (span, count) = (&chunk.span, CHUNK.min(body_count - first as usize));
            if rows.start <= span.start && span.end <= rows.end {
                self.sources.extend(first..first + count as u32);
                self.depths.resize(self.sources.len(), 0);
            } else if span.contains(&rows.start)
                || depth_of(span.start).min(depth_of(span.end - 1)) <= deepest
            {
                for (source, &row) in (first..).zip(&chunk.rows[..count]) {
                    let depth = depth_of(row.into());
                    if depth <= deepest {
                        self.sources.push(source);
                        self.depths.push(depth as u8);
                    }
                }
            }
        }
    }
}
