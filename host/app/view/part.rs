//! The part of a large input that a panel shows, at full scale.

use std::borrow::Cow;

use warplab_exercises::{Raster, Result};

use super::query::Query;

/// An image with longer sides than these is shown in a part of this size.
pub const FITS: [usize; 2] = [2048, 2048];
pub const SHOWN: [usize; 2] = [1024, 768];

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub struct Part {
    /// Its top left corner, and its width and height.
    pub origin: [usize; 2],
    pub size: [usize; 2],
    /// The width and height of what it is a part of.
    pub whole: [usize; 2],
}

impl Part {
    /// All of `whole` if that `fits`. Otherwise `size` of it, from the query's `left` and `top`, or in the centre.
    pub fn asked(query: &Query, whole: [usize; 2], fits: [usize; 2], size: [usize; 2]) -> Result<Self> {
        let size = if whole[0] <= fits[0] && whole[1] <= fits[1] { whole } else { size };
        let corner = [query.number("left", 0..=u32::MAX)?, query.number("top", 0..=u32::MAX)?];
        let centre = |axis: usize| corner[axis].map_or(whole[axis] / 2, |start| start as usize + size[axis] / 2);
        Ok(Self::around([0, 1].map(centre), size, whole))
    }

    /// As much of `size` as `whole` has, as near to `centre` as it can be.
    pub fn around(centre: [usize; 2], size: [usize; 2], whole: [usize; 2]) -> Self {
        let size = [0, 1].map(|axis| size[axis].min(whole[axis]));
        let origin = [0, 1].map(|axis| centre[axis].saturating_sub(size[axis] / 2).min(whole[axis] - size[axis]));
        Self { origin, size, whole }
    }

    pub fn is_whole(self) -> bool {
        self.size == self.whole
    }

    /// The part with up to `halo` more on each side, and where the part lies in that.
    pub fn with_halo(self, halo: usize) -> (Self, Self) {
        let origin = self.origin.map(|start| start.saturating_sub(halo));
        let size = [0, 1].map(|axis| (self.origin[axis] + self.size[axis] + halo).min(self.whole[axis]) - origin[axis]);
        let inner = Self { origin: [0, 1].map(|axis| self.origin[axis] - origin[axis]), whole: size, ..self };
        (Self { origin, size, ..self }, inner)
    }

    pub fn cut<T: Copy>(self, from: &Raster<T>) -> Result<Cow<'_, Raster<T>>> {
        if self.is_whole() {
            return Ok(Cow::Borrowed(from));
        }
        let ([left, top], [width, height], channels) = (self.origin, self.size, from.channels());
        let rows = from.samples().chunks(from.width() * channels).skip(top).take(height);
        let rows: Vec<_> = rows.map(|row| &row[left * channels..][..width * channels]).collect();
        Raster::new(width, height, channels, rows.concat()).map(Cow::Owned)
    }
}
