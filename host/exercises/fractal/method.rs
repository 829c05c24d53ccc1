//! The ways to count a picture.

use crate::Variant;

/// Which kernels count: a [`Variant`], or one more. In f32 and f64, all give the same counts.
/// The CPU has one implementation, which can stop early.
///
/// In a deep zoom, on any engine, `Textbook` and `Exhaustive` are plain perturbation, and the others add series
/// approximation and periodicity checking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that we have.
    #[default]
    Tuned,
    /// The tuned kernels without their shortcuts, which shows their raw speed.
    Exhaustive,
    /// One thread a pixel, as a course teaches it.
    Textbook,
    /// In passes, between which the picture can be drawn.
    Progressive {
        /// The iterations of a pass.
        pass: u32,
    },
}

impl From<Variant> for Method {
    fn from(variant: Variant) -> Self {
        match variant {
            Variant::Tuned => Self::Tuned,
            Variant::Textbook => Self::Textbook,
        }
    }
}
