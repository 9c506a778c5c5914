//! Which folders are skills.

use std::{
    ffi::OsStr,
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use pinchbot_base::text;

use crate::files::watch::Watch;

pub const MANIFEST: &str = "SKILL.md";
pub(crate) const MAX_MANIFEST_BYTES: u64 = 256_000;

/// How deep skills are looked for, and whether links are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Search {
    /// A folder of skills, or of groups of them. Links are followed, and hidden folders are passed over.
    Installed,
    /// Someone's repository, where skills may lie deep or hidden. No link is followed.
    Source,
}

impl Search {
    fn depth(self) -> usize {
        if self == Self::Installed { 2 } else { 6 }
    }

    fn enters(self, entry: &DirEntry) -> bool {
        let name = entry.file_name();
        let Ok(kind) = entry.file_type() else { return false };
        let wanted = match self {
            Self::Installed => (kind.is_dir() || kind.is_symlink()) && !is_hidden(&name),
            Self::Source => kind.is_dir() && !is_git(&name),
        };
        wanted && name != "node_modules"
    }
}

/// The folders that are meant as skills, in the order of their names. Some may prove unreadable.
pub(crate) fn find(root: &Path, search: Search, watch: &mut Watch) -> Vec<PathBuf> {
    match search {
        // A stray SKILL.md among the skills must not hide them.
        Search::Installed if watch.add(root).is_some() => below(root, search, search.depth(), watch),
        Search::Installed => Vec::new(),
        Search::Source => at_or_below(root, search, search.depth(), watch),
    }
}

fn at_or_below(folder: &Path, search: Search, depth: usize, watch: &mut Watch) -> Vec<PathBuf> {
    let is_skill = watch.add(&folder.join(MANIFEST)).is_some();
    let is_broken_link = !is_skill && watch.add(folder).is_none();
    if is_skill || is_broken_link { vec![folder.to_owned()] } else { below(folder, search, depth, watch) }
}

fn below(folder: &Path, search: Search, depth: usize, watch: &mut Watch) -> Vec<PathBuf> {
    let mut entries: Vec<DirEntry> = match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().collect(),
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => return Vec::new(),
        Err(_) => return vec![folder.to_owned()],
    };
    entries.sort_by_cached_key(|entry| (is_hidden(&entry.file_name()), entry.file_name()));
    let inner = entries.iter().filter(|entry| depth > 0 && search.enters(entry));
    let mut found: Vec<_> = inner.flat_map(|entry| at_or_below(&entry.path(), search, depth - 1, watch)).collect();
    // A misnamed file, such as `skill.md` or `SKILL.md.txt`, should be reported and not ignored.
    let is_like_manifest = |entry: &DirEntry| name_of(&entry.path()).to_lowercase().starts_with("skill.md");
    if found.is_empty() && entries.iter().any(is_like_manifest) {
        watch.add(&folder.join(MANIFEST));
        found.push(folder.to_owned());
    }
    found
}

/// Reads a skill's SKILL.md. `folder` must be a canonical path.
pub(crate) fn read_manifest(folder: &Path) -> Result<String> {
    let path = folder.join(MANIFEST).canonicalize().context("cannot open SKILL.md, which must have just that name")?;
    ensure!(path.starts_with(folder), "SKILL.md is a link out of its folder; link the whole folder instead");
    // The metadata is checked first, since opening a pipe would block for ever.
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "SKILL.md is not an ordinary file");
    ensure!(metadata.len() <= MAX_MANIFEST_BYTES, "SKILL.md is over the limit of {MAX_MANIFEST_BYTES} bytes");
    fs::read(path).and_then(|bytes| text::decode(&bytes)).map(text::unix_lines).context("cannot read SKILL.md")
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
