//! A value that follows edits to a workspace file. While the file is unchanged, it costs one `stat`.

use std::path::Path;

use pinchbot_base::scope::Scope;

use super::{Workspace, watch::Watched};

/// A value that is computed from a file, and computed again when the file changes.
pub struct FromFile<T> {
    name: &'static str,
    value: Watched<T>,
}

impl<T: Clone> FromFile<T> {
    pub fn new(name: &'static str) -> Self {
        Self { name, value: Watched::default() }
    }

    pub fn get(&self, workspace: &Workspace, compute: impl FnOnce(&str) -> T) -> T {
        self.value.get(|watch| {
            let text = workspace.files(&Scope::Private).read_watching(Path::new(self.name), watch);
            compute(&text.ok().flatten().unwrap_or_default())
        })
    }
}
