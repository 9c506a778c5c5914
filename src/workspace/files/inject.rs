//! Which files enter a prompt, in what order, and how much of each. Every turn looks whether they have changed.

use std::{
    collections::{HashMap, VecDeque},
    io,
    path::Path,
    sync::{Mutex, PoisonError},
};

use pinchbot_base::{
    scope::Scope,
    secrets,
    text::{self, Limit},
};
use serde::Deserialize;

use super::{Files, interview::BOOTSTRAP, watch::Watched};

/// The files that may enter a prompt, in their order there.
pub const PROMPT_FILES: [&str; 10] = [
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

/// A longer file is not cached, and is read again for each turn.
const MAX_CACHED_BYTES: usize = 256 << 10;

/// The cache of the files' texts. The owner's is kept apart from the rooms', since it may have been read through a
/// link.
#[derive(Default)]
pub(super) struct FileCache {
    by_owner: Mutex<HashMap<String, Watched<ReadResult>>>,
    by_rooms: Mutex<HashMap<String, Watched<ReadResult>>>,
}

/// The text, if there is such a file, or why it cannot be read.
type ReadResult = Result<Option<FileText>, String>;

/// A file's text. For a long file it holds only as much of each end as a prompt can take.
#[derive(Clone)]
struct FileText {
    text: String,
    /// How many characters are missing from its middle.
    missing: usize,
}

/// Which workspace files enter the prompt.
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

/// Why a file is not whole in the prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadProblem {
    Cut,
    Unreadable(String),
}

/// The limits on the files in a prompt, in characters.
#[derive(Clone, Copy, Debug)]
pub struct SizeLimits {
    pub each: usize,
    pub total: usize,
}

/// A file as it goes into the prompt.
#[derive(Debug)]
pub struct Injected {
    pub name: String,
    /// The file's text, or a marker in its place.
    pub text: String,
    pub trouble: Option<LoadProblem>,
}

impl Files<'_> {
    pub fn for_prompt(&self, mode: Mode, limits: SizeLimits) -> Vec<Injected> {
        let mut files: Vec<_> = self.prompt_names(mode).filter_map(|name| self.load(name, limits.each)).collect();
        // On a disk that ignores case, MEMORY.md and memory.md are one file.
        files.dedup_by(|(later, _), (earlier, _)| {
            later.name.eq_ignore_ascii_case(&earlier.name) && later.text == earlier.text
        });
        let lengths = files.iter().map(|(file, _)| file.text.chars().count().min(limits.each));
        let max = text::fair_share(lengths.collect(), limits.total).min(limits.each);
        for (file, missing) in &mut files {
            if let Some(cut) = text::head_and_tail_of_ends(&file.text, *missing, Limit::Characters(max)) {
                file.text = cut;
                file.trouble = Some(LoadProblem::Cut);
            }
        }
        files.into_iter().map(|(file, _)| file).collect()
    }

    fn prompt_names(&self, mode: Mode) -> impl Iterator<Item = &str> {
        let in_room = matches!(self.scope, Scope::Shared(_));
        let usual = PROMPT_FILES.into_iter().filter(move |name| mode.takes(name));
        let added = self.workspace.shared.iter().filter_map(|path| path.to_str());
        let added = added.filter(move |name| {
            in_room && mode == Mode::Full && !PROMPT_FILES.iter().any(|usual| usual.eq_ignore_ascii_case(name))
        });
        usual.filter(move |name| !in_room || self.workspace.shared_as(Path::new(name)).is_some()).chain(added)
    }

    /// Loads a file for the prompt, and also returns how many characters are missing from its middle.
    fn load(&self, name: &str, max: usize) -> Option<(Injected, usize)> {
        let result = self.read_if_changed(name, max);
        let missing = result.iter().flatten().map(|file| file.missing).sum();
        let (text, trouble) = match result {
            Ok(Some(_))
                if name == BOOTSTRAP && (self.workspace.skips_interview || self.workspace.has_been_interviewed()) =>
            {
                return None;
            }
            Ok(Some(FileText { text, .. })) => (secrets::scrub(text::unix_lines(text).trim()).into_owned(), None),
            Ok(None) if EXPECTED.contains(&name) => ("[missing]".into(), None),
            Ok(None) => return None,
            Err(error) => (format!("[unreadable: {error}]"), Some(LoadProblem::Unreadable(error))),
        };
        (!text.is_empty()).then(|| (Injected { name: name.to_owned(), text, trouble }, missing))
    }

    fn read_if_changed(&self, name: &str, max: usize) -> ReadResult {
        let FileCache { by_owner, by_rooms } = &self.workspace.cache;
        let cache = if *self.scope == Scope::Private { by_owner } else { by_rooms };
        cache.lock().unwrap_or_else(PoisonError::into_inner).entry(name.to_owned()).or_default().get(|watch| {
            if let Ok((blocks, bytes)) = self.read_in_blocks(Path::new(name))
                && bytes > MAX_CACHED_BYTES as u64
            {
                watch.skip_cache();
                return FileText::of(blocks, max).map(Some).map_err(|error| error.to_string());
            }
            let text = self.read_watching(Path::new(name), watch).map_err(|error| error.to_string())?;
            if self.workspace.is_on_many_nodes {
                watch.skip_cache();
            }
            Ok(text.map(|text| FileText { text, missing: 0 }))
        })
    }
}

impl FileText {
    /// Keeps at least `max` characters of each end.
    fn of(blocks: impl Iterator<Item = io::Result<String>>, max: usize) -> io::Result<Self> {
        let mut text = String::new();
        let mut tail = VecDeque::new();
        let mut missing = 0;
        // No character takes more than four bytes.
        let enough_bytes = max.saturating_mul(4);
        for block in blocks {
            if text.trim().len() <= enough_bytes {
                text.push_str(&block?);
                continue;
            }
            tail.push_back(block?);
            while tail.iter().skip(1).map(|block| block.trim().len()).sum::<usize>() > enough_bytes {
                missing += tail.pop_front().map_or(0, |block| block.chars().count());
            }
        }
        text.extend(tail);
        Ok(Self { text, missing })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_a_long_file_give_the_same_cut_as_all_of_it() {
        let whole: String = (0..60_000).map(|line| format!("第 {line} line\n")).collect();
        let file = FileText::of(text::Blocks::new(io::Cursor::new(&whole)).unwrap(), 20_000).unwrap();
        assert!(file.text.len() < whole.len() / 3);
        let limit = Limit::Characters(20_000);
        assert_eq!(text::head_and_tail_of_ends(&file.text, file.missing, limit), text::head_and_tail(&whole, limit));
    }
}
