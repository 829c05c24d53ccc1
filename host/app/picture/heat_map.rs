//! A grid of numbers as a picture, with axes and a colour bar.

use warplab_exercises::Raster;

use super::canvas::{Canvas, LETTER, LINE, RULE, text_width};
use super::scale::{NOT_FINITE, Scale};
use super::terminal::Terminal;
use super::{Picture, reduce, ticks};

// All lengths are in pixels.
/// A small grid is enlarged by a whole factor up to this.
const COMFORTABLE: usize = 600;
/// A side with more cells than this is reduced.
const LONGEST: usize = 1024;
/// The short side of a long grid is stretched to at least this.
const SHORTEST: usize = 120;
const MARGIN: u32 = 18;
const TICK: u32 = 4;
const BAR_WIDTH: u32 = 18;
/// The least height of the colour bar, which leaves room for its labels.
const BAR_HEIGHT: u32 = 120;
/// Room for the colour bar's longest label.
const LABEL_WIDTH: u32 = 13 * LETTER;
/// Room for the longest caption.
const CAPTION_WIDTH: u32 = 60 * LETTER;

/// A colour scale, and the drawing of grids with it. One scale can serve every frame of an animation.
#[derive(Clone, Debug)]
pub struct HeatMap {
    scale: Scale,
}

impl HeatMap {
    /// Picks the scale that suits the finite values of `grid`.
    pub fn fit<T: Copy + Into<f64> + Sync>(grid: &Raster<T>) -> Self {
        Self { scale: Scale::fit(grid.samples()) }
    }

    /// Where the cells of a grid of this size lie in its picture: left, top, width and height.
    pub(crate) fn plot(width: usize, height: usize) -> [u32; 4] {
        let [across, down] = Axis::pair(width, height);
        [MARGIN + text_width(&(height - 1).to_string()) + 2 * TICK, MARGIN + LINE + 10, across.pixels, down.pixels]
    }

    /// Draws the first channel of `grid`. The picture's size depends on the grid's size alone.
    ///
    /// Values beyond the scale get the colour of its end, and those that are not finite are bright green.
    pub fn draw<T: Copy + Into<f64> + Sync>(&self, grid: &Raster<T>) -> Picture {
        let [across, down] = Axis::pair(grid.width(), grid.height());
        let [left, top, ..] = Self::plot(grid.width(), grid.height());
        let bar = [left + across.pixels + 24, top];
        let bar_height = down.pixels.max(BAR_HEIGHT);
        let footer = top + bar_height + 2 * TICK + LINE + 6;
        let width = (bar[0] + BAR_WIDTH + 2 * TICK + LABEL_WIDTH + TICK).max(left + CAPTION_WIDTH + MARGIN);
        let mut canvas = Canvas::new(width, footer + LINE + MARGIN / 2);

        let blocks = reduce::extremes(grid, [across.blocks, down.blocks]);
        let colours: Vec<_> = blocks.iter().map(|&value| self.scale.colour(value)).collect();
        let paint = |x, y| colours[down.block_at(y) * across.blocks + across.block_at(x)];
        canvas.panel([left, top], [across.pixels, down.pixels], paint);
        canvas.text([left, MARGIN], &caption(across, down));

        for (x, label) in across.labels(text_width(&across.cells.to_string()) + 56) {
            canvas.fill([left + x, top + down.pixels + 1], [1, TICK], RULE);
            canvas.text([(left + x).saturating_sub(text_width(&label) / 2), top + down.pixels + 2 * TICK], &label);
        }
        for (y, label) in down.labels((down.pixels / 12).max(3 * LINE)) {
            canvas.fill([left - 1 - TICK, top + y], [TICK, 1], RULE);
            canvas.text([left - 2 * TICK - text_width(&label), top + y - LINE / 2], &label);
        }
        self.draw_bar(&mut canvas, bar, bar_height);

        let mut x = left;
        if colours.contains(&NOT_FINITE) {
            let legend = "not finite";
            canvas.panel([x, footer + 2], [12, 12], |_, _| NOT_FINITE);
            canvas.text([x + 20, footer], legend);
            x += 44 + text_width(legend);
        }
        if let Some(base) = self.scale.base() {
            canvas.text([x, footer], &format!("base = {base:?}"));
        }
        canvas.0
    }

    /// Draws `grid` for the terminal, at its resolution and with a legend in its letters.
    ///
    /// Shrinking the result of [`draw`](Self::draw) instead would blur both the labels and any isolated spots.
    pub fn show<T: Copy + Into<f64> + Sync>(&self, grid: &Raster<T>) -> String {
        self.show_on(grid, Terminal::detect())
    }

    fn show_on<T: Copy + Into<f64> + Sync>(&self, grid: &Raster<T>, terminal: Terminal) -> String {
        let [width, height] = terminal.fit(grid.width(), grid.height());
        let [across, down] = [(grid.width(), width), (grid.height(), height)].map(|(cells, pixels)| {
            let pixels = pixels.max(4);
            Axis { cells, blocks: cells.min(pixels as usize), pixels }
        });
        let blocks = reduce::extremes(grid, [across.blocks, down.blocks]);
        let paint = |x, y| self.scale.colour(blocks[down.block_at(y) * across.blocks + across.block_at(x)]);
        let strip = |picture| terminal.encode(&picture).trim_end_matches('\n').to_owned();
        let bar = strip(Picture::from_fn(24, 2, |x, _| self.scale.colour_at(f64::from(x) / 23.0)));
        let [low, high] = [self.scale.low, self.scale.high].map(|end| match self.scale.base() {
            Some(_) => format!("{end:?}"),
            None if end == 0.0 => "0".into(),
            None => format!("{end:.4e}"),
        });
        let mut text = terminal.encode(&Picture::from_fn(across.pixels, down.pixels, paint));
        text += &format!("{low} {bar} {high}");
        if blocks.iter().any(|value| value.is_nan()) {
            text += &format!("   {} not finite", strip(Picture::from_pixel(2, 2, NOT_FINITE)));
        }
        text + "\n"
    }

