//! A pass over the tokens of a TOML document that bounds the memory for parsing it.
//!
//! The `toml` crate needs several hundred bytes for each number of its input. This pass reads arrays
//! of particles itself, splits a long list of `[[edits]]` into sections that are parsed one at a time,
//! and enforces limits on the rest. All other syntax errors are left to the parser.

mod particle_array;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use self::particle_array::read_particle_array;
use crate::file::MAX_TEXT;
use crate::key::{Key, Part, canonical};
use crate::{Error, ParticleRows};

/// A section ends at the first `[[edits]]` header after this many tokens.
const MIN_SECTION_TOKENS: usize = 50_000;
/// The limits of one section. A matrix of 256 species has 330,000 tokens.
const MAX_SECTION_TOKENS: usize = 3_000_000;
const MAX_SECTION_KEYS: usize = 500_000;
/// The limits of a document of up to [`MAX_TEXT`] bytes. Those of a longer one, which only a snapshot
/// can hold, grow in proportion. A brush edit has about 6 keys.
const MAX_VALUES: usize = 8_000_000;
const MAX_KEYS: usize = 4_000_000;

/// An error, and the byte offset at which it was detected.
type ScanError = (usize, Error);

/// A document in which each array of particles is replaced by a string of as many lines.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub(crate) text: String,
    /// The offsets in `text` of the sections after the first.
    section_offsets: Vec<usize>,
    /// For each row of `start.particles`, the number of newlines since the array's opening bracket.
    row_line_offsets: Vec<u32>,
}

/// The arrays that an [`Outline`] omits.
#[derive(Default)]
pub(crate) struct ParticleArrays {
    pub(crate) start: Option<ParticleRows>,
    /// Those of `stamp` edits, in document order.
    pub(crate) stamps: Vec<ParticleRows>,
}

impl Outline {
    pub(crate) fn scan(text: &str) -> Result<(Self, ParticleArrays), ScanError> {
        let (mut outline, mut arrays) = (Self::default(), ParticleArrays::default());
        let (mut tokens, mut cursor) = (Source::new(text).lex(), Cursor::default());
        let mut counts = Counts::default();
        let limit_scale = text.len().div_ceil(MAX_TEXT as usize);
        // `text[..copied_length]` is already in the outline.
        let mut copied_length = 0;
        while let Some(token) = tokens.next() {
            let (kind, offset) = (token.kind(), token.span().start());
            let opens_array = kind == TokenKind::LeftSquareBracket && cursor.state == State::Value;
            let is_start = opens_array && cursor.is_at(&["start", "particles"]);
            if is_start || (opens_array && cursor.is_at(&["edits", "stamp", "particles"])) {
                let key = if is_start { "start.particles" } else { "stamp.particles" };
                let array = read_particle_array(text, &mut tokens)
                    .map_err(|(offset, error)| (offset, error.within(key)))?;
                let placeholder = format!("'''{}'''", "\n".repeat(array.newline_count as usize));
                outline.text.extend([&text[copied_length..offset], &placeholder]);
                copied_length = array.end_offset;
                if is_start {
                    (arrays.start, outline.row_line_offsets) =
                        (Some(array.rows), array.line_offsets);
                } else {
                    counts.values += array.rows.rows().map(|row| 1 + row.len()).sum::<usize>();
                    arrays.stamps.push(array.rows);
                }
            } else {
                counts.add_token(kind, cursor.state);
                cursor.advance(kind, offset, &text[offset..token.span().end()]);
            }
            if kind == TokenKind::RightSquareBracket
                && counts.section_tokens >= MIN_SECTION_TOKENS
                && let State::Header { offset: header_offset } = cursor.state
                && text[header_offset..].starts_with("[[")
                && cursor.is_at(&["edits"])
            {
                outline.section_offsets.push(outline.text.len() + header_offset - copied_length);
                (counts.section_tokens, counts.section_keys) = (0, 0);
            }
            counts.check_limits(limit_scale).map_err(|error| (offset, error))?;
        }
        outline.text += &text[copied_length..];
        Ok((outline, arrays))
    }

