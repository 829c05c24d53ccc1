//! Pictures drawn with characters. A character cell is two pixels, one above the other.

use std::fmt::Write;

use image::{Pixel, Rgb};

use super::Picture;
use super::scale::NOT_FINITE;

/// From dark to bright.
const SHADES: &[u8] = b" .:-=+*#%@";

/// Lines left free for a legend, a few results and the prompt.
const SPARE_ROWS: u32 = 4;

/// Draws `picture` as large as the terminal allows, in the colours that it has. Every line ends with a newline.
pub fn render(picture: &Picture) -> String {
    Terminal::detect().render(picture)
}

/// The colours that a terminal can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    /// 24 bits.
    True,
    /// xterm's 256.
    Indexed,
    /// No colours, and only ASCII.
    None,
}

impl Colours {
    fn from_environment(variable: impl Fn(&str) -> String) -> Self {
        if !variable("NO_COLOR").is_empty() || variable("TERM") == "dumb" {
            Self::None
        } else if matches!(variable("COLORTERM").to_ascii_lowercase().as_str(), "truecolor" | "24bit") {
            Self::True
        } else {
            Self::Indexed
        }
    }
}

/// The room and the colours that a picture may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terminal {
    /// Characters in a line.
    pub columns: u32,
    /// Lines.
    pub rows: u32,
    /// What it can show.
    pub colours: Colours,
}

impl Terminal {
    /// The program's own terminal, or 80 columns by 40 lines if it has none.
    pub fn detect() -> Self {
        let (columns, rows) = terminal_size::terminal_size()
            .map_or((80, 40), |(width, height)| (width.0.into(), u32::from(height.0).saturating_sub(SPARE_ROWS)));
        let variable = |name: &str| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        Self { columns, rows, colours: Colours::from_environment(variable) }
    }

    /// The size in pixels at which a picture is shown: shrunk to fit, or enlarged by a whole factor.
    pub fn fit(self, width: usize, height: usize) -> [u32; 2] {
        let zoom =
            (f64::from(self.columns.max(1)) / width as f64).min(2.0 * f64::from(self.rows.max(1)) / height as f64);
        let zoom = if zoom > 1.0 { zoom.floor() } else { zoom };
        [width, height].map(|side| ((side as f64 * zoom).round() as u32).max(1))
    }

    /// Like [`render`], for this terminal.
    pub fn render(self, picture: &Picture) -> String {
        if picture.is_empty() {
            return String::new();
        }
        let [width, height] = self.fit(picture.width() as usize, picture.height() as usize);
        self.encode(&resample(picture, width, height))
    }

    /// Draws `picture` pixel for pixel.
    pub(super) fn encode(self, picture: &Picture) -> String {
        let mut text = String::new();
        for y in (0..picture.height()).step_by(2) {
            let mut current = None;
            for x in 0..picture.width() {
                let cell @ (upper, lower) = (*picture.get_pixel(x, y), picture.get_pixel_checked(x, y + 1).copied());
                if self.colours == Colours::None {
                    text.push(shade(upper, lower.unwrap_or(upper)));
                    continue;
                }
                if current.replace(cell) != Some(cell) {
                    self.set_colour(&mut text, 38, upper);
                    lower.inspect(|&lower| self.set_colour(&mut text, 48, lower));
                }
                text.push('▀');
            }
            text.push_str(if self.colours == Colours::None { "\n" } else { "\x1B[0m\n" });
        }
        text
    }

    /// `layer` is 38 for the foreground and 48 for the background.
    fn set_colour(self, text: &mut String, layer: u8, colour @ Rgb([red, green, blue]): Rgb<u8>) {
        // Writing to a string cannot fail.
        let _ = match self.colours {
            Colours::True => write!(text, "\x1B[{layer};2;{red};{green};{blue}m"),
            _ => write!(text, "\x1B[{layer};5;{}m", nearest_indexed(colour)),
        };
    }
}

