//! A file that is read a piece at a time, so that memory follows a page and not the file.

use std::fmt::Display;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use warplab_exercises::engine::memory;
use warplab_exercises::{Error, Result};

use super::file::{self, File};
use crate::files::Source;

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

pub struct Store {
    pub name: String,
    pub length: u64,
    reader: Mutex<Box<dyn Seekable>>,
}

impl Store {
    /// A pipe cannot go back, so it is read into memory.
    pub fn open(mut source: Source) -> Result<Self> {
        if let (Some(length), Some(file)) = (source.length(), source.take_file()) {
            return Ok(Self { name: source.name().display().to_string(), length, reader: Mutex::new(Box::new(file)) });
        }
        File::load(source).map(|File { name, bytes }| Self::in_memory(name, bytes))
    }

    pub fn in_memory(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), length: bytes.len() as u64, reader: Mutex::new(Box::new(Cursor::new(bytes))) }
    }

    /// Fails unless the file has `length` bytes from `at` on.
    pub fn check_range(&self, at: u64, length: u64) -> Result<()> {
        match at.checked_add(length) {
            Some(end) if end <= self.length => Ok(()),
            _ => Err(self.damaged(format!("it has {} bytes, but points to {length} at byte {at}", self.length))),
        }
    }

    pub fn fill(&self, at: u64, bytes: &mut [u8]) -> Result<()> {
        self.check_range(at, bytes.len() as u64)?;
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let read = reader.seek(SeekFrom::Start(at)).and_then(|_| reader.read_exact(bytes));
        read.map_err(|source| Error::Io { action: "read", path: self.name.clone().into(), source })
    }

    pub fn read(&self, at: u64, length: u64) -> Result<Vec<u8>> {
        self.check_range(at, length)?;
        let mut bytes = memory::zeroed(length as usize, &self.name)?;
        self.fill(at, &mut bytes).map(|()| bytes)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::Input { place: self.name.clone(), cause: cause.to_string() }
    }

    pub fn damaged(&self, detail: impl Display) -> Error {
        file::damaged(&self.name, detail)
    }
}
