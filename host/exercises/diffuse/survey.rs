//! An image's noise and range, and the diffusion that suits them.
//!
//! Both are measured on a grid of small patches, so a large image takes no longer than a small one. The host does it,
//! which is why every device gets the same choice.

use super::Diffusivity;

/// The side of a patch, and the most patches over all channels.
const PATCH: usize = 18;
const PATCHES: usize = 3 * 24 * 24;
/// Fewer differences than this say nothing of the noise.
const FEWEST_DIFFERENCES: usize = 16;
/// Nor do fewer patches of a foreground.
const FEWEST_PATCHES: usize = 4;
/// The share of the range, from its low end, that counts as dark.
const DARK: f64 = 0.1;
/// The share of the samples at each end that the robust range leaves out.
const OUTLIERS: f64 = 0.001;
/// A channel whose range is this many times its noise holds a picture, and no more than noise otherwise.
const PICTURE: f64 = 10.0;
/// A picture's edges no longer stop the diffusion where the noise of all channels is this many times its own.
const DROWNED: f64 = 3.0;
/// Of pure noise, the patch at the lower quartile measures this share.
const QUARTILE_BIAS: f64 = 0.93;

/// What is known of an image, in the units of its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// The noise's standard deviation σ, as a root mean square over the channels. They share one strength, so it is less
    /// where the noise of one would have the picture in another blurred away.
    pub noise: f64,
    /// The width of the widest channel's values, without its outliers. It is positive.
    pub range: f64,
    /// How many channels were measured.
    pub channels: usize,
    /// Whether each channel has but one value. The range is then 1.
    pub is_blank: bool,
}

impl Survey {
    /// Measures an image of this width, height and number of channels. `sample` takes a pixel's index and a channel,
    /// and gives NaN for a hole.
    pub fn of([width, height, channels]: [usize; 3], sample: impl Fn(usize, usize) -> f64) -> Self {
        let most = (PATCHES / channels.max(3)).isqrt().max(2);
        let [across, down] = [width, height].map(|side| side.min(PATCH));
        // A long, thin image has its patches along its length.
        let columns = starts(width, most * most / starts(height, most).len());
        let rows = starts(height, most * most / columns.len());
        let (mut noise, mut range, mut quietest) = (0.0, 0.0, f64::INFINITY);
        for channel in 0..channels {
            let cut = |left: usize, top: usize| {
                let places = (top..top + down).flat_map(|y| y * width + left..y * width + left + across);
                Patch { width: across, samples: places.map(|at| sample(at, channel)).collect() }
            };
            let corners = rows.iter().flat_map(|&top| columns.iter().map(move |&left| (left, top)));
            let patches: Vec<_> = corners.map(|(left, top)| cut(left, top)).collect();
            let (low, high) = robust_range(&patches);
            let own = channel_noise(&patches, low, high).max(foreground_noise(&patches, low, high));
            if own > 0.0 && high - low > PICTURE * own {
                quietest = quietest.min(own);
            }
            noise = own.hypot(noise);
            range = (high - low).max(range);
        }
        // An image that is flat but for a few samples has only those to go by.
        for channel in 0..if range == 0.0 { channels } else { 0 } {
            let values = (0..width * height).map(|at| sample(at, channel));
            let (low, high) = values.fold((f64::NAN, f64::NAN), |(low, high), it| (it.min(low), it.max(high)));
            range = (high - low).max(range);
        }
        let (noise, is_blank) = (noise / (channels as f64).sqrt(), range == 0.0);
        let noise = if noise > DROWNED * quietest { quietest } else { noise };
        Self { noise, range: if is_blank { 1.0 } else { range }, channels, is_blank }
    }

    /// The survey of the same image with its samples multiplied by `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        Self { noise: self.noise * factor, range: self.range * factor, ..self }
    }

    /// The ε that is to this image's range what 0.01 is to a range of 1.
    pub fn epsilon(&self, diffusivity: Diffusivity) -> f64 {
        four_digits(0.01 * self.range.powi(diffusivity.epsilon_power()))
    }

    /// The ε, and the number of steps of the default length, that remove `strength` times this image's noise.
    pub fn denoising(&self, diffusivity: Diffusivity, strength: f64) -> (f64, u64) {
        let noise = strength * self.noise;
        // Noise that f32 cannot tell from the range is only rounding.
        if noise <= self.range * f64::from(f32::EPSILON) {
            return (self.epsilon(diffusivity), 0);
        }
        // The gradient's norm runs over all channels.
        let gradient = noise * (self.channels as f64).sqrt();
        // These gave the least error on photos with Gaussian noise. Heavy noise hides more, so it gains from more steps.
        let steps = (10.0 + 70.0 * noise / self.range).min(20.0);
        let (epsilon, steps) = match diffusivity {
            Diffusivity::Exp => ((2.5 * gradient).powi(2), 0.3 * steps),
            Diffusivity::PeronaMalik => (1.5 * gradient, 0.3 * steps),
            Diffusivity::Huber | Diffusivity::Linear | Diffusivity::One => (0.2 * gradient, steps),
        };
        (four_digits(epsilon), steps.round() as u64)
    }
}

