//! An image file that was dropped on the page. It is read as the commands read it, one page at a time.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::{Value, json};
use warplab_exercises::diffuse::Survey;
use warplab_exercises::{Raster, Result};

use super::part::Part;
use super::query::Query;
use super::uploads::{Dropped, Received, Upload};
use crate::cli::command_line::CommandLine;
use crate::files::image::{Contents, Image, Reading, Screen, Working, promised_samples_in};
use crate::files::{Format, Source};

/// The most samples that a page may unpack to: 50 megapixels of RGB.
const MAX_SAMPLES: usize = 150_000_000;
/// About what a sample takes, as it is stored and as a float.
const SAMPLE_BYTES: usize = 8;

/// The page that was read last.
type Kept = Mutex<Arc<Page>>;

pub struct Page {
    pub number: NonZeroUsize,
    pub image: Image,
    pub screen: Screen,
    /// The name of its file.
    name: Option<String>,
    working: OnceLock<(Working, Survey)>,
}

pub fn receive(file: Dropped) -> Result<Received> {
    if promised_samples_in(&file.bytes).is_some_and(|samples| samples > MAX_SAMPLES) {
        return Err(file.refuse("the page takes up to 50 megapixels; crop the image, or use the command line"));
    }
    let page = Page::read(&file.name, &file.bytes, NonZeroUsize::MIN)?;
    let (samples, notes) = (page.image.samples.shape().iter().product::<usize>(), page.image.notes().to_vec());
    Ok(file.keep(Kept::new(page.into()), SAMPLE_BYTES * samples, notes))
}

impl Upload {
    /// The page that the query names, or the first.
    pub fn page(&self, query: &Query) -> Result<Arc<Page>> {
        let mut kept = self.content::<Kept>("a picture")?.lock().unwrap_or_else(PoisonError::into_inner);
        let number = query.number("page", 1..=kept.image.pages().max(1))?.and_then(NonZeroUsize::new);
        let number = number.unwrap_or(NonZeroUsize::MIN);
        if kept.number != number {
            *kept = Page::read(&self.name, &self.bytes, number)?.into();
        }
        Ok(Arc::clone(&kept))
    }
}

impl Page {
    fn read(name: &str, bytes: &[u8], number: NonZeroUsize) -> Result<Self> {
        let reading = Reading { page: Some(number), ..Reading::default() };
        let image = match Contents::open(Source::from_bytes(name, bytes)?, &reading)? {
            Contents::Image(image) => *image,
            Contents::Stack(stack) => stack.read(number.get() - 1)?,
        };
        let format = image.format();
        let image = image.shown_in(Some(format))?;
        Ok(Self { number, screen: Screen::of(&image), image, name: Some(name.into()), working: OnceLock::new() })
    }

    /// A built-in image, with values from 0 to 1.
    pub fn example(pixels: Raster<f32>) -> Self {
        let (image, working) = (Image::new(pixels.clone()), Working::from_pixels(pixels));
        let (survey, screen) = (working.survey(), Screen::default());
        Self { number: NonZeroUsize::MIN, image, screen, name: None, working: (working, survey).into() }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.image.width(), self.image.height()]
    }

    /// The whole page as floats, with its noise and range.
    pub fn working(&self) -> Result<&(Working, Survey)> {
        if let Some(made) = self.working.get() {
            return Ok(made);
        }
        let working = self.image.to_working(false)?;
        let survey = working.survey();
        Ok(self.working.get_or_init(|| (working, survey)))
    }

    /// Makes `command` read this page, and write a file of `format` whose name is like the input's.
    pub fn read_by(&self, command: CommandLine, format: Format) -> CommandLine {
        let Some(name) = &self.name else { return command.reading(None) };
        let stem = Path::new(name).file_stem().unwrap_or_default().display();
        let own = name.rfind('.').filter(|_| Format::of(name).is_ok_and(|named| named == format));
        let extension = own.map_or_else(|| format.to_string(), |dot| name[dot..].into());
        let output = format!("{stem}-{}{extension}", command.exercise);
        command.reading(Some(name)).maybe("--page", (self.image.pages() > 1).then_some(self.number)).writing(output)
    }

    /// What the page in the browser says of an upload.
    pub fn facts(&self, part: Part) -> Value {
        let (pages, stretch) = (self.image.pages(), self.screen.stretch);
        self.name
            .as_ref()
            .map(|_| json!({ "size": self.size(), "pages": pages, "part": part, "stretch": stretch }))
            .into()
    }

    /// The ICC profile of its pictures.
    pub fn profile(&self) -> Option<Vec<u8>> {
        self.image.picture_profile().map(Vec::from)
    }
}
