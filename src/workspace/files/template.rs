//! The files that a new workspace starts with. None is ever written over.

use std::{
    fs::File,
    io::{self, Write},
};

use anyhow::{Context, Result};
use pinchbot_base::home::create_private_folder;

use super::{Workspace, interview::BOOTSTRAP};

macro_rules! templates {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../config/workspace/en/", $name)), include_str!(concat!("../../../config/workspace/zh/", $name)))),*]
    };
}

const TEMPLATES: &[(&str, &str, &str)] =
    templates!["AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md", "BOOTSTRAP.md"];

const FILES_OF_A_USED_WORKSPACE: [&str; 8] =
    ["AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "MEMORY.md", "memory", ".openclaw"];

/// Which translation of the templates a new workspace gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateLanguage {
    English,
    Chinese,
}

impl TemplateLanguage {
    fn pick(self, english: &'static str, chinese: &'static str) -> &'static str {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}

impl Workspace {
    pub fn is_new(&self) -> bool {
        !FILES_OF_A_USED_WORKSPACE.iter().any(|name| self.root.join(name).exists())
    }

    /// Writes each template that is missing, and returns their names. Only a new workspace gets the interview.
    pub fn add_templates(&self, language: TemplateLanguage) -> Result<Vec<&'static str>> {
        let with_interview = !self.skips_interview && self.is_new() && !self.has_been_interviewed();
        create_private_folder(&self.root).with_context(|| format!("cannot create {}", self.root.display()))?;
        let mut added = Vec::new();
        for &(name, english, chinese) in TEMPLATES.iter().filter(|(name, ..)| with_interview || *name != BOOTSTRAP) {
            let path = self.root.join(name);
            match File::create_new(&path)
                .and_then(|mut file| file.write_all(language.pick(english, chinese).as_bytes()))
            {
                Ok(()) => added.push(name),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).with_context(|| format!("cannot write {}", path.display())),
            }
        }
        Ok(added)
    }
}
