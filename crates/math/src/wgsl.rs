//! Prints a formula as a WGSL function, by running it on symbols that record each operation.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::Number;

/// The body of a WGSL function, as far as it has been recorded.
#[derive(Debug, Default)]
pub struct Function {
    expressions: RefCell<Vec<String>>,
    constants: Option<RefCell<Vec<f32>>>,
}

/// An `f32` value inside a [`Function`].
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    function: &'a Function,
    index: usize,
}

impl Function {
    /// An empty body.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty body that adds its constants to `earlier` ones, and reads each by calling
    /// `constant(index: u32) -> f32`. The text then stays the same when their values change.
    pub fn with_constants(earlier: Vec<f32>) -> Self {
        Self { constants: Some(RefCell::new(earlier)), ..Self::default() }
    }

    /// The values that `constant` must give, if the body was made [`with_constants`](Self::with_constants).
    pub fn constants(&self) -> Vec<f32> {
        self.constants.clone().unwrap_or_default().into_inner()
    }

    /// The symbol for a WGSL expression of type `f32`, such as an argument's name.
    pub fn input(&self, expression: impl Into<String>) -> Symbol<'_> {
        let mut expressions = self.expressions.borrow_mut();
        expressions.push(expression.into());
        Symbol { function: self, index: expressions.len() - 1 }
    }

    /// The text of a function with this `signature` that returns `result`.
    pub fn finish(&self, signature: &str, result: Symbol<'_>) -> String {
        let mut text = format!("{signature} {{\n");
        for (index, expression) in self.expressions.borrow().iter().enumerate() {
            text += &format!("    let {} = {expression};\n", Symbol { function: self, index });
        }
        text + &format!("    return {result};\n}}\n")
    }
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}", self.index)
    }
}

macro_rules! record_operators {
    ($($operator:ident $method:ident $sign:literal),*) => {$(
        impl $operator for Symbol<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.function.input(format!("{self} {} {other}", $sign))
            }
        }
    )*};
}

record_operators!(Add add "+", Sub sub "-", Mul mul "*", Div div "/");

impl Neg for Symbol<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.function.input(format!("-{self}"))
    }
}

impl Number for Symbol<'_> {
    fn constant(self, value: f64) -> Self {
        // WGSL has no infinite literal.
        let value = (value as f32).clamp(f32::MIN, f32::MAX);
        let Some(constants) = &self.function.constants else {
            return self.function.input(format!("{value:e}f"));
        };
        let mut constants = constants.borrow_mut();
        constants.push(value);
        self.function.input(format!("constant({}u)", constants.len() - 1))
    }

    fn mul_add(self, factor: Self, term: Self) -> Self {
        self.function.input(format!("fma({self}, {factor}, {term})"))
    }

    fn sqrt(self) -> Self {
        self.function.input(format!("sqrt({self})"))
    }

    fn abs(self) -> Self {
        self.function.input(format!("abs({self})"))
    }

    fn min(self, other: Self) -> Self {
        self.function.input(format!("min({self}, {other})"))
    }

    fn max(self, other: Self) -> Self {
        self.function.input(format!("max({self}, {other})"))
    }

    fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self {
        self.function.input(format!("select({otherwise}, {below}, {self} < {bound})"))
    }

    fn exp(self) -> Self {
        self.function.input(format!("exp({self})"))
    }
}
