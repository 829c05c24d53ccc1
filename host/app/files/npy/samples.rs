//! A raster whose sample type is known only at run time.

use std::borrow::Cow;

use bytemuck::NoUninit;
use half::f16;
use rayon::prelude::*;
use warplab_exercises::engine::memory;
use warplab_exercises::{Raster, Result};

/// A type that a `.npy` file can hold.
pub trait Element: NoUninit {
    /// NumPy's code for the type, without the byte order: `f4`.
    const CODE: &'static str;

    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

/// Evaluates an expression with `$raster` bound to the typed raster inside some [`Samples`].
macro_rules! with_raster {
    ($samples:expr, $raster:ident => $body:expr) => {
        with_raster!($samples, $raster => $body; Bool U8 U16 U32 U64 I8 I16 I32 I64 F16 F32 F64)
    };
    ($samples:expr, $raster:ident => $body:expr; $($variant:ident)*) => {
        match $samples {
            $($crate::files::npy::Samples::$variant($raster) => $body,)*
        }
    };
}
pub(crate) use with_raster;

macro_rules! elements {
    ($($variant:ident($type:ty) = $code:literal, $to_f64:expr;)*) => {
        /// A raster in the type that its file had.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Samples {
            $(#[doc = concat!("Samples of type `", stringify!($type), "`.")] $variant(Raster<$type>),)*
        }

        $(impl Element for $type {
            const CODE: &'static str = $code;

            fn to_f64(self) -> f64 {
                $to_f64(self)
            }
        }

        impl From<Raster<$type>> for Samples {
            fn from(raster: Raster<$type>) -> Self {
                Self::$variant(raster)
            }
        })*
    };
}

elements! {
    Bool(bool) = "b1", f64::from;
    U8(u8) = "u1", f64::from;
    U16(u16) = "u2", f64::from;
    U32(u32) = "u4", f64::from;
    U64(u64) = "u8", |value| value as f64;
    I8(i8) = "i1", f64::from;
    I16(i16) = "i2", f64::from;
    I32(i32) = "i4", f64::from;
    I64(i64) = "i8", |value| value as f64;
    F16(f16) = "f2", f64::from;
    F32(f32) = "f4", f64::from;
    F64(f64) = "f8", f64::from;
}

impl Samples {
    /// Height, width and channels, in NumPy's order.
    pub fn shape(&self) -> [usize; 3] {
        with_raster!(self, raster => [raster.height(), raster.width(), raster.channels()])
    }

    /// The centre square, with each pixel as its bytes.
    pub(crate) fn centre_square(&self) -> Result<Cow<'_, Raster<u8>>> {
        let [height, width, _] = self.shape();
        if let (Self::U8(raster), true) = (self, width == height) {
            return Ok(Cow::Borrowed(raster));
        }
        let all: &[u8] = with_raster!(self, raster => bytemuck::cast_slice(raster.samples()));
        let (side, bytes) = (width.min(height), all.len() / (width * height));
        let mut square = memory::zeroed(side * side * bytes, "a copy of the image")?;
        let rows = all.par_chunks(width * bytes).skip((height - side) / 2);
        square.par_chunks_mut(side * bytes).zip(rows).for_each(|(to, from)| {
            to.copy_from_slice(&from[(width - side) / 2 * bytes..][..side * bytes]);
        });
        Raster::new(side, side, bytes, square).map(Cow::Owned)
    }

    /// The same values as `f64`, unscaled. Integers beyond 2⁵³ are rounded.
    pub fn into_f64(self) -> Result<Raster<f64>> {
        let [height, width, channels] = self.shape();
        if let Self::F64(raster) = self {
            return Ok(raster);
        }
        let mut values = memory::zeroed(height * width * channels, &format!("a {width}×{height} array of f64"))?;
        with_raster!(self, raster => {
            values.iter_mut().zip(raster.samples()).for_each(|(value, &sample)| *value = Element::to_f64(sample));
        });
        Raster::new(width, height, channels, values)
    }
}
