mod eligibility;
mod formats;
mod installing;
mod offering;
mod places;

use std::{fs, os::unix::fs::symlink, path::PathBuf, thread};

use tempfile::TempDir;

use super::*;
use crate::{home::Home, workspace::watch};

/// A folder that holds `home`, `workspace` and, as all of PATH, `bin`.
pub struct World(TempDir);

impl World {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(path)
    }

    fn new_path(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        self.path(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.new_path(path), content).unwrap();
    }

    /// Its description is its path, unless `fields` has another.
    pub fn skill(&self, folder: &str, fields: &str) {
        self.write(&format!("{folder}/SKILL.md"), format!("---\ndescription: {folder}\n{fields}\n---\nBody\n"));
    }

    fn link(&self, path: &str, target: &str) {
        symlink(self.path(target), self.new_path(path)).unwrap();
    }

    pub fn skills(&self, config: &str) -> Skills {
        self.fenced_skills(config, None)
    }

    fn fenced_skills(&self, config: &str, fence: Option<&Path>) -> Skills {
        let mut config = Config::from_text(config).unwrap();
        assert_eq!(config.warnings, [""; 0]);
        config.home = Home::at(&self.path("home"));
        config.env = crate::config::Env::load(&config.home).unwrap();
        let private = PrivateFolders::new(&config, &["workspace", "second"].map(|root| self.path(root)), fence);
        let mut skills = Skills::new(&config, &self.path("workspace"), private).unwrap();
        skills.roots.retain(|root| root.starts_with(self.path("")));
        skills.host.path = vec![self.path("bin")];
        skills
    }
}

fn names(shelf: &Shelf) -> Vec<&str> {
    shelf.eligible(Offer::All).map(|skill| skill.name.as_str()).collect()
}

/// The shelf once it is being kept, so that only a changed stamp can replace it.
fn settled(skills: &Skills) -> Arc<Shelf> {
    for _ in 0..200 {
        let shelf = skills.shelf();
        if Arc::ptr_eq(&shelf, &skills.shelf()) {
            return shelf;
        }
        thread::sleep(watch::TICK.to_std().unwrap());
    }
    panic!("the skills are read again although nothing changes");
}