    /// The offset and the text of each section. Each is a TOML document by itself.
    pub(crate) fn split_sections(&self) -> impl Iterator<Item = (usize, &str)> {
        let offsets = self.section_offsets.iter().copied();
        let ends = offsets.clone().chain([self.text.len()]);
        [0].into_iter().chain(offsets).zip(ends).map(|(start, end)| (start, &self.text[start..end]))
    }

    /// Returns how many lines below the start of its array the row `key` of `start.particles` lies,
    /// or 0 for any other key.
    pub(crate) fn get_row_line_offset(&self, key: &Key) -> usize {
        match key.0.get(2).filter(|_| key.starts_with(&["start", "particles"])) {
            Some(Part::Index(row)) => self.row_line_offsets.get(*row).map_or(0, |&n| n as usize),
            _ => 0,
        }
    }
}

/// What the next token belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Key,
    Value,
    /// A table header that starts at `offset`.
    Header {
        offset: usize,
    },
}

/// Tracks the key that the current token lies under.
#[derive(Default)]
struct Cursor<'a> {
    state: State,
    /// The names of that key, as they are written.
    path: Vec<&'a str>,
    /// How many of them come from the last table header.
    header_length: usize,
    /// For each open array or inline table: the state after a comma, and the length of its path.
    scopes: Vec<(State, usize)>,
}

fn is_name(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString)
}

impl<'a> Cursor<'a> {
    fn is_at(&self, names: &[&str]) -> bool {
        let path = self.path.iter().map(|name| canonical(name.trim_matches(['"', '\''])));
        self.path.len() == names.len() && path.eq(names.iter().copied())
    }

    fn advance(&mut self, kind: TokenKind, offset: usize, token_text: &'a str) {
        match (kind, self.state) {
            (TokenKind::Newline, state) if self.scopes.is_empty() => {
                if let State::Header { .. } = state {
                    self.header_length = self.path.len();
                }
                self.enter_scope((State::Key, self.header_length));
            }
            (TokenKind::LeftSquareBracket, State::Key) if self.scopes.is_empty() => {
                self.enter_scope((State::Header { offset }, 0));
            }
            (_, State::Key | State::Header { .. }) if is_name(kind) => self.path.push(token_text),
            (TokenKind::Equals, State::Key) => self.state = State::Value,
            (TokenKind::LeftSquareBracket, State::Value) => {
                self.scopes.push((State::Value, self.path.len()));
            }
            (TokenKind::LeftCurlyBracket, State::Value) => {
                self.scopes.push((State::Key, self.path.len()));
                self.state = State::Key;
            }
            (TokenKind::Comma, _) => {
                if let Some(&scope) = self.scopes.last() {
                    self.enter_scope(scope);
                }
            }
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, _) => {
                if let Some((_, path_length)) = self.scopes.pop() {
                    self.enter_scope((State::Value, path_length));
                }
            }
            _ => {}
        }
    }

    fn enter_scope(&mut self, (state, path_length): (State, usize)) {
        self.state = state;
        self.path.truncate(path_length);
    }
}

#[derive(Default)]
struct Counts {
    section_tokens: usize,
    section_keys: usize,
    keys: usize,
    values: usize,
}

impl Counts {
    fn add_token(&mut self, kind: TokenKind, state: State) {
        let is_key = is_name(kind) && state != State::Value;
        // Each item of an array follows a bracket or a comma.
        let precedes_value = matches!(kind, TokenKind::Comma | TokenKind::LeftSquareBracket);
        self.section_tokens += 1;
        self.section_keys += usize::from(is_key);
        self.keys += usize::from(is_key);
        self.values += usize::from(precedes_value && state == State::Value);
    }

    fn check_limits(&self, limit_scale: usize) -> Result<(), Error> {
        let limits = [
            (
                self.section_tokens,
                MAX_SECTION_TOKENS,
                "TOML tokens outside [[edits]] or in one edit",
            ),
            (self.section_keys, MAX_SECTION_KEYS, "keys outside [[edits]] or in one edit"),
            (self.keys, MAX_KEYS * limit_scale, "keys"),
            (self.values, MAX_VALUES * limit_scale, "values outside start.particles"),
        ];
        for (count, limit, unit) in limits {
            if count > limit {
                return Err(Error::new(format_args!("exceeds the limit of {limit} {unit}")));
            }
        }
        Ok(())
    }
}
