//! Writes the text of a document or a slide: a line for each paragraph or row, and tabs between cells.

use std::{
    collections::HashMap,
    io::{Read, Seek},
};

use quick_xml::events::BytesStart;

use super::{
    archive::{Archive, Node, attribute},
    lists::Lists,
};
use crate::decode::{Content, Unreadable, excerpt::Excerpt};

/// Word allows no wider table.
const MAX_COLUMNS: usize = 63;

/// What the elements of one family of formats mean.
pub(super) struct Markup {
    /// The elements whose text is shown.
    text: &'static [&'static str],
    /// The elements that hold settings, deleted text or a second copy.
    hidden: &'static [&'static str],
    /// The elements that stand in the middle of a paragraph and hold paragraphs of their own.
    asides: &'static [&'static str],
}

pub(super) const MICROSOFT: Markup =
    Markup { text: &["t", "text"], hidden: &["tabs", "tabLst", "pPrChange", "Fallback", "moveFrom"], asides: &[] };
pub(super) const OPEN_DOCUMENT: Markup = Markup {
    text: &["p", "h"],
    hidden: &["tracked-changes", "binary-data", "note-citation", "page-number", "creator-initials"],
    asides: &["note", "annotation"],
};

/// Collects the text of a file's parts.
pub(super) struct Writer {
    markup: &'static Markup,
    lists: Lists,
    excerpt: Excerpt,
    has_text: bool,
    /// A heading that is written only if some text follows it.
    heading: String,
    /// The page of a slide's notes repeats its number, which would pass for a note.
    is_slide_number: bool,
    /// The number that a reader sees for each id of a footnote, an endnote or a comment, by its kind.
    note_numbers: HashMap<String, HashMap<String, usize>>,
    /// How many columns the open cell of a Word table covers.
    cell_width: usize,
    // These count the elements of each kind that are open.
    texts: i32,
    hidden: i32,
    on_one_line: i32,
}

impl Writer {
    pub fn new(markup: &'static Markup, lists: Lists) -> Self {
        let excerpt = Excerpt::default();
        Self {
            markup,
            lists,
            excerpt,
            has_text: false,
            note_numbers: HashMap::new(),
            is_slide_number: false,
            heading: String::new(),
            cell_width: 1,
            texts: 0,
            hidden: 0,
            on_one_line: 0,
        }
    }

    pub fn begin_section(&mut self, heading: &str) {
        self.heading.clear();
        self.excerpt.end_with("\n\n");
        self.excerpt.push(&format!("{heading}\n"));
    }

    pub fn write_part(
        &mut self,
        archive: &mut Archive<impl Read + Seek>,
        part: &str,
        heading: &str,
    ) -> Result<(), Unreadable> {
        heading.clone_into(&mut self.heading);
        archive.walk(part, |node| {
            self.follow(&node);
            !self.excerpt.is_cut
        })
    }

    pub fn finish(self) -> Result<Content, Unreadable> {
        if self.has_text { Ok(self.excerpt.finish()) } else { Err(Unreadable::NoText) }
    }

    fn follow(&mut self, node: &Node) {
        let markup = self.markup;
        if let Node::Open(name, _) | Node::Close(name) = *node {
            let step = if matches!(node, Node::Open(..)) { 1 } else { -1 };
            self.texts += step * i32::from(markup.text.contains(&name));
            self.hidden += step * i32::from(markup.hidden.contains(&name));
            self.on_one_line += step * i32::from(matches!(name, "tc" | "table-cell") || markup.asides.contains(&name));
        }
        if self.hidden > 0 {
            return;
        }
        self.lists.follow(node);
        match *node {
            Node::Text(text) if self.texts > 0 && !self.is_slide_number => self.write_text(text),
            Node::Open("fld", tag) => self.is_slide_number = attribute(tag, "type").is_some_and(|it| it == "slidenum"),
            Node::Close("fld") => self.is_slide_number = false,
            Node::Open(name, _) if markup.asides.contains(&name) => self.excerpt.push(&format!("[{name}: ")),
            Node::Close(name) if markup.asides.contains(&name) => self.excerpt.push("]"),
            Node::Open(name, tag) => self.open(name, tag),
            Node::Close("tc" | "table-cell" | "covered-table-cell") => {
                self.excerpt.push(&"\t".repeat(std::mem::replace(&mut self.cell_width, 1)));
            }
            Node::Close("creator" | "date") if self.on_one_line > 0 => self.excerpt.push(" "),
            Node::Close("p" | "h" | "br" | "line-break") if self.on_one_line > 0 => self.excerpt.push(" "),
            Node::Close("p" | "h" | "br" | "line-break" | "tr" | "table-row") => self.excerpt.end_with("\n"),
            Node::Close(_) | Node::Text(_) => {}
        }
    }

    fn open(&mut self, name: &str, tag: &BytesStart) {
        match name {
            "s" => self.excerpt.push(" "),
            "gridSpan" => {
                let width = attribute(tag, ":val").and_then(|width| width.parse().ok());
                self.cell_width = width.unwrap_or(1_usize).clamp(1, MAX_COLUMNS);
            }
            "noBreakHyphen" => self.excerpt.push("-"),
            "tab" => self.excerpt.push("\t"),
            "blip" | "imagedata" | "image" => self.excerpt.push("[picture, not shown]"),
            "chart" => self.excerpt.push("[chart, not shown]"),
            "footnoteReference" | "endnoteReference" | "commentReference" => {
                let note = self.note_name(name.trim_end_matches("Reference"), tag);
                self.excerpt.push(&format!("[{note}]"));
            }
            // The lines that set the notes apart from the text are stored as notes too, and have a type.
            "footnote" | "endnote" | "comment" if attribute(tag, ":type").is_none_or(|it| it == "normal") => {
                let author = attribute(tag, ":author").map(|name| format!(" by {name}")).unwrap_or_default();
                self.heading = format!("[{}{author}]", self.note_name(name, tag));
            }
            "cm" => "[comment]".clone_into(&mut self.heading),
            // This is an OpenDocument slide's. PowerPoint's has the same name, but its heading is set already.
            "notes" => "[speaker's notes]".clone_into(&mut self.heading),
            "page" => self.begin_section(&format!("[slide {}]", attribute(tag, ":name").unwrap_or_default())),
            _ => {}
        }
    }

    /// Such as `footnote 1`. Notes are counted in the order in which they are first met.
    fn note_name(&mut self, kind: &str, tag: &BytesStart) -> String {
        let numbers = self.note_numbers.entry(kind.to_owned()).or_default();
        let next = numbers.len() + 1;
        format!("{kind} {}", numbers.entry(attribute(tag, ":id").unwrap_or_default()).or_insert(next))
    }

    fn write_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.has_text = true;
            if !self.heading.is_empty() {
                self.excerpt.end_with("\n");
                self.excerpt.push(&format!("{}\n", std::mem::take(&mut self.heading)));
            }
            self.excerpt.push(&self.lists.take_label());
        }
        self.excerpt.push(text);
    }
}
