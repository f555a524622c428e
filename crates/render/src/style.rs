use crate::{Colour, Error, Palette, Rgb};

/// How a world looks. None of it affects the world.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Style {
    /// The colours of the species.
    pub palette: Palette,
    /// Colours for the first species, in place of the palette's.
    pub colours: Vec<Rgb>,
    /// The size of the dots, relative to one that suits the world.
    pub dot: f32,
    /// The strength of the glow.
    pub glow: f32,
    /// The seconds of motion that each dot's trail shows.
    pub trail: f32,
}

impl Default for Style {
    fn default() -> Self {
        Self { palette: Palette::default(), colours: Vec::new(), dot: 1.0, glow: 1.0, trail: 0.4 }
    }
}

impl Style {
    /// The colour of each of `count` species or channels.
    pub fn species_colours(&self, count: usize) -> Vec<Colour> {
        let mut colours = self.palette.colours(count);
        colours.iter_mut().zip(&self.colours).for_each(|(colour, own)| *colour = own.colour());
        colours
    }

    /// Checks that every value is in range.
    ///
    /// # Errors
    ///
    /// If one is not.
    pub fn check(&self) -> Result<(), Error> {
        for (key, value, most) in
            [("dot", self.dot, 10.0), ("glow", self.glow, 10.0), ("trail", self.trail, 100.0)]
        {
            if !(0.0..=most).contains(&value) {
                return Err(Error::Style { key, value, most });
            }
        }
        Ok(())
    }
}
