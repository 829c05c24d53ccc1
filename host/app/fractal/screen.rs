//! Pictures that replace each other in the terminal.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::{Duration, Instant};
use std::{env, thread};

use warplab_exercises::{Error, Result};

use crate::picture::{Picture, terminal};

/// A picture stays at least this long, or a GPU would be done before the eye had seen one.
const SHORTEST: Duration = Duration::from_millis(60);
/// After this long, the next drawing is shown whether or not it is a frame.
const LONGEST: Duration = Duration::from_millis(500);

pub struct Screen {
    is_live: bool,
    /// When the picture on show was drawn, and its lines.
    shown: Option<(Instant, usize)>,
}

impl Screen {
    pub fn new() -> Self {
        Self { is_live: io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|it| it != "dumb"), shown: None }
    }

    /// Whether a picture can be drawn over the one before. If not, only the last is worth showing.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    pub fn is_stale(&self) -> bool {
        self.shown.is_none_or(|(time, _)| time.elapsed() > LONGEST)
    }

    /// Draws `picture`, and leaves the cursor after `caption` on the line below.
    pub fn show(&mut self, picture: &Picture, caption: &str) -> Result<()> {
        match self.replace(picture, caption) {
            // A closed pipe does not end the run, since the check and the report may still be wanted.
            Err(source) if source.kind() != ErrorKind::BrokenPipe => {
                Err(Error::Io { action: "write", path: "stdout".into(), source })
            }
            _ => Ok(()),
        }
    }

    fn replace(&mut self, picture: &Picture, caption: &str) -> io::Result<()> {
        let (mut stdout, mut clear_below) = (io::stdout(), "");
        if let Some((time, lines)) = self.shown {
            thread::sleep(SHORTEST.saturating_sub(time.elapsed()));
            write!(stdout, "\r\x1B[{lines}A")?;
            clear_below = "\x1B[J";
        }
        self.shown = Some((Instant::now(), terminal::show(picture)?));
        write!(stdout, "{clear_below}{caption}")?;
        stdout.flush()
    }
}
