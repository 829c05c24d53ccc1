//! `warplab course`: tasks whose kernels a student writes, and their marking. A task is [`crate::run`] with a reference
//! and a budget.
//!
//! ```text
//! a task's file ─ screen ─ compiler ─→ PTX ─┐
//!                                           ├─ exam: right, safe, efficient ─→ a verdict
//! task.toml ─ data ─ reference ─────────────┘
//! ```
//!
//! A task's file is untrusted, both while it is compiled and while it runs. A task's own definition is trusted.

mod budget;
mod catalog;
pub(crate) mod command;
mod compare;
mod compiler;
mod data;
mod exam;
mod folder;
mod launch;
mod marking;
mod reference;
mod screen;
mod show;
mod student;
mod task;
mod timing;
mod verdict;
mod watch;
