//! The skills at one moment. For an audience, a skill that is not eligible or not offered does not exist.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use secrecy::SecretString;

/// All of an agent's skills, as they were last read.
#[derive(Debug, Default)]
pub struct SkillSet {
    /// The skills, sorted by name. One that a folder of higher priority overrides is left out.
    pub skills: Vec<Skill>,
    /// The folders that could not be read, each with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
}

/// One skill.
#[derive(Debug)]
pub struct Skill {
    pub name: String,
    /// The description is a single line.
    pub description: String,
    /// The canonical path of the skill's folder.
    pub folder: PathBuf,
    /// Its unique slash name, if people may invoke it.
    pub command: Option<String>,
    /// The tool that its command runs, with no model.
    pub tool: Option<String>,
    pub model_invocable: bool,
    /// Why it is not eligible; empty if it is.
    pub unmet: Vec<String>,
    /// The owner has disabled the skill, so it is not a fault that it is ineligible.
    pub switched_off: bool,
    /// The variables that its commands get.
    pub variables: BTreeMap<String, SecretString>,
    /// The folder as it was found, which may be a link.
    pub(super) found_at: PathBuf,
    /// The priority of the folder that it was found in. 0 is the highest.
    pub(super) rank: usize,
}

/// Which skills an audience may use.
#[derive(Clone, Copy, Debug)]
pub enum Offer<'a> {
    All,
    Only(&'a [String]),
}

impl SkillSet {
    pub fn eligible<'a>(&'a self, offer: Offer<'a>) -> impl Iterator<Item = &'a Skill> {
        self.skills.iter().filter(move |skill| match offer {
            Offer::All => skill.unmet.is_empty(),
            Offer::Only(names) => skill.unmet.is_empty() && names.contains(&skill.name),
        })
    }

    /// The skill that `skills/<name>/…` or an absolute path leads into, and the path inside its folder.
    ///
    /// That path has no `..`, but may be a link: whoever opens it must keep to the folder.
    pub fn locate<'a>(&'a self, path: &Path, offer: Offer<'a>) -> Option<(&'a Skill, PathBuf)> {
        let (skill, rest) = if path.is_absolute() {
            let inside = |skill: &'a Skill| {
                Some((skill, path.strip_prefix(&skill.folder).or(path.strip_prefix(&skill.found_at)).ok()?))
            };
            self.eligible(offer).filter_map(inside).min_by_key(|(_, rest)| rest.as_os_str().len())?
        } else {
            let mut parts = path.strip_prefix(".").unwrap_or(path).strip_prefix("skills").ok()?.iter();
            let name = parts.next()?;
            let by_folder = || self.eligible(offer).find(|skill| skill.found_at.file_name() == Some(name));
            (self.eligible(offer).find(|skill| *skill.name == *name).or_else(by_folder)?, parts.as_path())
        };
        rest.components().all(|part| matches!(part, Component::Normal(_))).then(|| (skill, rest.to_owned()))
    }
}
