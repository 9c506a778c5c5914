//! Copies skills into the workspace. Nothing there changes until all of them have been checked and copied aside.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::home::create_private_folder;

use super::{
    Skills,
    folders::{self, MANIFEST, Search},
};
use crate::files::watch::Watch;

/// What to do about a skill of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

/// A skill that has been copied into the workspace.
#[derive(Debug)]
pub struct Installed {
    pub name: String,
    pub folder: PathBuf,
    /// The paths in the skill that were skipped: links that lead out of it or to a folder, and special files.
    pub not_copied: Vec<PathBuf>,
}

impl Skills {
    /// `source` is a folder, its SKILL.md, or a git URL.
    pub fn install(&self, source: &str, existing: Existing) -> Result<Vec<Installed>> {
        let root = self.workspace.join("skills");
        let staging = Staging::create(&root)?;
        let source = fetch(source, &staging.0.join("clone"))?;
        let found = self.skills_in(&source)?;
        let skill_set = self.read(&mut Watch::default());

        let new = staging.0.join("new");
        let old = staging.0.join("old");
        let mut installed: Vec<Installed> = Vec::new();
        for (name, from) in found {
            ensure!(!staging.0.starts_with(&from), "{name} holds the folder that it would be installed in");
            let namesake = skill_set.skills.iter().find(|it| it.name == name && it.rank == 0 && it.found_at != root);
            let folder = namesake.map_or_else(|| root.join(&name), |skill| skill.found_at.clone());
            let is_free = folder.symlink_metadata().is_err();
            ensure!(is_free || existing == Existing::Replace, "{} exists; --force replaces it", folder.display());
            ensure!(installed.iter().all(|other| other.folder != folder), "two skills belong in {}", folder.display());
            let not_copied = copy(&from, &from, &new.join(&name)).with_context(|| format!("cannot copy {name}"))?;
            self.open(&new.join(&name)).with_context(|| format!("cannot copy {name}"))?;
            installed.push(Installed { name, folder, not_copied });
        }

        fs::create_dir(&old)?;
        for Installed { name, folder, .. } in &installed {
            let swapped = swap(&new.join(name), folder, &old.join(name));
            swapped.with_context(|| format!("cannot write {}", folder.display()))?;
        }
        Ok(installed)
    }

    /// Finds the skills in a source, by name. Repositories often repeat a skill for several assistants, and the first
    /// copy counts.
    fn skills_in(&self, source: &Path) -> Result<BTreeMap<String, PathBuf>> {
        let mut skills = BTreeMap::new();
        for found_at in folders::find(source, Search::Source, &mut Watch::default()) {
            let shown = found_at.strip_prefix(source.parent().unwrap_or(source))?;
            let (folder, manifest) = self.open(&found_at).with_context(|| format!("nothing installed: {shown:?}"))?;
            skills.entry(manifest.name).or_insert(folder);
        }
        ensure!(!skills.is_empty(), "there is no {MANIFEST} in it");
        Ok(skills)
    }
}

/// A hidden folder beside the skills, so that a rename can finish the work. It is removed however that ends.
struct Staging(PathBuf);

impl Staging {
    fn create(root: &Path) -> Result<Self> {
        let path = root.join(format!(".install-{:016x}", fastrand::u64(..)));
        create_private_folder(&path).with_context(|| format!("cannot write in {}", root.display()))?;
        Ok(Self(path.canonicalize()?))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

/// The real path of a folder with the source's files. No error repeats the source, as a URL may hold a password.
fn fetch(source: &str, clones: &Path) -> Result<PathBuf> {
    let path = Path::new(source);
    if path.ends_with(MANIFEST) && path.is_file() {
        return Ok(Path::new(".").join(path).with_file_name(".").canonicalize()?);
    }
    let is_bare_repository = path.join("HEAD").is_file() && path.join("objects").is_dir();
    if path.is_dir() && !is_bare_repository {
        return Ok(path.canonicalize()?);
    }
    ensure!(is_bare_repository || source.contains(':'), "that is neither a folder nor a git URL");

    // A skill with no name of its own takes the repository's.
    let name = source.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next();
    let folder = clones.join(name.filter(|name| !name.trim_matches('.').is_empty()).unwrap_or("skill"));
    let mut git = Command::new("git");
    // The list leaves out `ext::`, which runs a command, and after `--` nothing is an option.
    git.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
    git.args(["clone", "--quiet", "--depth=1", "--no-local", "--", source]).arg(&folder);
    if !git.status().context("cannot run git; is it installed?")?.success() {
        bail!("git could not clone it; give the URL of the repository itself, not of a page in it");
    }
    Ok(folder)
}

/// Returns what was not copied. A link to one of the skill's own files becomes a copy of that file.
fn copy(skill: &Path, from: &Path, to: &Path) -> Result<Vec<PathBuf>> {
    let is_own_file = |real: &PathBuf| {
        real.is_file() && real.strip_prefix(skill).is_ok_and(|inside| !inside.iter().any(folders::is_git))
    };
    let mut not_copied = Vec::new();
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let from = entry.path();
        let to = to.join(entry.file_name());
        if folders::is_git(&entry.file_name()) {
            continue;
        } else if entry.file_type()?.is_dir() {
            not_copied.extend(copy(skill, &from, &to)?);
        } else if let Some(real) = from.canonicalize().ok().filter(is_own_file) {
            fs::copy(real, to)?;
        } else {
            not_copied.push(from.strip_prefix(skill)?.to_owned());
        }
    }
    Ok(not_copied)
}

/// Replaces a folder. If the new one cannot be moved in, the old one is put back.
fn swap(new: &Path, place: &Path, aside: &Path) -> Result<()> {
    if place.symlink_metadata().is_ok() {
        fs::rename(place, aside)?;
    }
    Ok(fs::rename(new, place).inspect_err(|_| _ = fs::rename(aside, place))?)
}
