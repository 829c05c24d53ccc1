//! Sizes the launch of a kernel whose warps each walk down a strip of a grid.

use warplab_device::Device;

/// How many rows each warp should store, of a grid that is `strips` wide and `height` tall.
///
/// A multiprocessor holds `warps` at once, and each also reads `halo` rows above its strip and as many below. Tall
/// strips waste less on the halo, but the device should be full, and its last *wave* of resident warps no emptier than
/// the others (the tail effect).
pub fn rows_per_strip(device: &Device, [strips, height]: [u32; 2], warps: u32, halo: u32) -> u32 {
    // This keeps a launch short on the tallest grids.
    const MAX_ROWS: u32 = 1 << 14;
    const MAX_WAVES: u64 = 16;

    // The simulator runs one warp at a time, so it gains nothing from more.
    let at_once = device.info().hardware.map_or(2, |_| u64::from(device.info().multiprocessors * warps));
    let rows_for = |waves: u64| {
        let bands = (waves * at_once / u64::from(strips)).clamp(1, height.into());
        height.div_ceil(bands as u32).min(MAX_ROWS)
    };
    let duration = |rows: &u32| {
        let waves = (u64::from(strips) * u64::from(height.div_ceil(*rows))).div_ceil(at_once);
        waves * u64::from(rows + 2 * halo)
    };
    (1..=MAX_WAVES).map(rows_for).min_by_key(duration).unwrap_or(height)
}
