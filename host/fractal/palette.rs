//! The colour ramps, and how they are laid over the counts.

use gpu_kernels::fractal::colour::{Paint, RAMP};
use gpu_std::Quad;

use crate::{Error, Result};

/// A loop of colours for the points outside the set, which is black.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Palette {
    /// Night blue, white and gold
    #[default]
    Dawn,
    /// Plum, red and yellow
    Ember,
    /// Deep green, turquoise and sand
    Lagoon,
    /// Indigo, pink and mint
    Orchid,
    /// 1 − n/N, with no smoothing
    #[value(alias = "grey")]
    Gray,
}

impl Palette {
    fn stops(self) -> &'static [u32] {
        match self {
            Self::Dawn => &[0x050B2E, 0x123F8C, 0x3F97DB, 0xE4F4F7, 0xFFC53D, 0xD1571B, 0x3B0F2C],
            Self::Ember => &[0x12061F, 0x56106B, 0xB92F4E, 0xF57D1F, 0xFDEFA8, 0xC98A45, 0x4A1F22],
            Self::Lagoon => &[0x03181F, 0x07545E, 0x1FB5A8, 0xF3EFCF, 0xE8A458, 0x9C3D2E, 0x1E1B33],
            Self::Orchid => &[0x0E0B30, 0x4A2A9C, 0xD356B5, 0xFFE3DE, 0x7FE0C3, 0x1E87A8, 0x142A5C],
            Self::Gray => &[0],
        }
    }

    /// A Catmull–Rom spline through the stops, so that no stop shows as a line.
    pub(super) fn ramp(self) -> Vec<Quad<f32>> {
        let stops = self.stops();
        let colour = |index: usize| {
            let (stop, t) = (index * stops.len() / RAMP, (index * stops.len() % RAMP) as f32 / RAMP as f32);
            Quad([1, 2, 3, 0].map(|byte| {
                let at =
                    |step: usize| f32::from(stops[(stop + step + stops.len() - 1) % stops.len()].to_be_bytes()[byte]);
                let [a, b, c, d] = [0, 1, 2, 3].map(at);
                let value = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
                (value / 255.0).clamp(0.0, 1.0)
            }))
        };
        (0..RAMP).map(colour).collect()
    }
}

/// How counts become a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Colouring {
    /// The colours.
    pub palette: Palette,
    /// How quickly they follow each other, from 0 to 1000. The default is 1.
    pub density: f32,
    /// Where in their loop to start, from 0 to 1.
    pub shift: f32,
    /// How strongly the counts are shaded as a landscape, from 0 to 1.
    pub relief: f32,
}

impl Default for Colouring {
    fn default() -> Self {
        Self { palette: Palette::default(), density: 1.0, shift: 0.0, relief: 0.7 }
    }
}

impl Colouring {
    /// Refuses a number that is out of its range.
    pub fn validate(&self) -> Result<()> {
        for (name, value, most) in
            [("density", self.density, 1e3), ("shift", self.shift, 1.0), ("relief", self.relief, 1.0)]
        {
            if !(0.0..=most).contains(&value) {
                return Err(Error::Parameter(format!("the {name} must lie from 0 to {most}, not at {value}")));
            }
        }
        Ok(())
    }

    pub(super) fn paint(&self, limit: u32) -> Result<Paint> {
        /// Times round the ramp for each doubling of the count, at a density of 1.
        const TURNS: f32 = 0.2;
        self.validate()?;
        let Self { palette, density, shift, relief } = *self;
        Ok(Paint { limit, gray: (palette == Palette::Gray).into(), density: TURNS * density, shift, relief })
    }
}
