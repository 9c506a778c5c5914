//! The files that a new workspace starts with. None is ever written over.

use std::{
    fs::File,
    io::{self, Write},
};

use anyhow::{Context, Result};

use super::{Workspace, inject::EXPECTED};
use crate::home::create_private_folder;

macro_rules! templates {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../config/workspace/", $name)))),*] };
}

const TEMPLATES: &[(&str, &str)] =
    templates!["AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md"];

impl Workspace {
    pub fn is_new(&self) -> bool {
        !EXPECTED.iter().any(|name| self.root.join(name).exists())
    }

    /// Writes each template that is missing, and returns their names.
    pub fn add_templates(&self) -> Result<Vec<&'static str>> {
        create_private_folder(&self.root).with_context(|| format!("cannot create {}", self.root.display()))?;
        let mut added = Vec::new();
        for &(name, text) in TEMPLATES {
            let path = self.root.join(name);
            match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
                Ok(()) => added.push(name),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).with_context(|| format!("cannot write {}", path.display())),
            }
        }
        Ok(added)
    }
}
