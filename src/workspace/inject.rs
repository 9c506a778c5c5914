//! Which files enter a prompt, in what order, and how much of each. Every turn looks whether they have changed.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Mutex, PoisonError},
};

use serde::Deserialize;

use super::{Files, interview::BOOTSTRAP, watch::Watched};
use crate::{
    scope::Scope,
    secrets,
    text::{self, Limit},
};

const IN_ORDER: [&str; 10] = [
    "AGENTS.md",
    "SOUL.md",
    "TOOLS.md",
    "SHIELD.md",
    "IDENTITY.md",
    "USER.md",
    "HEARTBEAT.md",
    BOOTSTRAP,
    "MEMORY.md",
    "memory.md",
];

/// The files whose absence is marked, so that the assistant can offer to write them.
const EXPECTED: [&str; 5] = ["AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md"];

/// A longer file is read for each turn, which takes no lasting memory.
const LONGEST_KEPT: usize = 256 << 10;

/// The files as they were last read. What the owner has read is kept apart, since it may have come through a link.
#[derive(Default)]
pub(super) struct LastRead {
    by_owner: Mutex<HashMap<String, Watched<Reading>>>,
    by_rooms: Mutex<HashMap<String, Watched<Reading>>>,
}

/// The text, if there is such a file, or why it cannot be read.
type Reading = Result<Option<String>, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PromptMode")]
pub enum Mode {
    #[default]
    Full,
    /// For a small model, which keeps its persona.
    Minimal,
    /// Minimal, without the persona.
    #[serde(skip)]
    Subagent,
    None,
}

impl Mode {
    pub fn takes(self, name: &str) -> bool {
        match self {
            Self::Full => true,
            Self::Minimal => Self::Subagent.takes(name) || matches!(name, "SOUL.md" | "IDENTITY.md"),
            Self::Subagent => matches!(name, "AGENTS.md" | "TOOLS.md" | "SHIELD.md"),
            Self::None => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    Cut,
    Unreadable(String),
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
    pub trouble: Option<Trouble>,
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
                file.trouble = Some(Trouble::Cut);
            }
        }
        files
    }

    fn prompt_names(&self, mode: Mode) -> impl Iterator<Item = &str> {
        let in_room = matches!(self.scope, Scope::Shared(_));
        let usual = IN_ORDER.into_iter().filter(move |name| mode.takes(name));
        let added = self.workspace.shared.iter().filter_map(|path| path.to_str());
        let added = added.filter(move |name| {
            in_room && mode == Mode::Full && !IN_ORDER.iter().any(|usual| usual.eq_ignore_ascii_case(name))
        });
        usual.filter(move |name| !in_room || self.workspace.shared_as(Path::new(name)).is_some()).chain(added)
    }

    fn load(&self, name: &str) -> Option<Injected> {
        let (text, trouble) = match self.read_if_changed(name) {
            Ok(Some(_))
                if name == BOOTSTRAP && (self.workspace.skips_interview || self.workspace.has_been_interviewed()) =>
            {
                return None;
            }
            Ok(Some(text)) => (secrets::scrub(text::unix_lines(text).trim()).into_owned(), None),
            Ok(None) if EXPECTED.contains(&name) => ("[missing]".into(), None),
            Ok(None) => return None,
            Err(error) => (format!("[unreadable: {error}]"), Some(Trouble::Unreadable(error))),
        };
        (!text.is_empty()).then(|| Injected { name: name.to_owned(), text, trouble })
    }

    fn read_if_changed(&self, name: &str) -> Reading {
        let LastRead { by_owner, by_rooms } = &self.workspace.last_read;
        let last_read = if *self.scope == Scope::Private { by_owner } else { by_rooms };
        last_read.lock().unwrap_or_else(PoisonError::into_inner).entry(name.to_owned()).or_default().get(|watch| {
            let text = self.read_watching(Path::new(name), watch).map_err(|error| error.to_string())?;
            if self.workspace.is_on_many_nodes || text.as_ref().is_some_and(|text| text.len() > LONGEST_KEPT) {
                watch.give_up();
            }
            Ok(text)
        })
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
