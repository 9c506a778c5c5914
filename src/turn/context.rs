//! Everything that is settled for one session: its agent, audience, model, tools and skills.
//!
//! Turns, the commands that report on them and `pinchbot prompt` all start here, so they cannot disagree.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use chrono_tz::Tz;
use pinchbot_base::scope::Scope;
use pinchbot_common::{Address, Trusted, Venue};
use pinchbot_host::{mcp::McpTool, shell::Access};
use pinchbot_model::{Chain, Thinking};
use pinchbot_store::{BackgroundRun, Preferences, QueueMode};
use pinchbot_workspace::{
    Content, FileError, Files, Mode,
    skills::{Offer, Skill},
};

use crate::{
    app::{Agent, Models},
    config::{RoomMemory, Settings},
    gate::{Gate, Rules},
    tools::{Layer, Offering, Policies, Tool, Withheld, plugin_subject},
};

/// Below this many tokens, the prompt leaves out all that it can.
const SMALL_WINDOW: usize = 16_000;

/// The agent, audience, models, tools and skills that hold for a turn.
pub struct TurnContext {
    pub agent: Arc<Agent>,
    pub scope: Scope,
    pub platform: &'static str,
    pub address: Address,
    pub venue: Venue,
    /// On every platform, since the main session spans them.
    pub owner_ids: Vec<String>,
    pub zone: Tz,
    pub mode: Mode,
    pub models: Chain,
    /// In tokens.
    pub window: usize,
    pub thinking: Option<Thinking>,
    pub queue_mode: QueueMode,
    pub preferences: Preferences,
    pub tools: Vec<Tool>,
    pub withheld: Vec<(Tool, Withheld)>,
    pub policies: Policies,
    /// The tools of MCP servers. Empty until [`Self::with_plugins`] has been given them.
    pub plugins: Vec<McpTool>,
    pub tool_output_bytes: usize,
    /// The config's `systemPrompt` for the room.
    pub instructions: Option<String>,
    pub room_memory: RoomMemory,
    /// It is neither a job's nor a subagent's.
    pub is_main: bool,
    room_skills: Vec<String>,
}

impl Gate<'_> {
    pub fn context(&self, message: &Trusted, scope: &Scope, preferences: Preferences) -> Result<TurnContext> {
        let settings = self.settings;
        let agent = self.agent;
        let platform = self.account.connector.name;
        let defaults = &settings.agents.defaults;
        let queue = &settings.messages.queue;
        let rules = Rules::of(self.account, self.grants, message);
        let by_channel = || {
            let chats = settings.channels.model_by_channel.get(platform)?;
            let thread = message.address.thread.iter().map(|thread| thread.as_str());
            thread.chain([message.address.chat.as_str(), "*"]).find_map(|id| chats.get(id))
        };
        let chosen = preferences.model.as_ref().or(rules.find(|rule| rule.model.as_ref())).or_else(by_channel);
        let models = Models::chain(self.models, agent, chosen.map(String::as_str))?;
        let window = models.primary().context_window().min(defaults.context_tokens.unwrap_or(usize::MAX));

        let room_memory = rules.find(|rule| rule.room_memory).unwrap_or(defaults.room_memory);
        let policies = self.policies(&rules, scope, models.primary().reference());
        let offer = Offering { agent, policies: &policies, model: models.primary().reference(), window, room_memory };
        let mut tools = Vec::new();
        let mut withheld = Vec::new();
        for &tool in Tool::ALL {
            match offer.check(tool) {
                Ok(()) => tools.push(tool),
                Err(why) => withheld.push((tool, why)),
            }
        }
        let context = TurnContext {
            agent: agent.clone(),
            scope: scope.clone(),
            platform,
            address: message.address.clone(),
            venue: message.venue.clone(),
            owner_ids: self.owner_ids(),
            zone: agent.zone(),
            mode: agent.prompt_mode,
            models,
            window,
            thinking: preferences.think.or(agent.thinking),
            queue_mode: preferences.queue.or(queue.by_channel.get(platform).copied()).unwrap_or(queue.mode),
            preferences,
            tools,
            withheld,
            policies,
            plugins: Vec::new(),
            // A token is about four bytes, so no one result takes more than a quarter of the window.
            tool_output_bytes: settings.limits.tool_output_bytes.min(window),
            instructions: rules.find(|rule| rule.system_prompt.clone()),
            room_memory,
            is_main: true,
            room_skills: rules.find(|rule| rule.skills.clone()).unwrap_or_default(),
        };
        Ok(context.within_access())
    }

    fn policies(&self, rules: &Rules, scope: &Scope, model: &str) -> Policies {
        let global = &self.settings.tools;
        let provider = model.split('/').next();
        let own = self.settings.agents.list.iter().find(|entry| entry.id == self.agent.id).map(|entry| &entry.tools);
        let by_provider = global.by_provider.iter().chain(own.iter().flat_map(|own| &own.by_provider));
        let by_provider = by_provider.filter(|(key, _)| *key == model || Some(key.as_str()) == provider);
        let mut layers = vec![(Layer::Global, global.policy())];
        layers.extend(by_provider.map(|(_, policy)| (Layer::Provider, policy.clone())));
        layers.extend(own.map(|own| (Layer::Agent, own.policy())));
        layers.extend(rules.all().filter_map(|rule| Some((Layer::Room, rule.tools.clone()?))));
        Policies { layers, is_room: *scope != Scope::Private, is_anothers: self.agent.is_anothers() }
    }

    fn owner_ids(&self) -> Vec<String> {
        let own = self
            .settings
            .agents
            .list
            .iter()
            .find(|entry| entry.id == self.agent.id)
            .map(|entry| &entry.owner_allow_from);
        let own = own.filter(|ids| !ids.is_empty());
        let listed = &self.settings.commands.owner_allow_from;
        let is_unlisted =
            |platform: &str| own.is_none() && listed.0.iter().all(|id| id.platform.as_deref() != Some(platform));
        let claimed = self
            .grants
            .claims()
            .filter(|(platform, _)| is_unlisted(platform))
            .map(|(platform, id)| format!("{platform}:{id}"));
        let written =
            own.unwrap_or(listed).0.iter().filter_map(|id| Some(format!("{}:{}", id.platform.as_ref()?, id.value)));
        let mut ids: Vec<_> = written.chain(claimed).collect();
        ids.sort();
        ids
    }
}

