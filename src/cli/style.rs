//! Colour and layout for standard output. In a pipe it is plain and unwrapped, and `NO_COLOR` takes the colour away.

use console::{Term, measure_text_width, style};
use pinchbot_base::secrets;
use serde::Serialize;

use crate::terminal::sanitize;

const MAX_WIDTH: usize = 110;

/// How something went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Skipped,
    Warning,
    Failed,
}

impl Status {
    /// The symbol is one column wide, and can be told from the others without colour.
    pub fn symbol(self) -> String {
        let symbol = match self {
            Self::Ok => style("✔").green(),
            Self::Skipped => style("-").dim(),
            Self::Warning => style("!").yellow().bold(),
            Self::Failed => style("✘").red().bold(),
        };
        symbol.to_string()
    }

    pub fn line(self, text: &str) -> String {
        hanging_indent(&format!("{} ", self.symbol()), text)
    }

    pub fn print(self, text: &str) {
        println!("{}", self.line(text));
    }
}

pub fn bold(text: &str) -> String {
    style(text).bold().to_string()
}

/// Highlights something that the reader should type or open.
pub fn accent(text: &str) -> String {
    style(text).cyan().to_string()
}

/// Puts `text` after `lead`, and indents its further lines to match. It may quote a server, so it is cleaned first.
pub fn hanging_indent(lead: &str, text: &str) -> String {
    let indent = measure_text_width(lead);
    let columns = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns).min(MAX_WIDTH));
    let width = columns.map_or(usize::MAX, |columns| columns.saturating_sub(indent + 1));
    let text = sanitize(&secrets::scrub(text));
    let lines: Vec<_> = text.lines().flat_map(|line| wrap(line, width)).collect();
    format!("{lead}{}", lines.join(&format!("\n{:indent$}", "")))
}

/// A word is never broken, so a link can be clicked or copied.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| measure_text_width(line) + measure_text_width(word) < width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_measured_in_columns() {
        assert_eq!(wrap("one two 中文 ab c", 7), ["one two", "中文 ab", "c"]);
    }

    #[test]
    fn a_link_is_never_broken() {
        assert_eq!(wrap("a https://a.example/b c", 7), ["a", "https://a.example/b", "c"]);
    }
}
