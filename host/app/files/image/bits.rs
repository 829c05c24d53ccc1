//! Samples narrower than a byte, first sample in the highest bits, with each row starting a new byte.

/// The width of a sample whose white is `maxval`, if that is 1, 2 or 4 bits.
pub fn depth(maxval: u16) -> Option<usize> {
    matches!(maxval, 1 | 3 | 15).then(|| maxval.count_ones() as usize)
}

/// Packs rows of `row` samples.
pub fn pack(samples: &[u8], row: usize, bits: usize) -> Vec<u8> {
    let byte =
        |group: &[u8]| group.iter().zip(1..).fold(0, |byte, (&sample, place)| byte | sample << (8 - bits * place));
    samples.chunks(row).flat_map(|row| row.chunks(8 / bits).map(byte)).collect()
}

/// Fills `samples`, in rows of `row`.
pub fn unpack(bytes: &[u8], samples: &mut [u8], row: usize, bits: usize) {
    for (samples, bytes) in samples.chunks_mut(row).zip(bytes.chunks((row * bits).div_ceil(8))) {
        for (x, sample) in samples.iter_mut().enumerate() {
            *sample = bytes[x * bits / 8] << (x * bits % 8) >> (8 - bits);
        }
    }
}
