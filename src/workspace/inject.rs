//! Which files enter a prompt, in what order, and how much of each. They are read afresh for every turn.

use std::path::Path;

use super::Files;
use crate::{
    scope::Scope,
    text::{self, Limit},
};

const IN_ORDER: [&str; 9] = [
    "AGENTS.md",
    "SOUL.md",
    "TOOLS.md",
    "SHIELD.md",
    "IDENTITY.md",
    "USER.md",
    "HEARTBEAT.md",
    "MEMORY.md",
    "memory.md",
];
const FOR_SUBAGENTS: [&str; 3] = ["AGENTS.md", "TOOLS.md", "SHIELD.md"];

/// The files whose absence is marked, so that the assistant can offer to write them.
pub(super) const EXPECTED: [&str; 5] = ["AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Full,
    Subagent,
}

/// In characters.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub each: usize,
    pub total: usize,
}

#[derive(Debug)]
pub struct Injected {
    pub name: String,
    /// The file's text, or a marker in its place.
    pub text: String,
    /// What the owner should hear: completes "NAME …".
    pub trouble: Option<String>,
}

impl Files<'_> {
    pub fn for_prompt(&self, mode: Mode, budget: Budget) -> Vec<Injected> {
        let mut files: Vec<Injected> = self.prompt_names(mode).filter_map(|name| self.load(name)).collect();
        // On a disk that ignores case, MEMORY.md and memory.md are one file.
        files.dedup_by(|later, earlier| later.name.eq_ignore_ascii_case(&earlier.name) && later.text == earlier.text);
        let most = fair_share(files.iter().map(|file| file.text.chars().count()).collect(), budget);
        for file in &mut files {
            if let Some(cut) = text::head_and_tail(&file.text, Limit::Characters(most)) {
                file.text = cut;
                file.trouble = Some("is too long for the prompt, so its middle is left out".into());
            }
        }
        files
    }

    fn prompt_names(&self, mode: Mode) -> impl Iterator<Item = &str> {
        let in_room = matches!(self.scope, Scope::Shared(_));
        let usual = IN_ORDER.into_iter().filter(move |name| mode == Mode::Full || FOR_SUBAGENTS.contains(name));
        let added = self.workspace.shared.iter().filter_map(|path| path.to_str());
        let added = added.filter(move |name| {
            in_room && mode == Mode::Full && !IN_ORDER.iter().any(|usual| usual.eq_ignore_ascii_case(name))
        });
        usual.filter(move |name| !in_room || self.workspace.shared_as(Path::new(name)).is_some()).chain(added)
    }

    fn load(&self, name: &str) -> Option<Injected> {
        let (text, trouble) = match self.read_text(Path::new(name)) {
            Ok(Some(text)) => (text::unix_lines(text).trim().to_owned(), None),
            Ok(None) if EXPECTED.contains(&name) => ("[missing]".into(), None),
            Ok(None) => return None,
            Err(error) => (format!("[unreadable: {error}]"), Some(format!("is left out of the prompt: {error}"))),
        };
        (!text.is_empty()).then(|| Injected { name: name.to_owned(), text, trouble })
    }
}

/// The most that any one file may have. Only the longest are cut, so that none crowds out those after it.
fn fair_share(mut lengths: Vec<usize>, budget: Budget) -> usize {
    lengths.sort_unstable();
    let mut left = budget.total;
    for (index, length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if *length > share {
            return share.min(budget.each);
        }
        left -= budget.each.min(*length);
    }
    budget.each
}
