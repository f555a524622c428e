use std::f32::consts::TAU;

use crate::Error;

/// Red, green and blue in linear light, from 0 to 1.
pub type Colour = [f32; 3];

/// A set of colours for any number of species.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Palette {
    /// Vivid hues, evenly round the wheel.
    #[default]
    Spectrum,
    /// From violet through red to pale gold.
    Ember,
    /// From deep blue through green to pale yellow.
    Lagoon,
    /// Okabe and Ito's seven colours, which people with colour blindness can tell apart, and white.
    /// Further species get darker shades of them.
    Safe,
}

const OKABE_ITO: [u32; 8] =
    [0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442, 0x0072b2, 0xd55e00, 0xcc79a7, 0xffffff];

impl Palette {
    /// Every palette.
    pub const ALL: [Self; 4] = [Self::Spectrum, Self::Ember, Self::Lagoon, Self::Safe];

    /// One colour for each of `count` species.
    pub fn colours(self, count: usize) -> Vec<Colour> {
        let colour = |index: usize| {
            let along = if count > 1 { index as f32 / (count - 1) as f32 } else { 0.5 };
            match self {
                Self::Spectrum => {
                    // Each hue is most vivid at its own lightness: yellow high, blue low.
                    let turns = 0.05 + index as f32 / count as f32;
                    oklch(0.76 + 0.11 * (TAU * (turns - 0.33)).cos(), 0.25, turns)
                }
                Self::Ember => oklch(0.56 + 0.39 * along, 0.24 - 0.1 * along, 0.82 + 0.46 * along),
                Self::Lagoon => oklch(0.56 + 0.39 * along, 0.2, 0.76 - 0.46 * along),
                Self::Safe => {
                    let shade = 1.0 - 0.8 * (index / 8) as f32 / count.div_ceil(8) as f32;
                    Rgb(OKABE_ITO[index % 8]).colour().map(|light| shade * light)
                }
            }
        };
        (0..count).map(colour).collect()
    }

    /// The colour of each hue in radians. [`Spectrum`](Self::Spectrum) has an even lightness. The others
    /// loop through light and dark as well, and [`Safe`](Self::Safe) only through blue and yellow.
    pub fn wheel(self) -> impl Fn(f32) -> Colour {
        const STEPS: usize = 256;
        let colour = |step: usize| {
            let hue = TAU * step as f32 / STEPS as f32;
            let (sin, cos) = hue.sin_cos();
            let lightness = 0.73 + 0.19 * cos;
            match self {
                Self::Spectrum => oklch(0.75, 0.127, hue / TAU),
                Self::Ember => oklch(lightness, 0.2, 1.05 + 0.17 * sin),
                Self::Lagoon => oklch(lightness, 0.16, 0.54 + 0.17 * sin),
                Self::Safe => oklch(lightness, 0.16 * sin.abs(), if sin > 0.0 { 0.2 } else { 0.7 }),
            }
        };
        let colours: [Colour; STEPS] = std::array::from_fn(colour);
        move |hue| colours[(hue.rem_euclid(TAU) / TAU * STEPS as f32 + 0.5) as usize % STEPS]
    }
}

/// An sRGB colour, which scenes write as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "String", into = "String"))]
pub struct Rgb(pub u32);

impl Rgb {
    /// The same in linear light.
    pub fn colour(self) -> Colour {
        let [_, bytes @ ..] = self.0.to_be_bytes();
        bytes.map(|byte| to_linear(f32::from(byte) / 255.0))
    }
}

impl TryFrom<String> for Rgb {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let digits = text.trim().trim_start_matches('#');
        let digits = match digits.len() {
            3 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
            _ => digits.to_owned(),
        };
        let value = u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 6);
        value.map(Self).ok_or(Error::Colour(text))
    }
}

impl From<Rgb> for String {
    fn from(Rgb(value): Rgb) -> Self {
        format!("#{value:06x}")
    }
}

/// A colour of Björn Ottosson's Oklab space, with as much of the chroma as sRGB can show.
fn oklch(lightness: f32, chroma: f32, turns: f32) -> Colour {
    let (sin, cos) = (TAU * turns).sin_cos();
    let with_chroma = |chroma: f32| {
        let (a, b) = (chroma * cos, chroma * sin);
        let l = (lightness + 0.396_337_8 * a + 0.215_803_8 * b).powi(3);
        let m = (lightness - 0.105_561_3 * a - 0.063_854_2 * b).powi(3);
        let s = (lightness - 0.089_484_2 * a - 1.291_485_5 * b).powi(3);
        [
            4.076_741_7 * l - 3.307_711_6 * m + 0.230_969_9 * s,
            -1.268_438 * l + 2.609_757_4 * m - 0.341_319_4 * s,
            -0.004_196_1 * l - 0.703_418_6 * m + 1.707_614_7 * s,
        ]
    };
    let mut paler = (0..=64).rev().map(|step| with_chroma(chroma * step as f32 / 64.0));
    paler.find(|colour| colour.iter().all(|value| (0.0..=1.0).contains(value))).unwrap_or([1.0; 3])
}

fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.040_45 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
