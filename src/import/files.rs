//! The files that an import writes. None is ever written over.

use std::{
    collections::BTreeMap,
    fs::{self, File, Permissions},
    io::{self, BufRead, BufReader, Read},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use pinchbot_base::home::{create_private_folder, read_text};
use tempfile::NamedTempFile;

use super::{Progress, Report, disk::list_folder};

/// What an imported file is made from.
pub enum Content {
    CopyOf(PathBuf),
    Text(String),
    LinkTo(PathBuf),
    /// An empty folder. Git needs some of those.
    Folder,
}

/// The files that an import plans to write.
pub struct Files {
    pub planned: BTreeMap<PathBuf, Content>,
    /// The real paths of the folders that are read, in which nothing may be written.
    sources: Vec<PathBuf>,
}

impl Files {
    pub fn new(state: &Path, home: &Path) -> Result<Self> {
        let files = Self { planned: BTreeMap::new(), sources: vec![state.to_owned()] };
        files.check_outside(home)?;
        Ok(files)
    }

    /// Plans a copy of the folder `from`, whose links must already be resolved.
    pub fn copy_folder(&mut self, from: &Path, to: &Path, report: &mut Report) -> Result<()> {
        self.sources.push(from.to_owned());
        self.check_outside(to)?;
        let mut to_visit = list_folder(from)?;
        while let Some(path) = to_visit.pop() {
            let place = to.join(path.strip_prefix(from)?);
            let kind = fs::symlink_metadata(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let content = if kind.is_dir() {
                let inner = list_folder(&path)?;
                if !inner.is_empty() {
                    to_visit.extend(inner);
                    continue;
                }
                Ok(Content::Folder)
            } else if kind.is_file() {
                File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
                Ok(Content::CopyOf(path.clone()))
            } else if kind.is_symlink() {
                self.link_like(&path, from)
            } else {
                Err("it is no ordinary file")
            };
            match content {
                Ok(content) => _ = self.planned.entry(place).or_insert(content),
                Err(why) => report.left.add(path.display(), why),
            }
        }
        Ok(())
    }

    fn link_like(&self, link: &Path, root: &Path) -> Result<Content, &'static str> {
        let target = link.canonicalize().map_err(|_| "it is a link that leads nowhere")?;
        if let Ok(inner) = target.strip_prefix(root) {
            let ups = link.ancestors().skip(1).take_while(|folder| *folder != root).map(|_| Path::new(".."));
            Ok(Content::LinkTo(ups.chain([if target == root { Path::new(".") } else { inner }]).collect()))
        } else if target.starts_with(&self.sources[0]) {
            Err("it is a link into OpenClaw's folder, which Pinchbot must not change")
        } else {
            Ok(Content::LinkTo(target))
        }
    }

    pub fn has_any_in(&self, folder: &Path) -> bool {
        self.planned.range(folder.to_owned()..).next().is_some_and(|(path, _)| path.starts_with(folder))
    }

    /// What a planned file will hold.
    pub fn text(&self, path: &Path) -> Option<String> {
        match self.planned.get(path)? {
            Content::Text(text) => Some(text.clone()),
            Content::CopyOf(file) => read_text(file).ok().flatten(),
            Content::LinkTo(target) if target.is_absolute() => read_text(target).ok().flatten(),
            Content::LinkTo(target) => self.text(&path.parent()?.join(target)),
            Content::Folder => None,
        }
    }

    /// Drops the planned files that are already there, and returns the paths at which something else is in the way.
    pub fn compare(&mut self) -> Result<Vec<PathBuf>> {
        let mut taken = Vec::new();
        let mut last_folder = PathBuf::new();
        for (path, content) in std::mem::take(&mut self.planned) {
            if let Some(folder) = path.parent().filter(|folder| *folder != last_folder) {
                self.check_outside(folder)?;
                last_folder = folder.to_owned();
            }
            match fs::symlink_metadata(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => _ = self.planned.insert(path, content),
                Ok(_) if content.is_at(&path).unwrap_or_default() => {}
                _ => taken.push(path),
            }
        }
        Ok(taken)
    }

    fn check_outside(&self, folder: &Path) -> Result<()> {
        let real = folder.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
        self.sources.iter().try_for_each(|source| {
            let folder = folder.display();
            let shown = source.display();
            ensure!(!real.starts_with(source), "{folder} lies in {shown}, which is OpenClaw's and is only read");
            Ok(())
        })
    }

    pub fn write(&self, progress: &mut dyn Progress) -> Result<()> {
        for (done, (path, content)) in self.planned.iter().enumerate() {
            progress.show("Copying files", done, self.planned.len());
            content.write(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

impl Content {
    fn is_at(&self, path: &Path) -> io::Result<bool> {
        match self {
            Self::Folder => Ok(path.is_dir()),
            Self::LinkTo(target) => Ok(fs::read_link(path)? == *target),
            Self::Text(text) => Ok(path.is_file() && are_same(text.as_bytes(), File::open(path)?)?),
            Self::CopyOf(file) => Ok(path.is_file() && are_same(File::open(file)?, File::open(path)?)?),
        }
    }

    /// Writes the file whole or not at all, so that an import that was cut short can be run again.
    fn write(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        create_private_folder(folder)?;
        let (mut from, executable_bit): (Box<dyn Read>, _) = match self {
            Self::Folder => return create_private_folder(path),
            Self::LinkTo(target) => return symlink(target, path),
            Self::Text(text) => (Box::new(text.as_bytes()), 0),
            Self::CopyOf(file) => (Box::new(File::open(file)?), fs::metadata(file)?.permissions().mode() & 0o100),
        };
        let mut file = NamedTempFile::new_in(folder)?;
        io::copy(&mut from, &mut file)?;
        file.as_file().set_permissions(Permissions::from_mode(0o600 | executable_bit))?;
        file.persist_noclobber(path).map(drop).map_err(io::Error::from)
    }
}

fn are_same(one: impl Read, other: impl Read) -> io::Result<bool> {
    let mut one = BufReader::new(one);
    let mut other = BufReader::new(other);
    loop {
        let left = one.fill_buf()?;
        let right = other.fill_buf()?;
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
