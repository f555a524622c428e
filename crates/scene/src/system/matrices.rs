//! Keeps Particle Life's matrices out of TOML while its rules change. At 256 species each has 65,536
//! entries, and a slider changes one number many times a second.

use rotifer_core::{Matrix, PerPair, Rules};

use crate::Assignment;
use crate::key::Part;
use crate::reader::read;

/// `rules.matrix`, and `rules.radius` and `rules.beta` unless they are being replaced.
pub(super) struct Matrices {
    matrix: Matrix,
    radius: Option<PerPair>,
    beta: Option<PerPair>,
}

impl Matrices {
    /// Takes them out of `rules`, which are left with one species, and with them the `changes` to
    /// single entries. It does nothing if another change needs them, or if one is faulty.
    pub(super) fn take(rules: &mut Rules, changes: &mut Vec<Assignment>) -> Option<Self> {
        let whole = |name: &str| changes.iter().any(|change| change.key.is(&["rules", name]));
        let mut taken = Self {
            matrix: rules.matrix.clone(),
            radius: (!whole("radius")).then(|| rules.radius.clone()),
            beta: (!whole("beta")).then(|| rules.beta.clone()),
        };
        let mut others = Vec::new();
        for change in changes.iter() {
            let [_, Part::Name(name), entry @ ..] = &change.key.0[..] else { return None };
            match (name.as_str(), entry) {
                ("radius" | "beta", []) => others.push(change.clone()),
                ("matrix" | "radius" | "beta", &[Part::Index(row), Part::Index(column)]) => {
                    let matrix = taken.named(name).filter(|all| row.max(column) < all.species())?;
                    matrix[(row, column)] = read(&change.value).ok()?;
                }
                ("matrix" | "radius" | "beta" | "species", _) => return None,
                _ => others.push(change.clone()),
            }
        }
        *changes = others;
        rules.matrix = Matrix::from_rows(&[[0.0]]).expect("one species is allowed");
        (rules.radius, rules.beta) = (PerPair::Shared(0.0), PerPair::Shared(0.0));
        Some(taken)
    }

    pub(super) fn put_back(self, rules: &mut Rules) {
        rules.matrix = self.matrix;
        for (slot, taken) in [(&mut rules.radius, self.radius), (&mut rules.beta, self.beta)] {
            if let Some(taken) = taken {
                *slot = taken;
            }
        }
    }

    /// A number that all pairs share becomes a matrix.
    fn named(&mut self, name: &str) -> Option<&mut Matrix> {
        let per_pair = match name {
            "radius" => self.radius.as_mut()?,
            "beta" => self.beta.as_mut()?,
            _ => return Some(&mut self.matrix),
        };
        if let PerPair::Shared(shared) = *per_pair {
            *per_pair = Matrix::from_fn(self.matrix.species(), |_, _| shared).ok()?.into();
        }
        if let PerPair::Each(matrix) = per_pair { Some(matrix) } else { None }
    }
}
