//! Image files. An [`Image`] holds a file's exact samples, and a [`Working`] copy holds them as floats for filtering.

mod array;
mod bits;
mod codecs;
mod codes;
mod contents;
mod decode;
mod display;
mod encode;
mod estimate;
mod file;
mod jpeg;
mod metadata;
mod orient;
mod pixels;
mod pnm;
mod preview;
mod rewrite;
mod screen;
mod store;
mod stored;
mod tags;
mod target;
mod tiff;
mod units;
mod values;
mod working;

pub use self::contents::{Contents, Reading, Stack};
pub use self::encode::{Encoder, Ready};
pub use self::estimate::promised_samples_in;
pub(crate) use self::estimate::{Promise, promise};
pub use self::pixels::Pixels;
pub(crate) use self::screen::Screen;
pub use self::stored::Image;
pub use self::working::Working;
