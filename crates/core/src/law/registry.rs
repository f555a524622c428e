use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use rotifer_math::wgsl::Function;

use super::built_in::{Constant, Curve, Linear, SoftCore, TwoZone};
use super::parameter::flatten;
use crate::step::{Job, add_forces};
use crate::{Error, Law, Pair, Parameter, ParameterKind, Rules, Setting};

/// A [`Law`] without its type. It is erased round a whole share of the force pass, so the loop
/// over pairs is compiled for each law.
trait Erased: Send + Sync {
    fn evaluate(&self, distance: f64, pair: Pair<f64>, values: &[f64]) -> f64;
    fn wgsl(&self, values: usize) -> String;
    fn add_forces(&self, job: Job<'_>);
}

impl<L: Law> Erased for L {
    fn evaluate(&self, distance: f64, pair: Pair<f64>, values: &[f64]) -> f64 {
        self.force(distance, pair, values)
    }

    fn wgsl(&self, values: usize) -> String {
        let function = Function::new();
        let [distance, attraction, radius, beta] =
            ["distance", "attraction", "radius", "beta"].map(|name| function.input(name));
        let values: Vec<_> =
            (0..values).map(|i| function.input(format!("parameter({i}u)"))).collect();
        let force = self.force(distance, Pair::new(attraction, radius, beta), &values);
        function.finish(
            "fn force(distance: f32, attraction: f32, radius: f32, beta: f32) -> f32",
            force,
        )
    }

    fn add_forces(&self, job: Job<'_>) {
        add_forces(self, job);
    }
}

/// A registered law of any type.
#[derive(Clone)]
pub struct AnyLaw {
    name: &'static str,
    parameters: &'static [Parameter],
    law: Arc<dyn Erased>,
}

impl AnyLaw {
    fn new<L: Law>(law: L) -> Self {
        Self { name: L::NAME, parameters: L::PARAMETERS, law: Arc::new(law) }
    }

    /// What `rules.law` calls it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its own keys in `[rules]`.
    pub fn parameters(&self) -> &'static [Parameter] {
        self.parameters
    }

    /// The numbers that the law receives as its `parameters` under these settings.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or is not one of this law's.
    pub fn values(&self, settings: &BTreeMap<String, Setting>) -> Result<Vec<f32>, Error> {
        let declared = |name: &&String| self.parameters.iter().any(|own| own.name == *name);
        if let Some(name) = settings.keys().find(|name| !declared(name)) {
            let problem = format_args!("is not a parameter of the law `{}`", self.name);
            return Err(Error::invalid(format_args!("rules.{name}"), problem));
        }
        flatten(self.parameters, settings)
    }

    /// A WGSL function `force(distance, attraction, radius, beta)` for these settings. It calls
    /// `parameter(index: u32) -> f32`, which the shader must define to give the
    /// [`values`](Self::values). The text changes only with their number.
    ///
    /// # Errors
    ///
    /// As `values`.
    pub fn wgsl(&self, settings: &BTreeMap<String, Setting>) -> Result<String, Error> {
        Ok(self.law.wgsl(self.values(settings)?.len()))
    }

    pub(crate) fn evaluate(&self, distance: f64, pair: Pair<f64>, values: &[f64]) -> f64 {
        self.law.evaluate(distance, pair, values)
    }

    pub(crate) fn add_forces(&self, job: Job<'_>) {
        self.law.add_forces(job);
    }
}

impl fmt::Debug for AnyLaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// The laws that rules can name. The default holds `two-zone`, `linear`, `constant`, `soft-core` and
/// `curve`.
#[derive(Clone, Debug)]
pub struct Laws(Vec<AnyLaw>);

impl Default for Laws {
    fn default() -> Self {
        Self(vec![
            AnyLaw::new(TwoZone),
            AnyLaw::new(Linear),
            AnyLaw::new(Constant),
            AnyLaw::new(SoftCore),
            AnyLaw::new(Curve),
        ])
    }
}

impl Laws {
    /// Adds a law.
    ///
    /// # Errors
    ///
    /// If its name is taken, or its parameters are declared wrongly.
    pub fn register<L: Law>(&mut self, law: L) -> Result<(), Error> {
        let refuse =
            |problem: &str| Err(Error::invalid(format_args!("law `{}`", L::NAME), problem));
        if self.find(L::NAME).is_ok() {
            return refuse("is registered already");
        }
        for (index, Parameter { name, .. }) in L::PARAMETERS.iter().enumerate() {
            if Rules::KEYS.contains(name) || L::PARAMETERS[..index].iter().any(|p| p.name == *name)
            {
                return refuse(&format!("has a parameter `{name}`, but that key is taken"));
            }
        }
        if !L::PARAMETERS.is_sorted_by_key(|p| matches!(p.kind, ParameterKind::Curve { .. })) {
            return refuse("must declare its numbers before its curves");
        }
        flatten(L::PARAMETERS, &BTreeMap::new())?;
        self.0.push(AnyLaw::new(law));
        Ok(())
    }

    /// The law of this name, in any letter case.
    ///
    /// # Errors
    ///
    /// If there is none. The error lists those there are.
    pub fn find(&self, name: &str) -> Result<&AnyLaw, Error> {
        self.iter().find(|law| law.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = self.iter().map(AnyLaw::name).collect::<Vec<_>>().join(", ");
            Error::invalid(
                "rules.law",
                format_args!("there is no law `{name}`; the laws are {known}"),
            )
        })
    }

    /// Every law, in the order of registration.
    pub fn iter(&self) -> impl Iterator<Item = &AnyLaw> {
        self.0.iter()
    }
}