impl TurnContext {
    /// Work that runs unattended starts no other, but for a subagent that may still go deeper.
    pub fn on(mut self, background: Option<&BackgroundRun>, settings: &Settings) -> Self {
        match background {
            Some(BackgroundRun::Subagent(it)) => {
                return self.for_subagent(it.depth < settings.agents.defaults.subagents.max_spawn_depth);
            }
            Some(_) => self.keep_tools(Withheld::NoUse, |tool| {
                matches!(tool, Tool::SessionsList | Tool::SessionsHistory)
                    || !(tool.is_for_sessions() || tool == Tool::Gateway)
            }),
            None => {}
        }
        self.is_main = !matches!(background, Some(BackgroundRun::Job { .. }));
        self.within_access()
    }

    pub fn for_subagent(mut self, may_spawn: bool) -> Self {
        self.mode = Mode::Subagent;
        self.queue_mode = QueueMode::Interrupt;
        self.is_main = false;
        self.keep_tools(Withheld::NoUse, |tool| {
            tool.is_for_work() || (may_spawn && matches!(tool, Tool::SessionsSpawn | Tool::Subagents))
        });
        self.within_access()
    }

    /// To the scope's folder.
    pub fn access(&self) -> Access {
        self.agent.sandbox.access(self.scope != Scope::Private, self.is_main)
    }

    /// `read` always stays, for skills and the manual.
    fn within_access(mut self) -> Self {
        let access = self.access();
        self.keep_tools(Withheld::WorkspaceAccess, |tool| match tool {
            Tool::ApplyPatch | Tool::Edit | Tool::Write => access == Access::Write,
            _ => !tool.is_for_memory() || access != Access::None,
        });
        self
    }

    pub fn with_plugins(mut self, all: &[McpTool]) -> Self {
        self.plugins = all.iter().filter(|tool| self.policies.check(plugin_subject(tool)).is_ok()).cloned().collect();
        self
    }

    fn keep_tools(&mut self, why: Withheld, is_kept: impl Fn(Tool) -> bool) {
        self.withheld.extend(self.tools.extract_if(.., |tool| !is_kept(*tool)).map(|tool| (tool, why)));
    }

    pub fn is_small(&self) -> bool {
        self.window < SMALL_WINDOW
    }

    pub fn files(&self) -> Files<'_> {
        self.agent.workspace.files(&self.scope)
    }

    pub fn skills(&self) -> Offer<'_> {
        if self.scope == Scope::Private { Offer::All } else { Offer::Only(&self.room_skills) }
    }

    /// With `{baseDir}` filled in. A room is told no path of the host, unless its commands need it.
    pub fn read_skill(&self, skill: &Skill, path: &Path) -> Result<Content, FileError> {
        let is_real = self.scope == Scope::Private || self.tools.contains(&Tool::Exec);
        let folder = if is_real { skill.folder.clone() } else { Path::new("skills").join(&skill.name) };
        Ok(match self.files().read_in_skill(&skill.folder, path)? {
            Content::Text(text) if path == Path::new("SKILL.md") => {
                Content::Text(text.replace("{baseDir}", &folder.to_string_lossy()))
            }
            other => other,
        })
    }
}
