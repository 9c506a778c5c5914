//! A command that only runs a skill's script, with plain arguments. The owner can allow that for good.

use std::path::{Path, PathBuf};

use pinchbot_workspace::skills::content_hash;
use serde::{Deserialize, Serialize};

use super::{
    Arguments, Confinement,
    plain::{find_program, words},
    sandbox::{Layout, ResolvedPath},
};

/// These read no settings from the working folder. `uv`, `bun` and `deno` do, and the assistant can write there.
const INTERPRETERS: [&str; 8] = ["bash", "dash", "node", "perl", "php", "python", "ruby", "sh"];

/// A skill's script, with the skill's files as they were at one moment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Script {
    /// The canonical path.
    pub path: String,
    /// The path of the program that runs it, unless it is run by itself.
    interpreter: Option<String>,
    /// The hash of the skill's whole folder.
    hash: String,
}

impl Script {
    /// Returns the script that a command runs, if it lies in one of the `skills` folders. It reads that whole folder.
    pub(super) fn find(
        arguments: &Arguments,
        confinement: &Confinement,
        path: &[PathBuf],
        skills: &[PathBuf],
    ) -> Option<Self> {
        // A variable such as PYTHONPATH makes a script run other code.
        if arguments.env.iter().flatten().next().is_some() {
            return None;
        }
        let layout = Layout::of(confinement).ok()?;
        let (interpreter, typed) = match words(&arguments.command)?.as_slice() {
            [first, second, ..] if is_interpreter(first) && !second.starts_with(['-', '+']) => {
                let (found, _) = find_program(first, &layout, path)?;
                (Some(found.to_str()?.to_owned()), second.clone())
            }
            [first, ..] if first.contains('/') && !first.contains('=') => (None, first.clone()),
            _ => return None,
        };
        let workdir = confinement.folder.join(arguments.workdir.as_deref().unwrap_or(Path::new(".")));
        let ResolvedPath { real, links, .. } = ResolvedPath::of(&workdir.join(typed)).ok()?;
        // A script looks for its other files beside the name that it was called by, which a link could put anywhere.
        if links.iter().any(|(link, _)| layout.is_changeable(link)) || !layout.shows(&real) || !real.is_file() {
            return None;
        }
        let skill = skills.iter().find(|folder| real.starts_with(folder))?;
        Some(Self { path: real.to_str()?.to_owned(), interpreter, hash: content_hash(skill).ok()? })
    }

    /// Whether it is the same script as `other`, from when the skill's files were different.
    pub fn is_other_version_of(&self, other: &Self) -> bool {
        self.path == other.path && self.hash != other.hash
    }
}

/// It may be given by its path, and with a version, as in `python3.12`.
fn is_interpreter(typed: &str) -> bool {
    let name = typed.rsplit('/').next().unwrap_or_default();
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}
