//! What an engine did for a picture.

use std::ops::AddAssign;
use std::time::Duration;

use warplab_exercises::{Engine, Result};

#[derive(Clone, Default)]
pub struct Work {
    pub time: Duration,
    /// Those that the device launched, each once, in the order of their first launches.
    pub kernels: Vec<&'static str>,
}

impl Work {
    /// Runs `work`, and notes its time and its kernels.
    pub fn measure<R>(engine: &Engine, work: impl FnOnce() -> Result<R>) -> Result<(R, Self)> {
        Self::untimed(engine);
        let (result, time) = engine.time(work)?;
        Ok((result, Self { time, ..Self::untimed(engine) }))
    }

    /// What was launched since the last measurement.
    pub fn untimed(engine: &Engine) -> Self {
        Self { time: Duration::ZERO, kernels: engine.device().map(|device| device.take_launched()).unwrap_or_default() }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, Self { time, mut kernels }: Self) {
        kernels.retain(|kernel| !self.kernels.contains(kernel));
        self.kernels.append(&mut kernels);
        self.time += time;
    }
}
