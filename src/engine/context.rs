//! Everything that is settled for one turn: its agent, audience, model and skills.
//!
//! Turns, the commands that report on them and `pinchbot prompt` all start here, so they cannot disagree.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::{
    clock::{Period, Tz},
    scope::Scope,
};
use pinchbot_common::{Address, Trusted, Venue};
use pinchbot_host::shell::Access;
use pinchbot_model::{Chain, Thinking};
use pinchbot_store::{BackgroundRun, Preferences, QueueMode};
use pinchbot_workspace::{
    Content, FileError, Files, Mode,
    skills::{Offer, Skill},
};

use crate::{
    account::AccountKind,
    agent::Agent,
    config::{PruningMode, RoomMemory, Settings},
    gate::{Gate, Rules},
    notice::Language,
    tool_policy::{Layer, Policies, Policy},
};

/// Below this many tokens, the prompt leaves out all that it can.
const SMALL_WINDOW: usize = 16_000;

/// What a turn is for, as far as that changes its prompt and tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnKind {
    /// It is part of a chat's conversation.
    Chat,
    /// A heartbeat, BOOT.md, or the upkeep of MEMORY.md.
    Checklist,
    /// A job, or a webhook's event.
    Job,
    Subagent {
        may_spawn: bool,
    },
}

impl TurnKind {
    pub fn of(background: Option<&BackgroundRun>, settings: &Settings) -> Self {
        match background {
            None => Self::Chat,
            Some(BackgroundRun::Boot | BackgroundRun::Heartbeat(_) | BackgroundRun::Upkeep) => Self::Checklist,
            Some(BackgroundRun::Job { .. } | BackgroundRun::Webhook { .. }) => Self::Job,
            Some(BackgroundRun::Subagent(subagent)) => {
                Self::Subagent { may_spawn: subagent.depth < settings.agents.defaults.subagents.max_spawn_depth }
            }
        }
    }
}

/// The agent, audience, models and skills that hold for a turn.
pub struct TurnContext {
    pub agent: Arc<Agent>,
    pub scope: Scope,
    pub platform: &'static str,
    pub account_kind: AccountKind,
    pub address: Address,
    pub venue: Venue,
    /// On every platform, since the main session spans them.
    pub owner_ids: Vec<String>,
    pub zone: Tz,
    /// For notices. It is that of the person whose message began the turn.
    pub language: Language,
    pub mode: Mode,
    pub models: Chain,
    /// For summaries. They are the turn's own, unless the config names a cheaper one.
    pub summary_models: Chain,
    /// How long after a request the provider is taken to have it cached. `None` if a pause is to change nothing.
    pub cache_lifetime: Option<TimeDelta>,
    /// In tokens.
    pub window: usize,
    pub thinking: Option<Thinking>,
    pub queue_mode: QueueMode,
    pub preferences: Preferences,
    pub policies: Policies,
    pub tool_output_bytes: usize,
    /// The config's `systemPrompt` for the room.
    pub instructions: Option<String>,
    /// What `/rules` has set here.
    pub written_rules: Vec<String>,
    pub lets_admins_act: bool,
    pub room_memory: RoomMemory,
    /// Every message in the room gets a turn, whoever it is meant for.
    pub is_always_on: bool,
    pub kind: TurnKind,
    room_skills: Vec<String>,
}

fn policies(gate: &Gate<'_>, rules: &Rules, scope: &Scope, model: &str) -> Policies {
    let global = &gate.settings.tools;
    let provider = model.split('/').next();
    let own = gate.settings.agents.list.iter().find(|entry| entry.id == gate.agent.id).map(|entry| &entry.tools);
    let by_provider = global.by_provider.iter().chain(own.iter().flat_map(|own| &own.by_provider));
    let by_provider = by_provider.filter(|(key, _)| *key == model || Some(key.as_str()) == provider);
    let mut layers = vec![(Layer::Global, global.policy())];
    layers.extend(by_provider.map(|(_, policy)| (Layer::Provider, policy.clone())));
    layers.extend(own.map(|own| (Layer::Agent, own.policy())));
    if gate.agent.sandbox.was_contained(*scope == Scope::Private) {
        layers.push((Layer::Sandbox, gate.agent.sandbox_tools.clone()));
    }
    if *scope != Scope::Private {
        let deny = global.rooms.deny.iter().chain(own.iter().flat_map(|own| &own.rooms.deny)).cloned().collect();
        layers.push((Layer::AllRooms, Policy { deny, ..Policy::default() }));
    }
    layers.extend(rules.all().filter_map(|rule| Some((Layer::Room, rule.tools.clone()?))));
    Policies { layers, is_room: *scope != Scope::Private, has_own_owner: gate.agent.has_own_owner() }
}

