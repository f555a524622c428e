//! Turns typed values into a tree of values with canonical keys.
//!
//! The `toml` crate's own conversion would write an `f32` of 0.3 as 0.30000001192092896, and refuse a
//! seed from 2^63 on.

use serde::ser::{self, Impossible, Serialize, Serializer};
use toml::{Table, Value};

use crate::Error;
use crate::key::canonical;

pub(crate) fn to_value(value: impl Serialize) -> Result<Value, Error> {
    value.serialize(Writer)?.ok_or_else(|| Error::new("has no value"))
}

/// The `f64` that has the same shortest digits.
pub(crate) fn widen(number: f32) -> f64 {
    zmij::Buffer::new().format(number).parse().unwrap_or(number.into())
}

/// TOML's integers end at 2^63, and seeds go on to 2^64.
pub(crate) fn whole_number(whole: i128) -> Value {
    i64::try_from(whole).map_or_else(|_| whole.to_string().into(), Value::Integer)
}

/// Adds an entry under the canonical spelling of its name.
pub(crate) fn add_entry(table: &mut Table, name: &str, value: Value) -> Result<(), Error> {
    match table.insert(canonical(name), value) {
        Some(_) => Err(Error::at(canonical(name), "is given twice")),
        None => Ok(()),
    }
}

/// `None` is an entry to leave out.
type Written = Result<Option<Value>, Error>;

struct Writer;

macro_rules! plain_values {
    ($($method:ident($($name:tt: $type:ty),*) => $value:expr,)*) => {$(
        fn $method(self, $($name: $type),*) -> Written {
            Ok($value)
        }
    )*};
}

impl Serializer for Writer {
    type Ok = Option<Value>;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Impossible<Self::Ok, Error>;
    type SerializeTupleVariant = Impossible<Self::Ok, Error>;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeStructVariant = Impossible<Self::Ok, Error>;

    plain_values! {
        serialize_bool(value: bool) => Some(value.into()),
        serialize_i8(whole: i8) => Some(whole_number(whole.into())),
        serialize_i16(whole: i16) => Some(whole_number(whole.into())),
        serialize_i32(whole: i32) => Some(whole_number(whole.into())),
        serialize_i64(whole: i64) => Some(whole_number(whole.into())),
        serialize_u8(whole: u8) => Some(whole_number(whole.into())),
        serialize_u16(whole: u16) => Some(whole_number(whole.into())),
        serialize_u32(whole: u32) => Some(whole_number(whole.into())),
        serialize_u64(whole: u64) => Some(whole_number(whole.into())),
        serialize_f32(number: f32) => Some(widen(number).into()),
        serialize_f64(number: f64) => Some(number.into()),
        serialize_char(letter: char) => Some(letter.to_string().into()),
        serialize_str(text: &str) => Some(text.into()),
        serialize_bytes(bytes: &[u8]) => Some(bytes.to_vec().into()),
        serialize_unit_variant(_: &str, _: u32, name: &str) => Some(name.into()),
        serialize_none() => None,
        serialize_unit() => None,
        serialize_unit_struct(_: &str) => None,
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Written {
        self.collect_map([(name, value)])
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Items, Error> {
        Ok(Items(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_tuple(self, length: usize) -> Result<Items, Error> {
        self.serialize_seq(Some(length))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries, Error> {
        Ok(Entries::default())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Entries, Error> {
        Ok(Entries::default())
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Unsuitable {
        unsuitable(name)
    }

    fn serialize_tuple_variant(self, name: &str, _: u32, _: &str, _: usize) -> Unsuitable {
        unsuitable(name)
    }

    fn serialize_struct_variant(self, name: &str, _: u32, _: &str, _: usize) -> Unsuitable {
        unsuitable(name)
    }
}

type Unsuitable = Result<Impossible<Option<Value>, Error>, Error>;

fn unsuitable(name: &str) -> Unsuitable {
    Err(Error::new(format_args!("no key of a scene takes a {name}")))
}

struct Items(Vec<Value>);

impl ser::SerializeSeq for Items {
    type Ok = Option<Value>;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        let item = to_value(item).map_err(|e| e.within(format_args!("[{}]", self.0.len())))?;
        self.0.push(item);
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Some(Value::Array(self.0)))
    }
}

impl ser::SerializeTuple for Items {
    type Ok = Option<Value>;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        ser::SerializeSeq::serialize_element(self, item)
    }

    fn end(self) -> Written {
        ser::SerializeSeq::end(self)
    }
}

#[derive(Default)]
struct Entries {
    table: Table,
    /// The name of the next one.
    name: String,
}

impl ser::SerializeMap for Entries {
    type Ok = Option<Value>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let Value::String(name) = to_value(key)? else { return Err(Error::new("a key is text")) };
        self.name = name;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let value = value.serialize(Writer).map_err(|error| error.within(&self.name))?;
        value.map_or(Ok(()), |value| add_entry(&mut self.table, &self.name, value))
    }

    fn end(self) -> Written {
        Ok(Some(self.table.into()))
    }
}

impl ser::SerializeStruct for Entries {
    type Ok = Option<Value>;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<(), Error> {
        ser::SerializeMap::serialize_entry(self, name, value)
    }

    fn end(self) -> Written {
        ser::SerializeMap::end(self)
    }
}
