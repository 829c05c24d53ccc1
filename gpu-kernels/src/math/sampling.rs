//! Where in a pixel its samples lie.

/// How far sample `index` of `samples` lies from its pixel's centre, right and down, each within ±½.
///
/// The samples are evenly spaced across, and follow the golden ratio down, so any number covers the pixel well. They
/// are symmetric about the centre, which is where a single sample lies.
#[inline(always)]
pub fn sample_offset(index: u32, samples: u32) -> [f32; 2] {
    /// Half the golden ratio's fractional part, in units of 2⁻³².
    const HALF_GOLDEN: i32 = 0x4F1B_BCDD;
    let twice_from_middle = (2 * index + 1) as i32 - samples as i32;
    let down = twice_from_middle.wrapping_mul(HALF_GOLDEN) as f32 / (1u64 << 32) as f32;
    [twice_from_middle as f32 / (2 * samples) as f32, down]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_are_balanced_and_reach_every_quarter_of_the_pixel() {
        assert_eq!(sample_offset(0, 1), [0.0, 0.0]);
        for samples in [4, 9, 16, 100] {
            let mut quarters = [0; 4];
            for index in 0..samples {
                let ([x, y], opposite) = (sample_offset(index, samples), sample_offset(samples - 1 - index, samples));
                assert!(x.abs() < 0.5 && y.abs() <= 0.5);
                assert_eq!([-x, -y], opposite);
                quarters[usize::from(x > 0.0) + 2 * usize::from(y > 0.0)] += 1;
            }
            assert!(quarters.iter().all(|&count| count >= samples / 5), "{samples}: {quarters:?}");
        }
    }
}
