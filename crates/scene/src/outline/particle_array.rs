//! Reads a TOML array of particle rows from its tokens, without building a tree.

use std::borrow::Cow;

use toml_parser::decoder::ScalarKind;
use toml_parser::lexer::{Lexer, Token, TokenKind};
use toml_parser::{ParseError, Raw, Span};

use super::ScanError;
use crate::{Error, ParticleRows};

#[derive(Default)]
pub(super) struct ParticleArray {
    pub(super) rows: ParticleRows,
    /// For each row, the number of newlines between the opening bracket and the row.
    pub(super) line_offsets: Vec<u32>,
    pub(super) newline_count: u32,
    /// The offset after the closing bracket.
    pub(super) end_offset: usize,
}

/// Reads the array whose opening bracket `tokens` has just returned, through its closing bracket.
pub(super) fn read_particle_array<'a>(
    text: &'a str,
    tokens: &mut Lexer<'a>,
) -> Result<ParticleArray, ScanError> {
    let mut parser = Parser { text, tokens, lookahead: None, newline_count: 0 };
    let (mut array, mut row) = (ParticleArray::default(), Vec::new());
    array.end_offset = parser.read_items(|parser, token| {
        let index = array.line_offsets.len();
        array.line_offsets.push(parser.newline_count);
        parser
            .read_row(token, &mut row)
            .and_then(|()| array.rows.push_row(&row).map_err(|error| (token.span().start(), error)))
            .map_err(|(offset, error)| (offset, error.within(format_args!("[{index}]"))))
    })?;
    Ok(ParticleArray { newline_count: parser.newline_count, ..array })
}

struct Parser<'a, 'b> {
    text: &'a str,
    tokens: &'b mut Lexer<'a>,
    /// The token that ended the last number.
    lookahead: Option<Token>,
    newline_count: u32,
}

impl Parser<'_, '_> {
    /// Returns the next token that is not whitespace or a comment.
    fn read_token(&mut self) -> Result<Token, ScanError> {
        while let Some(token) = self.lookahead.take().or_else(|| self.tokens.next()) {
            match token.kind() {
                TokenKind::Newline => self.newline_count += 1,
                TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof => {}
                _ => return Ok(token),
            }
        }
        Err((self.text.len(), Error::new("the closing `]` is missing")))
    }

    /// Calls `read_item` with the first token of each item of an open array. Returns the offset after
    /// the closing bracket.
    fn read_items(
        &mut self,
        mut read_item: impl FnMut(&mut Self, Token) -> Result<(), ScanError>,
    ) -> Result<usize, ScanError> {
        loop {
            let mut token = self.read_token()?;
            if token.kind() != TokenKind::RightSquareBracket {
                read_item(self, token)?;
                token = self.read_token()?;
            }
            match token.kind() {
                TokenKind::RightSquareBracket => return Ok(token.span().end()),
                TokenKind::Comma => {}
                _ => return Err(self.create_error(token.span(), "`,` or `]`")),
            }
        }
    }

    fn read_row(&mut self, first_token: Token, row: &mut Vec<f64>) -> Result<(), ScanError> {
        if first_token.kind() != TokenKind::LeftSquareBracket {
            return Err(self.create_error(first_token.span(), "an array of numbers"));
        }
        row.clear();
        let read_item = |parser: &mut Self, token: Token| {
            if row.len() == ParticleRows::COLUMN_COUNTS[1] {
                return Err(parser.create_error(token.span(), "`]` after at most 7 numbers"));
            }
            parser.read_number(token).map(|number| row.push(number))
        };
        self.read_items(read_item).map(drop)
    }

    fn read_number(&mut self, first_token: Token) -> Result<f64, ScanError> {
        let mut span = first_token.span();
        // The lexer splits a float at its decimal point.
        self.lookahead = self.tokens.next();
        while let Some(token) = self.lookahead
            && matches!(token.kind(), TokenKind::Atom | TokenKind::Dot)
        {
            (span, self.lookahead) = (span.append(token.span()), self.tokens.next());
        }
        let literal = &self.text[span.start()..span.end()];
        let raw = Raw::new_unchecked(literal, first_token.kind().encoding(), span);
        let (mut digits, mut error) = (Cow::Borrowed(""), None::<ParseError>);
        let number = match raw.decode_scalar(&mut digits, &mut error) {
            _ if error.is_some() => None,
            ScalarKind::Integer(radix) => {
                i128::from_str_radix(&digits, radix.value()).ok().map(|integer| integer as f64)
            }
            ScalarKind::Float | ScalarKind::String => digits.trim().parse().ok(),
            ScalarKind::Boolean(_) | ScalarKind::DateTime => None,
        };
        number.ok_or_else(|| self.create_error(span, "a number"))
    }

    fn create_error(&self, span: Span, expected: &str) -> ScanError {
        let found = &self.text[span.start()..span.end()];
        (span.start(), Error::new(format_args!("expected {expected}, but found `{found:.40}`")))
    }
}
