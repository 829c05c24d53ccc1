//! The colour ramps, and how they are laid over the counts.

use gpu_kernels::fractal::colour::{Paint, RAMP};
use gpu_std::Quad;

use crate::{Error, Result};

/// A loop of colours for the points outside the set, which is black.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    Gray,
}

impl Palette {
    fn stops(self) -> &'static [u32] {
        match self {
            Self::Dawn => &[0x070D2E, 0x0E2A63, 0x1B5A9E, 0x5FAED6, 0xF4F1E2, 0xFBC455, 0xE07B24, 0x96291F, 0x3F1236],
            Self::Ember => &[0x12071F, 0x2E0B45, 0x77175E, 0xC93A45, 0xF68A2B, 0xFFE9B0, 0xE0A565, 0x8A4436, 0x2F1424],
            Self::Lagoon => &[0x04161E, 0x053742, 0x0B7479, 0x4FC1B0, 0xF5F1D8, 0xF0B672, 0xD9663F, 0x7D2A3A, 0x1B1730],
            Self::Orchid => &[0x0C0A2B, 0x221660, 0x6232A3, 0xD565B8, 0xFFE6DF, 0x9AE3D0, 0x35A3B8, 0x1A5687, 0x0F1F4A],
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
        const LAPS: f32 = 0.19;
        self.validate()?;
        let Self { palette, density, shift, relief } = *self;
        Ok(Paint { limit, gray: (palette == Palette::Gray).into(), density: LAPS * density, shift, relief })
    }
}
