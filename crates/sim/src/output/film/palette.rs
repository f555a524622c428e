//! Chooses a GIF frame's 256 colours: the group of similar colours with the most error is cut in two,
//! again and again.

use std::ops::Range;

const COLOURS: usize = 256;
/// Colours count as one if the first so many bits of their parts agree.
const BITS: usize = 6;

/// One such colour, and the pixels that have it.
#[derive(Clone, Copy)]
struct Shade {
    parts: [u8; 3],
    pixels: u32,
}

/// Some shades that share a colour of the palette.
struct Group {
    shades: Range<usize>,
    mean: [f64; 3],
    /// Over the pixels, the sum of the squared distances from the mean in each part.
    errors: [f64; 3],
}

fn key([red, green, blue]: [u8; 3]) -> usize {
    (usize::from(red) << BITS | usize::from(green)) << BITS | usize::from(blue)
}

fn coarse(pixel: [u8; 3]) -> [u8; 3] {
    pixel.map(|part| part >> (8 - BITS))
}

/// The palette, as red, green and blue, and each pixel's number in it.
pub(super) fn quantise(pixels: &[[u8; 3]]) -> (Vec<u8>, Vec<u8>) {
    let (mut counts, mut shades) = (vec![0_u32; 1 << (3 * BITS)], Vec::new());
    for parts in pixels.iter().copied().map(coarse) {
        let count = &mut counts[key(parts)];
        if *count == 0 {
            shades.push(Shade { parts, pixels: 0 });
        }
        *count += 1;
    }
    shades.iter_mut().for_each(|shade| shade.pixels = counts[key(shade.parts)]);

    let mut groups = vec![Group::of(&shades, 0..shades.len())];
    while groups.len() < COLOURS.min(shades.len()) {
        let several = groups.iter_mut().filter(|group| group.shades.len() > 1);
        let Some(worst) = several.max_by(|a, b| a.error().total_cmp(&b.error())) else { break };
        let other;
        [*worst, other] = worst.halves(&mut shades);
        groups.push(other);
    }

    let mut numbers = counts;
    for (number, group) in (0..).zip(&groups) {
        shades[group.shades.clone()].iter().for_each(|shade| numbers[key(shade.parts)] = number);
    }
    let step = f64::from(1 << (8 - BITS));
    let palette =
        groups.iter().flat_map(|group| group.mean.map(|part| ((part + 0.5) * step) as u8));
    (palette.collect(), pixels.iter().map(|&pixel| numbers[key(coarse(pixel))] as u8).collect())
}

impl Group {
    fn of(all: &[Shade], shades: Range<usize>) -> Self {
        let (mut pixels, mut sums, mut squares) = (0, [0; 3], [0; 3]);
        for shade in &all[shades.clone()] {
            pixels += u64::from(shade.pixels);
            for (axis, part) in shade.parts.map(u64::from).into_iter().enumerate() {
                sums[axis] += u64::from(shade.pixels) * part;
                squares[axis] += u64::from(shade.pixels) * part * part;
            }
        }
        let mean = sums.map(|sum| sum as f64 / pixels as f64);
        let errors = [0, 1, 2].map(|axis| squares[axis] as f64 - mean[axis] * sums[axis] as f64);
        Self { shades, mean, errors }
    }

    fn error(&self) -> f64 {
        self.errors.iter().sum()
    }

    /// Cuts at the mean of the part that varies most.
    fn halves(&self, all: &mut [Shade]) -> [Self; 2] {
        let axis = (0..3).max_by(|&a, &b| self.errors[a].total_cmp(&self.errors[b])).unwrap_or(0);
        let (mean, Range { start, end }) = (self.mean[axis] as u8, self.shades.clone());
        let mut middle = start;
        for index in start..end {
            let is_lower = all[index].parts[axis] <= mean;
            all.swap(middle, index);
            middle += usize::from(is_lower);
        }
        [start..middle, middle..end].map(|shades| Self::of(all, shades))
    }
}
