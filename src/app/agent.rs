//! The assistant: its workspace, its models, and who it currently is.

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use chrono_tz::Tz;
use pinchbot_common::mention::Patterns;

use crate::{
    config::{AgentEntry, Config},
    model::{Catalog, Chain},
    scope::Scope,
    workspace::{Identity, Workspace},
};

pub struct Agent {
    pub id: String,
    pub workspace: Workspace,
    pub models: Chain,
    /// In tokens.
    pub window: usize,
    pub zone: Tz,
    listed_identity: Identity,
    listed_patterns: Option<Arc<Patterns>>,
    /// With the text of IDENTITY.md that it came from.
    persona: Mutex<Option<(String, Arc<Persona>)>>,
}

pub struct Persona {
    pub identity: Identity,
    pub patterns: Arc<Patterns>,
}

/// Whether the models will be called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    Required,
    Unneeded,
}

impl Agent {
    pub fn new(config: &Config, catalog: &Catalog, keys: Keys) -> Result<Self> {
        let (settings, unlisted) = (&config.settings, AgentEntry::default());
        let (defaults, entry) = (&settings.agents.defaults, settings.agents.default_entry().unwrap_or(&unlisted));

        let choice = settings.agents.model_choice();
        let model = |reference: &str| {
            let model =
                if keys == Keys::Required { catalog.model(reference) } else { catalog.model_without_key(reference) };
            model.map_err(|error| config.error_at(&["agents", "defaults", "model"], error))
        };
        let primary = model(&choice.primary.clone().or_else(|| catalog.default_ref()).unwrap_or("preview".into()))?;
        let fallbacks = choice.fallbacks.iter().map(|reference| model(reference)).collect::<Result<_>>()?;

        let patterns =
            entry.group_chat.mention_patterns.as_ref().or(settings.messages.group_chat.mention_patterns.as_ref());
        let patterns = patterns.map(|patterns| Patterns::custom(patterns)).transpose();
        let patterns =
            patterns.map_err(|error| config.error_at(&["messages", "groupChat", "mentionPatterns"], error))?;

        let host_zone = || iana_time_zone::get_timezone().ok()?.parse().ok();
        Ok(Self {
            id: entry.id.clone().unwrap_or("main".into()),
            workspace: workspace(config, entry.workspace.as_ref().unwrap_or(&defaults.workspace))?,
            window: primary.context_window().min(defaults.context_tokens.unwrap_or(usize::MAX)),
            models: Chain::new(primary, fallbacks),
            zone: defaults.user_timezone.or_else(host_zone).unwrap_or(Tz::UTC),
            listed_identity: entry.identity.clone().or(&settings.identity),
            listed_patterns: patterns.map(Arc::new),
            persona: Mutex::default(),
        })
    }

    /// Follows edits to IDENTITY.md, and compiles the patterns only when it has changed.
    pub fn persona(&self) -> Arc<Persona> {
        let source = self.workspace.files(&Scope::Private).read_text(Path::new("IDENTITY.md"));
        let source = source.ok().flatten().unwrap_or_default();
        let mut cached = self.persona.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, persona)) = cached.as_ref().filter(|(known, _)| *known == source) {
            return persona.clone();
        }
        let identity = Identity::parse(&source).or(&self.listed_identity);
        let own_patterns = || Arc::new(Patterns::for_identity(identity.name.as_deref(), identity.emoji.as_deref()));
        let patterns = self.listed_patterns.clone().unwrap_or_else(own_patterns);
        cached.insert((source, Arc::new(Persona { identity, patterns }))).1.clone()
    }
}

fn workspace(config: &Config, folder: &Path) -> Result<Workspace> {
    let (root, rooms) = (config.home.resolve(folder)?, config.home.rooms());
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if real(config.home.path()).starts_with(real(&root)) || real(&root).starts_with(real(&rooms)) {
        let problem = "it must not hold Pinchbot's home, with its keys and settings, nor lie among the rooms' folders";
        return Err(config.error_at(&["agents", "defaults", "workspace"], problem));
    }
    let (shared, largest) = (&config.settings.agents.defaults.shared_files, config.settings.limits.file_bytes);
    Workspace::new(root, rooms, shared, largest).map_err(|name| {
        let problem = format!("{name:?} cannot be shared: name a file in the workspace, and not MEMORY.md or memory/");
        config.error_at(&["agents", "defaults", "sharedFiles"], problem)
    })
}
