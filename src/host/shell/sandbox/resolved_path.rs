//! Where a path really leads, and everything on the way that could make it lead elsewhere.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use rustix::io::Errno;

const MAX_LINKS: usize = 40;

/// A path's real target, with the folders and links on the way.
pub(crate) struct ResolvedPath {
    /// The canonical target, which need not exist.
    pub real: PathBuf,
    pub folders: Vec<PathBuf>,
    /// Each link on the way, with its target.
    pub links: Vec<(PathBuf, PathBuf)>,
}

impl ResolvedPath {
    pub fn of(path: &Path) -> io::Result<Self> {
        if !path.is_absolute() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the path is not absolute"));
        }
        let mut resolved = Self { real: PathBuf::new(), folders: Vec::new(), links: Vec::new() };
        resolved.walk(path)?;
        resolved.folders.retain(|folder| *folder != resolved.real);
        Ok(resolved)
    }

    fn walk(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::Normal(name) => self.step(self.real.join(name))?,
                Component::ParentDir => _ = self.real.pop(),
                Component::RootDir => self.real = "/".into(),
                Component::CurDir | Component::Prefix(_) => {}
            }
        }
        Ok(())
    }

    fn step(&mut self, next: PathBuf) -> io::Result<()> {
        match next.read_link() {
            Ok(_) if self.links.len() == MAX_LINKS => Err(Errno::LOOP.into()),
            Ok(target) => {
                self.links.push((next, target.clone()));
                self.walk(&target)
            }
            // It is not a link, or not there.
            Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::NotFound) => {
                self.folders.push(next.clone());
                self.real = next;
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().chain(self.links.iter().map(|(link, _)| link)).chain([&self.real])
    }
}