    fn draw_bar(&self, canvas: &mut Canvas, [left, top]: [u32; 2], height: u32) {
        let last = f64::from(height - 1);
        canvas.panel([left, top], [BAR_WIDTH, height], |_, y| self.scale.colour_at(1.0 - f64::from(y) / last));
        for (share, label) in self.scale.labels((height / (3 * LINE)).clamp(6, 10)) {
            let y = top + ((1.0 - share) * last).round() as u32;
            canvas.fill([left + BAR_WIDTH + 1, y], [TICK, 1], RULE);
            canvas.text([left + BAR_WIDTH + 2 * TICK, y - LINE / 2], &label);
        }
    }
}

fn caption(across: Axis, down: Axis) -> String {
    let size = format!("{} × {} cells", across.cells, down.cells);
    match [across, down].map(|axis| axis.cells.div_ceil(axis.blocks)) {
        [1, 1] => size,
        [x, y] => format!("{size}; the extreme of each {x} × {y}"),
    }
}

/// One side of the plot: `cells` are merged into `blocks`, each of which is a whole number of `pixels`.
#[derive(Clone, Copy, Debug)]
struct Axis {
    cells: usize,
    blocks: usize,
    pixels: u32,
}

impl Axis {
    /// Both sides, in the grid's proportions unless that would make one too thin to see.
    fn pair(width: usize, height: usize) -> [Self; 2] {
        let long = width.max(height);
        [width, height].map(|cells| {
            let (blocks, zoom) = if long <= LONGEST {
                (cells, (COMFORTABLE / long).max(1))
            } else {
                // Where much is merged, a block is two pixels wide so that a lone one can be seen.
                let zoom = if long > 4 * LONGEST { 2 } else { 1 };
                let merged = long.div_ceil(LONGEST / zoom);
                (cells.div_ceil(merged).max(cells.min(SHORTEST / zoom)), zoom)
            };
            Self { cells, blocks, pixels: (blocks * zoom.max(SHORTEST.div_ceil(blocks))) as u32 }
        })
    }

    fn block_at(self, pixel: u32) -> usize {
        pixel as usize * self.blocks / self.pixels as usize
    }

    /// Round coordinates at least `gap` pixels apart, each with the pixel at its cell's centre.
    fn labels(self, gap: u32) -> impl Iterator<Item = (u32, String)> {
        let pixels_per_cell = f64::from(self.pixels) / self.cells as f64;
        let (digit, power) = ticks::round_step((f64::from(gap) / pixels_per_cell).max(1.0));
        let cells = (0..self.cells).step_by(digit as usize * 10usize.pow(power as u32));
        cells.map(move |cell| (((cell as f64 + 0.5) * pixels_per_cell) as u32, cell.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use image::Rgb;

    use super::*;
    use crate::picture::terminal::Colours;

    fn grid(width: usize, height: usize, value: impl Fn(usize) -> f32) -> Raster<f32> {
        Raster::new(width, height, 1, (0..width * height).map(value).collect()).unwrap()
    }

    fn count(picture: &Picture, colour: Rgb<u8>) -> usize {
        picture.pixels().filter(|&&pixel| pixel == colour).count()
    }

    #[test]
    fn one_hot_cell_shows_in_a_grid_of_any_shape() {
        for (width, height) in [(1, 1), (3, 3), (1025, 700), (100_000, 10), (3, 2_100_000)] {
            let hot = grid(width, height, |index| f32::from(index == width * height - 1));
            let map = HeatMap::fit(&hot);
            let [with, without] = [map.draw(&hot), map.draw(&hot.map(|_| 0.0f32))];
            assert_eq!(with.dimensions(), without.dimensions());
            assert!(with.width() < 1300 && with.height() < 1200, "{width}×{height}");
            let brightest = map.scale.colour(1.0);
            assert!(count(&with, brightest) > count(&without, brightest), "{width}×{height}");
        }
    }

    #[test]
    fn a_broken_cell_is_marked_and_explained() {
        let broken = grid(3, 3, |index| if index == 4 { f32::NAN } else { 1.0 });
        let map = HeatMap::fit(&broken);
        let (cell, legend) = (200 * 200, 12 * 12);
        assert_eq!(count(&map.draw(&broken), NOT_FINITE), cell + legend);
        assert_eq!(count(&map.draw(&grid(3, 3, |_| 1.0)), NOT_FINITE), 0);
    }

    #[test]
    fn a_heat_map_fits_a_gifs_palette() {
        let ramp = grid(50, 50, |index| if index == 0 { f32::NAN } else { index as f32 });
        assert!(HeatMap::fit(&ramp).draw(&ramp).pixels().collect::<HashSet<_>>().len() <= 256);
    }

    #[test]
    fn the_terminal_keeps_a_lone_spot_and_gives_the_range() {
        let hot = grid(1000, 100, |index| if index == 0 { 5.0 } else { 0.0 });
        let text = HeatMap::fit(&hot).show_on(&hot, Terminal { columns: 10, rows: 10, colours: Colours::None });
        assert!(text.starts_with("@         \n          \n0 ") && text.ends_with("@ 5.0000e0\n"), "{text}");
    }
}
