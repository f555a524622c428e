use crate::key::canonical;

/// A built-in scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// What it is called.
    pub name: &'static str,
    /// Its scene file.
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal)*) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../presets/", $name, ".toml")) }),*]
    };
}

const ALL: &[Preset] = presets![
    "galaxy" "cells" "soup" "chaos" "snakes" "gliders" "medusae" "shoals" "whirlpool" "snakes-3d"
    "onions" "pinwheels" "anglers" "foundation" "custom"
    "orbium" "gyrorbium" "scutium" "catamaran" "pearl" "wanderer" "crab" "flow" "life"
    "ecosystem" "ecosystem-large" "field-classic" "field-well" "field-chase" "field-fuel"
];

impl Preset {
    /// Every preset, with those of one system together.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        ALL.iter().copied()
    }

    /// The preset of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|preset| canonical(preset.name) == canonical(name))
    }

    /// What one sees: the comment on its first line.
    pub fn description(self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// Its `system`.
    pub fn system(self) -> &'static str {
        let line = self.text.lines().find_map(|line| line.strip_prefix("system = "));
        line.unwrap_or_default().trim_matches('"')
    }
}
