//! The size of a pixel.

use crate::files::Format;
use crate::files::image::codes::{RESOLUTION_UNIT, X_RESOLUTION, Y_RESOLUTION};
use crate::files::image::tags::{RATIONAL, SHORT, Tags};

/// With TIFF's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Only the pixel's shape is known, or a description names the unit.
    None = 1,
    Inch = 2,
    Centimetre = 3,
}

/// Pixels in a unit, across and down, as fractions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    fractions: [[u64; 2]; 2],
    unit: Unit,
}

impl Resolution {
    pub const NONE: Self = Self { fractions: [[1, 1]; 2], unit: Unit::None };

    /// `pixels` in so many `units`, unless that says nothing.
    pub fn new(pixels: [u32; 2], units: u32, unit: Unit) -> Option<Self> {
        let is_square = unit == Unit::None && pixels[0] == pixels[1];
        let fractions = pixels.map(|pixels| [pixels.into(), units.into()]);
        (!is_square && !pixels.contains(&0)).then_some(Self { fractions, unit })
    }

    pub fn from_tags(tags: &Tags) -> Option<Self> {
        let fraction = |tag| <[u64; 2]>::try_from(tags.numbers(tag)).ok().filter(|it| !it.contains(&0));
        let unit = match tags.number(RESOLUTION_UNIT) {
            Some(1) => Unit::None,
            Some(3) => Unit::Centimetre,
            _ => Unit::Inch,
        };
        let across = fraction(X_RESOLUTION)?;
        Some(Self { fractions: [across, fraction(Y_RESOLUTION).unwrap_or(across)], unit })
            .filter(|it| *it != Self::NONE)
    }

    pub fn set_in(self, tags: &mut Tags) {
        tags.set(X_RESOLUTION, RATIONAL, &self.fractions[0]);
        tags.set(Y_RESOLUTION, RATIONAL, &self.fractions[1]);
        tags.set(RESOLUTION_UNIT, SHORT, &[self.unit as u64]);
    }

    pub fn transpose(&mut self) {
        self.fractions.reverse();
    }

    /// Whole pixels in so many units, if rounding changes them by under 1%.
    fn whole<T: TryFrom<u64>>(self, units: f64) -> Option<[T; 2]> {
        let [across, down] = self.fractions.map(|[pixels, per]| {
            let exact = pixels as f64 / per as f64 * units;
            T::try_from(exact.round() as u64).ok().filter(|_| (exact.round() - exact).abs() < 0.01 * exact)
        });
        Some([across?, down?])
    }

    /// Pixels in a metre, as PNG and BMP have it.
    pub fn in_a_metre(self) -> Option<[u32; 2]> {
        match self.unit {
            Unit::None => None,
            Unit::Inch => self.whole(100.0 / 2.54),
            Unit::Centimetre => self.whole(100.0),
        }
    }

    /// The shape of a pixel that is not square and has no size.
    pub fn aspect<T: TryFrom<u64>>(self) -> Option<[T; 2]> {
        self.whole(1.0).filter(|_| self.unit == Unit::None && self.fractions[0] != self.fractions[1])
    }

    /// As JFIF has it: in 16 bits, and by the inch if that is exact.
    pub fn for_jpeg(self) -> Option<([u16; 2], Unit)> {
        let in_unit = |unit, units| self.whole(units).map(|pixels| (pixels, unit));
        match self.unit {
            Unit::None => self.aspect().map(|pixels| (pixels, Unit::None)),
            Unit::Inch => in_unit(Unit::Inch, 1.0).or(in_unit(Unit::Centimetre, 1.0 / 2.54)),
            Unit::Centimetre if self.fractions[0][1] == 1 => in_unit(Unit::Centimetre, 1.0),
            Unit::Centimetre => in_unit(Unit::Inch, 2.54).or(in_unit(Unit::Centimetre, 1.0)),
        }
    }

    pub fn fits(self, format: Format) -> bool {
        match format {
            Format::Tiff => true,
            Format::Jpeg => self.for_jpeg().is_some(),
            Format::Png => self.in_a_metre().or(self.aspect()).is_some(),
            Format::Bmp => self.in_a_metre().is_some(),
            _ => false,
        }
    }
}
