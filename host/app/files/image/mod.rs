//! Image files. An [`Image`] holds a file's exact samples, and a [`Working`] copy holds them as floats for filtering.

mod bits;
mod decode;
mod encode;
mod estimate;
mod file;
mod orient;
mod pnm;
mod preview;
mod rewrite;
mod stored;
mod target;
mod tiff;
mod units;
mod values;
mod working;

pub(crate) use self::estimate::promised_samples;
pub use self::estimate::promised_samples_in;
pub use self::stored::Image;
pub use self::working::Working;
