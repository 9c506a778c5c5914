//! The numbers of list items and headings. A file holds only the rules for them, so they are counted here.

use std::{
    collections::HashMap,
    io::{Read, Seek},
    mem,
};

use quick_xml::events::BytesStart;

use super::archive::{Archive, Node, attribute};
use crate::decode::Unreadable;

const LEVELS: usize = 9;
/// A style may be based on another, and a damaged file may have a loop among them.
const MAX_STYLE_DEPTH: usize = 16;
/// Letters and Roman numerals grow with the number, so a larger one is written in digits.
const MAX_IN_LETTERS: u32 = 4000;

/// Follows the paragraphs of a Word document or a slide, and gives each its label.
#[derive(Default)]
pub(super) struct Lists {
    /// By the id of a definition, which several lists may share.
    definitions: HashMap<String, [Level; LEVELS]>,
    lists: HashMap<String, List>,
    styles: HashMap<String, Properties>,
    paragraph: Properties,
    /// The last number at each level of a slide's text box.
    on_slide: [Option<u32>; LEVELS],
}

#[derive(Clone, Default)]
struct Level {
    start: u32,
    /// Such as `lowerRoman`.
    format: String,
    /// Such as `%1.%2)`.
    pattern: String,
    last: Option<u32>,
}

#[derive(Default)]
struct List {
    definition: String,
    /// The levels that begin anew at its first item, each with its first number.
    restarts: Vec<(usize, u32)>,
}

/// What a paragraph or a style says about numbering.
#[derive(Default)]
struct Properties {
    style: Option<String>,
    list: Option<String>,
    level: Option<usize>,
    /// On a slide: a format such as `alphaLcParenR`, and the first number.
    automatic: Option<(String, u32)>,
    is_labelled: bool,
}

impl Properties {
    fn follow(&mut self, name: &str, tag: &BytesStart) {
        match name {
            "pStyle" | "basedOn" => self.style = attribute(tag, ":val"),
            "numId" => self.list = attribute(tag, ":val"),
            "ilvl" => self.level = level(tag, ":val"),
            "pPr" => self.level = level(tag, "lvl"),
            "buAutoNum" => self.automatic = attribute(tag, "type").map(|it| (it, number(tag, "startAt").unwrap_or(1))),
            _ => {}
        }
    }
}

impl Lists {
    pub fn of_word_document(archive: &mut Archive<impl Read + Seek>) -> Result<Self, Unreadable> {
        let mut lists = Self::default();
        lists.read_numbering(archive)?;
        let mut style = String::new();
        archive.walk_if_present("word/styles.xml", |node| match node {
            Node::Open("style", tag) => style = attribute(tag, ":styleId").unwrap_or_default(),
            Node::Open(name @ ("basedOn" | "numId" | "ilvl"), tag) => {
                lists.styles.entry(style.clone()).or_default().follow(name, tag);
            }
            _ => {}
        })?;
        Ok(lists)
    }

    fn read_numbering(&mut self, archive: &mut Archive<impl Read + Seek>) -> Result<(), Unreadable> {
        let mut definition = None;
        let mut list = String::new();
        let mut index = 0;
        archive.walk_if_present("word/numbering.xml", |node| {
            let Node::Open(name, tag) = node else { return };
            let value = || attribute(tag, ":val").unwrap_or_default();
            let levels = definition.clone().map(|id| self.definitions.entry(id).or_default());
            match (name, levels) {
                ("abstractNum", _) => definition = attribute(tag, ":abstractNumId"),
                ("lvl" | "lvlOverride", _) => index = level(tag, ":ilvl").unwrap_or_default(),
                ("start", Some(levels)) => levels[index].start = number(tag, ":val").unwrap_or_default(),
                ("numFmt", Some(levels)) => levels[index].format = value(),
                ("lvlText", Some(levels)) => levels[index].pattern = value(),
                ("num", _) => {
                    definition = None;
                    list = attribute(tag, ":numId").unwrap_or_default();
                }
                ("abstractNumId", _) => self.lists.entry(list.clone()).or_default().definition = value(),
                ("startOverride", _) => {
                    self.lists
                        .entry(list.clone())
                        .or_default()
                        .restarts
                        .extend(number(tag, ":val").map(|it| (index, it)));
                }
                _ => {}
            }
        })
    }

