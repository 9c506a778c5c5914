//! A change kept as the lines that it replaced, so that it is small and can be taken back after later edits.

use std::path::PathBuf;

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
        Edit { path: PathBuf::new(), before: Some(self.old.clone()), after: self.new.clone(), removes: false }.diff()
    }

    /// Returns the text with this change undone, or `None` if its lines have been changed again.
    pub fn undo(&self, text: &str) -> Option<String> {
        let (before, rest) = text.split_at(text.split_inclusive('\n').take(self.line).map(str::len).sum());
        match rest.strip_prefix(&self.new) {
            Some(after) if !self.new.is_empty() || text.is_empty() => Some([before, &self.old, after].concat()),
            _ => (text.matches(&self.new).count() == 1).then(|| text.replace(&self.new, &self.old)),
        }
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
    fn an_edit_of_the_same_lines_blocks_an_undo() {
        let change = splice("1\n2\n3\n4\n5\n", "1\n2\n3\nfour\n5\n");
        assert_eq!(change.undo("1\n2\n3\nFOUR\n5\n"), None);
    }
}
