//! Checks and normalizes what the types cannot express about agents, owners and bindings, so that no later code has to.

use anyhow::{Result, bail};
use pinchbot_base::ids::Ids;
use pinchbot_common::Connector;

use super::{AgentEntry, Binding, Config, Heartbeat, agents::DEFAULT_ID, source::Source};

impl Config {
    pub(super) fn normalize(&mut self, connectors: &[Connector]) -> Result<()> {
        self.normalize_owners(connectors)?;
        self.normalize_defaults()?;
        // This comes first, while the agents are still in the file's order, so that an error names the right index.
        self.check_heartbeats(connectors)?;
        self.normalize_agents()?;
        self.check_sandboxes();
        self.resolve_accounts(connectors)?;
        self.check_webhooks()?;
        self.check_bindings(connectors)
    }

    fn normalize_owners(&mut self, connectors: &[Connector]) -> Result<()> {
        let is_in_use = |connector: &&Connector| {
            self.settings.channels.platforms.contains_key(connector.name)
                || self.env.get(connector.token_variable).is_some()
        };
        let in_use = connectors.iter().filter(is_in_use).collect();
        let platforms = Platforms { all: connectors, in_use, source: &self.source };
        platforms.add_platforms(&mut self.settings.commands.owner_allow_from, &["commands"])?;
        for (index, agent) in self.settings.agents.list.iter_mut().enumerate() {
            platforms.add_platforms(&mut agent.owner_allow_from, &["agents", "list", &index.to_string()])?;
        }
        Ok(())
    }

    /// Merges the keys that can be written in two places, and resolves paths.
    fn normalize_defaults(&mut self) -> Result<()> {
        let settings = &mut self.settings;
        let defaults = &mut settings.agents.defaults;
        defaults.skip_bootstrap |= settings.agent.skip_bootstrap;
        defaults.user_timezone = defaults.user_timezone.or(settings.timezone);
        defaults.language = defaults.language.or(settings.language);
        defaults.sandbox = defaults.sandbox.over(&settings.sandbox);
        for agent in &mut settings.agents.list {
            agent.sandbox.resolve_paths(&self.home)?;
        }
        defaults.sandbox.resolve_paths(&self.home)?;
        settings.nodes.resolve_paths(&self.home)
    }

    fn check_heartbeats(&self, connectors: &[Connector]) -> Result<()> {
        let targets: Vec<_> =
            ["owner", "last", "none"].into_iter().chain(connectors.iter().map(|it| it.name)).collect();
        let check = |heartbeat: &Heartbeat, section: &[&str]| match heartbeat.target.as_deref() {
            Some(target) if !targets.contains(&target) => {
                let problem = format!("{target:?} is not one of {}", targets.join(", "));
                Err(self.error_at(&[section, &["heartbeat", "target"]].concat(), problem))
            }
            _ => Ok(()),
        };
        for (index, agent) in self.settings.agents.list.iter().enumerate() {
            if let Some(heartbeat) = &agent.heartbeat {
                check(heartbeat, &["agents", "list", &index.to_string()])?;
            }
        }
        check(&self.settings.agents.defaults.heartbeat, &["agents", "defaults"])
    }

    fn normalize_agents(&mut self) -> Result<()> {
        let list = &mut self.settings.agents.list;
        if list.is_empty() {
            list.push(AgentEntry::default());
        }
        for index in 0..list.len() {
            let id = Some(list[index].id.to_lowercase()).filter(|id| !id.is_empty()).unwrap_or(DEFAULT_ID.into());
            if !is_plain_name(&id) || list[..index].iter().any(|earlier| earlier.id == id) {
                let problem = "each agent needs an id of its own, made of letters, digits, - and _";
                bail!(self.source.locate_problem(&["agents", "list", &index.to_string(), "id"], problem));
            }
            list[index].id = id;
        }
        let default = list.iter().position(|entry| entry.default).unwrap_or_default();
        list[..=default].rotate_right(1);
        Ok(())
    }

    fn check_sandboxes(&mut self) {
        let agents = &self.settings.agents;
        for agent in &agents.list {
            if let Some(problem) = agent.sandbox.over(&agents.defaults.sandbox).warning() {
                let problem = format!("for agent {}, {problem}", agent.id);
                self.warnings.push(self.source.locate_problem(&["agents", "defaults", "sandbox"], problem));
            }
        }
    }

    fn check_bindings(&self, connectors: &[Connector]) -> Result<()> {
        for (index, binding) in self.settings.bindings.iter().enumerate() {
            if let Some(problem) = self.problem_with(binding, connectors) {
                bail!(self.source.locate_problem(&["bindings", &index.to_string()], problem));
            }
        }
        Ok(())
    }

    fn problem_with(&self, binding: &Binding, connectors: &[Connector]) -> Option<&'static str> {
        let wanted = &binding.matches;
        if !self.settings.agents.list.iter().any(|agent| agent.id.eq_ignore_ascii_case(&binding.agent_id)) {
            return Some("agents.list has no agent with this agentId");
        }
        let Some(connector) = connectors.iter().find(|connector| connector.name == wanted.channel) else {
            return Some("match.channel is not a platform");
        };
        let is_account = |id: &str| self.accounts.iter().any(|it| it.connector.name == connector.name && it.id == id);
        if wanted.account_id.as_deref().is_some_and(|id| id != "*" && !is_account(id)) {
            return Some("that platform has no account with this accountId");
        }
        let roles = wanted.roles.iter().flat_map(|roles| &roles.0);
        let mut ids = wanted.peer.iter().map(|peer| &peer.id).chain(&wanted.guild_id).chain(roles);
        ids.any(|id| id.is_name(connector.is_id)).then_some("it holds a name where an id belongs; /whoami shows ids")
    }
}

/// Whether a name can be used as a folder's name and in a session's key.
pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

struct Platforms<'a> {
    all: &'a [Connector],
    in_use: Vec<&'a Connector>,
    source: &'a Source,
}

impl Platforms<'_> {
    /// Gives each id its platform, which may be left out where only one is in use.
    fn add_platforms(&self, owners: &mut Ids, section: &[&str]) -> Result<()> {
        for (index, owner) in owners.0.iter_mut().enumerate() {
            let connector = match (&owner.platform, self.in_use.as_slice()) {
                (None, [only]) => Some(*only),
                _ => self.all.iter().find(|connector| owner.is_on(connector)),
            };
            let Some(connector) = connector.filter(|it| !owner.is_anyone() && !owner.is_name(it.is_id)) else {
                let example = self.all.first().map_or("platform", |connector| connector.name);
                let problem = format!("an owner is a platform and a user id, such as \"{example}:123456789\"");
                bail!(
                    self.source.locate_problem(&[section, &["ownerAllowFrom", &index.to_string()]].concat(), problem)
                );
            };
            owner.platform = Some(connector.name.to_owned());
        }
        Ok(())
    }
}
