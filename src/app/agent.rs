//! One assistant: its workspace, models, skills and memory, and who it currently is.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use chrono::{NaiveDate, Utc};
use chrono_tz::Tz;
use pinchbot_common::{UserId, mention::Patterns};

use super::{Account, Models};
use crate::{
    config::{AccountSettings, AgentEntry, Config, Trigger},
    memory::{Memory, SearchConfig},
    model::Thinking,
    scope::Scope,
    skills::Skills,
    store::Grants,
    tools::Tool,
    workspace::{Identity, Mode, Places, Workspace, owners_zone},
};

pub struct Agent {
    pub id: String,
    pub workspace: Arc<Workspace>,
    /// The references of its model and then of the fallbacks. Never empty.
    pub models: Vec<String>,
    pub thinking: Option<Thinking>,
    pub prompt_mode: Mode,
    /// Those that the policies leave.
    pub tools: Vec<Tool>,
    pub skills: Skills,
    pub memory: Memory,
    pub wake_on: Option<Vec<Trigger>>,
    /// By platform, if it is private to someone other than the owner.
    own_owner: Option<Vec<(&'static str, Vec<UserId>)>>,
    listed_identity: Identity,
    listed_patterns: Option<Arc<Patterns>>,
    listed_zone: Option<Tz>,
    persona: FromFile<Arc<Persona>>,
    zone: FromFile<Tz>,
}

pub struct Persona {
    pub identity: Identity,
    pub patterns: Arc<Patterns>,
}

impl Agent {
    /// The default agent comes first.
    pub fn all(config: &Config, models: &Models) -> Result<Vec<Arc<Self>>> {
        let (defaults, list) = (&config.settings.agents.defaults, &config.settings.agents.list);
        let usual =
            |(index, id)| if index == 0 { defaults.workspace.clone() } else { format!("workspace-{id}").into() };
        let roots =
            list.iter().enumerate().map(|(index, it)| it.workspace.clone().unwrap_or_else(|| usual((index, &it.id))));
        let roots = roots.map(|root| config.home.resolve(&root)).collect::<Result<Vec<_>>>()?;
        check_apart(config, &roots)?;
        list.iter().zip(roots).map(|(entry, root)| Self::new(config, models, entry, root).map(Arc::new)).collect()
    }

    fn new(config: &Config, models: &Models, entry: &AgentEntry, root: PathBuf) -> Result<Self> {
        let (settings, defaults) = (&config.settings, &config.settings.agents.defaults);
        let (state, has_own_owner) = (config.home.agent(&entry.id), !entry.owner_allow_from.is_empty());
        let rooms = if has_own_owner { state.join("rooms") } else { config.home.rooms() };
        let places = Places { root, rooms, state: state.clone() };
        let mut workspace =
            Workspace::new(places, &defaults.shared_files, settings.limits.file_bytes).map_err(|name| {
                let problem =
                    format!("{name:?} cannot be shared: name a file in the workspace, and not MEMORY.md or memory/");
                config.error_at(&["agents", "defaults", "sharedFiles"], problem)
            })?;
        workspace.skips_interview = defaults.skip_bootstrap;
        let workspace = Arc::new(workspace.with_extra_notes(&defaults.memory_search.extra_paths));

        let (own, common) = (&entry.group_chat, &settings.messages.group_chat);
        let patterns = own.mention_patterns.as_deref().or(common.mention_patterns.as_deref()).map(Patterns::custom);
        let patterns = patterns
            .transpose()
            .map_err(|error| config.error_at(&["messages", "groupChat", "mentionPatterns"], error))?;
        let ids_on = |it: &AccountSettings| (it.connector.name, entry.owner_allow_from.on(&it.connector));
        let is_allowed = |tool: &Tool| settings.tools.allows(*tool, &entry.tools);
        // Keywords need no key.
        let search = if models.are_called() { &defaults.memory_search } else { &SearchConfig::default() };
        let by_name = Identity { name: entry.name.clone(), ..Identity::default() };
        Ok(Self {
            id: entry.id.clone(),
            models: models.of_agent(config, entry)?,
            thinking: entry.thinking_default.or(defaults.thinking_default),
            prompt_mode: entry.prompt_mode.unwrap_or(defaults.prompt_mode),
            tools: Tool::ALL
                .into_iter()
                .filter(is_allowed)
                .filter(|it| defaults.memory_search.enabled || !it.is_for_memory())
                .collect(),
            skills: Skills::new(config, workspace.root())?,
            memory: Memory::new(search, state.join("index.db"), workspace.clone(), &models.catalog)?,
            workspace,
            wake_on: own.wake_on.clone().or_else(|| common.wake_on.clone()),
            own_owner: has_own_owner.then(|| config.accounts.iter().map(ids_on).collect()),
            listed_identity: entry.identity.clone().or(&settings.identity).or(&by_name),
            listed_patterns: patterns.map(Arc::new),
            listed_zone: entry.user_timezone.or(defaults.user_timezone),
            persona: FromFile::new("IDENTITY.md"),
            zone: FromFile::new("USER.md"),
        })
    }

