//! Pictures in the terminal: real pixels where it has them, and else two pixels to a character cell.
//!
//! The crate viuer does this too, but would link LGPL code into the programs, and hangs if a terminal does not answer it.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write as _};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, Pixel, Rgb};

use super::Picture;
use super::scale::NOT_FINITE;

/// From dark to bright.
const SHADES: &[u8] = b" .:-=+*#%@";

/// Lines left free for a legend, a few results and the prompt.
const SPARE_ROWS: u32 = 4;

/// About how many real pixels a character is wide.
const CELL_WIDTH: u32 = 8;

/// In base64 this is 4096 bytes, the most that kitty takes at once.
const KITTY_CHUNK: usize = 3072;

/// Draws `picture` on stdout, as large as the terminal allows, and ends the line. Returns how many lines it took.
pub fn show(picture: &Picture) -> io::Result<usize> {
    let terminal = Terminal::detect();
    let [width, height] = terminal.fit(picture.width() as usize, picture.height() as usize);
    let text = match Protocol::detect() {
        Some(protocol) if !picture.is_empty() => protocol.encode(picture, [width, height])?,
        _ => terminal.render(picture),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(height.div_ceil(2) as usize)
}

/// Whether [`show`] draws real pixels.
pub fn has_pixels() -> bool {
    Protocol::detect().is_some()
}

fn variable(name: &str) -> String {
    std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}

/// A way to send real pixels to a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Protocol {
    Kitty,
    Iterm,
}

impl Protocol {
    /// The terminal is never asked, so only one that names itself gets pixels.
    fn detect() -> Option<Self> {
        Self::from_environment(variable).filter(|_| io::stdout().is_terminal())
    }

    fn from_environment(variable: impl Fn(&str) -> String) -> Option<Self> {
        // ssh passes on `LC_TERMINAL`, but not `TERM_PROGRAM`.
        let program = Some(variable("TERM_PROGRAM")).filter(|name| !name.is_empty());
        match (variable("TERM").as_str(), program.unwrap_or_else(|| variable("LC_TERMINAL")).as_str()) {
            _ if Colours::from_environment(&variable) == Colours::None => None,
            (term, _) if term.starts_with("screen") || term.starts_with("tmux") => None,
            ("xterm-kitty" | "xterm-ghostty", _) => Some(Self::Kitty),
            (_, "iTerm.app" | "iTerm2" | "WezTerm") => Some(Self::Iterm),
            _ => None,
        }
    }

    /// `picture` as a PNG that covers the cells which `width` by `height` pixels would take in characters.
    fn encode(self, picture: &Picture, [width, height]: [u32; 2]) -> io::Result<String> {
        let mut png = io::Cursor::new(Vec::new());
        // The terminal would blur a small picture, and a huge one is slow to send.
        match picture.width() / width {
            3..16 => picture.write_to(&mut png, ImageFormat::Png),
            _ => resample(picture, CELL_WIDTH * width, CELL_WIDTH * height).write_to(&mut png, ImageFormat::Png),
        }
        .map_err(io::Error::other)?;
        let (png, rows) = (png.into_inner(), height.div_ceil(2));
        if self == Self::Iterm {
            let (size, data) = (png.len(), BASE64_STANDARD.encode(&png));
            return Ok(format!("\x1B]1337;File=inline=1;size={size};width={width};height={rows}:{data}\x07\n"));
        }
        // Transmit and show (a=T) a PNG (f=100), with no answer (q=2). `m` says whether more chunks follow.
        let (mut keys, mut text) = (format!("a=T,f=100,c={width},r={rows},"), String::new());
        let mut chunks = png.chunks(KITTY_CHUNK).peekable();
        while let Some(chunk) = chunks.next() {
            let (keys, more) = (std::mem::take(&mut keys), u8::from(chunks.peek().is_some()));
            text += &format!("\x1B_G{keys}q=2,m={more};{}\x1B\\", BASE64_STANDARD.encode(chunk));
        }
        Ok(text + "\n")
    }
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
        Self { columns, rows, colours: Colours::from_environment(variable) }
    }

    /// The size in pixels at which a picture is shown: shrunk to fit, or enlarged by a whole factor.
    pub fn fit(self, width: usize, height: usize) -> [u32; 2] {
        let zoom =
            (f64::from(self.columns.max(1)) / width as f64).min(2.0 * f64::from(self.rows.max(1)) / height as f64);
        let zoom = if zoom > 1.0 { zoom.floor() } else { zoom };
        [width, height].map(|side| ((side as f64 * zoom).round() as u32).max(1))
    }

    /// `picture` in characters, as large as fits. Every line ends with a newline.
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
    fn both_protocols_carry_the_picture_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise = Picture::from_fn(80, 40, |_, _| Rgb([random.u8(..), random.u8(..), random.u8(..)]));
        let decode = |data: &str| image::load_from_memory(&BASE64_STANDARD.decode(data).unwrap()).unwrap().into_rgb8();

        let iterm = Protocol::Iterm.encode(&noise, [10, 5]).unwrap();
        assert_eq!(decode(iterm.split_once(";width=10;height=3:").unwrap().1.strip_suffix("\x07\n").unwrap()), noise);

        let kitty = Protocol::Kitty.encode(&noise, [10, 5]).unwrap();
        let chunks = kitty.trim_end().split_terminator("\x1B\\").map(|chunk| chunk.split_once(';').unwrap());
        let (keys, data): (Vec<_>, Vec<_>) = chunks.unzip();
        assert_eq!([keys[0], keys[keys.len() - 1]], ["\x1B_Ga=T,f=100,c=10,r=3,q=2,m=1", "\x1B_Gq=2,m=0"]);
        assert!(data.iter().all(|chunk| chunk.len() <= 4096));
        assert_eq!(decode(&data.concat()), noise);
    }

    #[test]
    fn only_a_terminal_that_names_itself_gets_pixels() {
        let with = |set: &[(&str, &str)]| {
            Protocol::from_environment(|name| set.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1).into())
        };
        assert_eq!(with(&[("TERM", "xterm-256color")]), None);
        assert_eq!(with(&[("TERM", "xterm-kitty")]), Some(Protocol::Kitty));
        assert_eq!(with(&[("TERM", "xterm-kitty"), ("NO_COLOR", "1")]), None);
        assert_eq!(with(&[("LC_TERMINAL", "iTerm2")]), Some(Protocol::Iterm));
        assert_eq!(with(&[("LC_TERMINAL", "iTerm2"), ("TERM", "tmux-256color")]), None);
        assert_eq!(with(&[("LC_TERMINAL", "iTerm2"), ("TERM_PROGRAM", "vscode")]), None);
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
