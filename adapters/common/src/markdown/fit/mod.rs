//! Fits Markdown to what a chat can show: lists become lines with markers, tables become text, and quotes lie flat.
//!
//! What a platform cannot style stays readable. Raw HTML, for one, is text.

mod link;

use std::mem;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use self::link::Link;
use super::document::{Document, quote_of};
use super::literal::language_name;
use super::table::Table;
use super::{Dialect, Leaf, Limits, Style, file_names, source};

const RULE: &str = "──────────";
/// Lists that nest deeper are not indented further.
const MAX_INDENT: &str = "                    ";
const MAX_URL_LENGTH: usize = 2048;

pub(super) fn fit<D: Dialect>(markdown: &str, limits: Limits) -> Document {
    let mut fitter = Fitter {
        bullet: D::BULLET,
        styles_code: D::STYLES_CODE,
        max_markup_length: if limits.markup_counts { limits.units / 2 } else { MAX_URL_LENGTH },
        ..Fitter::default()
    };
    source::parse(markdown, |event, written| match event {
        Event::Start(Tag::Item) => fitter.start_item(source::item_marker(written)),
        event => fitter.take(event),
    });
    if fitter.document.text.trim().is_empty() {
        // A reply of `#` or `>` alone is still a reply.
        fitter.document.push(markdown, &Leaf::Text, &[]);
    }
    if D::LINKS_BARE_DOMAINS {
        fitter.document.make_code_of(file_names::find);
    }
    fitter.document
}

#[derive(Default)]
struct Fitter {
    bullet: &'static str,
    styles_code: bool,
    /// The length of the longest URL or language name that still leaves space for text.
    max_markup_length: usize,

    document: Document,
    styles: Vec<Style>,
    /// For each open tag that asked for a style, whether it added one.
    added: Vec<bool>,
    lists: Vec<List>,
    links: Vec<Link>,
    /// The open code block, which is held until its end.
    code: Option<(Leaf, String)>,
    table: Option<Table>,

    /// Line breaks that are written only if more text follows.
    breaks: usize,
    /// How many styles have stayed open since the last text, and so cover those breaks.
    unbroken: usize,
    /// The marker of an item that has no text yet.
    marker: Option<(String, Leaf)>,
}

struct List {
    /// The number that a platform which counts for itself would give the next item.
    next_number: Option<u64>,
    /// The indentation of the current item's text.
    indent: usize,
}

