//! Writes a workbook's stored values, each in its own column. Number formats are not applied, so a date is a number.

use std::io::{Read, Seek};

use super::archive::{Archive, Node, attribute};
use crate::decode::{Unreadable, excerpt::Excerpt};

/// Returns whether any cell had a value.
pub(super) fn rows(archive: &mut Archive<impl Read + Seek>, excerpt: &mut Excerpt) -> Result<bool, Unreadable> {
    let strings = shared_strings(archive)?;
    let mut has_text = false;
    for (name, part) in archive.listed("xl", "workbook.xml", "sheet")? {
        excerpt.end_with("\n\n");
        excerpt.push(&format!("[sheet {name}]\n"));
        let mut value = Value::default();
        let mut kind = None;
        // Columns count from 1, and the line has tabs up to `reached`.
        let mut column = 0;
        let mut reached = 1;
        archive.walk(&part, |node| {
            value.follow(&node);
            match node {
                Node::Open("c", tag) => {
                    column = attribute(tag, "r").map_or(column + 1, |cell| column_of(&cell));
                    kind = attribute(tag, "t");
                }
                Node::Close("c") if !value.text.is_empty() => {
                    let stored = std::mem::take(&mut value.text);
                    let shown = match kind.as_deref() {
                        Some("s") => stored.parse().ok().and_then(|at: usize| strings.get(at)).map_or("", |it| it),
                        Some("b") if stored == "0" => "FALSE",
                        Some("b") => "TRUE",
                        _ => &stored,
                    };
                    excerpt.push(&"\t".repeat(column.saturating_sub(reached)));
                    excerpt.push(shown);
                    reached = column;
                    has_text = true;
                }
                Node::Close("row") => {
                    excerpt.end_with("\n");
                    column = 0;
                    reached = 1;
                }
                _ => {}
            }
            !excerpt.is_cut
        })?;
    }
    Ok(has_text)
}

fn shared_strings(archive: &mut Archive<impl Read + Seek>) -> Result<Vec<String>, Unreadable> {
    const PART: &str = "xl/sharedStrings.xml";
    let mut strings = Vec::new();
    let mut value = Value::default();
    if archive.has(PART) {
        archive.walk(PART, |node| {
            value.follow(&node);
            if let Node::Close("si") = node {
                strings.push(std::mem::take(&mut value.text));
            }
            true
        })?;
    }
    Ok(strings)
}

/// Gathers a cell's text on one line, without its formula or its phonetic reading.
#[derive(Default)]
struct Value {
    text: String,
    is_open: bool,
    is_phonetic: bool,
}

impl Value {
    fn follow(&mut self, node: &Node) {
        let opens = matches!(node, Node::Open(..));
        match *node {
            Node::Open("v" | "t", _) | Node::Close("v" | "t") => self.is_open = opens,
            Node::Open("rPh", _) | Node::Close("rPh") => self.is_phonetic = opens,
            Node::Text(text) if self.is_open && !self.is_phonetic => {
                self.text += &text.replace(['\t', '\r', '\n'], " ")
            }
            _ => {}
        }
    }
}

/// Returns a cell's column number, such as 28 for `AB7`. No column has more than three letters.
fn column_of(cell: &str) -> usize {
    let letters = cell.bytes().take(3).take_while(u8::is_ascii_uppercase);
    letters.fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1)
}
