//! Colour and layout for standard output. In a pipe it is plain and unwrapped, and `NO_COLOR` takes the colour away.

use console::{Term, measure_text_width, style};
use pinchbot_base::secrets;
use serde::Serialize;

use crate::terminal::harmless;

const WIDEST: usize = 110;

/// How something went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Ok,
    Skipped,
    Warning,
    Failed,
}

impl Mark {
    /// One column wide, and told apart without its colour.
    pub fn sign(self) -> String {
        let sign = match self {
            Self::Ok => style("✔").green(),
            Self::Skipped => style("-").dim(),
            Self::Warning => style("!").yellow().bold(),
            Self::Failed => style("✘").red().bold(),
        };
        sign.to_string()
    }

    pub fn line(self, text: &str) -> String {
        hanging(&format!("{} ", self.sign()), text)
    }

    pub fn say(self, text: &str) {
        println!("{}", self.line(text));
    }
}

pub fn bold(text: &str) -> String {
    style(text).bold().to_string()
}

/// For what is to be typed or opened.
pub fn accent(text: &str) -> String {
    style(text).cyan().to_string()
}

/// The text after `lead`, with its further lines indented to match. It may quote a server, so it is cleaned first.
pub fn hanging(lead: &str, text: &str) -> String {
    let indent = measure_text_width(lead);
    let columns = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns).min(WIDEST));
    let width = columns.map_or(usize::MAX, |columns| columns.saturating_sub(indent + 1));
    let text = harmless(&secrets::scrub(text));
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
    fn lines_fit_by_their_columns_and_a_link_stays_whole() {
        assert_eq!(wrap("one two 中文 https://a.example/b c", 7), ["one two", "中文", "https://a.example/b", "c"]);
    }
}
