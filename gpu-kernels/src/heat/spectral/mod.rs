//! The result of N steps without taking them. `docs/heat.md` has the maths.
//!
//! N steps are a polynomial in the neighbours' mean. [`series`] sums its Chebyshev series. [`modes`] multiplies each
//! of the grid's sine modes by its value, and gets to the modes and back by [`fold`] and [`product`].

mod double_double;
pub mod fold;
pub mod modes;
pub mod product;
pub mod series;
