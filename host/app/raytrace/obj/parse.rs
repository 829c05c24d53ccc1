//! An OBJ's statements, as lists of vertices and faces.

use std::collections::HashMap;
use std::ops::Range;

use warplab_exercises::engine::memory;
use warplab_exercises::{Error, Result};

use super::paint::Paints;
use super::statements::{Statement, Statements};
use super::vector::{Vector, unit};
use crate::files::Source;
use crate::files::text::quote;

/// Statements that say nothing of the faces' shape or colour, between spaces.
const IGNORED: &str = "vt o g l p vp mg vc lod bevel c_interp d_interp usemap maplib shadow_obj trace_obj ctech stech \
                       cstype deg bmat step curv curv2 parm trim hole scrv sp end con";
/// A text that starts with more unknown lines than this is something else.
const MAX_UNKNOWN: u64 = 100;
/// The most malformed vertices whose own error is kept.
const MAX_FLAWS: usize = 1000;

/// Places in the lists of positions and normals, from 0. They may yet lie past the end.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub normal: Option<u32>,
}

pub struct Face {
    pub corners: Range<usize>,
    pub line: u64,
    /// What `usemtl` had chosen.
    pub paint: Option<u32>,
    /// Whether `s off` was in force.
    pub flat: bool,
}

#[derive(Default)]
pub struct Lists {
    /// A malformed one is NaN, and is an error only if a face uses it.
    pub positions: Vec<Vector>,
    /// What is wrong with those.
    pub flaws: HashMap<usize, Error>,
    /// Of the positions, up to the last that has one.
    pub colors: Vec<Option<[f32; 3]>>,
    /// At unit length, or else zero.
    pub normals: Vec<Vector>,
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    pub paints: Paints,
    /// The first line that was not understood, and how many there were.
    pub skipped: Option<(String, u64)>,
}

impl Lists {
    pub fn read(source: Source) -> Result<Self> {
        let (mut statements, mut lists) = (Statements::new(source)?, Self::default());
        let (mut paint, mut flat) = (None, false);
        while let Some(statement) = statements.read()? {
            match statement.keyword {
                "v" => lists.vertex(&statement)?,
                "vn" => lists.normal(&statement)?,
                "f" | "fo" => lists.face(&statement, paint, flat)?,
                "s" => flat = statement.rest == "0" || statement.rest.eq_ignore_ascii_case("off"),
                "usemtl" => paint = lists.paints.named(&statement)?,
                "mtllib" => lists.paints.add_library(&statement)?,
                keyword if IGNORED.split(' ').any(|known| known == keyword) => {}
                _ => lists.skip(&statement)?,
            }
        }
        Ok(lists)
    }

    fn vertex(&mut self, statement: &Statement) -> Result<()> {
        let mut numbers = [0.0; 6];
        let count = statement.numbers(&mut numbers);
        let [x, y, z, color @ ..] = numbers;
        let flaw = match count {
            // A fourth number is a weight, which only curves use.
            Ok(3 | 4) => None,
            Ok(6 | 7) => {
                while self.colors.len() < self.positions.len() {
                    memory::push(&mut self.colors, None, "the model")?;
                }
                memory::push(&mut self.colors, Some(color.map(|part| part as f32)), "the model")?;
                None
            }
            Ok(count) => {
                Some(statement.error(format!("expected v x y z, or v x y z r g b, but found {count} numbers")))
            }
            Err(error) => Some(error),
        };
        let position = if flaw.is_none() { [x, y, z] } else { [f64::NAN; 3] };
        if let Some(flaw) = flaw.filter(|_| self.flaws.len() < MAX_FLAWS) {
            self.flaws.insert(self.positions.len(), flaw);
        }
        memory::push(&mut self.positions, position, "the model")
    }

    /// Exporters write zeros or NaN for the normal of a sliver. Whatever is no direction counts as no normal.
    fn normal(&mut self, statement: &Statement) -> Result<()> {
        let mut numbers = [0.0; 3];
        let normal = if matches!(statement.numbers(&mut numbers), Ok(3)) { unit(numbers) } else { None };
        memory::push(&mut self.normals, normal.unwrap_or_default(), "the model")
    }

    fn face(&mut self, statement: &Statement, paint: Option<u32>, flat: bool) -> Result<()> {
        let start = self.corners.len();
        for word in statement.rest.split_whitespace() {
            let corner = self.corner(word).map_err(|cause| statement.error(cause))?;
            memory::push(&mut self.corners, corner, "the model")?;
        }
        let corners = start..self.corners.len();
        if corners.len() < 3 {
            return Err(statement.error(format!("a face needs at least 3 corners, but this has {}", corners.len())));
        }
        memory::push(&mut self.faces, Face { corners, line: statement.line, paint, flat }, "the model")
    }

    fn corner(&self, word: &str) -> Result<Corner, String> {
        let malformed = || format!("{} is no corner; write whole numbers as v, v/vt, v//vn or v/vt/vn", quote(word));
        let mut parts = word.split('/');
        let mut index = || parts.next().map(str::parse::<i64>);
        let (Some(Ok(position)), _texture, normal) = (index(), index(), index()) else { return Err(malformed()) };
        if parts.any(|part| !part.is_empty()) {
            return Err(malformed());
        }
        Ok(Corner {
            position: place(position, self.positions.len())?,
            normal: normal.and_then(|normal| place(normal.ok()?, self.normals.len()).ok()),
        })
    }

    fn skip(&mut self, statement: &Statement) -> Result<()> {
        let keyword = quote(statement.keyword);
        let first = || statement.error(format!("{keyword} is not a statement that warplab can draw")).to_string();
        let (_, count) = self.skipped.get_or_insert_with(|| (first(), 0));
        *count += 1;
        if *count > MAX_UNKNOWN && self.positions.is_empty() {
            return Err(statement.error("this is neither a TOML scene nor an OBJ model; export the model as OBJ"));
        }
        Ok(())
    }
}

/// Where `index` points in a list that has `count` entries so far. Only for a vertex is it an error if nowhere.
fn place(index: i64, count: usize) -> Result<u32, String> {
    match index {
        0 => Err("there is no vertex 0; indices count from 1, or back from -1".into()),
        1.. => u32::try_from(index - 1).map_err(|_| format!("vertex {index} is out of range; the limit is 2^32")),
        _ => u32::try_from(count as i64 + index)
            .map_err(|_| format!("vertex {index} is out of range; only {count} come before this line")),
    }
}