/// A number that is short enough to type again.
fn four_digits(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// Where up to `most` patches start along a side. They are spread evenly, and overlap by no more than half.
fn starts(side: usize, most: usize) -> Vec<usize> {
    let room = side.saturating_sub(PATCH);
    let count = (1 + room / (PATCH / 2)).min(most);
    (0..count).map(|patch| patch * room / (count - 1).max(1)).collect()
}

/// The least and the greatest value but for the outliers, which are at least one sample at each end of a dozen.
fn robust_range(patches: &[Patch]) -> (f64, f64) {
    // Overlapping patches see a sample up to four times, and all four must go.
    let (stride, repeats) = (if patches.len() > 64 { 7 } else { 1 }, patches.len().min(4));
    let samples = patches.iter().flat_map(|patch| &patch.samples).step_by(stride);
    let mut values: Vec<f64> = samples.copied().filter(|value| value.is_finite()).collect();
    let Some(last) = values.len().checked_sub(1) else { return (0.0, 0.0) };
    let outliers = ((OUTLIERS * values.len() as f64) as usize).max(repeats).min(values.len() / 12);
    (ranked(&mut values, outliers), ranked(&mut values, last - outliers))
}

fn ranked(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The σ of one channel, whose values are clipped, if at all, at `low` and `high`.
fn channel_noise(patches: &[Patch], low: f64, high: f64) -> f64 {
    // A flat border, or a region that is burnt out, says nothing of the noise elsewhere.
    let varied: Vec<_> = patches.iter().filter(|patch| !patch.is_flat()).collect();
    // Text, drawings and patterns are flat between their edges, or have very few values. Noise is neither.
    if 2 * varied.iter().filter(|patch| patch.is_partly_flat() || !patch.has_values(4)).count() > varied.len() {
        return 0.0;
    }
    let whole: Vec<_> =
        varied.iter().copied().filter(|patch| !patch.is_clipped(low, high) && !patch.is_rim()).collect();
    let patches = if 4 * whole.len() >= varied.len() { whole } else { varied };

    let [fine, middle, coarse] = [1, 2, 3].map(|spacing| quiet_roughness(&patches, spacing));
    // Among dense holes, hardly any square of nine samples is whole.
    let fine = fine.or_else(|| lower_quartile(patches.iter().filter_map(|patch| patch.roughness_among_holes())));
    // JPEG smooths noise, which then shows only at wider spacings.
    fine.unwrap_or(0.0).max(less_texture(middle, coarse))
}

/// The σ of what stands out from a dark background, or 0 if most of the channel is not dark.
///
/// A count of photons has more noise the greater it is, so in fluorescence the background tells little of the cells.
fn foreground_noise(patches: &[Patch], low: f64, high: f64) -> f64 {
    let dark = low + DARK * (high - low);
    let count = |is_counted: &dyn Fn(f64) -> bool| {
        patches.iter().flat_map(|patch| &patch.samples).filter(|&&value| is_counted(value)).count()
    };
    if count(&|value| value <= dark) <= count(&|value| value > dark) {
        return 0.0;
    }
    let masked = patches.iter().filter(|patch| patch.samples.iter().any(|&value| value > dark)).map(|patch| {
        let samples = patch.samples.iter().map(|&value| if value > dark { value } else { f64::NAN });
        Patch { width: patch.width, samples: samples.collect() }
    });
    let masked: Vec<_> = masked.filter(|patch| patch.roughness(2).is_some()).collect();
    let masked: Vec<_> = masked.iter().collect();
    if masked.len() < FEWEST_PATCHES || 2 * masked.iter().filter(|patch| patch.has_values(4)).count() < masked.len() {
        return 0.0;
    }
    less_texture(quiet_roughness(&masked, 1), quiet_roughness(&masked, 2))
}

/// Edges and texture only add to a patch's roughness, so the quieter patches are nearer the noise.
fn quiet_roughness(patches: &[&Patch], spacing: usize) -> Option<f64> {
    lower_quartile(patches.iter().filter_map(|patch| patch.roughness(spacing)))
}

fn lower_quartile(figures: impl Iterator<Item = f64>) -> Option<f64> {
    let mut figures: Vec<_> = figures.collect();
    let quartile = figures.len() / 4;
    (!figures.is_empty()).then(|| ranked(&mut figures, quartile) / QUARTILE_BIAS)
}

/// The noise in a roughness, given that at the next spacing too. Noise levels off, while texture keeps growing.
fn less_texture(roughness: Option<f64>, wider: Option<f64>) -> f64 {
    let Some((roughness, wider)) = roughness.zip(wider) else { return 0.0 };
    let texture = (wider * wider - roughness * roughness).max(0.0);
    (roughness * roughness - texture).max(0.0).sqrt()
}

/// A small rectangle of one channel.
struct Patch {
    width: usize,
    samples: Vec<f64>,
}

impl Patch {
    fn is_flat(&self) -> bool {
        let mut values = self.samples.iter().filter(|value| !value.is_nan());
        let first = values.next();
        values.all(|value| Some(value) == first)
    }

    /// Whether an eighth of the samples are the corner of a flat square of three by three.
    fn is_partly_flat(&self) -> bool {
        let is_flat = |at: usize| {
            (1..9).all(|other| self.samples.get(at + other / 3 * self.width + other % 3) == Some(&self.samples[at]))
        };
        8 * (0..self.samples.len()).filter(|&at| is_flat(at)).count() > self.samples.len()
    }

    /// Whether the patch straddles the rim of a flat region. One that is flat in places only because its noise is under a
    /// level has few different values.
    fn is_rim(&self) -> bool {
        self.is_partly_flat() && self.has_values(9)
    }

    /// Whether there are at least `count` different values.
    fn has_values(&self, count: usize) -> bool {
        let mut seen = Vec::with_capacity(count);
        self.samples.iter().filter(|value| !value.is_nan()).any(|value| {
            if !seen.contains(value) {
                seen.push(*value);
            }
            seen.len() == count
        })
    }

    fn is_clipped(&self, low: f64, high: f64) -> bool {
        8 * self.samples.iter().filter(|&&value| value <= low || value >= high).count() > self.samples.len()
    }

    /// The σ of the Gaussian noise that has this patch's mean second difference, between samples `spacing` apart.
    ///
    /// The difference is taken along the rows and then down the columns (Immerkær, 1996). That leaves nothing of a
    /// slope, or of an edge along either axis.
    fn roughness(&self, spacing: usize) -> Option<f64> {
        if self.width.min(self.samples.len() / self.width) <= 2 * spacing {
            return None;
        }
        let across: Vec<_> = self.samples.chunks(self.width).flat_map(|row| second_differences(row, spacing)).collect();
        deviation(second_differences(&across, spacing * (self.width - 2 * spacing)))
    }

    /// The same from differences along the rows alone, if the patch has holes.
    fn roughness_among_holes(&self) -> Option<f64> {
        let has_holes = self.width > 2 && self.samples.iter().any(|value| value.is_nan());
        has_holes.then(|| deviation(self.samples.chunks(self.width).flat_map(|row| second_differences(row, 1))))?
    }
}

/// The weights' squares add up to 1, so noise keeps its σ.
fn second_differences(line: &[f64], step: usize) -> impl Iterator<Item = f64> {
    let (triples, weight) = (line.iter().zip(&line[step..]).zip(&line[2 * step..]), 6_f64.sqrt().recip());
    triples.map(move |((before, here), after)| weight * ((before - here) + (after - here)))
}

/// The σ of the Gaussian noise that has the mean size of these differences, if enough of them are clear of holes.
fn deviation(differences: impl Iterator<Item = f64>) -> Option<f64> {
    let finite = differences.filter(|difference| difference.is_finite());
    let (count, sum) = finite.fold((0, 0.0), |(count, sum), difference| (count + 1, sum + difference.abs()));
    (count >= FEWEST_DIFFERENCES).then(|| sum / count as f64 * std::f64::consts::FRAC_PI_2.sqrt())
}