impl Fitter {
    fn take(&mut self, event: Event) {
        if let Some(table) = self.table.take_if(|_| event == Event::End(TagEnd::Table)) {
            for event in table.lay_out() {
                self.take(event);
            }
            return;
        }
        if let Some(table) = &mut self.table {
            return table.take(event.into_static());
        }
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.prose(&text),
            },
            Event::Code(code) => self.inline_code(&code),
            Event::Html(html) | Event::InlineHtml(html) => self.lines(&html),
            Event::SoftBreak | Event::HardBreak if !self.links.is_empty() => self.write(" ", &Leaf::Text),
            Event::SoftBreak | Event::HardBreak => self.break_lines(1),
            Event::Rule => {
                self.break_lines(1);
                self.write(RULE, &Leaf::Text);
                self.end_block();
            }
            Event::TaskListMarker(is_done) => {
                let number = self.marker.take().filter(|(marker, _)| marker != self.bullet);
                let (number, leaf) = number.unwrap_or((String::new(), Leaf::Marker));
                self.marker = Some((number + if is_done { "☑ " } else { "☐ " }, leaf));
            }
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.open(Some(Style::Italic)),
            Tag::Strong => self.open(Some(Style::Bold)),
            Tag::Strikethrough => self.open(Some(Style::Strike)),
            Tag::Link { link_type, dest_url, title, .. } | Tag::Image { link_type, dest_url, title, .. } => {
                self.start_link(&dest_url, &title, matches!(link_type, LinkType::Autolink | LinkType::Email));
            }
            Tag::Heading { level, .. } => {
                self.break_lines(1);
                self.open(Some(if self.lists.is_empty() { Style::Heading(level as u8) } else { Style::Bold }));
            }
            Tag::BlockQuote(_) => {
                self.leave_line();
                self.open(Some(Style::Quote));
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => self.start_code(&info),
            Tag::CodeBlock(CodeBlockKind::Indented) => self.start_code(""),
            Tag::List(next_number) => {
                self.leave_line();
                self.lists.push(List { next_number, indent: 0 });
            }
            Tag::Table(alignments) => self.table = Some(Table::new(alignments)),
            _ => self.break_lines(1),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => self.close(),
            TagEnd::Link | TagEnd::Image => self.end_link(),
            TagEnd::Heading(_) | TagEnd::BlockQuote(_) => {
                self.close();
                self.end_block();
            }
            TagEnd::CodeBlock => {
                if let Some((leaf, code)) = self.code.take() {
                    self.end_code(leaf, &code);
                }
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.end_block();
            }
            TagEnd::Item => self.leave_line(),
            _ => self.break_lines(2),
        }
    }

    fn open(&mut self, style: Option<Style>) {
        let covers = |open: &Style, style: &Style| {
            mem::discriminant(open) == mem::discriminant(style)
                || matches!((open, style), (Style::Heading(_), Style::Bold))
        };
        let style = style.filter(|style| !self.styles.iter().any(|open| covers(open, style)));
        self.added.push(style.is_some());
        self.styles.extend(style);
    }

    fn close(&mut self) {
        if self.added.pop() == Some(true) {
            self.styles.pop();
            self.unbroken = self.unbroken.min(self.styles.len());
        }
    }

    fn start_code(&mut self, info: &str) {
        let language = Some(language_name(info)).filter(|name| name.len() < self.max_markup_length).unwrap_or_default();
        // What follows the fence is the first line, unless it only names a language.
        let is_first_line = !info.is_empty() && (language.is_empty() || info.contains(' '));
        let (language, code) = if is_first_line { ("", format!("{info}\n")) } else { (language, String::new()) };
        self.code = Some((Leaf::Block { language: language.into() }, code));
    }

    fn end_code(&mut self, leaf: Leaf, code: &str) {
        let (text, leaf) = match &leaf {
            // With nothing below it, the word after the fence is the code.
            Leaf::Block { language } if code.trim().is_empty() => (&**language, Leaf::Block { language: "".into() }),
            _ => (code.trim_end(), leaf.clone()),
        };
        if !text.is_empty() {
            self.leave_line();
            self.write(text, &leaf);
            self.end_block();
        }
    }

    /// A number or a plus stays as it was written. Where a platform would change it, it is written as text.
    fn start_item(&mut self, written: &str) {
        let outer = self.indent_at(1);
        let Some(list) = self.lists.last_mut() else { return };
        let is_in_sequence = list.next_number.is_some_and(|number| written == format!("{number}."));
        let is_bullet = matches!(written, "*" | "-");
        let marker = if is_bullet { self.bullet.to_owned() } else { format!("{written} ") };
        list.next_number = list.next_number.filter(|_| is_in_sequence).map(|number| number + 1);
        list.indent = outer.len() + marker.chars().count();
        self.marker = Some((marker, if is_bullet || is_in_sequence { Leaf::Marker } else { Leaf::Text }));
    }

    /// The indentation of the list that is `levels_up` from the innermost.
    fn indent_at(&self, levels_up: usize) -> &'static str {
        let width = self.lists.iter().rev().nth(levels_up).map_or(0, |list| list.indent);
        MAX_INDENT.get(..width).unwrap_or(MAX_INDENT)
    }

    fn prose(&mut self, mut text: &str) {
        while let Some((before, hidden, after)) = source::split_spoiler(text) {
            self.write(before, &Leaf::Text);
            self.open(Some(Style::Spoiler));
            self.write(hidden, &Leaf::Text);
            self.close();
            text = after;
        }
        self.write(text, &Leaf::Text);
    }

    fn lines(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            self.write(line.trim_end_matches(['\r', '\n']), &Leaf::Text);
            self.breaks += usize::from(line.ends_with('\n'));
        }
    }

    fn inline_code(&mut self, code: &str) {
        if self.styles_code {
            self.write(code, &Leaf::Code);
        } else if self.is_in_link() {
            self.write(code, &Leaf::Text);
        } else {
            self.start_line(&Leaf::Code);
            self.document.push(code, &Leaf::Code, quote_of(&self.styles));
        }
    }

    /// Asks for line breaks, unless an item's marker is waiting for its text.
    fn break_lines(&mut self, count: usize) {
        if self.marker.is_none() {
            self.breaks = self.breaks.max(count);
        }
    }

    /// Ends the line, even if it holds only a marker.
    fn leave_line(&mut self) {
        if self.marker.is_some() {
            self.start_line(&Leaf::Text);
        }
        self.break_lines(1);
    }

    fn end_block(&mut self) {
        self.break_lines(if self.lists.is_empty() { 2 } else { 1 });
    }

    fn write(&mut self, text: &str, leaf: &Leaf) {
        if !text.is_empty() {
            self.start_line(leaf);
            self.document.push(text, leaf, &self.styles);
            self.unbroken = self.styles.len();
        }
    }

    /// Writes the line breaks, indentation and marker that are owed before the next text.
    fn start_line(&mut self, next: &Leaf) {
        let breaks = mem::take(&mut self.breaks);
        if breaks > 0 && !self.document.text.is_empty() {
            if breaks > 1 && !self.document.ends_in_heading() {
                self.document.block_ends.push(self.document.text.len());
            }
            for _ in 0..breaks {
                self.document.push("\n", &Leaf::Text, &self.styles[..self.unbroken]);
            }
        }
        let quote = quote_of(&self.styles);
        self.unbroken = self.unbroken.max(quote.len());
        if let Some((marker, leaf)) = self.marker.take() {
            self.document.push(self.indent_at(1), &Leaf::Marker, quote);
            self.document.push(&marker, &leaf, quote);
        } else if breaks > 0 && !matches!(next, Leaf::Block { .. }) {
            self.document.push(self.indent_at(0), &Leaf::Marker, &self.styles[..self.unbroken]);
        }
    }
}
