//! The numbers and vectors of a scene file, each with its range. Positions stay in f64.

use std::ops::RangeInclusive;

use serde::Deserialize;
use warplab_exercises::raytrace::{MAX_MAGNITUDE, Vec3, Wide};

/// The tracer's limit, with room for the digits that f32 rounds away.
const MAX_NUMBER: f64 = MAX_MAGNITUDE as f64 * (1.0 + 1e-8);
pub const ANY: RangeInclusive<f64> = -MAX_NUMBER..=MAX_NUMBER;

/// Declares a type that serde reads as `$raw`, and that `$check` then converts or refuses.
macro_rules! checked {
    ($name:ident($value:ty), $raw:ty, $check:expr) => {
        #[derive(Clone, Copy, Default)]
        pub struct $name(pub $value);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let check: fn($raw) -> Result<$value, String> = $check;
                check(<$raw>::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
            }
        }
    };
}

checked!(Number(f64), f64, |number| within(number, ANY));
checked!(Amount(f32), f64, |number| Ok(within(number, 0.0..=MAX_NUMBER)? as f32));
checked!(Fraction(f32), f64, |number| Ok(within(number, 0.0..=1.0)? as f32));
checked!(Radius(f64), Number, |Number(radius)| {
    if radius as f32 > 0.0 { Ok(radius) } else { Err("a radius must be more than 0".into()) }
});
checked!(Point(Wide), Vec<Element<Number>>, |list| Ok(Wide(three(list)?.map(|Element(part)| part.0))));
checked!(Color(Vec3), Vec<Element<Amount>>, |list| Ok(three(list)?.map(|Element(part)| part.0).into()));
checked!(Direction(Wide), Point, |Point(vector)| {
    if vector.narrow() == Vec3::ZERO {
        return Err("this direction has no length; give one such as [0, 1, 0]".into());
    }
    Ok(vector)
});
checked!(Scale([f64; 3]), Factors, |factors| {
    let factors = match factors {
        Factors::Same(factor) => [factor; 3],
        Factors::Each(list) => three(list)?,
    };
    for factor in factors {
        if within(factor, ANY)? == 0.0 {
            return Err("a scale of 0 leaves nothing to see".into());
        }
    }
    Ok(factors)
});

/// Around a number in a list, this gives an error the number's line, and not the list's first.
#[derive(Deserialize)]
struct Element<T>(T);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a scale must be one number or three")]
enum Factors {
    Same(f64),
    Each(Vec<f64>),
}

fn within(number: f64, range: RangeInclusive<f64>) -> Result<f64, String> {
    if range.contains(&number) {
        return Ok(number);
    }
    let [low, high] =
        [range.start(), range.end()].map(|end| if end.abs() < 1e3 { end.to_string() } else { format!("{end:.0e}") });
    Err(format!("{number:?} is out of range; use a finite number in [{low}, {high}]"))
}

/// Read straight into an array, a fourth number would be dropped in silence.
fn three<T>(list: Vec<T>) -> Result<[T; 3], String> {
    list.try_into().map_err(|list: Vec<T>| format!("this list needs 3 numbers, but has {}", list.len()))
}
