//! The simulator's profile as a table.

use crate::device::Profile;

pub fn table(profile: &Profile) -> String {
    format!("{profile:#?}")
}
