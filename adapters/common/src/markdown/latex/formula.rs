//! Writes one formula as a line of Unicode text.

use super::symbols::{self, FONTS, FUNCTIONS, SIZES, SUBSCRIPTS, SUPERSCRIPTS};

/// Deeper nesting is refused, so that the stack cannot overflow.
const MAX_DEPTH: usize = 16;

/// `None` if the formula has anything that a line of text cannot show, such as a matrix.
pub(super) fn to_text(source: &str) -> Option<String> {
    let mut reader = Reader { rest: source, depth: 0 };
    let text = reader.sequence()?;
    reader.rest.is_empty().then(|| text.split_whitespace().collect::<Vec<_>>().join(" "))
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Reader<'_> {
    /// Reads up to the end, or to a closing brace.
    fn sequence(&mut self) -> Option<String> {
        let mut text = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            let is_fraction = ["\\frac", "\\dfrac", "\\tfrac"].iter().any(|name| self.rest.starts_with(name));
            let item = self.item()?;
            // Without brackets, 2½ would read as 21/2, and ½x as 1/2x.
            let is_close = |c: char| c.is_alphanumeric() || "/^(".contains(c);
            let is_ambiguous = is_fraction && (text.ends_with(is_close) || self.rest.starts_with(is_close));
            text.push_str(&if is_ambiguous { format!("({item})") } else { item });
        }
        Some(text)
    }

    fn item(&mut self) -> Option<String> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let text = match self.next()? {
            '{' => self.sequence().filter(|_| self.next() == Some('}'))?,
            '^' => script('^', &self.argument()?, SUPERSCRIPTS),
            '_' => script('_', &self.argument()?, SUBSCRIPTS),
            '\\' => self.command()?,
            '}' | '&' => return None,
            '~' => " ".to_owned(),
            c => c.to_string(),
        };
        self.depth -= 1;
        Some(text)
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn argument(&mut self) -> Option<String> {
        self.rest = self.rest.trim_start();
        self.item()
    }

    fn command(&mut self) -> Option<String> {
        let (name, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        self.rest = rest;
        Some(match name {
            "" => match self.next()? {
                ',' | ';' | ':' | ' ' => " ".to_owned(),
                '!' => String::new(),
                '\\' => return None,
                escaped => escaped.to_string(),
            },
            "frac" | "dfrac" | "tfrac" => format!("{}/{}", grouped(&self.argument()?), grouped(&self.argument()?)),
            "sqrt" if !rest.starts_with('[') => format!("√{}", grouped(&self.argument()?)),
            _ if FONTS.contains(&name) => self.argument()?,
            _ if FUNCTIONS.contains(&name) && rest.starts_with(['\\', '{']) => format!("{name} "),
            _ if FUNCTIONS.contains(&name) => name.to_owned(),
            _ if SIZES.contains(&name) => String::new(),
            _ => symbols::named(name)?.to_owned(),
        })
    }
}

/// Puts brackets around all but one number or one letter.
fn grouped(text: &str) -> String {
    let text = text.trim();
    let is_one = text.chars().count() == 1 || text.chars().all(|c| c.is_ascii_digit() || c == '.');
    if is_one { text.to_owned() } else { format!("({text})") }
}

/// Raised or lowered characters where Unicode has them all, and otherwise the sign with the text after it.
fn script(sign: char, text: &str, (plain, moved): (&str, &str)) -> String {
    let moved = |c| plain.chars().zip(moved.chars()).find(|(plain, _)| *plain == c).map(|(_, moved)| moved);
    text.chars().map(moved).collect::<Option<_>>().unwrap_or_else(|| format!("{sign}{}", grouped(text)))
}
