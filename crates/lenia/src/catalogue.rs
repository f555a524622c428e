//! Bert Chan's creature files.

use std::prelude::rust_2024::*;
use std::{format, vec};

use serde_json::Value;

use crate::{Creature, Error, chan};

/// The most candidates that an error lists.
const MOST_LISTED: usize = 20;

/// The creatures in one of Chan's files: `animals.json` and its 2018 and 3D relatives, a saved
/// creature, a record of his tutorials, or a `found/` file, which has no brackets round its list.
///
/// ```
/// use rotifer_lenia::{Catalogue, Preset};
///
/// let text = Preset::Orbium.creature().to_chan("Orbium")?;
/// let creature = Catalogue::parse(&text)?.pick(Some("orbium"))?.creature()?;
/// let world = creature.world(&creature.default_size())?;
/// assert_eq!(world.size(), [128, 128]);
/// # Ok::<(), rotifer_lenia::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Catalogue(Vec<Entry>);

/// One creature of a [`Catalogue`]. Neither its code nor its name need be unique.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its zero-based position in the file, counting headings and comments.
    pub position: usize,
    /// Its short code, such as `O2u`.
    pub code: String,
    /// Its Latin name.
    pub name: String,
    /// Its Chinese name.
    pub chinese_name: String,
    /// Decoded only on demand, so that one broken entry does not hide the rest.
    record: Value,
}

impl Catalogue {
    /// Reads a file's text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}').trim_end();
        let list = match text.trim_start().starts_with('[') {
            true => text.to_owned(),
            false => {
                format!("[{}]", text.trim_end_matches(|c: char| c == ',' || c.is_whitespace()))
            }
        };
        let items: Vec<Value> = serde_json::from_str(&list)
            .map_err(|error| Error::Catalogue(format!("not a Lenia catalogue: {error}")))?;
        let entry = |(position, record): (usize, Value)| {
            // Headings and comments have neither.
            record.get("params").or(record.get("cells"))?;
            let text = |key| record[key].as_str().unwrap_or_default().trim().to_owned();
            let [code, name, chinese_name] = ["code", "name", "cname"].map(text);
            Some(Entry { position, code, name, chinese_name, record })
        };
        let entries: Vec<_> = items.into_iter().enumerate().filter_map(entry).collect();
        if entries.is_empty() {
            return Err(Error::Catalogue("no creatures: nothing has `params` and `cells`".into()));
        }
        Ok(Self(entries))
    }

    /// The creatures, in the file's order.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The one creature that `which` names: by position, by code or name, by Chan's `code:n` for
    /// the n-th with that code, or by part of a name. `None` is enough if there is only one.
    pub fn pick(&self, which: Option<&str>) -> Result<&Entry, Error> {
        let which = which.map(str::trim);
        let found = which.map_or_else(|| self.0.iter().collect(), |which| self.matches(which));
        let mut message = match (&found[..], which) {
            ([entry], _) => return Ok(entry),
            (_, None) => format!("there are {} creatures; pick one:", found.len()),
            ([], Some(which)) => format!("no creature has the position, code or name {which:?}"),
            (_, Some(which)) => {
                format!("{} creatures match {which:?}; pick one by its position:", found.len())
            }
        };
        for entry in found.iter().take(MOST_LISTED) {
            let (code, name) = (entry.code.escape_debug(), entry.name.escape_debug());
            message += &format!("\n  {:>4}  {code}  {name}", entry.position);
        }
        if found.len() > MOST_LISTED {
            message += &format!("\n  and {} more", found.len() - MOST_LISTED);
        }
        Err(Error::Pick(message))
    }

    /// The matches of the strictest kind that has any.
    fn matches(&self, which: &str) -> Vec<&Entry> {
        let all =
            |test: &dyn Fn(&Entry) -> bool| self.0.iter().filter(|e| test(e)).collect::<Vec<_>>();
        if let Ok(position) = which.parse::<usize>() {
            return all(&|entry| entry.position == position);
        }
        let numbered = which.rsplit_once(':').and_then(|(code, number)| {
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            Some(vec![*all(&|entry| entry.code == code).get(index)?])
        });
        let lower = which.to_lowercase();
        let kinds = [
            all(&|entry| entry.labels().contains(&which)),
            numbered.unwrap_or_default(),
            all(&|entry| entry.labels().iter().any(|label| label.to_lowercase() == lower)),
            all(&|entry| entry.name.to_lowercase().contains(&lower)),
        ];
        kinds.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }
}

impl Entry {
    fn labels(&self) -> [&str; 3] {
        [&self.code, &self.name, &self.chinese_name]
    }

    /// Its rules and cells, checked.
    pub fn creature(&self) -> Result<Creature, Error> {
        chan::read_creature(&self.record).map_err(|error| {
            Error::Catalogue(format!("creature {} ({:?}): {error}", self.position, self.name))
        })
    }
}

impl Creature {
    /// The creature as the JSON text that Chan's programs open, with cells rounded to 256 levels.
    /// Gaussian rings need the layout of his `LeniaF.py`. What neither layout can say, such as Flow
    /// Lenia, is an error.
    pub fn to_chan(&self, name: &str) -> Result<String, Error> {
        Ok(chan::write(self, name)?.to_string() + "\n")
    }
}
