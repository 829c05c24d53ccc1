//! Values that people pick by name, on the command line, in the playground and in files.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use warplab_exercises::Variant;

/// Like clap's `ValueEnum`, which this crate may not implement for the library's enums.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Every value, with its name and help.
    fn all() -> Vec<(Self, PossibleValue)>;

    /// Whether this is a kernel that the CPU has, besides the default one.
    fn is_also_on_cpu(self) -> bool {
        false
    }

    fn name(self) -> String {
        let found = Self::all().into_iter().find(|(value, _)| *value == self);
        found.map(|(_, listed)| listed.get_name().to_owned()).unwrap_or_default()
    }

    /// The value of that name or alias, in any letter case.
    fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find_map(|(value, listed)| listed.matches(name, true).then_some(value))
    }

    fn parser() -> impl TypedValueParser<Value = Self> {
        let names = PossibleValuesParser::new(Self::all().into_iter().map(|(_, listed)| listed));
        names.try_map(|name| Self::named(&name).ok_or("there is no such choice"))
    }
}

/// Implements [`Choice`], from a table of names and help, or for an enum that derives `ValueEnum`.
macro_rules! choices {
    ($type:ty { $($value:ident => $name:literal $(| $alias:literal)*, $help:literal;)* } $(also on the CPU: $on_cpu:ident)?) => {
        impl $crate::cli::choice::Choice for $type {
            fn all() -> Vec<(Self, clap::builder::PossibleValue)> {
                vec![$((Self::$value, clap::builder::PossibleValue::new($name)$(.alias($alias))*.help($help))),*]
            }

            $(fn is_also_on_cpu(self) -> bool {
                self == Self::$on_cpu
            })?
        }
    };
    ($type:ty) => {
        impl $crate::cli::choice::Choice for $type {
            fn all() -> Vec<(Self, clap::builder::PossibleValue)> {
                let values = <Self as clap::ValueEnum>::value_variants().iter();
                values.filter_map(|value| Some((*value, clap::ValueEnum::to_possible_value(value)?))).collect()
            }
        }
    };
}
pub(crate) use choices;

choices!(Variant {
    Tuned => "tuned", "The fastest that we have";
    Textbook => "textbook", "As a course teaches it";
});
