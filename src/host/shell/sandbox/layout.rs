//! A confinement as rules on real paths, of which the deepest holds.
//!
//! No command may widen the next one's sandbox. So wherever it can write, each folder and link on the way to a rule's
//! path gets a rule too, which keeps it from being renamed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{Access, Confinement, Trail, system};

/// What has a rule cannot be renamed or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    Read,
    Write,
    Hide,
    Link(PathBuf),
}

/// What a sandbox shows and lets a command write, by real path.
pub struct Layout {
    /// A folder comes before what it holds.
    pub rules: BTreeMap<PathBuf, Rule>,
    /// What a command could create, and must not.
    pub missing: Vec<PathBuf>,
    /// Where the assistant can write, by a command or by its other tools.
    changeable: Vec<PathBuf>,
}

impl Layout {
    pub fn of(confinement: &Confinement) -> Result<Self> {
        let Confinement { folder, access, protected, read_only, readable, writable, hidden, .. } = confinement;
        // No message holds a path, since a room may read it.
        let all = |paths: &[PathBuf]| -> Result<Vec<_>> {
            let trails = paths.iter().map(|path| Trail::of(&folder.join(path)));
            trails.collect::<Result<_, _>>().context("the way to a protected file cannot be followed")
        };
        let present = |paths: &[PathBuf]| -> Vec<_> {
            paths.iter().filter_map(|path| Trail::of(path).ok()).filter(|trail| trail.real.exists()).collect()
        };
        let hidden = all(hidden)?;
        let protected = all(protected)?;
        let own = Trail::of(folder).context("this chat's folder cannot be opened")?;
        let is_in = |places: &[Trail], trail: &Trail| places.iter().any(|place| trail.real.starts_with(&place.real));
        let is_hidden_itself = |trail: &Trail| hidden.iter().any(|place| place.real == trail.real);
        ensure!(
            !is_hidden_itself(&own),
            "this chat's folder is one that commands must not see; give it one of its own"
        );

        let mut writable = present(writable);
        writable.retain(|trail| !is_in(&hidden, trail) && !is_in(&protected, trail));
        let changeable = writable.iter().chain([&own]).map(|trail| trail.real.clone()).collect();
        let mut layout = Self { rules: BTreeMap::new(), missing: Vec::new(), changeable };

        let reads = (present(&[system::paths().as_slice(), readable].concat()).into_iter())
            .filter(|trail| !is_in(&hidden, trail))
            .chain(present(read_only).into_iter().filter(|trail| !is_hidden_itself(trail) && trail.real.is_dir()));
        let mut grants: Vec<_> =
            reads.map(|trail| (trail, Rule::Read)).chain(writable.into_iter().map(|it| (it, Rule::Write))).collect();
        // The assistant may have made such a link, to anywhere.
        grants.retain(|(trail, _)| !trail.links.iter().any(|(link, _)| layout.is_changeable(link)));
        let own_rule = match access {
            Access::Write => Rule::Write,
            Access::Read => Rule::Read,
            Access::None => Rule::Hide,
        };
        grants.push((own, own_rule));

        for (trail, rule) in &grants {
            let shows_processes = trail.real.starts_with("/proc") || trail.real == Path::new("/");
            ensure!(!shows_processes, "the sandbox cannot be given / or /proc; list the folders that commands need");
            layout.set(&trail.real, rule.clone());
        }
        for (trails, rule) in [(&hidden, Rule::Hide), (&protected, Rule::Read)] {
            let mut places: Vec<_> = trails.iter().map(|trail| &trail.real).collect();
            places.sort();
            places.into_iter().for_each(|place| layout.narrow(place, rule.clone()));
        }
        for trail in grants.iter().map(|(trail, _)| trail) {
            layout.pin(trail, true);
        }
        for trail in hidden.iter().chain(&protected) {
            layout.pin(trail, false);
        }
        let is_needless = |path: &&PathBuf| [layout.rule_at(path), layout.around(path)] == [Some(&Rule::Read); 2];
        for path in layout.rules.keys().filter(is_needless).cloned().collect::<Vec<_>>() {
            layout.rules.remove(&path);
        }
        Ok(layout)
    }

    fn set(&mut self, path: &Path, rule: Rule) {
        if rule != Rule::Hide || self.shows(path) {
            self.rules.insert(path.to_owned(), rule);
        }
    }

    fn narrow(&mut self, path: &Path, rule: Rule) {
        let is_there = path.exists();
        let is_writable = self.rule_at(path) == Some(&Rule::Write);
        if is_writable && !is_there {
            self.missing.push(path.to_owned());
        }
        if is_writable || is_there && rule == Rule::Hide {
            self.set(path, rule);
        }
    }

    /// A grant's links are shown too, so that it can be reached by the name that it was given by.
    fn pin(&mut self, trail: &Trail, is_grant: bool) {
        let folders = trail.folders.iter().map(|folder| (folder, Rule::Write));
        for (path, rule) in folders.chain(trail.links.iter().map(|(link, to)| (link, Rule::Link(to.clone())))) {
            let is_lacking = is_grant && rule != Rule::Write && !self.shows(path);
            if is_lacking || self.rule_at(path) == Some(&Rule::Write) {
                self.set(path, rule);
            }
        }
    }

    pub fn rule_at(&self, real: &Path) -> Option<&Rule> {
        real.ancestors().find_map(|place| self.rules.get(place))
    }

    fn around(&self, real: &Path) -> Option<&Rule> {
        self.rule_at(real.parent()?)
    }

    pub fn shows(&self, real: &Path) -> bool {
        self.rule_at(real).is_some_and(|rule| *rule != Rule::Hide)
    }

    pub fn leads_inside(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.shows(&real))
    }

    pub fn is_changeable(&self, real: &Path) -> bool {
        self.changeable.iter().any(|folder| real.starts_with(folder))
    }

    /// Whether the folder that holds it is writable.
    pub fn is_among_writable(&self, real: &Path) -> bool {
        self.around(real) == Some(&Rule::Write)
    }
}
