//! Species that a table gives by name.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// What spreadsheets, pandas and R write for a missing value, in lower case.
const MISSING_VALUES: [&str; 7] = ["", "n/a", "#n/a", "na", "<na>", "null", "none"];

/// Assigns indices to species names in order of first appearance, ignoring letter case, Unicode
/// normalisation and a final period.
#[derive(Default)]
pub(super) struct SpeciesNames {
    indices: HashMap<String, u8>,
    has_numbers: bool,
}

impl SpeciesNames {
    /// Returns the index of the name in `cell`, or `None` if the cell holds a number or no value.
    pub(super) fn resolve_name(
        &mut self,
        cell: &str,
        is_number: bool,
    ) -> Result<Option<u8>, &'static str> {
        if is_number {
            self.has_numbers = true;
            return match self.indices.is_empty() {
                true => Ok(None),
                false => Err("is a number, but earlier rows give species by name"),
            };
        }
        let is_padding = |c: char| c.is_whitespace() || c.is_control() || c == '.';
        let name = cell.trim_matches(is_padding).nfkc().collect::<String>().to_lowercase();
        // `Na` is sodium.
        let is_missing = MISSING_VALUES.contains(&name.as_str()) && cell.trim() != "Na";
        if self.has_numbers || is_missing {
            return Ok(None);
        }
        if let Some(&index) = self.indices.get(&name) {
            return Ok(Some(index));
        }
        let index = u8::try_from(self.indices.len()).or(Err("exceeds the limit of 256 species"))?;
        self.indices.insert(name, index);
        Ok(Some(index))
    }
}