fn shade(upper: Rgb<u8>, lower: Rgb<u8>) -> char {
    if upper == NOT_FINITE || lower == NOT_FINITE {
        return '?';
    }
    let brighter = upper.to_luma()[0].max(lower.to_luma()[0]);
    SHADES[usize::from(brighter) * SHADES.len() / 256].into()
}

/// The nearest of xterm's 6×6×6 colours and 24 greys. Its first 16 colours vary with the theme.
fn nearest_indexed(Rgb(colour): Rgb<u8>) -> u8 {
    const STEPS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let distance = |other: [u8; 3]| colour.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    let cube = colour.map(|value| if value < 115 { u8::from(value >= 48) } else { (value - 35) / 40 });
    let mean = colour.iter().map(|&value| u32::from(value)).sum::<u32>() / 3;
    let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
    if distance([8 + 10 * grey; 3]) < distance(cube.map(|step| STEPS[usize::from(step)])) {
        232 + grey
    } else {
        16 + 36 * cube[0] + 6 * cube[1] + cube[2]
    }
}

/// Each new pixel is the mean of the old ones that it covers, so enlarging keeps edges sharp.
fn resample(picture: &Picture, width: u32, height: u32) -> Picture {
    let span = |index: u32, new: u32, old: u32| {
        let edge = |index: u32| (u64::from(index) * u64::from(old) / u64::from(new)) as u32;
        edge(index)..edge(index + 1).max(edge(index) + 1)
    };
    Picture::from_fn(width, height, |x, y| {
        let (columns, rows) = (span(x, width, picture.width()), span(y, height, picture.height()));
        let count = columns.len() as u64 * rows.len() as u64;
        let mut sums = [count / 2; 3];
        for pixel in rows.flat_map(|y| columns.clone().map(move |x| picture.get_pixel(x, y))) {
            sums.iter_mut().zip(pixel.0).for_each(|(sum, value)| *sum += u64::from(value));
        }
        Rgb(sums.map(|sum| (sum / count) as u8))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_its_upper_pixel_on_its_lower_one() {
        let picture = Picture::from_raw(1, 3, vec![255, 0, 0, 0, 0, 255, 128, 128, 128]).unwrap();
        let text = |colours| Terminal { columns: 1, rows: 2, colours }.render(&picture);
        assert_eq!(
            text(Colours::True),
            "\x1B[38;2;255;0;0m\x1B[48;2;0;0;255m▀\x1B[0m\n\x1B[38;2;128;128;128m▀\x1B[0m\n"
        );
        assert_eq!(text(Colours::Indexed), "\x1B[38;5;196m\x1B[48;5;21m▀\x1B[0m\n\x1B[38;5;244m▀\x1B[0m\n");
        assert_eq!(text(Colours::None), ":\n+\n");
    }

    #[test]
    fn a_picture_fits_both_ways_and_keeps_its_proportions() {
        let terminal = Terminal { columns: 80, rows: 20, colours: Colours::None };
        assert_eq!(terminal.fit(1600, 400), [80, 20]);
        assert_eq!(terminal.fit(3, 3), [39, 39]);
        assert_eq!(terminal.fit(3, 2_100_000), [1, 40]);
    }

    #[test]
    fn shrinking_averages() {
        let checks = Picture::from_fn(4, 4, |x, y| Rgb([200 * ((x + y) % 2) as u8; 3]));
        assert_eq!(resample(&checks, 2, 2), Picture::from_pixel(2, 2, Rgb([100; 3])));
    }

    #[test]
    fn the_environment_picks_the_colours() {
        let with = |set: &[(&str, &str)]| {
            Colours::from_environment(|name| set.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1).into())
        };
        assert_eq!(with(&[]), Colours::Indexed);
        assert_eq!(with(&[("COLORTERM", "truecolor")]), Colours::True);
        assert_eq!(with(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")]), Colours::None);
        assert_eq!(with(&[("TERM", "dumb")]), Colours::None);
    }
}
