//! What can be passed for a kernel's argument, by the host or by another kernel.

use bytemuck::Pod;

use crate::access::{Global, ReadOnly, ReadWrite};
use crate::sys::Address;
use crate::{GridView, View, VolumeView};

/// What can be passed where a kernel takes a `P`: plain data as it is, a borrowed buffer as a view of it, and in a
/// kernel a view of global memory.
///
/// # Safety
/// A view must stay valid for as long as `Self` is borrowed, on the device that `owner` names, and a writable one
/// needs an exclusive borrow.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{P}` here, and `{Self}` cannot be passed as that",
    note = "pass `&buffer` for a `Slice` or `Grid`, and `&mut buffer` for a `SliceMut` or `GridMut`",
    note = "a kernel can hand its child only global memory, not shared or local"
)]
pub unsafe trait Pass<P> {
    /// The kernel's argument.
    fn argument(&self) -> P;

    /// A number for the device whose memory the argument points to, if it points to any.
    fn owner(&self) -> Option<usize> {
        None
    }

    /// Where a view that one kernel hands to another starts, unless it is empty.
    #[doc(hidden)]
    fn view_address(&self) -> Option<Address> {
        None
    }
}

// SAFETY: plain data points to nothing.
unsafe impl<T: Pod> Pass<T> for T {
    #[inline(always)]
    fn argument(&self) -> T {
        *self
    }
}

macro_rules! pass_views {
    ($($view:ident: $from:ty as $to:ty $(where $any:ident)?, $extent:expr, $is_empty:expr;)*) => {$(
        // SAFETY: a kernel's view outlives its children, and allows all that the new one does. The owner is no
        // device, so the host cannot launch with it.
        unsafe impl<T: Pod $(, $any: Global)?> Pass<$view<T, $to>> for $view<T, $from> {
            #[inline(always)]
            fn argument(&self) -> $view<T, $to> {
                // SAFETY: it is the same memory.
                unsafe { $view::from_raw_parts(self.address, $extent(*self)) }
            }

            fn owner(&self) -> Option<usize> {
                Some(0)
            }

            fn view_address(&self) -> Option<Address> {
                (!$is_empty(*self)).then_some(self.address)
            }
        }
    )*};
}

pass_views! {
    View: A as ReadOnly where A, View::len, View::is_empty;
    View: ReadWrite as ReadWrite, View::len, View::is_empty;
    GridView: A as ReadOnly where A, extent, has_no_cell;
    GridView: ReadWrite as ReadWrite, extent, has_no_cell;
    VolumeView: A as ReadOnly where A, VolumeView::size, has_no_voxel;
    VolumeView: ReadWrite as ReadWrite, VolumeView::size, has_no_voxel;
}

#[inline(always)]
fn extent<T: Pod, A: Global>(grid: GridView<T, A>) -> [u32; 3] {
    [grid.width(), grid.height(), grid.pitch()]
}

fn has_no_voxel<T: Pod, A: Global>(volume: VolumeView<T, A>) -> bool {
    volume.size().contains(&0)
}

fn has_no_cell<T: Pod, A: Global>(grid: GridView<T, A>) -> bool {
    extent(grid).contains(&0)
}
