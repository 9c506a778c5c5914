//! Skills: folders with a SKILL.md, in OpenClaw's format.
//!
//! The files are authoritative. A [`SkillSet`] is cached only until a file that it was read from changes, and a skill that
//! cannot be read does not affect the others.

mod commands;
mod config;
mod folders;
mod front_matter;
mod gating;
mod hash;
mod index;
mod install;
mod manifest;
mod private;
mod skill_set;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use pinchbot_base::{env::Env, home::Home};
use serde_json::Value;

use self::{folders::Search, gating::Host, manifest::Manifest};
use crate::files::watch::{Watch, Watched};

pub use self::{
    config::SkillsConfig,
    folders::MANIFEST,
    hash::content_hash,
    index::Index,
    install::Existing,
    manifest::one_line,
    private::PrivateFolders,
    skill_set::{Offer, Skill, SkillSet},
};

/// What the skills need to know of the rest of the install.
pub struct SkillsContext<'a> {
    pub home: &'a Home,
    pub env: &'a Env,
    /// The whole config, whose keys a skill may require.
    pub config_tree: &'a Value,
    /// The variables that a sandbox gives to every command.
    pub passed_variables: Vec<String>,
    /// No skill's command gets one of these names.
    pub built_in_commands: &'a [&'static str],
}

/// One agent's skills.
pub struct Skills {
    workspace: PathBuf,
    /// The folders in which skills are looked for, highest priority first.
    roots: Vec<PathBuf>,
    private: PrivateFolders,
    host: Host,
    built_in_commands: Vec<&'static str>,
    follows_edits: bool,
    /// The names of the only skills that may be used.
    allowed: Option<Vec<String>>,
    last: Watched<Arc<SkillSet>>,
}

impl Skills {
    pub fn new(
        config: &SkillsConfig,
        context: &SkillsContext,
        workspace: &Path,
        private: PrivateFolders,
    ) -> Result<Self> {
        let load = &config.load;
        let mut roots = vec![workspace.join("skills"), workspace.join(".agents/skills")];
        roots.extend(env::home_dir().map(|user| user.join(".agents/skills")));
        roots.push(context.home.path().join("skills"));
        for folder in &load.extra_dirs {
            roots.push(context.home.resolve(folder)?);
        }
        Ok(Self {
            workspace: workspace.to_owned(),
            roots,
            private,
            host: Host::new(config, context),
            built_in_commands: context.built_in_commands.to_vec(),
            follows_edits: load.watch,
            allowed: None,
            last: Watched::default(),
        })
    }

    /// Switches off every skill that is not named. `None` leaves all on.
    #[must_use]
    pub fn only(self, allowed: Option<Vec<String>>) -> Self {
        Self { allowed, ..self }
    }

    /// The skills as they are now. While nothing changes, this costs one `stat` for each.
    pub fn skill_set(&self) -> Arc<SkillSet> {
        self.last.get(|watch| {
            // If nothing is watched, the result stays cached for ever.
            let unwatched = &mut Watch::default();
            Arc::new(self.read(if self.follows_edits { watch } else { unwatched }))
        })
    }

    fn read(&self, watch: &mut Watch) -> SkillSet {
        let mut by_name = BTreeMap::new();
        let mut unreadable = Vec::new();
        for (rank, root) in self.roots.iter().enumerate() {
            for found_at in folders::find(root, Search::Installed, watch) {
                match self.open(&found_at) {
                    Ok((folder, manifest)) => {
                        let name = manifest.name.clone();
                        by_name.entry(name).or_insert_with(|| self.skill(manifest, folder, found_at, rank, watch));
                    }
                    Err(reason) => unreadable.push((found_at, one_line(&format!("{reason:#}")))),
                }
            }
        }
        let mut skills: Vec<Skill> = by_name.into_values().collect();
        commands::make_unique(skills.iter_mut().filter_map(|it| it.command.as_mut()), &self.built_in_commands);
        SkillSet { skills, unreadable }
    }

    /// The folder's real path, and what its SKILL.md says.
    fn open(&self, found_at: &Path) -> Result<(PathBuf, Manifest)> {
        let folder = found_at.canonicalize()?;
        self.private.check(found_at, &folder)?;
        let manifest = Manifest::parse(&folders::read_manifest(&folder)?, &folders::name_of(found_at))?;
        Ok((folder, manifest))
    }

    fn skill(&self, manifest: Manifest, folder: PathBuf, found_at: PathBuf, rank: usize, watch: &mut Watch) -> Skill {
        let Manifest { name, description, user_invocable, model_invocable, tool, requirements } = manifest;
        let is_left_out = self.allowed.as_ref().is_some_and(|names| !names.contains(&name));
        let left_out = || vec!["it is not in the agent's `skills` list: add its name there".to_owned()];
        Skill {
            command: user_invocable.then(|| commands::spell(&name, &folders::name_of(&found_at))),
            unmet: if is_left_out { left_out() } else { self.host.unmet(&requirements, watch) },
            switched_off: is_left_out || self.host.is_disabled(&requirements),
            variables: self.host.variables(&requirements),
            name,
            description,
            folder,
            tool,
            model_invocable,
            found_at,
            rank,
        }
    }
}
