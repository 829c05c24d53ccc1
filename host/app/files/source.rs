//! An input that is read once from start to end, so that files and pipes work alike.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use warplab_exercises::{Error, Result};

/// Enough bytes to tell formats apart.
const HEAD: u64 = 512;

/// A named stream of bytes whose first few can be inspected before it is read.
pub struct Source {
    name: PathBuf,
    length: Option<u64>,
    /// A second handle on a regular file.
    file: Option<File>,
    bytes: io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>,
}

impl Source {
    /// Opens a file, or stdin for `-`. An input with no bytes is an error.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("stdin", io::stdin(), None);
        }
        let failed = |source| Error::Io { action: "read", path: path.into(), source };
        if path.is_dir() {
            return Err(failed(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it")));
        }
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let length = Some(metadata.len()).filter(|&length| metadata.is_file() && length > 0);
        let second = length.map(|_| file.try_clone()).transpose().map_err(failed)?;
        Ok(Self { file: second, ..Self::new(path, file, length)? })
    }

    /// An input held in memory. Errors call it `name`.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        let length = bytes.len() as u64;
        Self::new(name, Cursor::new(bytes), Some(length))
    }

    /// Wraps any reader, with its `length` in bytes if that is known.
    pub fn new(name: impl Into<PathBuf>, mut reader: impl Read + 'static, length: Option<u64>) -> Result<Self> {
        let mut head = Vec::new();
        let outcome = reader.by_ref().take(HEAD).read_to_end(&mut head);
        // A terminal that has signalled its end would wait for more if it were asked again.
        let rest: Box<dyn Read> = if head.len() < HEAD as usize { Box::new(io::empty()) } else { Box::new(reader) };
        let source = Self { name: name.into(), length, file: None, bytes: Cursor::new(head).chain(rest) };
        match outcome {
            Ok(0) => Err(source.error("the input is empty")),
            Ok(_) => Ok(source),
            Err(error) => Err(source.io_error(error)),
        }
    }

    /// The file as the user named it, or `stdin`.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The first 512 bytes, or all of a shorter input, however much has been read.
    pub fn head(&self) -> &[u8] {
        self.bytes.get_ref().0.get_ref()
    }

    /// The whole input's length in bytes. That of a pipe is unknown.
    pub fn length(&self) -> Option<u64> {
        self.length
    }

    /// The regular file behind this input, for reading it out of order from now on.
    pub(super) fn take_file(&mut self) -> Option<File> {
        self.file.take()
    }

    /// An error about this input's content.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::Input { place: self.name.display().to_string(), cause: cause.to_string() }
    }

    /// An error in reading this input.
    pub fn io_error(&self, source: io::Error) -> Error {
        Error::Io { action: "read", path: self.name.clone(), source }
    }

    /// Like `io_error`, but an early end is a fault of the content, which `cause` describes.
    pub(super) fn cut_off_or_io_error(&self, error: io::Error, cause: impl Display) -> Error {
        if error.kind() == io::ErrorKind::UnexpectedEof { self.error(cause) } else { self.io_error(error) }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        if let (Some(file), Some(length)) = (&self.file, self.length)
            && buffer.len() > PIECE
            && self.bytes.get_ref().0.position() == HEAD
        {
            return read_on_all_threads(file, length, buffer);
        }
        self.bytes.read(buffer)
    }
}

/// What one thread reads at a time.
#[cfg(unix)]
const PIECE: usize = 8 << 20;

/// One thread copies a cached file into fresh memory at a fifth of the rate that several reach.
#[cfg(unix)]
fn read_on_all_threads(mut file: &File, length: u64, buffer: &mut [u8]) -> io::Result<usize> {
    use std::io::{Seek, SeekFrom};
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;

    let start = file.stream_position()?;
    let len = length.saturating_sub(start).min(buffer.len() as u64);
    let pieces = buffer[..len as usize].par_chunks_mut(PIECE).enumerate();
    pieces.try_for_each(|(index, piece)| file.read_exact_at(piece, start + (index * PIECE) as u64))?;
    file.seek(SeekFrom::Start(start + len)).map(|_| len as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_at_the_head_loses_no_bytes() {
        let bytes: Vec<u8> = (0..2000).map(|index| index as u8).collect();
        let mut source = Source::from_bytes("in", bytes.clone()).unwrap();
        assert_eq!(source.head(), &bytes[..512]);
        let mut read = Vec::new();
        source.read_to_end(&mut read).unwrap();
        assert_eq!(read, bytes);
    }

    #[test]
    fn large_and_small_reads_of_a_file_follow_each_other() {
        let (file, mut bytes) = (tempfile::NamedTempFile::new().unwrap(), vec![0; 20 << 20]);
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        std::fs::write(&file, &bytes).unwrap();
        let (mut source, mut read) = (Source::open(file.path()).unwrap(), vec![0; 21 << 20]);
        for part in [0..3, 3..9 << 20, 9 << 20..10 << 20] {
            source.read_exact(&mut read[part]).unwrap();
        }
        assert_eq!(source.read_exact(&mut read[10 << 20..]).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
        assert!(read[..bytes.len()] == bytes);
    }

    #[test]
    fn a_missing_file_an_empty_file_and_a_folder_are_told_apart() {
        let folder = tempfile::tempdir().unwrap();
        let (missing, empty) = (folder.path().join("missing"), folder.path().join("empty"));
        File::create(&empty).unwrap();
        let error = |path: &Path| Source::open(path).err().unwrap();
        assert!(matches!(error(&missing), Error::Io { source, .. } if source.kind() == io::ErrorKind::NotFound));
        assert!(error(&empty).to_string().ends_with("empty: the input is empty"));
        assert!(error(folder.path()).to_string().contains("it is a folder"));
    }
}
