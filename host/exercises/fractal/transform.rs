//! How a picture is turned and stretched about its middle.

use super::Complex;
use crate::{Error, Result};

/// The greatest stretch, and the inverse of the least.
const MAX_STRETCH: f64 = 1e3;

/// A linear map that keeps areas, from the picture to the complex plane: a stretch, and then a rotation.
///
/// ```
/// use warplab::fractal::{Complex, Transform};
///
/// let mut transform = Transform::NONE;
/// (transform.rotate, transform.stretch) = (90.0, 2.0);
/// assert_eq!(transform.axes(), [Complex::new(0.0, 2.0), Complex::new(-0.5, 0.0)]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// The degrees by which the set appears turned clockwise.
    pub rotate: f64,
    /// The picture takes in this many times as much along `stretch_angle`, and as many times less across it.
    pub stretch: f64,
    /// A direction in the picture, in degrees anticlockwise from the right.
    pub stretch_angle: f64,
}

impl Transform {
    /// The real axis points right and the imaginary axis up, on the same scale.
    pub const NONE: Self = Self { rotate: 0.0, stretch: 1.0, stretch_angle: 0.0 };

    /// Where a step to the right and a step up lead in the plane.
    pub fn axes(&self) -> [Complex<f64>; 2] {
        let (turn, along) = (direction(self.rotate), direction(self.stretch_angle));
        let (longer, shorter) = (self.stretch - 1.0, 1.0 / self.stretch - 1.0);
        // A step's parts along and across the stretch each grow by their own share, which is exactly 0 for no stretch.
        let (cos2, sin2) = (along.re * along.re, along.im * along.im);
        let shear = (longer - shorter) * along.re * along.im;
        [[1.0 + longer * cos2 + shorter * sin2, shear], [shear, 1.0 + longer * sin2 + shorter * cos2]]
            .map(|[x, y]| Complex::new(turn.re * x - turn.im * y, turn.im * x + turn.re * y))
    }

    /// Whether it moves no point, as a whole turn does.
    #[doc(hidden)]
    pub fn is_none(&self) -> bool {
        self.axes() == Self::NONE.axes()
    }

    /// The most that it lengthens a step. It shortens none by more.
    pub(crate) fn distortion(&self) -> f64 {
        self.stretch.max(1.0 / self.stretch)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let cause = if !(self.rotate.is_finite() && self.stretch_angle.is_finite()) {
            "the angles of the rotation and the stretch must be finite numbers of degrees".into()
        } else if !(1.0 / MAX_STRETCH..=MAX_STRETCH).contains(&self.stretch) {
            format!("the stretch must be from {} to {MAX_STRETCH}, not {:?}", 1.0 / MAX_STRETCH, self.stretch)
        } else {
            return Ok(());
        };
        Err(Error::Parameter(cause))
    }
}

/// The unit vector at an angle. Right angles are exact.
fn direction(degrees: f64) -> Complex<f64> {
    let degrees = degrees % 360.0;
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = (degrees - 90.0 * quarters).to_radians().sin_cos();
    match (quarters as i32).rem_euclid(4) {
        0 => Complex::new(cos, sin),
        1 => Complex::new(-sin, cos),
        2 => Complex::new(-cos, -sin),
        _ => Complex::new(sin, -cos),
    }
}
