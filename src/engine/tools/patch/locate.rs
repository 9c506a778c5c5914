//! Finds the one place that each hunk means.
//!
//! The file is gone through once, to note where the patch's lines occur. A hunk is then tried only where its rarest
//! line is. Work beyond that is counted, so a file that repeats itself gets a refusal rather than a long wait.

use std::{cell::Cell, collections::HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};
use pinchbot_base::text::clip;

use super::{
    lines::{Lines, Splice},
    parse::{Hunk, Line},
};

const FREE_COMPARISONS: usize = 4_000_000;
const COMPARISONS_A_LINE: usize = 8;
/// This much text costs as much as one more comparison.
const BYTES_A_COMPARISON: usize = 256;
/// How many blank lines may follow what a patch calls the end of the file.
const BLANKS_AT_THE_END: usize = 3;

/// In order, and not overlapping.
pub(super) fn splices<'a>(lines: &Lines, hunks: &[Hunk<'a>]) -> Result<Vec<Splice<'a>>> {
    let index = Index::new(lines, hunks);
    let mut splices = Vec::new();
    let mut cursor = 0;
    for (hunk, number) in hunks.iter().zip(1..) {
        let mut at = index.place(hunk, cursor).with_context(|| format!("hunk {number}"))?;
        for run in hunk.lines.chunk_by(|a, b| matches!(a, Line::Keep(_)) == matches!(b, Line::Keep(_))) {
            let removed = at..(at + old_lines(run).count()).min(lines.count());
            at = removed.end;
            if !matches!(run, [Line::Keep(_), ..]) {
                let added = run.iter().filter_map(|line| if let Line::Add(text) = line { Some(*text) } else { None });
                splices.push((Splice { removed, added: added.collect() }, number));
            }
        }
        cursor = at;
    }
    splices.sort_by_key(|(splice, _)| (splice.removed.start, splice.removed.end));
    if let Some([(_, one), (_, other)]) = splices.windows(2).find(|it| it[1].0.removed.start < it[0].0.removed.end) {
        bail!("hunks {one} and {other} change the same lines");
    }
    Ok(splices.into_iter().map(|(splice, _)| splice).collect())
}

fn old_lines<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
    lines.iter().filter_map(|line| match line {
        Line::Keep(text) | Line::Remove(text) => Some(*text),
        Line::Add(_) => None,
    })
}

/// How closely a line of the patch matches one of the file. The closest match wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    ButForTheEnd,
    Loose,
}

struct Index<'a> {
    lines: &'a Lines<'a>,
    /// A number for the loose form of each line of the patch.
    kinds: HashMap<String, u32>,
    /// By line of the file.
    kind_at: Vec<u32>,
    /// By kind.
    places: Vec<Vec<u32>>,
    comparisons_left: Cell<usize>,
}

impl<'a> Index<'a> {
    fn new(lines: &'a Lines<'a>, hunks: &[Hunk]) -> Self {
        let mut kinds = HashMap::new();
        let mut buffer = String::new();
        for line in hunks.iter().flat_map(|hunk| old_lines(&hunk.lines).chain(hunk.anchors.iter().copied())) {
            let next = kinds.len() as u32;
            kinds.entry(loose(line, &mut buffer).to_owned()).or_insert(next);
        }
        let mut kind_at = vec![u32::MAX; lines.count()];
        let mut places = vec![Vec::new(); kinds.len()];
        for (at, slot) in kind_at.iter_mut().enumerate() {
            if let Some(&kind) = kinds.get(loose(lines.line(at), &mut buffer)) {
                *slot = kind;
                places[kind as usize].push(at as u32);
            }
        }
        let comparisons_left = Cell::new(FREE_COMPARISONS + COMPARISONS_A_LINE * lines.count());
        Self { lines, kinds, kind_at, places, comparisons_left }
    }

    /// The line at which the hunk starts. Hunks come in order, so above `cursor` is only a last resort.
    fn place(&self, hunk: &Hunk, cursor: usize) -> Result<usize> {
        let old: Vec<&str> = old_lines(&hunk.lines).collect();
        if old.is_empty() && (hunk.is_at_end || hunk.anchors.is_empty()) {
            return Ok(self.lines.count());
        }
        let anchors = self.anchors(&hunk.anchors, cursor)?;
        if old.is_empty() {
            return only(anchors.iter().map(|anchor| anchor + 1).collect());
        }
        // Empty context at the end may only stand for the file's last line break.
        let blank_end =
            hunk.lines.iter().rev().take_while(|it| matches!(it, Line::Keep(text) if text.trim().is_empty()));
        let shorter = &old[..old.len() - blank_end.count()];
        let earliest = anchors.first().copied().unwrap_or_default();
        for from in [cursor.max(earliest), earliest] {
            for old in [&old, shorter].into_iter().filter(|old| !old.is_empty()) {
                let found = self.find(old, from)?;
                if let Some(last) = found.last().filter(|(at, _)| hunk.is_at_end && self.is_end(at + old.len())) {
                    return Ok(last.0);
                }
                let found = closest(found);
                if !found.is_empty() {
                    return only(if anchors.is_empty() { found } else { first_after_each(&anchors, &found) });
                }
            }
        }
        Err(match old.iter().find(|line| self.kind(line).is_none_or(|kind| self.places[kind].is_empty())) {
            Some(line) => anyhow!("the file has no line {:?}", clip(line, 120)),
            None if anchors.is_empty() => anyhow!("its lines do not follow each other like that in the file"),
            None => anyhow!("its lines do not follow each other like that below its @@ line"),
        })
    }

