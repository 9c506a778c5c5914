//! Gathers a page's characters into lines, in the order in which they are drawn. A wide gap begins a new cell.

use std::ops::Range;

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

use super::{
    fonts::decode_marked,
    table::{Cell, with_tabs},
};

// These distances are in units of the font's size.
const GAP_BETWEEN_WORDS: f64 = 0.1;
const GAP_BETWEEN_CELLS: f64 = 0.9;
const DROP_TO_THE_NEXT_LINE: f64 = 0.5;
/// Text that goes on to the right may rise or drop this far, as an exponent does, and stay in its line.
const MAX_RISE_IN_A_LINE: f64 = 1.5;

/// The text of one page. Positions are in points, and `y` grows upwards.
#[derive(Default)]
pub(super) struct Layout {
    lines: Vec<Line>,
    /// Where the last character ended.
    last_x: f64,
    last_y: f64,
    /// The next character may begin a word.
    is_at_break: bool,
    follows_space: bool,
    known_glyphs: usize,
    unknown_glyphs: usize,
}

struct Line {
    y: f64,
    cells: Vec<Cell>,
}

impl Layout {
    pub fn letters(&self) -> usize {
        self.known_glyphs
    }

    /// Some fonts do not say which characters their shapes are.
    pub fn is_legible(&self) -> bool {
        self.unknown_glyphs <= self.known_glyphs
    }

    /// Puts a text where a reader sees it: into the line at that height, or else below the nearest line above.
    pub fn insert(&mut self, cell: Cell, height: Range<f64>) {
        if let Some(line) = self.lines.iter_mut().find(|line| height.contains(&line.y)) {
            let before = line.cells.iter().take_while(|other| other.span.start <= cell.span.start).count();
            return line.cells.insert(before, cell);
        }
        let above = self.lines.iter().enumerate().filter(|(_, line)| line.y >= height.end);
        let nearest = above.min_by(|(_, one), (_, other)| one.y.total_cmp(&other.y));
        let line = Line { y: height.start.midpoint(height.end), cells: vec![cell] };
        self.lines.insert(nearest.map_or(0, |(index, _)| index + 1), line);
    }

    pub fn into_text(self) -> String {
        let lines: Vec<_> = self.lines.into_iter().map(|line| line.cells).collect();
        decode_marked(&with_tabs(&lines))
    }

    fn add(&mut self, character: &str, span: Range<f64>, y: f64, size: f64) {
        let gap = (span.start - self.last_x) / size;
        let drop = (y - self.last_y).abs() / size;
        let leaves_line = drop > MAX_RISE_IN_A_LINE || gap < 0.0 && drop > DROP_TO_THE_NEXT_LINE;
        let line = self.lines.last_mut().filter(|_| !(self.is_at_break && leaves_line));
        let begins_cell = self.is_at_break && gap > GAP_BETWEEN_CELLS;
        self.last_x = span.end;
        self.last_y = y;
        match line {
            Some(line) => match line.cells.last_mut().filter(|_| !begins_cell) {
                Some(cell) => {
                    if self.follows_space || self.is_at_break && gap > GAP_BETWEEN_WORDS {
                        cell.text.push(' ');
                    }
                    cell.text.push_str(character);
                    cell.span.end = cell.span.end.max(span.end);
                }
                None => line.cells.push(Cell { span, text: character.to_owned() }),
            },
            None => self.lines.push(Line { y, cells: vec![Cell { span, text: character.to_owned() }] }),
        }
        self.is_at_break = false;
        self.follows_space = false;
    }
}

impl OutputDev for Layout {
    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _spacing: f64,
        font_size: f64,
        character: &str,
    ) -> Result<(), OutputError> {
        if !character.is_empty() && character.trim().is_empty() {
            self.is_at_break = true;
            self.follows_space = true;
        } else if character.chars().all(char::is_control) {
            self.unknown_glyphs += 1;
        } else {
            // Measuring along the text lets a page that lies on its side read like any other.
            let (sine, cosine) = place.m12.atan2(place.m11).sin_cos();
            let x = place.m31 * cosine + place.m32 * sine;
            let y = place.m32 * cosine - place.m31 * sine;
            let end = x + width * font_size.abs() * place.m11.hypot(place.m12);
            self.add(character, x..end, y, font_size.abs() * place.m21.hypot(place.m22));
            self.known_glyphs += 1;
        }
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        self.is_at_break = true;
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
