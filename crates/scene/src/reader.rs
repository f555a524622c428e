//! Reads typed values as people write them: `100` or `100.0`, `"Wrap"` or `"wrap"`. Errors name the key.

use std::sync::LazyLock;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use toml::{Table, Value};

use crate::Error;
use crate::key::canonical;

pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    T::deserialize(Reader(value))
}

/// Reads the entry `name` of a table, if it is there.
pub(crate) fn entry<T: DeserializeOwned>(table: &Value, name: &str) -> Result<Option<T>, Error> {
    table.get(name).map(read).transpose().map_err(|error| error.within(name))
}

/// The table `name` of a scene, which is empty if it is not there.
pub(crate) fn section<'a>(root: &'a Value, name: &str) -> Result<&'a Value, Error> {
    static EMPTY: LazyLock<Value> = LazyLock::new(|| Table::new().into());
    match root.get(name) {
        Some(other) if !other.is_table() => Err(mismatch(other, "a table").within(name)),
        table => Ok(table.unwrap_or(&EMPTY)),
    }
}

/// Likewise the array `name`.
pub(crate) fn items<'a>(root: &'a Value, name: &str) -> Result<&'a [Value], Error> {
    match root.get(name) {
        Some(Value::Array(items)) => Ok(items),
        Some(other) => Err(mismatch(other, "an array").within(name)),
        None => Ok(&[]),
    }
}

pub(crate) fn check_keys(table: &Value, known: &[&str]) -> Result<(), Error> {
    let mut names = table.as_table().into_iter().flat_map(Table::keys);
    let unknown = names.find(|name| !known.iter().any(|known| canonical(known) == **name));
    unknown.map_or(Ok(()), |name| Err(Error::unknown_key(name, known)))
}

pub(crate) fn insert(table: &mut Value, name: &str, value: impl Into<Value>) {
    table.as_table_mut().and_then(|table| table.insert(name.into(), value.into()));
}

pub(crate) fn remove(table: &mut Value, name: &str) -> Option<Value> {
    table.as_table_mut()?.remove(name)
}

fn mismatch(found: &Value, wanted: &str) -> Error {
    let found = match found {
        Value::Array(items) => format!("an array of {}", items.len()),
        Value::Table(_) => "a table".into(),
        other => other.to_string().chars().take(60).collect(),
    };
    Error::new(format_args!("must be {wanted}, but is {found}"))
}

struct Reader<'de>(&'de Value);

impl Reader<'_> {
    fn whole(&self, most: u64) -> Result<u64, Error> {
        let whole = match *self.0 {
            Value::Integer(whole) => whole.try_into().ok(),
            Value::Float(x) => (x.fract() == 0.0 && (0.0..9e15).contains(&x)).then_some(x as u64),
            Value::String(ref digits) => digits.trim().parse().ok(),
            _ => None,
        };
        let bound = if most == u64::MAX { "up".into() } else { format!("to {most}") };
        let refuse = || mismatch(self.0, &format!("a whole number from 0 {bound}"));
        whole.filter(|&whole| whole <= most).ok_or_else(refuse)
    }
}

macro_rules! whole_numbers {
    ($($method:ident: $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_u64(self.whole(<$type>::MAX.into())?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Integer(whole) => visitor.visit_i64(*whole),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Boolean(value) => visitor.visit_bool(*value),
            Value::Datetime(date) => visitor.visit_string(date.to_string()),
            Value::Array(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Value::Table(table) => visitor.visit_map(Entries { rest: table.iter(), next: None }),
        }
    }

    whole_numbers! { deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64, }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let number = match self.0 {
            Value::Integer(whole) => Some(*whole as f64),
            Value::String(digits) => digits.trim().parse().ok(),
            other => other.as_float(),
        };
        visitor.visit_f64(number.ok_or_else(|| mismatch(self.0, "a number"))?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let word = self.0.as_str().map_or_else(|| self.0.to_string(), canonical);
        match word.as_str() {
            "true" | "on" => visitor.visit_bool(true),
            "false" | "off" => visitor.visit_bool(false),
            _ => Err(mismatch(self.0, "true or false")),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(_) | Value::Table(_) => Err(mismatch(self.0, "text")),
            word => visitor.visit_string(word.to_string()),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.as_array().ok_or_else(|| mismatch(self.0, "an array"))?;
        self.deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, n: usize, visitor: V) -> Result<V::Value, Error> {
        let items = self.0.as_array().filter(|items| items.len() == n);
        items.ok_or_else(|| mismatch(self.0, &format!("an array of {n}")))?;
        self.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.as_table().ok_or_else(|| mismatch(self.0, "a table"))?;
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::String(word) => {
                let known = variants.iter().find(|known| canonical(known) == canonical(word));
                visitor.visit_enum(BorrowedStrDeserializer::new(known.copied().unwrap_or(word)))
            }
            Value::Table(table) if table.len() == 1 => {
                let entries = Entries { rest: table.iter(), next: None };
                visitor.visit_enum(MapAccessDeserializer::new(entries))
            }
            other => Err(mismatch(other, &format!("one of {}", variants.join(", ")))),
        }
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct
        map identifier ignored_any
    }
}

struct Items<'de>(std::iter::Enumerate<std::slice::Iter<'de, Value>>);

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(item)).map(Some).map_err(|e| e.within(format_args!("[{index}]")))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Entries<'de> {
    rest: toml::map::Iter<'de, String, Value>,
    next: Option<(&'de String, &'de Value)>,
}

impl<'de> MapAccess<'de> for Entries<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next = self.rest.next();
        let Some((name, _)) = self.next else { return Ok(None) };
        let key = seed.deserialize(BorrowedStrDeserializer::<Error>::new(name));
        key.map(Some).map_err(|error| error.within(name))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (name, value) = self.next.take().expect("serde asks for a key before its value");
        seed.deserialize(Reader(value)).map_err(|error| error.within(name))
    }
}
