//! Compiles and runs the Rust snippets of the manual.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident = $file:literal),* $(,)?) => {$(
        #[doc = include_str!(concat!("../docs/", $file))]
        mod $name {}
    )*};
}

pages! {
    adding_a_law = "adding-a-law.md",
    crates = "crates.md",
    field = "field.md",
    gpu = "gpu.md",
    lenia = "lenia.md",
    neighbour_search = "neighbour-search.md",
}
