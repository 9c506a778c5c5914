//! A long page is read a part at a time.

use anyhow::{Result, ensure};

const NOTICE_RESERVE: usize = 96;

/// Which piece of a long page to show.
#[derive(Clone, Copy)]
pub struct Part {
    /// The offset is in characters.
    pub offset: usize,
    pub max_characters: usize,
    /// The limit for the heading, the part and the notice together.
    pub max_bytes: usize,
}

impl Part {
    /// Cuts the part out of a text. If more follows, it ends at a line break where it can, and says how to read on.
    pub fn of(self, heading: &str, text: &str) -> Result<String> {
        let offset = self.offset;
        let total = text.chars().count();
        ensure!(offset == 0 || offset < total, "the page has only {total} characters");
        let at = |text: &str, characters| text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
        let rest = text.split_at(at(text, offset)).1;
        let budget = self.max_bytes.saturating_sub(heading.len() + NOTICE_RESERVE);
        let end = at(rest, self.max_characters).min(rest.floor_char_boundary(budget)).max(at(rest, 1));
        if end == rest.len() {
            return Ok(format!("{heading}{rest}"));
        }
        let line_end = rest.split_at(end).0.rfind('\n').filter(|at| *at >= end / 2);
        let part = rest.split_at(line_end.map_or(end, |at| at + 1)).0;
        let next = offset + part.chars().count();
        Ok(format!("{heading}{part}\n[{} more characters; read on with offset {next}]", total - next))
    }
}
