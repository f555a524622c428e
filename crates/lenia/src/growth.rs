use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use rotifer_math::simd::{Level, dispatch};
use rotifer_math::{Number, wgsl};

use crate::error::check;
use crate::step::Pass;
use crate::{Error, Rules, Update};

/// The most parameters that a curve can have besides `mu` and `sigma`.
pub const MAX_PARAMETERS: usize = 8;

/// A growth curve: how fast a cell grows, from −1 to 1, at each potential.
///
/// The one formula serves the SIMD loop, the `f64` reference and the shader.
pub trait Growth: Send + Sync + 'static {
    /// What scenes call it.
    fn name(&self) -> &str;

    /// Its settings besides `mu` and `sigma`.
    fn parameters(&self) -> &[Parameter] {
        &[]
    }

    /// The growth at `potential`, which is never negative. `parameters` are in the declared order.
    /// Mark it `#[inline(always)]`, or it will not be compiled with vector instructions.
    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, parameters: &[N]) -> N;
}

/// A setting of a growth curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its key in [`Kernel::parameters`](crate::Kernel::parameters).
    pub name: &'static str,
    /// Its value where a kernel gives none.
    pub default: f64,
    /// The least value allowed.
    pub min: f64,
    /// The greatest value allowed.
    pub max: f64,
}

struct Polynomial;

impl Growth for Polynomial {
    fn name(&self) -> &str {
        "polynomial"
    }

    #[inline(always)]
    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, _: &[N]) -> N {
        let one = mu.constant(1.0);
        let x = (potential - mu) * (mu.constant(1.0 / 3.0) / sigma);
        let arch = (one - x * x).max(mu.constant(0.0));
        let square = arch * arch;
        (square + square) * square - one
    }
}

struct Gaussian;

impl Growth for Gaussian {
    fn name(&self) -> &str {
        "gaussian"
    }

    #[inline(always)]
    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, _: &[N]) -> N {
        let off = potential - mu;
        let bell = (off * off * (mu.constant(-0.5) / (sigma * sigma))).exp();
        bell + bell - mu.constant(1.0)
    }
}

struct Step;

impl Growth for Step {
    fn name(&self) -> &str {
        "step"
    }

    #[inline(always)]
    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, _: &[N]) -> N {
        sigma.if_below((potential - mu).abs(), mu.constant(-1.0), mu.constant(1.0))
    }
}

/// A kernel's numbers for its curve.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) mu: f64,
    pub(crate) sigma: f64,
    pub(crate) parameters: Vec<f64>,
    /// The kernel adds `gain × growth + bias` to its target's cells, or to their affinity.
    pub(crate) gain: f64,
    pub(crate) bias: f64,
}

/// A [`Growth`] with its type erased round a whole pass.
trait Curve: Send + Sync {
    fn declared(&self) -> &[Parameter];
    fn exact(&self, settings: &Settings, potential: f64) -> f64;
    fn shader(&self, name: &str) -> String;
    fn pass(&self, level: Level, settings: &Settings, pass: Pass);
}

impl<G: Growth> Curve for G {
    fn declared(&self) -> &[Parameter] {
        self.parameters()
    }

    fn exact(&self, settings: &Settings, potential: f64) -> f64 {
        self.growth(potential, settings.mu, settings.sigma, &settings.parameters)
    }

    fn shader(&self, name: &str) -> String {
        let function = wgsl::Function::new();
        let [potential, mu, sigma] = ["potential", "mu", "sigma"].map(|name| function.input(name));
        let parameters: Vec<_> = (0..self.parameters().len())
            .map(|index| function.input(format!("parameters[{index}]")))
            .collect();
        let signature = format!(
            "fn {name}(potential: f32, mu: f32, sigma: f32, \
             parameters: array<f32, {MAX_PARAMETERS}>) -> f32"
        );
        function.finish(&signature, self.growth(potential, mu, sigma, &parameters))
    }

