//! A kernel with its arguments, ready to launch. This is what a `#[kernel]` function returns on the host.

use core::marker::PhantomData;
use std::rc::Rc;
use std::vec::Vec;

use gpu_sim::{Launch, calls};

use crate::nested::{Child, Refusal};
pub use crate::pass::Pass;
use crate::{KernelArg, Shape};

/// An argument as the kernel declares it.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub struct Declared {
    pub name: &'static str,
    pub full_type: &'static str,
    /// The size of an element, or of the data.
    pub bytes: usize,
}

/// The arguments of a call, as the parameters of a PTX entry.
#[derive(Default)]
pub struct Arguments {
    parameters: Vec<Vec<u8>>,
    owners: Vec<usize>,
    declared: Vec<Declared>,
    /// The addresses of the views that a kernel hands on.
    views: Vec<u64>,
}

impl Arguments {
    /// Adds one argument, and returns it as the kernel sees it.
    pub fn push<P: KernelArg>(&mut self, passed: impl Pass<P>) -> P {
        let argument = passed.argument();
        let (head, rest) = argument.split();
        // SAFETY: `KernelArg` promises that neither part has padding.
        let parts = unsafe { [bytes_of(&head), bytes_of(&rest)] };
        self.parameters.extend(parts.into_iter().filter(|bytes| !bytes.is_empty()).map(<[u8]>::to_vec));
        self.owners.extend(passed.owner());
        self.views.extend(passed.view_address().map(|address| address.0));
        argument
    }

    /// Notes an argument of type `Written` that travels as a `P`.
    #[doc(hidden)]
    pub fn declare<Written, P: KernelArg>(&mut self, name: &'static str) {
        self.declared.push(Declared { name, full_type: core::any::type_name::<Written>(), bytes: P::ELEMENT_BYTES });
    }

    /// The kernel's signature.
    #[doc(hidden)]
    pub fn declared(&self) -> &[Declared] {
        &self.declared
    }

    /// The bytes of each parameter.
    pub fn parameters(&self) -> &[Vec<u8>] {
        &self.parameters
    }

    /// The device of each buffer among the arguments.
    pub fn owners(&self) -> &[usize] {
        &self.owners
    }
}

/// # Safety
/// `T` must have no padding.
unsafe fn bytes_of<T>(value: &T) -> &[u8] {
    // SAFETY: with no padding, every byte of the value is initialised.
    unsafe { core::slice::from_raw_parts(core::ptr::from_ref(value).cast(), size_of::<T>()) }
}

/// A kernel and its arguments, which borrows its buffers until it is launched.
#[must_use = "a kernel runs only when its call is passed to `Device::launch` or `nested::launch`"]
pub struct Call<'buffers> {
    name: &'static str,
    max_threads: Option<u32>,
    arguments: Arguments,
    body: Rc<dyn Fn()>,
    buffers: PhantomData<&'buffers mut ()>,
}

impl Call<'_> {
    /// Used by `#[kernel]`.
    ///
    /// # Safety
    /// `arguments` must be those of the entry `name`, with buffers that outlive the call.
    #[doc(hidden)]
    pub unsafe fn new(
        name: &'static str,
        max_threads: Option<u32>,
        arguments: Arguments,
        body: impl Fn() + 'static,
    ) -> Self {
        Self { name, max_threads, arguments, body: Rc::new(body), buffers: PhantomData }
    }

    /// The name of the PTX entry.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The largest block that the kernel is compiled for, if it says.
    pub fn max_threads(&self) -> Option<u32> {
        self.max_threads
    }

    /// What a GPU is handed.
    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// Whether the simulator can run the kernel's Rust. It cannot follow a reference or a raw pointer.
    pub fn runs_on_simulator(&self) -> bool {
        !self.arguments.declared.iter().any(|argument| argument.full_type.starts_with(['&', '*']))
    }

    /// What each thread of the simulator runs. It panics unless the call [runs there](Self::runs_on_simulator).
    pub fn body(&self) -> Rc<dyn Fn()> {
        Rc::clone(&self.body)
    }
}

impl Child for Call<'_> {
    #[track_caller]
    fn queue(self, Shape { grid, block, shared_bytes }: Shape, tail: bool) -> u32 {
        let Self { name: kernel, max_threads, arguments: Arguments { views, .. }, body, .. } = self;
        let launch = Launch { kernel, grid, block, shared_bytes, part_of: None };
        match calls::launch(calls::Child { launch, max_threads, tail, views, body }) {
            Ok(()) => 0,
            Err(calls::Refusal::TooDeep) => Refusal::TOO_DEEP.code(),
            Err(calls::Refusal::TooManyPending) => Refusal::TOO_MANY_PENDING.code(),
        }
    }
}
