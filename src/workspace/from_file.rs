//! A value that follows edits to a workspace file. While the file is unchanged, it costs one `stat`.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use super::{Workspace, watch::Watch};
use crate::scope::Scope;

pub struct FromFile<T> {
    name: &'static str,
    cached: Mutex<Option<(Watch, T)>>,
}

impl<T: Clone> FromFile<T> {
    pub fn new(name: &'static str) -> Self {
        Self { name, cached: Mutex::default() }
    }

    pub fn get(&self, workspace: &Workspace, work_out: impl FnOnce(&str) -> T) -> T {
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = cached.as_ref().filter(|(watch, _)| watch.is_unchanged()) {
            return value.clone();
        }
        let mut watch = Watch::default();
        watch.look(&workspace.root().join(self.name));
        let text = workspace.files(&Scope::Private).read_text(Path::new(self.name));
        let value = work_out(text.as_ref().ok().and_then(Option::as_deref).unwrap_or_default());
        // A read that failed may work next time, with the file unchanged.
        *cached = text.is_ok().then(|| (watch, value.clone()));
        value
    }
}
