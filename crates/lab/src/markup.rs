//! Text in SVG and HTML files.

/// Replaces each character that XML 1.0 or HTML forbids in `document`: a control character other
/// than white space by a space, and a noncharacter by U+FFFD.
pub(crate) fn replace_invalid_characters(document: &str) -> String {
    let replace = |character: char| match u32::from(character) {
        0x9 | 0xA | 0xD => character,
        _ if character.is_control() => ' ',
        0xFDD0..=0xFDEF => char::REPLACEMENT_CHARACTER,
        code_point if code_point & 0xFFFE == 0xFFFE => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    document.chars().map(replace).collect()
}
