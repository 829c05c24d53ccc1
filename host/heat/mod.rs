//! Heat diffusion on a grid whose surroundings stay at 0.

mod initial;

pub use initial::{Initial, MAX_SIDE, Spot};
