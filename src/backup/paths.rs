//! Changes the paths in a text that lead into a folder which has moved.

use std::path::{Path, PathBuf};

/// The folders that have moved: each as it may be written, with where it is now.
#[derive(Default)]
pub(super) struct Moves(Vec<(String, String)>);

/// What became of a text.
#[derive(Debug, PartialEq)]
pub(super) enum Rewrite {
    Unchanged,
    Changed(String),
    /// It may be a command line, in which the new path would need quotes.
    NeedsQuotes,
}

impl Moves {
    pub fn add(&mut self, from: &Path, to: &Path) {
        let normalize = |path: &Path| path.components().collect::<PathBuf>().to_string_lossy().into_owned();
        let from = normalize(from);
        let to = normalize(to);
        if from != to && !["", "/"].contains(&from.as_str()) {
            self.0.push((from, to));
            // Of two folders that hold a path, the inner one counts.
            self.0.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
        }
    }

    /// `text` is a path, or holds some, as a command line or a list does.
    pub fn rewrite(&self, text: &str) -> Rewrite {
        let mut changed = String::new();
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let Some((to, after)) = self.0.iter().find_map(|(from, to)| Some((to, strip(&changed, rest, from)?)))
            else {
                changed.push(next);
                rest = rest.split_at(next.len_utf8()).1;
                continue;
            };
            if !changed.is_empty() && !to.chars().all(|c| is_in_name(c) || c == '/') {
                return Rewrite::NeedsQuotes;
            }
            changed.push_str(to);
            rest = after;
        }
        if changed == text { Rewrite::Unchanged } else { Rewrite::Changed(changed) }
    }
}

/// Returns the text after `folder`, if a path into that folder begins where `before` ends and `rest` begins.
fn strip<'a>(before: &str, rest: &'a str, folder: &str) -> Option<&'a str> {
    let after = rest.strip_prefix(folder)?;
    let begins = !before.ends_with(|c| is_in_name(c) || "~})".contains(c)) && !before.ends_with(":/");
    // A bare `~` is too common in other text to count as a path.
    if !folder.contains('/') && !after.starts_with('/') {
        return None;
    }
    let ends = match after.chars().next() {
        Some('/') => true,
        // At the start of a text, a space is more likely a part of another folder's name.
        Some(' ') => !before.is_empty(),
        Some(next) => "\"':;,)".contains(next),
        None => true,
    };
    (begins && ends).then_some(after)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "._-+@".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(from: &str, to: &str, text: &str) -> Rewrite {
        let mut moves = Moves::default();
        moves.add(from.as_ref(), to.as_ref());
        moves.rewrite(text)
    }

    #[test]
    fn a_path_follows_its_folder_wherever_it_stands() {
        let cases = [
            ("/data", "/data/new"),
            ("/data/", "/data/new/"),
            ("/data/笔记", "/data/new/笔记"),
            ("--dir=/data/a", "--dir=/data/new/a"),
            ("cd /data && cat '/data/a'", "cd /data/new && cat '/data/new/a'"),
            ("/bin:/data/bin", "/bin:/data/new/bin"),
            ("sqlite:///data/a.db", "sqlite:///data/new/a.db"),
        ];
        for (text, expected) in cases {
            assert_eq!(rewrite("/data/", "/data/new", text), Rewrite::Changed(expected.into()));
        }
    }

    #[test]
    fn what_only_looks_alike_stays() {
        let texts = ["/data2/a", "/data.old", "/data 2/a", "/mnt/data/a", "~/data", "${X}/data", "http://data/a"];
        for text in texts {
            assert_eq!(rewrite("/data", "/new", text), Rewrite::Unchanged, "{text}");
        }
        assert_eq!(rewrite("~", "/new", "in ~ 5 minutes"), Rewrite::Unchanged);
    }

    #[test]
    fn a_space_in_the_new_path_never_enters_a_command_line() {
        assert_eq!(rewrite("/data", "/my data", "/data/a"), Rewrite::Changed("/my data/a".into()));
        assert_eq!(rewrite("/data", "/my data", "rm -r /data/tmp"), Rewrite::NeedsQuotes);
    }
}