    pub fn follow(&mut self, node: &Node) {
        match *node {
            Node::Open("txBody", _) => self.on_slide = Default::default(),
            Node::Open("p", _) => self.paragraph = Properties::default(),
            Node::Open(name, tag) => self.paragraph.follow(name, tag),
            // Word counts an empty item too.
            Node::Close("p") if !mem::replace(&mut self.paragraph.is_labelled, true) => _ = self.label_in_document(),
            Node::Close(_) | Node::Text(_) => {}
        }
    }

    /// What stands before the paragraph's text, such as `2.1 `. It is given only once.
    pub fn take_label(&mut self) -> String {
        if mem::replace(&mut self.paragraph.is_labelled, true) {
            return String::new();
        }
        let label = self.label_on_slide().or_else(|| self.label_in_document());
        label.filter(|label| !label.is_empty()).map(|label| label + " ").unwrap_or_default()
    }

    fn label_on_slide(&mut self) -> Option<String> {
        let level = self.paragraph.level.unwrap_or_default();
        let last = self.on_slide[level];
        self.on_slide[level..].fill(None);
        let (format, start) = self.paragraph.automatic.as_ref()?;
        let number = *self.on_slide[level].insert(last.map_or(*start, |last| last.saturating_add(1)));
        Some(written(number, format) + if format.contains("Paren") { ")" } else { "." })
    }

    fn label_in_document(&mut self) -> Option<String> {
        let sources = std::iter::successors(Some(&self.paragraph), |it| self.styles.get(it.style.as_ref()?));
        let sources: Vec<_> = sources.take(MAX_STYLE_DEPTH).collect();
        let index = sources.iter().find_map(|it| it.level).unwrap_or_default();
        let list = self.lists.get_mut(sources.iter().find_map(|it| it.list.as_ref())?)?;
        let levels = self.definitions.get_mut(&list.definition)?;
        let restart = list.restarts.extract_if(.., |(level, _)| *level == index).last().map(|(_, start)| start);
        let next = levels[index].last.map_or(levels[index].start, |last| last.saturating_add(1));
        levels[index..].iter_mut().for_each(|level| level.last = None);
        levels[index].last = Some(restart.unwrap_or(next));
        if levels[index].format == "bullet" {
            return Some("-".into());
        }
        let fill = |label: String, (place, level): (usize, &Level)| {
            label.replace(&format!("%{place}"), &written(level.last.unwrap_or(level.start), &level.format))
        };
        Some((1..).zip(levels.iter()).fold(levels[index].pattern.clone(), fill))
    }
}

fn number(tag: &BytesStart, name: &str) -> Option<u32> {
    attribute(tag, name)?.parse().ok()
}

fn level(tag: &BytesStart, name: &str) -> Option<usize> {
    number(tag, name).map(|level| level as usize).filter(|level| *level < LEVELS)
}

/// Writes a number in a format of Word's or of PowerPoint's.
fn written(number: u32, format: &str) -> String {
    let is = |names: [&str; 2]| names.iter().any(|name| format.contains(name));
    let letters = match number {
        _ if format == "none" => String::new(),
        1..MAX_IN_LETTERS if is(["Roman", "roman"]) => roman(number),
        // After z come aa and bb.
        1..MAX_IN_LETTERS if is(["Letter", "alpha"]) => {
            char::from(b'a' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as usize)
        }
        _ => number.to_string(),
    };
    if is(["upper", "Uc"]) { letters.to_uppercase() } else { letters }
}

fn roman(mut number: u32) -> String {
    const VALUES: [u32; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    const NUMERALS: [&str; 13] = ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"];
    let mut text = String::new();
    for (value, numeral) in VALUES.into_iter().zip(NUMERALS) {
        text += &numeral.repeat((number / value) as usize);
        number %= value;
    }
    text
}
