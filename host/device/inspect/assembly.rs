//! What `ptxas` makes of a kernel.

use std::fs;

use tempfile::TempDir;

use super::{Architecture, Error, Kernel, Result, Tool};

/// What a kernel takes from a multiprocessor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Registers a thread.
    pub registers: u32,
    /// Bytes of stores that move registers out to local memory, in the kernel and what it calls.
    pub spill_stores: u32,
    /// Bytes of loads that bring them back.
    pub spill_loads: u32,
    /// Bytes of local memory a thread, in the largest stack frame.
    pub stack_bytes: u32,
    /// Bytes of shared memory a block.
    pub shared_bytes: u32,
    /// Hardware barriers a block.
    pub barriers: u32,
}

impl Resources {
    /// Reads what `ptxas -v` says of `kernel`, in a module that may also hold the kernels that it launches.
    #[doc(hidden)]
    pub fn parse(report: &str, kernel: &str) -> Option<Self> {
        let mut parts = report.split("Compiling entry function '");
        let own = |part: &&str| part.split_once('\'').is_some_and(|(name, _)| name == kernel);
        let report = [parts.next()?, parts.find(own).unwrap_or("")].concat();
        let report = report.as_str();
        let all = |unit: &'static str| {
            report.split([',', '\n']).filter_map(move |part| {
                part.trim_end().strip_suffix(unit)?.split_whitespace().next_back()?.parse::<u32>().ok()
            })
        };
        let largest = |unit| all(unit).max().unwrap_or(0);
        Some(Self {
            registers: all("registers").max()?,
            spill_stores: all("bytes spill stores").reduce(u32::saturating_add)?,
            spill_loads: all("bytes spill loads").reduce(u32::saturating_add)?,
            stack_bytes: largest("bytes stack frame"),
            shared_bytes: largest("bytes smem"),
            barriers: largest("barriers"),
        })
    }
}

/// A kernel in the machine code of one architecture.
pub struct Assembly<'a> {
    /// What it was assembled for.
    pub architecture: Architecture,
    /// What it takes there. Shared memory that a launch adds is not counted.
    pub resources: Resources,
    kernel: Kernel<'a>,
    folder: TempDir,
}

impl<'a> Assembly<'a> {
    pub(super) fn new(kernel: Kernel<'a>, architecture: Architecture) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::Scratch)?;
        fs::write(folder.path().join("kernel.ptx"), kernel.ptx()).map_err(Error::Scratch)?;
        let target = format!("-arch={architecture}");
        let arguments = ["--compile-only", &target, "-v", "-lineinfo", "kernel.ptx", "-o", "kernel.cubin"];
        let report = match Tool::Ptxas.run(folder.path(), &arguments[1..]) {
            // A kernel that calls into another module, as one that launches kernels does, is linked later.
            Err(Error::Tool { message, .. }) if message.contains("Unresolved extern") => {
                Tool::Ptxas.run(folder.path(), &arguments)?
            }
            report => report?,
        };
        let resources = Resources::parse(&report, kernel.name()).ok_or_else(|| Error::Tool {
            tool: Tool::Ptxas,
            message: format!("its report does not give the registers and spills:\n{}", report.trim_end()),
        })?;
        Ok(Self { architecture, resources, kernel, folder })
    }

    /// The machine code, from `nvdisasm`.
    pub fn sass(&self) -> Result<String> {
        Tool::Nvdisasm.run(self.folder.path(), &["--print-code", "kernel.cubin"])
    }

    /// The machine code, with each source line as a comment above the instructions that came from it.
    pub fn sass_with_source(&self) -> Result<String> {
        let listing = Tool::Nvdisasm.run(self.folder.path(), &["--print-code", "--print-line-info", "kernel.cubin"])?;
        Ok(self.kernel.unit.interleave(&listing, |line| {
            let (file, rest) = line.trim_start().strip_prefix("//## File \"")?.split_once("\", line ")?;
            Some((file, rest.split_whitespace().next()?.parse().ok()?))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_read_with_the_spills_of_called_functions() {
        let report = "ptxas info    : Function properties for k\r\n    16 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads\r\n\
                      ptxas info    : Used 15 registers, used 1 barriers, 512 bytes smem, 360 bytes cmem[0]\r\n\
                      ptxas info    : Function properties for f\r\n    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\r\n";
        let expected = Resources {
            registers: 15,
            spill_stores: 12,
            spill_loads: 16,
            stack_bytes: 16,
            shared_bytes: 512,
            barriers: 1,
        };
        assert_eq!(Resources::parse(report, "k"), Some(expected));
        let family =
            format!("Compiling entry function 'kid'\nUsed 99 registers\nCompiling entry function 'k'\n{report}");
        assert_eq!(Resources::parse(&family, "k"), Some(expected));
        assert_eq!(Resources::parse("something else", "k"), None);
    }
}
