//! Rewrites the paths in the text of a config or `.env`.

use std::{collections::BTreeSet, path::Path};

use pinchbot_engine::config::edit;

use super::paths::{Moves, Rewrite};

/// This setting holds the path of a URL, and not of a file.
const NOT_A_FILE: &str = "webhookPath";

/// Rewrites paths in settings, and records the settings' names. The values may be secrets, so no note shows them.
pub(super) struct PathRewriter {
    moves: Moves,
    pub changed: BTreeSet<String>,
    unchanged: BTreeSet<String>,
}

impl PathRewriter {
    pub(super) fn new(moves: Moves) -> Self {
        Self { moves, changed: BTreeSet::new(), unchanged: BTreeSet::new() }
    }

    pub(super) fn rewrite_config(&mut self, text: &str) -> String {
        edit::replace_strings(text, |it| if it.key == NOT_A_FILE { None } else { self.rewrite(&it.key, &it.value) })
    }

    pub(super) fn rewrite_env(&mut self, text: &str) -> String {
        let rewrite_line = |line: &str| {
            let setting = line.split_once('=').filter(|_| !line.trim_start().starts_with('#'));
            let changed = setting.and_then(|(name, rest)| {
                let value = rest.trim();
                let value = value.trim_matches(['\'', '"']);
                let changed = self.rewrite(name.trim().trim_start_matches("export "), value)?;
                Some(format!("{name}={}", rest.replacen(value, &changed, 1)))
            });
            changed.unwrap_or_else(|| line.to_owned())
        };
        text.split_inclusive(['\n', '\r']).map(rewrite_line).collect()
    }

    fn rewrite(&mut self, name: &str, value: &str) -> Option<String> {
        match self.moves.rewrite(value) {
            Rewrite::Unchanged => None,
            Rewrite::Changed(value) => {
                self.changed.insert(name.to_owned());
                Some(value)
            }
            Rewrite::NeedsQuotes => {
                self.unchanged.insert(name.to_owned());
                None
            }
        }
    }

    pub(super) fn notes(self, old_home: &Path) -> impl Iterator<Item = String> {
        let lists = [
            (self.changed, "These settings now lead to the restored files".to_owned()),
            (self.unchanged, format!("Change these by hand, as they may still lead into {}", old_home.display())),
        ];
        let lists = lists.into_iter().filter(|(names, _)| !names.is_empty());
        lists.map(|(names, heading)| format!("{heading}: {}.", Vec::from_iter(names).join(", ")))
    }
}