    /// Each line that the last of a hunk's `@@` lines may mean.
    fn anchors(&self, anchors: &[&str], cursor: usize) -> Result<Vec<usize>> {
        let mut meant: Vec<usize> = Vec::new();
        for anchor in anchors {
            // Its indentation is usually left off, so that cannot choose between lines.
            let mut found: Vec<usize> = self.find(&[anchor], 0)?.into_iter().map(|(at, _)| at).collect();
            if found.is_empty() {
                found = self.containing(anchor.trim())?;
            }
            meant = if meant.is_empty() { found } else { first_after_each(&meant, &found) };
            ensure!(!meant.is_empty(), "the file has no line {:?} for its @@", clip(anchor, 120));
        }
        // Of those above the last hunk, only the nearest can still be meant.
        Ok(meant.split_off(meant.partition_point(|at| *at < cursor).saturating_sub(1)))
    }

    fn find(&self, old: &[&str], from: usize) -> Result<Vec<(usize, Fit)>> {
        let Some(kinds) = old.iter().map(|line| self.kind(line)).collect::<Option<Vec<_>>>() else {
            return Ok(Vec::new());
        };
        let rarest = kinds.iter().map(|kind| &self.places[*kind]).zip(0..).min_by_key(|(places, _)| places.len());
        let Some((places, offset)) = rarest else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for place in &places[places.partition_point(|place| (*place as usize) < from + offset)..] {
            let start = *place as usize - offset;
            let alike = kinds.iter().zip(&self.kind_at[start..]).take_while(|(a, b)| **a == **b as usize).count();
            self.spend(alike + 1)?;
            if alike == old.len() {
                let mut worst = Fit::Exact;
                for (typed, line) in old.iter().zip((start..).map(|at| self.lines.line(at))) {
                    self.spend(line.len() / BYTES_A_COMPARISON)?;
                    worst = worst.max(fit(typed, line));
                }
                found.push((start, worst));
            }
        }
        Ok(found)
    }

    fn containing(&self, part: &str) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for (at, line) in (0..self.lines.count()).map(|at| (at, self.lines.line(at))) {
            self.spend(1 + line.len() / BYTES_A_COMPARISON)?;
            found.extend(line.contains(part).then_some(at));
        }
        Ok(found)
    }

    fn kind(&self, line: &str) -> Option<usize> {
        self.kinds.get(loose(line, &mut String::new())).map(|kind| *kind as usize)
    }

    fn is_end(&self, at: usize) -> bool {
        self.lines.count() - at <= BLANKS_AT_THE_END
            && (at..self.lines.count()).all(|at| self.lines.line(at).trim().is_empty())
    }

    fn spend(&self, comparisons: usize) -> Result<()> {
        let left = self.comparisons_left.get().checked_sub(comparisons);
        self.comparisons_left
            .set(left.context("the search takes too long; give whole lines that are rare in the file")?);
        Ok(())
    }
}

fn closest(found: Vec<(usize, Fit)>) -> Vec<usize> {
    let best = found.iter().map(|(_, fit)| *fit).min();
    found.into_iter().filter(|(_, fit)| Some(*fit) == best).map(|(at, _)| at).collect()
}

/// All three lists are in order.
fn first_after_each(anchors: &[usize], places: &[usize]) -> Vec<usize> {
    let first_after = |anchor: &usize| places.get(places.partition_point(|place| place < anchor)).copied();
    let mut firsts: Vec<usize> = anchors.iter().filter_map(first_after).collect();
    firsts.dedup();
    firsts
}

fn only(places: Vec<usize>) -> Result<usize> {
    match places[..] {
        [only] => Ok(only),
        [one, other, ..] => bail!("it fits at both line {} and line {}; give more context", one + 1, other + 1),
        [] => bail!("it fits nowhere"),
    }
}

fn fit(typed: &str, line: &str) -> Fit {
    if typed == line {
        Fit::Exact
    } else if typed.trim_end() == line.trim_end() {
        Fit::ButForTheEnd
    } else {
        Fit::Loose
    }
}

/// With plain quotes and dashes, and one space between words.
fn loose<'a>(line: &str, buffer: &'a mut String) -> &'a str {
    buffer.clear();
    for word in line.split_whitespace() {
        if word.is_ascii() {
            buffer.push_str(word);
        } else {
            buffer.extend(word.chars().map(|character| match character {
                '\u{2018}'..='\u{201b}' => '\'',
                '\u{201c}'..='\u{201f}' => '"',
                '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
                other => other,
            }));
        }
        buffer.push(' ');
    }
    buffer
}
