//! What a view allows, and where its memory lies.

use sealed::Sealed;

/// Unsafe code trusts these traits, so no other crate may implement them.
mod sealed {
    pub trait Sealed {}
}

/// Global memory that the kernel only reads.
#[derive(Clone, Copy)]
pub enum ReadOnly {}
/// Global memory that the kernel may write.
#[derive(Clone, Copy)]
pub enum ReadWrite {}
/// The block's shared memory.
#[derive(Clone, Copy)]
pub enum BlockShared {}

impl Sealed for ReadOnly {}
impl Sealed for ReadWrite {}
impl Sealed for BlockShared {}

/// Any kind of view. There are no others:
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy)]
/// struct Mine;
/// impl gpu_std::access::Access for Mine {}
/// ```
pub trait Access: Copy + 'static + Sealed {
    /// Whether the memory is shared, not global.
    const SHARED: bool = false;
}
impl Access for ReadOnly {}
impl Access for ReadWrite {}
impl Access for BlockShared {
    const SHARED: bool = true;
}

/// The kinds of view that can be stored through.
pub trait Writable: Access {}
impl Writable for ReadWrite {}
impl Writable for BlockShared {}

/// The kinds of view that the host can pass to a kernel.
pub trait Global: Access {}
impl Global for ReadOnly {}
impl Global for ReadWrite {}
