//! Force laws: the trait, what a law is given, the built-in ones, and the registry.

mod built_in;
mod pair;
mod parameter;
mod registry;

use rotifer_math::Number;

pub(crate) use pair::FIELDS;
pub use pair::Pair;
pub(crate) use parameter::MAX_VALUES;
pub use parameter::{Parameter, ParameterKind, Setting, curves};
pub use registry::{AnyLaw, Laws};

/// How the force between two particles depends on their distance.
///
/// One definition serves as the `f64` reference, as the SIMD loop and as WGSL.
///
/// ```
/// use rotifer_core::{Law, Laws, Number, Pair, Parameter};
///
/// struct Spring;
///
/// impl Law for Spring {
///     const NAME: &str = "spring";
///     const PARAMETERS: &[Parameter] = &[Parameter::number("rest", 0.5, 0.0, 1.0)];
///
///     #[inline(always)]
///     fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
///         pair.attraction * (pair.fraction(distance) - parameters[0])
///     }
/// }
///
/// let mut laws = Laws::default();
/// laws.register(Spring)?;
/// # Ok::<(), rotifer_core::Error>(())
/// ```
pub trait Law: Send + Sync + 'static {
    /// What `rules.law` calls it.
    const NAME: &str;

    /// Its own keys in `[rules]`: numbers first, then any curves.
    const PARAMETERS: &[Parameter] = &[];

    /// The pull towards a particle at `distance`; negative repels. It must be finite above 0 and
    /// under the pair's radius. Elsewhere it is ignored.
    ///
    /// `parameters` holds the declared numbers in order, and after them what [`curves`] reads.
    /// Mark the implementation `#[inline(always)]`, or it will run many times slower.
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N;

    /// What two particles feel from each other, where only their `attractions` differ. The compiler
    /// shares the rest of the work by itself, except for loops such as [`curves`]. A law that has
    /// one can share it here, and must give exactly what [`force`](Self::force) does.
    #[inline(always)]
    fn both_ways<N: Number>(
        &self,
        distance: N,
        mut pair: Pair<N>,
        attractions: [N; 2],
        parameters: &[N],
    ) -> [N; 2] {
        pair.attraction = attractions[0];
        let felt = self.force(distance, pair, parameters);
        pair.attraction = attractions[1];
        [felt, self.force(distance, pair, parameters)]
    }
}
