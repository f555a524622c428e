//! A shader's uniform block, declared and filled in one place.

/// The fields of the shader's `settings`. Their values can change without a new shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    fields: String,
    words: Vec<u32>,
}

impl Settings {
    pub(crate) fn float(self, name: &str, value: impl Into<f64>) -> Self {
        self.field(name, "f32", 1, [(value.into() as f32).to_bits()])
    }

    pub(crate) fn whole(self, name: &str, value: impl Into<u32>) -> Self {
        self.field(name, "u32", 1, [value.into()])
    }

    pub(crate) fn floats<const N: usize>(self, name: &str, values: [f32; N]) -> Self {
        self.field(name, &format!("vec{N}f"), N.next_power_of_two(), values.map(f32::to_bits))
    }

    pub(crate) fn wholes<const N: usize>(self, name: &str, values: [u32; N]) -> Self {
        self.field(name, &format!("vec{N}u"), N.next_power_of_two(), values)
    }

    /// An array of `vec4f`, in which value `i` is `name[i / 4][i % 4]`.
    pub(crate) fn list(self, name: &str, values: &[f32]) -> Self {
        let quads = values.len().div_ceil(4).max(1);
        let words = values.iter().map(|value| value.to_bits()).chain([0; 4]).take(4 * quads);
        self.field(name, &format!("array<vec4f, {quads}>"), 4, words)
    }

    fn field(
        mut self,
        name: &str,
        kind: &str,
        alignment: usize,
        words: impl IntoIterator<Item = u32>,
    ) -> Self {
        self.fields += &format!("{name}: {kind}, ");
        self.words.resize(self.words.len().next_multiple_of(alignment), 0);
        self.words.extend(words);
        self
    }

    pub(crate) fn declaration(&self) -> String {
        format!("struct Settings {{ {} }}\n@bind var<uniform> settings: Settings;\n", self.fields)
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }
}
