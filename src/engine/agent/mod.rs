//! One assistant: its workspace, models, skills and memory, and who it currently is.

mod models;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use chrono::{NaiveDate, Utc};
use pinchbot_base::{clock::Tz, encoding, scope::Scope};
use pinchbot_common::{UserId, mention::Patterns};
use pinchbot_host::{
    browser::Browser,
    shell::{ExecConfig, SandboxConfig},
};
use pinchbot_model::Thinking;
use pinchbot_store::{Grants, Location, Trigger};
use pinchbot_workspace::{
    Edit, FromFile, Identity, Mode, TASK_FILES, Workspace, WorkspacePaths, WrittenZone,
    memory::{Memory, SearchConfig},
    skills::{PrivateFolders, Skills, SkillsContext},
};

use crate::{
    account::{Account, CONSOLE},
    config::Unmentioned,
    config::{AccountSettings, AgentEntry, Config, Heartbeat},
    tool_policy::Policy,
    toolkit::Toolkit,
};

pub use self::models::{Keys, Models, NotChosen};

/// One assistant, with its own workspace, models, skills and memory.
pub struct Agent {
    pub id: String,
    pub workspace: Arc<Workspace>,
    /// The references of its model and then of the fallbacks. Never empty.
    pub models: Vec<String>,
    pub thinking: Option<Thinking>,
    pub prompt_mode: Mode,

