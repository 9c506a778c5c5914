//! A file as numbered lines, which keep their own endings.

use std::ops::Range;

use anyhow::{Result, ensure};
use pinchbot_workspace::FileError;

pub(super) struct Lines<'a> {
    text: &'a str,
    /// Where each line starts, and where the last one ends.
    bounds: Vec<u32>,
    ending: &'static str,
}

/// Lines that take the place of others.
pub(super) struct Splice<'a> {
    pub removed: Range<usize>,
    pub added: Vec<&'a str>,
}

/// That of most of its lines.
pub(super) fn ending_of(text: &str) -> &'static str {
    match text.matches('\n').count() {
        0 if text.contains('\r') => "\r",
        lines if text.matches("\r\n").count() * 2 > lines => "\r\n",
        _ => "\n",
    }
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        ensure!(u32::try_from(text.len()).is_ok(), FileError::TooLarge(u32::MAX.into()));
        let ending = ending_of(text);
        let mut bounds = vec![0];
        let mut end = 0;
        for line in text.split_inclusive(if ending == "\r" { '\r' } else { '\n' }) {
            end += line.len() as u32;
            bounds.push(end);
        }
        Ok(Self { text, bounds, ending })
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Without its ending.
    pub fn line(&self, index: usize) -> &'a str {
        without_ending(self.span(index..index + 1))
    }

    fn span(&self, lines: Range<usize>) -> &'a str {
        self.text.get(self.bounds[lines.start] as usize..self.bounds[lines.end] as usize).unwrap_or_default()
    }

    /// The splices are in order and do not overlap. A file that does not end in a line break still does not.
    pub fn spliced(&self, splices: &[Splice]) -> String {
        let is_unended = !self.text.is_empty() && without_ending(self.text).len() == self.text.len();
        let mut text = String::with_capacity(self.text.len());
        let mut done = 0;
        let copy = |text: &mut String, lines: Range<usize>| {
            let lacks_ending = is_unended && !lines.is_empty() && lines.end == self.count();
            text.extend([self.span(lines), if lacks_ending { self.ending } else { "" }]);
        };
        for Splice { removed, added } in splices {
            copy(&mut text, done..removed.start);
            text.extend(added.iter().flat_map(|line| [line, self.ending]));
            done = removed.end;
        }
        copy(&mut text, done..self.count());
        if is_unended {
            text.truncate(without_ending(&text).len());
        }
        text
    }
}

fn without_ending(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}
