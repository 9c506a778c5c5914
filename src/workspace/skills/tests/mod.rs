mod eligibility;
mod formats;
mod installing;
mod offering;
mod places;

use std::{fs, os::unix::fs::symlink, path::PathBuf, thread};

use pinchbot_base::home::Home;
use tempfile::TempDir;

use super::*;
use crate::files::watch;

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
        let tree = tree_of(config);
        let home = Home::at(&self.path("home"));
        let env = Env::load(&home).unwrap();
        let around = SkillsContext {
            home: &home,
            env: &env,
            config_tree: &tree,
            passed_variables: Vec::new(),
            built_in_commands: &["help", "new", "status"],
        };
        let private =
            PrivateFolders::new(&home, &["main"], &["workspace", "second"].map(|root| self.path(root)), fence);
        let mut skills = Skills::new(&skills_in(&tree), &around, &self.path("workspace"), private).unwrap();
        skills.roots.retain(|root| root.starts_with(self.path("")));
        skills.host.path = vec![self.path("bin")];
        skills
    }
}

fn tree_of(config: &str) -> Value {
    json5::from_str(if config.is_empty() { "{}" } else { config }).unwrap()
}

fn skills_in(tree: &Value) -> SkillsConfig {
    tree.get("skills").map(|skills| serde_json::from_value(skills.clone()).unwrap()).unwrap_or_default()
}

fn names(skill_set: &SkillSet) -> Vec<&str> {
    skill_set.eligible(Offer::All).map(|skill| skill.name.as_str()).collect()
}

/// The shelf once it is being kept, so that only a changed stamp can replace it.
fn settled(skills: &Skills) -> Arc<SkillSet> {
    for _ in 0..200 {
        let skill_set = skills.skill_set();
        if Arc::ptr_eq(&skill_set, &skills.skill_set()) {
            return skill_set;
        }
        thread::sleep(watch::TICK.to_std().unwrap());
    }
    panic!("the skills are read again although nothing changes");
}
