//! The model and the steps for one image: what the options give, and the rest from the image itself.

use warplab_exercises::diffuse::{EPSILONS, Model, Schedule, Survey};
use warplab_exercises::{Error, Result};

use super::parameters::{DEFAULT_EPSILON, DEFAULT_STEPS, Parameters};
use crate::files::image::Working;

pub struct Settings {
    /// ε and the longest stable step, in the units of the options.
    pub epsilon: f64,
    pub stable_tau: f64,
    /// The rest is in the units of [`Working::pixels`]. `tau` is the length of a plain step.
    pub model: Model,
    pub tau: f64,
    pub schedule: Schedule,
}

impl Settings {
    /// The σ of the Gaussian that blurs flat regions as much.
    pub fn sigma(&self) -> f64 {
        (2.0 * self.schedule.total_time() * self.model.at_zero()).sqrt()
    }
}

impl Parameters {
    /// Whether ε is left to the image.
    pub fn follows_image(&self) -> bool {
        self.epsilon.is_none() && !self.diffusivity().is_linear()
    }

    /// Whether the steps are too.
    pub fn is_automatic(&self) -> bool {
        self.follows_image() && self.steps.is_none() && self.tau.is_none() && self.time.is_none()
    }

    /// What [`settings`](Self::settings) needs to know of `image`, if anything.
    pub fn survey(&self, image: &Working) -> Option<Survey> {
        (self.is_automatic() || (self.follows_image() && !image.is_shallow())).then(|| image.survey())
    }

    /// The settings for an image with this [`survey`](Self::survey) and [`Working::scale`].
    pub fn settings(&self, survey: Option<Survey>, scale: f64) -> Result<Settings> {
        let diffusivity = self.diffusivity();
        let (epsilon, steps) = match survey {
            Some(survey) if self.is_automatic() => survey.denoising(diffusivity, self.strength.unwrap_or(1.0)),
            Some(survey) => (survey.epsilon(diffusivity), DEFAULT_STEPS),
            None => (self.epsilon.unwrap_or(DEFAULT_EPSILON), DEFAULT_STEPS),
        };
        if survey.is_some() && !epsilon.is_normal() {
            let advice = "rescale them, or use --diffusivity huber";
            return Err(Error::Parameter(format!(
                "the image's values are too small or too large for an epsilon; {advice}"
            )));
        }
        // An ε that is out of range only because of the image lies so far from its gradients that the nearest one in
        // range does the same.
        let scaled = epsilon / scale.powi(diffusivity.epsilon_power());
        let is_valid = survey.is_some() || EPSILONS.contains(&epsilon) || EPSILONS.contains(&scaled);
        let nearest = scaled.clamp(*EPSILONS.start(), *EPSILONS.end());
        let model = Model::new(diffusivity, if is_valid { nearest } else { epsilon })?;

        let time_unit = (epsilon / model.epsilon()).powi(diffusivity.tau_power());
        let tau = self.tau.map_or(model.default_tau(), |tau| tau / time_unit);
        let schedule = match self.time {
            Some(time) => Schedule::time(time / time_unit, &model)?,
            None => Schedule::steps(self.steps.unwrap_or(steps), tau)?,
        };
        Ok(Settings { epsilon, stable_tau: 0.25 * epsilon.powi(diffusivity.tau_power()), model, tau, schedule })
    }
}
