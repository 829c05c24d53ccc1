//! Splits PTX into words, numbers, strings and punctuation.

use crate::Error;

/// A cursor over the text. A token is a slice of it, and the empty one marks the end.
#[derive(Clone)]
pub struct Tokens<'a> {
    /// The text from the next token on.
    rest: &'a str,
    /// The length of the next token.
    len: usize,
    /// The line that it is on.
    pub line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, line: u32) -> Self {
        let mut tokens = Self { rest: text, len: 0, line };
        tokens.next();
        tokens
    }

    /// Bytes from the next token to the end of the text.
    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub fn peek(&self) -> &'a str {
        &self.rest[..self.len]
    }

    pub fn next(&mut self) -> &'a str {
        let (token, mut rest) = self.rest.split_at(self.len);
        loop {
            let gap = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                _ => break,
            };
            self.line += rest[..gap].bytes().filter(|&byte| byte == b'\n').count() as u32;
            rest = &rest[gap..];
        }
        (self.rest, self.len) = (rest, token_length(rest));
        token
    }

    /// Takes the next token if it is `wanted`.
    pub fn eat(&mut self, wanted: &str) -> bool {
        self.peek() == wanted && !self.next().is_empty()
    }

    pub fn expect(&mut self, wanted: &str) -> Result<(), Error> {
        if self.eat(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    /// Takes a symbol, a register or an opcode.
    pub fn name(&mut self) -> Result<&'a str, Error> {
        if self.at_name() { Ok(self.next()) } else { Err(self.expected("a name")) }
    }

    pub fn at_name(&self) -> bool {
        self.peek().starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first))
    }

    /// Takes a size, a count or a line number.
    pub fn count(&mut self) -> Result<u32, Error> {
        let count = integer(self.peek()).and_then(|value| value.try_into().ok());
        count.ok_or_else(|| self.expected("a whole number below 2³²")).inspect(|_| _ = self.next())
    }

    /// Takes a literal, with its sign.
    pub fn number(&mut self) -> Result<Number, Error> {
        let negative = self.eat("-");
        let number = Number::parse(self.peek()).ok_or_else(|| self.expected("a number"))?;
        self.next();
        Ok(match number {
            _ if !negative => number,
            Number::Integer(value) => Number::Integer(value.wrapping_neg()),
            Number::Single(value) => Number::Single(-value),
            Number::Double(value) => Number::Double(-value),
        })
    }

    /// Takes `+ N`, `+ -N` or `- N`, if one follows.
    pub fn offset(&mut self) -> Result<u64, Error> {
        if !self.eat("+") && self.peek() != "-" {
            return Ok(0);
        }
        match self.number()? {
            Number::Integer(offset) => Ok(offset),
            _ => Err(self.error("an offset must be a whole number")),
        }
    }

    /// Takes items with commas between them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes everything up to the next semicolon, and that.
    pub fn skip_statement(&mut self) -> Result<(), Error> {
        while !["", ";"].contains(&self.peek()) {
            self.next();
        }
        self.expect(";")
    }

    /// Takes what is left of line number `line`.
    pub fn skip_line(&mut self, line: u32) {
        while self.line == line && !self.next().is_empty() {}
    }

    /// Takes a pair of braces with all that is between them.
    pub fn skip_braces(&mut self) -> Result<(), Error> {
        let unclosed = self.error("this `{` is never closed; is the file cut off?");
        self.expect("{")?;
        let mut depth = 1;
        while depth > 0 {
            match self.next() {
                "{" => depth += 1,
                "}" => depth -= 1,
                "" => return Err(unclosed),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error { line: self.line, cause: cause.into() }
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.peek() {
            "" => self.error(format!("expected {what}, but the text ends")),
            found => self.error(format!("expected {what}, found {}", quote(found))),
        }
    }
}

/// Some of a module's text for a message: short, and safe to print.
pub fn quote(text: &str) -> String {
    let start: String = text.chars().take(80).flat_map(char::escape_debug).collect();
    format!("`{start}{}`", if text.chars().nth(80).is_some() { "…" } else { "" })
}

/// An opcode is one token with its modifiers, but directives are split even with no space between them: `.reg.b32`.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_$".contains(&byte);
    let run = |goes_on: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len());
    match bytes.first() {
        None => 0,
        Some(b'"') => text[1..].find(['"', '\n']).map_or(1, |end| end + 1 + usize::from(bytes[end + 1] == b'"')),
        Some(b'.') => run(&|at| in_word(bytes[at])),
        Some(b'0'..=b'9') => run(&|at| {
            let in_exponent = || b"eE".contains(&bytes[at - 1]) && !b"xXfFdD".contains(&bytes[1]);
            in_word(bytes[at]) || bytes[at] == b'.' || b"+-".contains(&bytes[at]) && in_exponent()
        }),
        Some(&first) if in_word(first) || first == b'%' => run(&|at| {
            let in_double_colon = || bytes[at - 1] == b':' || bytes.get(at + 1) == Some(&b':');
            in_word(bytes[at]) || bytes[at] == b'.' || bytes[at] == b':' && in_double_colon()
        }),
        Some(_) => text.ceil_char_boundary(1),
    }
}

/// A literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(u64),
    /// `0f3F800000`
    Single(f32),
    /// `0d3FF0000000000000` or `1.0`
    Double(f64),
}

impl Number {
    fn parse(token: &str) -> Option<Self> {
        Some(match token.as_bytes() {
            [b'0', b'f' | b'F', ..] => Self::Single(f32::from_bits(u32::from_str_radix(&token[2..], 16).ok()?)),
            [b'0', b'd' | b'D', ..] => Self::Double(f64::from_bits(u64::from_str_radix(&token[2..], 16).ok()?)),
            _ if let Some(value) = integer(token) => Self::Integer(value),
            [b'0'..=b'9', ..] if token.contains(['.', 'e', 'E']) => Self::Double(token.parse().ok()?),
            _ => return None,
        })
    }
}

fn integer(token: &str) -> Option<u64> {
    let token = token.strip_suffix('U').unwrap_or(token);
    let (digits, radix) = match token.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&token[2..], 16),
        [b'0', b'b' | b'B', ..] => (&token[2..], 2),
        [b'0', ..] => (token, 8),
        _ => (token, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opcodes_stay_whole_and_directives_are_split() {
        let mut tokens =
            Tokens::new(".reg.b32 a; /* ;\n */ L: @!%p ld.shared::cta.u8 a, [b+0x1e-2]; // é\n\"x y\" 2e-3", 1);
        let all: Vec<_> = std::iter::from_fn(|| Some(tokens.next()).filter(|token| !token.is_empty())).collect();
        assert_eq!(all.join("~"), ".reg~.b32~a~;~L~:~@~!~%p~ld.shared::cta.u8~a~,~[~b~+~0x1e~-~2~]~;~\"x y\"~2e-3");
        assert_eq!(tokens.line, 3);
    }

    #[test]
    fn literals_are_read_in_every_base() {
        let mut tokens = Tokens::new("017 0x1FU 0b11 -1 0f3F800000 -0d4000000000000000 1.5e+1", 1);
        let integers = [15, 31, 3, u64::MAX].map(Number::Integer);
        for expected in integers.into_iter().chain([Number::Single(1.0), Number::Double(-2.0), Number::Double(15.0)]) {
            assert_eq!(tokens.number(), Ok(expected));
        }
    }
}
