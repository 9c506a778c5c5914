//! A reply as its reader will see it.
//!
//! The tree of styles is stored as its leaves, each with the path that leads to it. Any range of the text can therefore
//! be written alone, and nothing recurses however deep the source nests.

use std::ops::Range;
use std::rc::Rc;

use super::{Leaf, Style};

/// The visible text of a reply, with its styles kept beside it.
#[derive(Default)]
pub(super) struct Document {
    pub text: String,
    /// Where one block ends and another follows, in order.
    pub block_ends: Vec<usize>,
    runs: Vec<Run>,
}

/// A range of the text that has one set of styles.
pub(super) struct Run {
    range: Range<usize>,
    pub leaf: Leaf,
    /// The styles around the text, outermost first.
    pub styles: Rc<[Style]>,
}

impl Document {
    pub fn push(&mut self, text: &str, leaf: &Leaf, styles: &[Style]) {
        if text.is_empty() {
            return;
        }
        let start = self.text.len();
        self.text.push_str(text);
        let range = start..self.text.len();
        match self.runs.last_mut().filter(|last| *last.styles == *styles) {
            Some(last) if last.leaf == *leaf => last.range.end = range.end,
            last => {
                let styles = last.map_or_else(|| styles.into(), |last| Rc::clone(&last.styles));
                self.runs.push(Run { range, leaf: leaf.clone(), styles });
            }
        }
    }

    /// Takes the link off the text from `start` on.
    pub fn unlink(&mut self, start: usize) {
        for run in self.runs.iter_mut().rev().take_while(|run| run.range.end > start) {
            run.styles = run.styles.iter().filter(|style| !matches!(style, Style::Link(_))).cloned().collect();
        }
    }

    /// Makes code of the ranges that `find` gives for each run of plain text. Code stands in no style but a quote, so
    /// links and spoilers are left as they are.
    pub fn make_code_of(&mut self, find: impl Fn(&str) -> Vec<Range<usize>>) {
        for run in std::mem::take(&mut self.runs) {
            let is_plain =
                run.leaf == Leaf::Text && !run.styles.iter().any(|it| matches!(it, Style::Link(_) | Style::Spoiler));
            let mut start = run.range.start;
            for found in if is_plain { find(self.slice(run.range.clone())) } else { Vec::new() } {
                let code = run.range.start + found.start..run.range.start + found.end;
                let before = Run { range: start..code.start, leaf: Leaf::Text, styles: Rc::clone(&run.styles) };
                start = code.end;
                self.runs.extend([before, Run { range: code, leaf: Leaf::Code, styles: quote_of(&run.styles).into() }]);
            }
            self.runs.push(Run { range: start..run.range.end, ..run });
        }
        self.runs.retain(|run| !run.range.is_empty());
    }

    pub fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    /// The runs that overlap `range`, each with its share of it.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (&Run, Range<usize>)> {
        let first = self.runs.partition_point(|run| run.range.end <= range.start);
        self.runs[first..]
            .iter()
            .take_while(move |run| run.range.start < range.end)
            .map(move |run| (run, run.range.start.max(range.start)..run.range.end.min(range.end)))
    }

    pub fn ends_in_heading(&self) -> bool {
        self.runs.last().is_some_and(|run| run.styles.iter().any(|style| matches!(style, Style::Heading(_))))
    }
}

pub(super) fn quote_of(styles: &[Style]) -> &[Style] {
    &styles[..usize::from(styles.first() == Some(&Style::Quote))]
}
