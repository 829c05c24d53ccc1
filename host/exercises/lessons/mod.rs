//! Small kernels with one planted mistake each, and their corrected twins: what the simulator's checks and its profile
//! look like at work.

mod list;

use gpu_std::call::Call;
pub use list::LESSONS;

use warplab_device::{Buffer, Device, FaultKind, Result, Shape};

/// A mistake, the kernel that makes it, and the kernel that does not.
pub struct Lesson {
    /// Its name on the command line.
    pub name: &'static str,
    /// The mistake in a few words.
    pub summary: &'static str,
    /// What the simulator stops at; `None` for a kernel that is right but slow.
    pub fault: Option<FaultKind>,
    input_len: usize,
    /// Whether the kernels rely on an output that starts as zeros.
    accumulates: bool,
    /// The planted kernel and the fixed one.
    kernels: [Kernel; 2],
    shapes: [Shape; 2],
    /// The right output for an input, by plain code.
    reference: fn(&[u32]) -> Vec<u32>,
}

type Kernel = for<'a> fn(&'a Buffer<u32>, &'a mut Buffer<u32>) -> Call<'a>;

/// Which of a lesson's two kernels to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The one with the mistake.
    Planted,
    /// Its corrected twin.
    Fixed,
}

impl Lesson {
    /// The lesson called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        LESSONS.iter().find(|lesson| lesson.name == name)
    }

    /// Runs one kernel and returns its output. After a planted fault a GPU may refuse all further work of the process.
    pub fn run(&self, device: &Device, version: Version) -> Result<Vec<u32>> {
        let (input, len) = (Buffer::from_slice(device, &self.input())?, self.expected().len());
        let mut output =
            if self.accumulates { Buffer::zeroed(device, len) } else { Buffer::uninitialized(device, len) }?;
        let (kernel, shape) = (self.kernels[version as usize], self.shapes[version as usize]);
        device.launch(shape, kernel(&input, &mut output))?;
        output.to_vec()
    }

    /// The right output.
    pub fn expected(&self) -> Vec<u32> {
        (self.reference)(&self.input())
    }

    /// Small numbers in no simple order, none of them 0, so that a misplaced or missing one shows.
    fn input(&self) -> Vec<u32> {
        (0..self.input_len as u32).map(|index| 1 + (index.wrapping_mul(2_654_435_761) >> 20)).collect()
    }
}