    fn pass(&self, level: Level, settings: &Settings, pass: Pass) {
        dispatch!(level, simd => pass.run(simd, self, settings));
    }
}

/// One kernel's curve, with its settings.
#[derive(Clone)]
pub(crate) struct Response {
    curve: Arc<dyn Curve>,
    settings: Settings,
}

impl Response {
    pub(crate) fn growth(&self, potential: f64) -> f64 {
        self.curve.exact(&self.settings, potential)
    }

    pub(crate) fn apply(&self, level: Level, pass: Pass) {
        self.curve.pass(level, &self.settings, pass);
    }
}

/// Growth curves by name. The default has `polynomial`, `gaussian` and `step`.
#[derive(Clone)]
pub struct Growths(BTreeMap<String, Arc<dyn Curve>>);

impl Default for Growths {
    fn default() -> Self {
        let mut growths = Self(BTreeMap::new());
        growths.insert(Polynomial);
        growths.insert(Gaussian);
        growths.insert(Step);
        growths
    }
}

impl fmt::Debug for Growths {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.names()).finish()
    }
}

impl Growths {
    /// Adds a curve, unless its name is taken or it has more than [`MAX_PARAMETERS`].
    pub fn register(&mut self, curve: impl Growth) -> Result<(), Error> {
        if self.0.contains_key(curve.name()) {
            return Err(Error::invalid("a new growth curve's name", curve.name(), "unused"));
        }
        check("a curve's number of parameters", curve.parameters().len(), 0..=MAX_PARAMETERS)?;
        self.insert(curve);
        Ok(())
    }

    fn insert(&mut self, curve: impl Growth) {
        self.0.insert(curve.name().into(), Arc::new(curve));
    }

    /// The curves' names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The settings that the curve `name` declares.
    pub fn parameters(&self, name: &str) -> Option<&[Parameter]> {
        Some(self.0.get(name)?.declared())
    }

    /// The curve `name` as the WGSL text of
    /// `fn <function>(potential: f32, mu: f32, sigma: f32, parameters: array<f32, 8>) -> f32`.
    pub fn wgsl(&self, name: &str, function: &str) -> Option<String> {
        Some(self.0.get(name)?.shader(function))
    }

    /// The growth curve of `rules.kernels[index]`, for plotting.
    ///
    /// # Panics
    ///
    /// If there is no such kernel.
    pub fn curve(&self, rules: &Rules, index: usize) -> Result<impl Fn(f64) -> f64 + use<>, Error> {
        let response = self.response(rules, index)?;
        Ok(move |potential| response.growth(potential))
    }

    pub(crate) fn response(&self, rules: &Rules, index: usize) -> Result<Response, Error> {
        let (kernel, key) = (&rules.kernels[index], format!("rules.kernels[{index}]"));
        let curve = self.0.get(&kernel.growth).cloned().ok_or_else(|| {
            let found = format!("{:?}", kernel.growth);
            Error::invalid(format!("{key}.growth"), found, format!("one of {self:?}"))
        })?;
        let names: Vec<_> = curve.declared().iter().map(|parameter| parameter.name).collect();
        if let Some(name) = kernel.parameters.keys().find(|name| !names.contains(&name.as_str())) {
            let allowed = format!("one of the {:?} curve's: {names:?}", kernel.growth);
            return Err(Error::invalid(format!("{key}.parameters.{name}"), "unknown", allowed));
        }
        let value = |&Parameter { name, default, min, max }| {
            let value = kernel.parameters.get(name).copied().unwrap_or(default);
            check(format_args!("{key}.parameters.{name}"), value, min..=max).map(|()| value)
        };
        let parameters = curve.declared().iter().map(value).collect::<Result<_, _>>()?;
        let time = if rules.update == Update::Flow { 1.0 } else { rules.dt };
        let (gain, bias) = rules.gain_and_bias(index);
        let (gain, bias) = (time * gain, time * bias);
        let settings = Settings { mu: kernel.mu, sigma: kernel.sigma, parameters, gain, bias };
        Ok(Response { curve, settings })
    }
}