    pub browser: Option<Browser>,
    pub exec: ExecConfig,
    /// The names of the SSH hosts.
    pub nodes: Vec<String>,
    pub sandbox: SandboxConfig,
    pub skills: Skills,
    pub memory: Memory,
    /// `None` if it has no heartbeat.
    pub heartbeat: Option<Heartbeat>,
    /// The other agents that it may hand a task to.
    pub helpers: Vec<String>,
    /// Some room has been given a skill.
    pub shares_skills: bool,
    pub wake_on: Option<Vec<Trigger>>,
    /// Where no mention is required, it listens, and speaks unasked only through the `message` tool.
    pub lurks: bool,
    /// The tools of the sessions that `sandbox.mode` names.
    pub sandbox_tools: Policy,
    /// How many overheard messages it is shown, unless the account says otherwise.
    pub history_limit: Option<usize>,
    /// Its owner's ids on each platform, if it is private to someone other than the bot's owner.
    own_owner: Option<Vec<(&'static str, Vec<UserId>)>>,
    listed_identity: Identity,
    listed_patterns: Option<Arc<Patterns>>,
    listed_zone: Option<Tz>,
    persona: FromFile<Arc<Persona>>,
    zone: FromFile<(Tz, WrittenZone)>,
}

/// An agent's name and emoji, and the patterns that wake it.
pub struct Persona {
    pub identity: Identity,
    pub patterns: Arc<Patterns>,
    /// The fields that the config gives and IDENTITY.md does not, as `label: value`.
    pub from_config: Vec<String>,
}

impl Persona {
    /// For a gate that is asked only about access, which no name decides.
    pub fn nobody() -> Self {
        Self {
            identity: Identity::default(),
            patterns: Arc::new(Patterns::for_identity(None, None)),
            from_config: Vec::new(),
        }
    }
}

impl Agent {
    /// The default agent comes first. `commands` are the names that no skill may take.
    pub fn all(config: &Config, models: &Models, kit: &Toolkit, commands: &[&'static str]) -> Result<Vec<Arc<Self>>> {
        let defaults = &config.settings.agents.defaults;
        let list = &config.settings.agents.list;
        let usual = |entry: &AgentEntry| {
            if is_the_owners_first(config, entry) {
                defaults.workspace.clone()
            } else {
                format!("workspace-{}", entry.id).into()
            }
        };
        let roots = list.iter().map(|entry| entry.workspace.clone().unwrap_or_else(|| usual(entry)));
        let roots = roots.map(|root| config.home.resolve(&root)).collect::<Result<Vec<_>>>()?;
        check_apart(config, &roots)?;
        let new = |(entry, root): (_, &PathBuf)| {
            Self::new(config, models, kit, commands, entry, root.clone(), &roots).map(Arc::new)
        };
        let agents = list.iter().zip(&roots).map(new).collect::<Result<Vec<_>>>()?;
        encoding::expect_country(agents.first().and_then(|agent| agent.zone().country()));
        Ok(agents)
    }

    fn new(
        config: &Config,
        models: &Models,
        kit: &Toolkit,
        commands: &[&'static str],
        entry: &AgentEntry,
        root: PathBuf,
        all_roots: &[PathBuf],
    ) -> Result<Self> {
        let settings = &config.settings;
        let defaults = &config.settings.agents.defaults;
        let state = config.home.agent(&entry.id);
        let has_own_owner = !entry.owner_allow_from.is_empty();
        let rooms =
            if is_the_owners_first(config, entry) { config.home.rooms() } else { config.home.rooms_of(&entry.id) };
        let places = WorkspacePaths { root, rooms, state };
        let mut workspace =
            Workspace::new(places, &defaults.shared_files, settings.limits.file_bytes).map_err(|name| {
                let problem =
                    format!("{name:?} cannot be shared: name a file in the workspace, and not MEMORY.md or memory/");
                config.error_at(&["agents", "defaults", "sharedFiles"], problem)
            })?;
        workspace.skips_interview = defaults.skip_bootstrap;
        workspace.is_on_many_nodes = matches!(config.database(), Ok(Location::Server(_)));
        let workspace = Arc::new(workspace.with_extra_notes(&defaults.memory_search.extra_paths));

        let own = &entry.group_chat;
        let common = &settings.messages.group_chat;
        let patterns = own.mention_patterns.as_deref().or(common.mention_patterns.as_deref()).map(Patterns::custom);
        let patterns = patterns
            .transpose()
            .map_err(|error| config.error_at(&["messages", "groupChat", "mentionPatterns"], error))?;
        let ids_on = |it: &AccountSettings| (it.connector.name, entry.owner_allow_from.on(&it.connector));

        // A command that calls no model searches by keyword only, which needs no API key.
        let search = if models.are_called() { &defaults.memory_search } else { &SearchConfig::default() };
        let list = &settings.agents.list;
        let has_default_heartbeat = list[0].id == entry.id && list.iter().all(|other| other.heartbeat.is_none());
        let heartbeat = entry.heartbeat.clone().or(has_default_heartbeat.then(Heartbeat::default));
        let browser =
            Browser::new(&settings.browser, config.home.local(&entry.id).join("browser"), kit.network.clone());
        let browser = browser.map_err(|error| config.error_at(&["browser"], error))?;
        let exec = entry.tools.exec.over(&settings.tools.exec);
        let ids: Vec<_> = list.iter().map(|agent| agent.id.as_str()).collect();
        let sandboxes = list.iter().map(|agent| &agent.sandbox).chain([&defaults.sandbox]);
        let surroundings = SkillsContext {
            home: &config.home,
            env: &config.env,
            config_tree: config.tree(),
            passed_variables: sandboxes.flat_map(|sandbox| sandbox.passed_variables()).cloned().collect(),
            built_in_commands: commands,
        };
        let private = PrivateFolders::new(&config.home, &ids, all_roots, has_own_owner.then(|| workspace.root()));
        let no_console = (CONSOLE, Vec::new());
        let by_name = Identity { name: entry.name.clone(), ..Identity::default() };
        Ok(Self {
            id: entry.id.clone(),
            models: models.of_agent(config, entry)?,
            thinking: entry.thinking_default.or(defaults.thinking_default),
            prompt_mode: entry.prompt_mode.unwrap_or(defaults.prompt_mode),

            browser,
            exec,
            nodes: settings.nodes.names().into_iter().map(str::to_owned).collect(),
            sandbox: entry.sandbox.over(&if has_own_owner {
                defaults.sandbox.limits()
            } else {
                defaults.sandbox.clone()
            }),
            skills: Skills::new(&settings.skills, &surroundings, workspace.root(), private)?
                .only(entry.skills.clone().or_else(|| defaults.skills.clone())),
            memory: Memory::new(
                search,
                config.home.local(&entry.id).join("index.db"),
                workspace.clone(),
                &models.catalog,
            )?,
            workspace,
            heartbeat: heartbeat.map(|own| own.or(defaults.heartbeat.clone())),
            helpers: entry.subagents.allow_agents.clone(),
            shares_skills: config
                .rules()
                .iter()
                .any(|rule| rule.skills.as_ref().is_some_and(|skills| !skills.is_empty())),
            wake_on: own.wake_on.clone().or_else(|| common.wake_on.clone()),
            lurks: own.unmentioned_inbound.or(common.unmentioned_inbound) == Some(Unmentioned::RoomEvent),
            sandbox_tools: entry.tools.sandbox.policy(&settings.tools.sandbox),
            history_limit: own.history_limit.or(common.history_limit),
            own_owner: has_own_owner.then(|| config.accounts.iter().map(ids_on).chain([no_console]).collect()),
            listed_identity: entry.identity.clone().or(&settings.identity).or(&by_name),
            listed_patterns: patterns.map(Arc::new),
            listed_zone: entry.user_timezone.or(defaults.user_timezone),
            persona: FromFile::new("IDENTITY.md"),
            zone: FromFile::new("USER.md"),
        })
    }

    pub fn has_own_owner(&self) -> bool {
        self.own_owner.is_some()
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

    pub fn has_same_owner(&self, other: &Self) -> bool {
        self.own_owner == other.own_owner
    }

    /// Any skill's files count once a room has one, since a new folder could take a listed skill's name.
    pub fn shows_rooms(&self, edit: &Edit) -> bool {
        self.workspace.files(&Scope::Private).is_shared(edit) || (self.shares_skills && self.is_to_a_skill(edit))
    }

    /// Whether the edit changes what the bot does later, with no one asking.
    pub fn acts_on(&self, edit: &Edit) -> bool {
        let files = self.workspace.files(&Scope::Private);
        let is_to_tasks = TASK_FILES.iter().any(|name| files.changes(edit, Path::new(name)));
        (is_to_tasks && !edit.ends_interview()) || self.is_to_a_skill(edit)
    }

    fn is_to_a_skill(&self, edit: &Edit) -> bool {
        let path = self.workspace.root().canonicalize().unwrap_or_default().join(&edit.path);
        edit.is_under("skills")
            || edit.is_under(".agents")
            || edit.path.ends_with("SKILL.md")
            || self.skills.skill_set().skills.iter().any(|skill| path.starts_with(&skill.folder))
    }

    pub fn persona(&self) -> Arc<Persona> {
        self.persona.get(&self.workspace, |text| {
            let written = Identity::parse(text);
            let identity = written.clone().or(&self.listed_identity);
            let from_config = identity.lines().into_iter().filter(|line| !written.lines().contains(line)).collect();
            let own_patterns = || Arc::new(Patterns::for_identity(identity.names(), identity.emoji.as_deref()));
            Arc::new(Persona {
                patterns: self.listed_patterns.clone().unwrap_or_else(own_patterns),
                identity,
                from_config,
            })
        })
    }

    /// The names and the emoji that wake it in a room which has no rule of its own.
    pub fn wake_words(&self, identity: &Identity) -> Vec<String> {
        let wakes =
            |trigger| self.listed_patterns.is_none() && self.wake_on.as_ref().is_none_or(|it| it.contains(&trigger));
        let names = identity.names().filter(|_| wakes(Trigger::Name));
        let emoji = identity.emoji.as_ref().or(self.listed_identity.emoji.as_ref()).filter(|_| wakes(Trigger::Emoji));
        names.map(str::to_owned).chain(emoji.cloned()).collect()
    }

    /// The time zone from the config, else from USER.md, else from the host.
    pub fn zone(&self) -> Tz {
        self.listed_zone.unwrap_or_else(|| self.zone_by_file().0)
    }

    /// What USER.md says of the zone, unless the config makes that irrelevant.
    pub fn written_zone(&self) -> WrittenZone {
        if self.listed_zone.is_some() { WrittenZone::Absent } else { self.zone_by_file().1 }
    }

    fn zone_by_file(&self) -> (Tz, WrittenZone) {
        self.zone.get(&self.workspace, |text| {
            let written = WrittenZone::in_user_file(text);
            (written.zone().unwrap_or_else(Tz::of_host), written)
        })
    }

    pub fn today(&self) -> NaiveDate {
        Utc::now().with_timezone(&self.zone()).date_naive()
    }
}

/// The owner's first agent uses the same folders as an install that lists no agents.
fn is_the_owners_first(config: &Config, entry: &AgentEntry) -> bool {
    config.settings.agents.list[0].id == entry.id && entry.owner_allow_from.is_empty()
}

/// Tools reach all that is inside a workspace, so none may hold the home folder or another agent's files.
fn check_apart(config: &Config, roots: &[PathBuf]) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let home = real(config.home.path());
    let rooms = real(&config.home.rooms());
    let roots: Vec<_> = roots.iter().map(|root| real(root)).collect();
    let agents = || roots.iter().zip(config.settings.agents.list.iter().map(|entry| &entry.owner_allow_from.0));
    for (root, owner) in agents() {
        let problem = if home.starts_with(root)
            || home.join("agents") == *root
            || root.parent() == Some(&home.join("agents"))
            || root.starts_with(&rooms)
        {
            "must not hold Pinchbot's home, with its keys and settings, nor lie among the rooms' folders"
        } else if agents().any(|(other, its_owner)| other.starts_with(root) && (other != root || its_owner != owner)) {
            "must not hold another agent's workspace"
        } else {
            continue;
        };
        return Err(config.error_at(&["agents", "defaults", "workspace"], format!("{} {problem}", root.display())));
    }
    Ok(())
}
