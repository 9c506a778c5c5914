//! Rewrites a table as something that chats have: a monospace grid, or a paragraph for each row where a grid would
//! wrap or lose its links.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;

/// The width is in columns of a monospace font, where a CJK character takes two.
const MAX_GRID_WIDTH: usize = 60;
/// A wider heading is shown once, not beside each of its cells.
const MAX_LABEL_WIDTH: usize = 60;
const DIVIDER: &str = " | ";

/// Collects the cells of a Markdown table.
pub(super) struct Table {
    alignments: Vec<Alignment>,
    /// The first row holds the headings.
    rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
struct Cell {
    text: String,
    events: Vec<Event<'static>>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, rows: Vec::new() }
    }

    pub fn take(&mut self, event: Event<'static>) {
        match (event, self.rows.last_mut()) {
            (Event::Start(Tag::TableHead | Tag::TableRow), _) => self.rows.push(Vec::new()),
            (Event::Start(Tag::TableCell), Some(row)) => row.push(Cell::default()),
            (Event::End(TagEnd::TableHead | TagEnd::TableRow | TagEnd::TableCell), _) | (_, None) => {}
            (event, Some(row)) => {
                if let Some(cell) = row.last_mut() {
                    cell.push(event);
                }
            }
        }
    }

    pub fn lay_out(self) -> Vec<Event<'static>> {
        let mut widths = vec![0; self.alignments.len()];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.text.width().max(*width);
            }
        }
        let width = widths.iter().map(|width| width + DIVIDER.len()).sum::<usize>();
        if width > MAX_GRID_WIDTH + DIVIDER.len() || self.rows.iter().flatten().any(Cell::has_link) {
            return self.records();
        }
        let grid = Event::Text(self.grid(&widths).into());
        vec![Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)), grid, Event::End(TagEnd::CodeBlock)]
    }

    fn grid(&self, widths: &[usize]) -> String {
        let line = |row: &Vec<Cell>| {
            let columns = row.iter().zip(widths).zip(&self.alignments);
            let cells: Vec<_> = columns.map(|((cell, &width), &alignment)| cell.padded(width, alignment)).collect();
            cells.join(DIVIDER).trim_end().to_owned()
        };
        let mut lines: Vec<_> = self.rows.iter().map(line).collect();
        let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();
        lines.insert(lines.len().min(1), rule.join("-+-"));
        lines.join("\n")
    }

    fn records(mut self) -> Vec<Event<'static>> {
        let headings = self.rows.first().map(Vec::as_slice).unwrap_or_default();
        let is_label = |cell: &Cell| cell.text.width() <= MAX_LABEL_WIDTH && !cell.has_link();
        let mut labels = Vec::new();
        // A heading over no text at all would never be shown as a label.
        let has_text =
            |column| self.rows.iter().skip(1).filter_map(|row| row.get(column)).any(|it: &Cell| !it.events.is_empty());
        if headings
            .iter()
            .enumerate()
            .all(|(column, cell)| is_label(cell) && (cell.text.is_empty() || has_text(column)))
        {
            labels = self.rows.remove(0);
        }
        let mut events = Vec::new();
        for row in self.rows {
            events.push(Event::Start(Tag::Paragraph));
            for (column, cell) in row.into_iter().enumerate().filter(|(_, cell)| !cell.events.is_empty()) {
                if let Some(label) = labels.get(column).filter(|label| !label.text.is_empty()) {
                    let label = Event::Text(format!("{}:", label.text).into());
                    events.extend([Event::Start(Tag::Strong), label, Event::End(TagEnd::Strong)]);
                    events.push(Event::Text(" ".into()));
                }
                events.extend(cell.events);
                events.push(Event::SoftBreak);
            }
            events.push(Event::End(TagEnd::Paragraph));
        }
        events
    }
}

impl Cell {
    fn push(&mut self, event: Event<'static>) {
        let event = match event {
            // `<br>` is the only way to write a line break in a cell.
            Event::InlineHtml(html) if matches!(&*html, "<br>" | "<br/>" | "<br />") => Event::Text(" ".into()),
            event => event,
        };
        if let Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) = &event {
            self.text.push_str(text);
        }
        self.events.push(event);
    }

    fn has_link(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Start(Tag::Link { .. } | Tag::Image { .. })))
    }

    fn padded(&self, width: usize, alignment: Alignment) -> String {
        let spare = width - self.text.width();
        let left = match alignment {
            Alignment::Right => spare,
            Alignment::Center => spare / 2,
            Alignment::Left | Alignment::None => 0,
        };
        format!("{:left$}{}{:right$}", "", self.text, "", right = spare - left)
    }
}