    /// The ids on an account of the one person to whom this agent is private.
    pub fn owners<'a>(&'a self, account: &'a Account, grants: &'a Grants) -> &'a [UserId] {
        self.own_owners(account).unwrap_or_else(|| account.owners(grants))
    }

    /// `None` where that person is the account's owner, as whoever has the terminal always is.
    pub fn own_owners(&self, account: &Account) -> Option<&[UserId]> {
        self.own_owner
            .as_ref()?
            .iter()
            .find(|(platform, _)| *platform == account.connector.name)
            .map(|(_, ids)| &ids[..])
    }

    pub fn persona(&self) -> Arc<Persona> {
        self.persona.get(&self.workspace, |text| {
            let identity = Identity::parse(text).or(&self.listed_identity);
            let own_patterns = || Arc::new(Patterns::for_identity(identity.name.as_deref(), identity.emoji.as_deref()));
            Arc::new(Persona { patterns: self.listed_patterns.clone().unwrap_or_else(own_patterns), identity })
        })
    }

    /// The config's, else USER.md's, else the host's.
    pub fn zone(&self) -> Tz {
        let of_host = || iana_time_zone::get_timezone().ok()?.parse().ok();
        let from_file = || self.zone.get(&self.workspace, |text| owners_zone(text).or_else(of_host).unwrap_or(Tz::UTC));
        self.listed_zone.unwrap_or_else(from_file)
    }

    pub fn today(&self) -> NaiveDate {
        Utc::now().with_timezone(&self.zone()).date_naive()
    }
}

/// A value that follows edits to a workspace file, and is worked out again only when the text has changed.
struct FromFile<T> {
    name: &'static str,
    cached: Mutex<Option<(String, T)>>,
}

impl<T: Clone> FromFile<T> {
    fn new(name: &'static str) -> Self {
        Self { name, cached: Mutex::default() }
    }

    fn get(&self, workspace: &Workspace, work_out: impl FnOnce(&str) -> T) -> T {
        let text = workspace.files(&Scope::Private).read_text(Path::new(self.name)).ok().flatten().unwrap_or_default();
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        match cached.as_ref().filter(|(known, _)| *known == text) {
            Some((_, value)) => value.clone(),
            None => {
                let value = work_out(&text);
                cached.insert((text, value)).1.clone()
            }
        }
    }
}

/// A workspace's tools reach all that is inside it.
fn check_apart(config: &Config, roots: &[PathBuf]) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (home, rooms) = (real(config.home.path()), real(&config.home.rooms()));
    let roots: Vec<_> = roots.iter().map(|root| real(root)).collect();
    for root in &roots {
        let problem = if home.starts_with(root) || home.join("agents") == *root || root.starts_with(&rooms) {
            "must not hold Pinchbot's home, with its keys and settings, nor lie among the rooms' folders"
        } else if roots.iter().any(|other| other != root && other.starts_with(root)) {
            "must not hold another agent's workspace"
        } else {
            continue;
        };
        return Err(config.error_at(&["agents", "defaults", "workspace"], format!("{} {problem}", root.display())));
    }
    Ok(())
}
