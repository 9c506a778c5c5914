//! A change kept as the lines that it replaced, so that it is small and can be taken back after later edits.

use serde::{Deserialize, Serialize};

use super::Edit;

/// The lines that an edit replaced, and those that it put there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splice {
    /// How many lines come before the change.
    pub line: usize,
    /// `old` and `new` each include one line of context on either side.
    pub old: String,
    pub new: String,
    pub made_the_file: bool,
}

impl Splice {
    pub fn of(edit: &Edit) -> Self {
        let old: Vec<&str> = edit.before.as_deref().unwrap_or_default().split_inclusive('\n').collect();
        let new: Vec<&str> = edit.after.split_inclusive('\n').collect();
        let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        let line = head.saturating_sub(1);
        let tail = tail.saturating_sub(1);
        let middle = |lines: &[&str]| lines[line..lines.len() - tail].concat();
        Self { line, old: middle(&old), new: middle(&new), made_the_file: edit.before.is_none() }
    }

    pub fn diff(&self) -> String {
        super::diff(&self.old, &self.new)
    }

    /// Returns the text with this change undone, or `None` if its lines have been changed again.
    pub fn undo(&self, text: &str) -> Option<String> {
        let (before, rest) = text.split_at(text.split_inclusive('\n').take(self.line).map(str::len).sum());
        match rest.strip_prefix(&self.new) {
            Some(after) if !self.new.is_empty() || text.is_empty() => Some([before, &self.old, after].concat()),
            _ if text.matches(&self.new).count() == 1 => Some(text.replace(&self.new, &self.old)),
            _ => self.undo_beside_later_edits(text),
        }
    }

    /// A line next to the change may have been edited since. The change's own lines are then found by the other
    /// neighbour, or else by their place.
    fn undo_beside_later_edits(&self, text: &str) -> Option<String> {
        let [old, new, mut lines] =
            [&*self.old, &self.new, text].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
        let head = usize::from(old.first() == new.first());
        let tail = usize::from(old.get(head..)?.last() == new.get(head..)?.last());
        let own = new.get(head..new.len().checked_sub(tail)?).filter(|own| !own.is_empty())?;
        let only_place_of = |wanted: &[&str]| {
            let mut places = (0..lines.len()).filter(|at| lines[*at..].starts_with(wanted));
            places.next().filter(|_| wanted.len() > own.len() && places.next().is_none())
        };
        let usual_place = self.line + head;
        let start = (only_place_of(&new[..head + own.len()]).map(|at| at + head))
            .or_else(|| only_place_of(&new[head..]))
            .or_else(|| lines.get(usual_place..)?.starts_with(own).then_some(usual_place))?;
        lines.splice(start..start + own.len(), old[head..old.len() - tail].iter().copied());
        Some(lines.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn splice(before: &str, after: &str) -> Splice {
        Splice::of(&Edit { path: "a.md".into(), before: Some(before.into()), after: after.into(), removes: false })
    }

    #[test]
    fn any_change_can_be_taken_back() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut text =
            || (0..random.usize(..8)).map(|_| ["a\n", "b\n", "\n", "語"][random.usize(..4)]).collect::<String>();
        for _ in 0..5000 {
            let before = text();
            let after = text();
            assert_eq!(splice(&before, &after).undo(&after).as_ref(), Some(&before), "{after:?}");
        }
    }

    #[test]
    fn an_undo_keeps_edits_elsewhere() {
        let change = splice("1\n2\n3\n4\n5\n", "1\n2\n3\nfour\n5\n");
        assert_eq!(change.undo("0\none\n2\n3\nfour\n5\n6\n").unwrap(), "0\none\n2\n3\n4\n5\n6\n");
    }

    #[test]
    fn an_undo_keeps_edits_to_the_lines_next_to_it() {
        let change = splice("1\n2\n3\n4\n5\n", "1\n2\n3\nfour\n5\n");
        let cases = [
            ("1\n2\n3\nfour\nfive\n", "1\n2\n3\n4\nfive\n"),
            ("0\n1\n2\nthree\nfour\n5\n", "0\n1\n2\nthree\n4\n5\n"),
            ("1\n2\nthree\nfour\nfive\n", "1\n2\nthree\n4\nfive\n"),
        ];
        for (now, expected) in cases {
            assert_eq!(change.undo(now).as_deref(), Some(expected));
        }
        assert_eq!(change.undo("four\n2\n3\nFOUR\n5\n"), None);
    }

    #[test]
    fn an_edit_of_the_same_lines_blocks_an_undo() {
        let change = splice("1\n2\n3\n4\n5\n", "1\n2\n3\nfour\n5\n");
        assert_eq!(change.undo("1\n2\n3\nFOUR\n5\n"), None);
    }
}