fn owner_ids(gate: &Gate<'_>) -> Vec<String> {
    let own =
        gate.settings.agents.list.iter().find(|entry| entry.id == gate.agent.id).map(|entry| &entry.owner_allow_from);
    let own = own.filter(|ids| !ids.is_empty());
    let listed = &gate.settings.commands.owner_allow_from;
    let is_unlisted =
        |platform: &str| own.is_none() && listed.0.iter().all(|id| id.platform.as_deref() != Some(platform));
    let claimed = gate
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

impl TurnContext {
    pub fn new(gate: &Gate<'_>, message: &Trusted, scope: &Scope, preferences: Preferences) -> Result<Self> {
        let settings = gate.settings;
        let agent = gate.agent;
        let platform = gate.account.connector.name;
        let defaults = &settings.agents.defaults;
        let queue = &settings.messages.queue;
        let rules = gate.rules(message);
        let by_channel = || {
            let chats = settings.channels.model_by_channel.get(platform)?;
            let thread = message.address.thread.iter().map(|thread| thread.as_str());
            thread.chain([message.address.chat.as_str(), "*"]).find_map(|id| chats.get(id))
        };
        let chosen = preferences.model.as_ref().or(rules.find(|rule| rule.model.as_ref())).or_else(by_channel);
        let models = gate.models.chain(agent, chosen.map(String::as_str))?;
        let window = models.primary().context_window().min(defaults.context_tokens.unwrap_or(usize::MAX));
        let summary_models = match &defaults.compaction.model {
            // A chat that has a local model must not leave the machine.
            Some(cheaper) if !models.primary().is_local() => {
                Chain::new(gate.models.get(cheaper)?, vec![models.primary().clone()])
            }
            _ => models.clone(),
        };
        let pruning = &defaults.context_pruning;
        let cache_lifetime = pruning.ttl.map_or(TimeDelta::from_std(models.primary().cache_lifetime())?, Period::delta);

        let room_memory = match message.venue {
            Venue::Anywhere => RoomMemory::Off,
            _ => rules.find(|rule| rule.room_memory).unwrap_or(defaults.room_memory),
        };
        let policies = policies(gate, &rules, scope, models.primary().reference());
        Ok(Self {
            agent: agent.clone(),
            scope: scope.clone(),
            platform,
            account_kind: gate.account.kind(),
            address: message.address.clone(),
            venue: message.venue.clone(),
            owner_ids: owner_ids(gate),
            zone: agent.zone(),
            language: gate.language(message),
            mode: agent.prompt_mode,
            models,
            summary_models,
            cache_lifetime: (pruning.mode == PruningMode::CacheTtl).then_some(cache_lifetime),
            window,
            thinking: preferences.think.or(agent.thinking),
            queue_mode: preferences.queue.or(queue.by_channel.get(platform).copied()).unwrap_or(queue.mode),
            preferences,
            policies,
            // A token is about four bytes, so no one result takes more than a quarter of the window.
            tool_output_bytes: settings.limits.tool_output_bytes.min(window),
            instructions: rules.find(|rule| rule.system_prompt.clone()),
            written_rules: gate.written_rules(message).into_iter().map(str::to_owned).collect(),
            lets_admins_act: gate.lets_admins_act(message),
            room_memory,
            is_always_on: gate.is_always_on(message),
            kind: TurnKind::Chat,
            room_skills: rules.find(|rule| rule.skills.clone()).unwrap_or_default(),
        })
    }

    pub fn with_kind(mut self, kind: TurnKind) -> Self {
        self.kind = kind;
        if self.agent.sandbox.was_contained(self.is_main()) {
            self.policies.layers.push((Layer::Sandbox, self.agent.sandbox_tools.clone()));
        }
        if let TurnKind::Subagent { .. } = kind {
            self.mode = Mode::Subagent;
            self.queue_mode = QueueMode::Interrupt;
        }
        self
    }

    /// Whether it counts as the main session for `sandbox.mode`. A job's or a subagent's does not.
    pub fn is_main(&self) -> bool {
        matches!(self.kind, TurnKind::Chat | TurnKind::Checklist)
    }

    /// What tools and commands may do in the scope's folder.
    pub fn access(&self) -> Access {
        self.agent.sandbox.access(self.scope != Scope::Private, self.is_main())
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
    pub fn read_skill(&self, skill: &Skill, path: &Path, runs_commands: bool) -> Result<Content, FileError> {
        let is_real = self.scope == Scope::Private || runs_commands;
        let folder = if is_real { skill.folder.clone() } else { Path::new("skills").join(&skill.name) };
        Ok(match self.files().read_in_skill(&skill.folder, path)? {
            Content::Text(text) if path == Path::new("SKILL.md") => {
                Content::Text(text.replace("{baseDir}", &folder.to_string_lossy()))
            }
            other => other,
        })
    }
}
