//! Parsers for the values of options that several commands take.

/// Parses `WIDTHxHEIGHT`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected WIDTHxHEIGHT such as 1280x720, each from 1 to {}", u32::MAX))
}

/// Splits `text` at its commas into exactly `N` trimmed parts.
pub fn parts<const N: usize>(text: &str) -> Result<[&str; N], String> {
    let parts: Vec<_> = text.split(',').map(str::trim).collect();
    parts.try_into().map_err(|parts: Vec<_>| format!("expected {N} numbers between commas, but found {}", parts.len()))
}

/// Parses `N` finite numbers between commas.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let mut numbers = [0.0; N];
    for (number, part) in numbers.iter_mut().zip(parts::<N>(text)?) {
        let finite = part.parse().ok().filter(|number: &f64| number.is_finite());
        *number = finite.ok_or_else(|| format!("{part:?} is not a finite number"))?;
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_two_positive_whole_numbers() {
        for text in ["640x480", "640X480", "640 × 480"] {
            assert_eq!(size(text), Ok([640, 480]));
        }
        for text in ["640", "0x480", "640x-1", "1.5x2", "1x2x3", "4294967296x1", ""] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_list_has_exactly_its_count_of_finite_numbers() {
        assert_eq!(numbers("-0.5, 0,1e3"), Ok([-0.5, 0.0, 1000.0]));
        assert_eq!(numbers::<3>("1,2").unwrap_err(), "expected 3 numbers between commas, but found 2");
        assert_eq!(numbers::<2>("1,nan").unwrap_err(), "\"nan\" is not a finite number");
    }
}
