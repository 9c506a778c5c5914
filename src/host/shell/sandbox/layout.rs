//! A confinement as rules on real paths, of which the deepest holds.
//!
//! No command may widen the next one's sandbox. So wherever it can write, each folder and link on the way to a rule's
//! path gets a rule too, which keeps it from being renamed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{Access, Confinement, ResolvedPath, system};

/// What a command may do at a path. A path that has a rule cannot be renamed or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    Read,
    Write,
    Hide,
    Link(PathBuf),
}

/// What a sandbox shows and lets a command write, by real path.
pub(crate) struct Layout {
    /// A folder comes before what it holds.
    pub rules: BTreeMap<PathBuf, Rule>,
    /// The protected paths that do not exist, and that a command must not create.
    pub missing: Vec<PathBuf>,
    /// Where the assistant can write, by a command or by its other tools.
    changeable: Vec<PathBuf>,
}

impl Layout {
    pub fn of(confinement: &Confinement) -> Result<Self> {
        let Confinement { folder, access, protected, read_only, readable, writable, hidden, .. } = confinement;
        // No message holds a path, since a room may read it.
        let all = |paths: &[PathBuf]| -> Result<Vec<_>> {
            let resolved_paths = paths.iter().map(|path| ResolvedPath::of(&folder.join(path)));
            resolved_paths.collect::<Result<_, _>>().context("the way to a protected file cannot be followed")
        };
        let present = |paths: &[PathBuf]| -> Vec<_> {
            paths
                .iter()
                .filter_map(|path| ResolvedPath::of(path).ok())
                .filter(|resolved| resolved.real.exists())
                .collect()
        };
        let hidden = all(hidden)?;
        let protected = all(protected)?;
        let own = ResolvedPath::of(folder).context("this chat's folder cannot be opened")?;
        let is_in = |places: &[ResolvedPath], resolved: &ResolvedPath| {
            places.iter().any(|place| resolved.real.starts_with(&place.real))
        };
        let is_hidden_itself = |resolved: &ResolvedPath| hidden.iter().any(|place| place.real == resolved.real);
        ensure!(
            !is_hidden_itself(&own),
            "this chat's folder is one that commands must not see; give it one of its own"
        );

        let mut writable = present(writable);
        writable.retain(|resolved| !is_in(&hidden, resolved) && !is_in(&protected, resolved));
        let changeable = writable.iter().chain([&own]).map(|resolved| resolved.real.clone()).collect();
        let mut layout = Self { rules: BTreeMap::new(), missing: Vec::new(), changeable };

        let reads = (present(&[system::paths().as_slice(), readable].concat()).into_iter())
            .filter(|resolved| !is_in(&hidden, resolved))
            .chain(
                present(read_only).into_iter().filter(|resolved| !is_hidden_itself(resolved) && resolved.real.is_dir()),
            );
        let mut grants: Vec<_> = reads
            .map(|resolved| (resolved, Rule::Read))
            .chain(writable.into_iter().map(|it| (it, Rule::Write)))
            .collect();
        // A grant through a link in a writable folder is dropped, because the assistant could have made that link.
        grants.retain(|(resolved, _)| !resolved.links.iter().any(|(link, _)| layout.is_changeable(link)));
        let own_rule = match access {
            Access::Write => Rule::Write,
            Access::Read => Rule::Read,
            Access::None => Rule::Hide,
        };
        grants.push((own, own_rule));

        for (resolved, rule) in &grants {
            let shows_processes = resolved.real.starts_with("/proc") || resolved.real == Path::new("/");
            ensure!(!shows_processes, "the sandbox cannot be given / or /proc; list the folders that commands need");
            layout.set(&resolved.real, rule.clone());
        }
        for (resolved_paths, rule) in [(&hidden, Rule::Hide), (&protected, Rule::Read)] {
            let mut places: Vec<_> = resolved_paths.iter().map(|resolved| &resolved.real).collect();
            places.sort();
            places.into_iter().for_each(|place| layout.narrow(place, rule.clone()));
        }
        for resolved in grants.iter().map(|(resolved, _)| resolved) {
            layout.pin(resolved, true);
        }
        for resolved in hidden.iter().chain(&protected) {
            layout.pin(resolved, false);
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

    /// Keeps the folders and links on the way to a path from being renamed. A grant's links are also shown, so that it
    /// can be reached by the name that it was given by.
    fn pin(&mut self, resolved: &ResolvedPath, is_grant: bool) {
        let folders = resolved.folders.iter().map(|folder| (folder, Rule::Write));
        for (path, rule) in folders.chain(resolved.links.iter().map(|(link, to)| (link, Rule::Link(to.clone())))) {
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
