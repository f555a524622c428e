use rotifer_lenia::{Kernel, Rules, Stencil, Update, World};
use rustfft::num_complex::Complex32;
use rustfft::{FftDirection, FftPlanner};

/// Classic Lenia, by a Fourier transform of the whole world.
pub(crate) struct PlainLenia {
    rules: Rules,
    fourier: Fourier,
    kernels: Vec<Vec<Complex32>>,
    channels: Vec<Vec<Complex32>>,
    potentials: Vec<Complex32>,
    pub(crate) cells: Vec<f32>,
}

impl PlainLenia {
    /// A copy of `world`, if it has the classic update and one of the two usual growth curves.
    pub(crate) fn new(world: &World) -> Option<Self> {
        let (rules, size) = (world.rules().clone(), world.size());
        let usual = |kernel: &Kernel| ["gaussian", "polynomial"].contains(&&*kernel.growth);
        if rules.update != Update::Classic || !rules.kernels.iter().all(usual) {
            return None;
        }
        let zeros = vec![Complex32::ZERO; size.iter().product()];
        let mut fourier =
            Fourier { size: size.to_vec(), planner: FftPlanner::new(), spare: zeros.clone() };
        let spectrum = |stencil: &Stencil| {
            let mut weights = zeros.clone();
            for (offset, weight) in stencil.taps() {
                let place = size.iter().zip(offset).rev().fold(0, |place, (&side, offset)| {
                    place * side + offset.rem_euclid(side as isize) as usize
                });
                weights[place].re += (weight / zeros.len() as f64) as f32;
            }
            fourier.transform(&mut weights, FftDirection::Forward);
            weights
        };
        Some(Self {
            kernels: world.stencils().iter().map(spectrum).collect(),
            channels: vec![zeros.clone(); rules.channels],
            potentials: zeros,
            cells: world.cells().to_vec(),
            rules,
            fourier,
        })
    }

    pub(crate) fn step(&mut self) {
        let Self { rules, fourier, kernels, channels, potentials, cells } = self;
        let count = potentials.len();
        for (spectrum, cells) in channels.iter_mut().zip(cells.chunks(count)) {
            spectrum.iter_mut().zip(cells).for_each(|(value, &cell)| *value = cell.into());
            fourier.transform(spectrum, FftDirection::Forward);
        }
        for (index, (kernel, weights)) in rules.kernels.iter().zip(kernels).enumerate() {
            potentials.clear();
            potentials.extend(channels[kernel.source].iter().zip(weights).map(|(a, b)| a * *b));
            fourier.transform(potentials, FftDirection::Inverse);
            let (mu, sigma) = (kernel.mu as f32, kernel.sigma as f32);
            let (rate, gaussian) = (rules.dt * rules.share(index), kernel.growth == "gaussian");
            for (cell, potential) in cells[kernel.target * count..].iter_mut().zip(&*potentials) {
                let square = ((potential.re - mu) / sigma).powi(2);
                let bump = if gaussian {
                    (-square / 2.0).exp()
                } else {
                    (1.0 - square / 9.0).max(0.0).powi(4)
                };
                *cell += rate as f32 * (2.0 * bump - 1.0);
            }
        }
        cells.iter_mut().for_each(|cell| *cell = cell.clamp(0.0, 1.0));
    }
}

struct Fourier {
    size: Vec<usize>,
    planner: FftPlanner<f32>,
    spare: Vec<Complex32>,
}

impl Fourier {
    /// Transforms the rows, then makes the next axis the rows, until the first is back.
    fn transform(&mut self, values: &mut Vec<Complex32>, direction: FftDirection) {
        for &side in &self.size {
            self.planner.plan_fft(side, direction).process(values);
            transpose::transpose(values, &mut self.spare, side, values.len() / side);
            std::mem::swap(values, &mut self.spare);
        }
    }
}
