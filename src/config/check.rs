//! What the types cannot say about `channels` and the owner, checked once so that the gate need not.

use anyhow::{Result, bail};
use pinchbot_common::Connector;

use super::{Channel, Config, DmPolicy, Id, Ids, Rules, source::Source};

impl Config {
    /// Leaves a block for every platform, with the defaults applied, and every owner id with its platform.
    pub(super) fn settle(&mut self, connectors: &[Connector]) -> Result<()> {
        let defaults = self.settings.channels.remove("defaults").unwrap_or_default();
        let names: Vec<&str> = connectors.iter().map(|connector| connector.name).collect();
        if let Some(unknown) = self.settings.channels.keys().find(|name| !names.contains(&name.as_str())) {
            let problem = format!("unknown platform; there are {}", names.join(" and "));
            bail!(self.source.complain(&["channels", unknown], problem));
        }
        self.settle_owners(connectors)?;
        for connector in connectors {
            let channel = self.settings.channels.entry(connector.name.to_owned()).or_default();
            channel.group_policy = channel.group_policy.or(defaults.group_policy);
            channel.allow_from.0.append(&mut channel.dm.allow_from.0);
            self.warnings.extend(doubts(channel, connector.name, &self.source));
            if !channel.allow_from.is_empty() {
                channel.group_allow_from.get_or_insert_with(|| channel.allow_from.clone());
            }
            // The owner needs no entry, and theirs alone must not make every group a known one.
            let owners = &self.settings.commands.owner_allow_from.0;
            let is_owner = |id: &Id| owners.iter().any(|owner| owner.value == id.value && owner.is_on(connector));
            for ids in [Some(&mut channel.allow_from), channel.group_allow_from.as_mut()].into_iter().flatten() {
                ids.0.retain(|id| (id.platform.is_none() || id.is_on(connector)) && !is_owner(id));
            }
        }
        Ok(())
    }

    fn settle_owners(&mut self, connectors: &[Connector]) -> Result<()> {
        let in_use = |connector: &&Connector| {
            self.settings.channels.contains_key(connector.name) || self.env.get(connector.token_variable).is_some()
        };
        let in_use: Vec<&Connector> = connectors.iter().filter(in_use).collect();
        for (index, owner) in self.settings.commands.owner_allow_from.0.iter_mut().enumerate() {
            let connector = match (&owner.platform, in_use.as_slice()) {
                (None, [only]) => Some(*only),
                _ => connectors.iter().find(|connector| owner.is_on(connector)),
            };
            let Some(connector) = connector.filter(|_| !owner.is_anyone() && !owner.is_name()) else {
                let example = connectors.first().map_or("platform", |connector| connector.name);
                let problem = format!("an owner is a platform and a numeric id, such as \"{example}:123456789\"");
                bail!(self.source.complain(&["commands", "ownerAllowFrom", &index.to_string()], problem));
            };
            owner.platform = Some(connector.name.to_owned());
        }
        Ok(())
    }
}

impl Id {
    pub fn is_on(&self, connector: &Connector) -> bool {
        self.platform.as_deref().is_some_and(|name| name == connector.name || connector.aliases.contains(&name))
    }
}

/// Settings that admit fewer people than their author surely meant.
fn doubts(channel: &Channel, platform: &str, source: &Source) -> Vec<String> {
    let mut doubts = Doubts { source, found: Vec::new() };
    if channel.dm_policy() == DmPolicy::Open && !channel.allow_from.0.iter().any(Id::is_anyone) {
        doubts.add(&["channels", platform, "dmPolicy"], "\"open\" also needs allowFrom: [\"*\"]");
    }
    doubts.about_ids(&["channels", platform, "allowFrom"], Some(&channel.allow_from));
    doubts.about_ids(&["channels", platform, "groupAllowFrom"], channel.group_allow_from.as_ref());
    doubts.about_rules(&["channels", platform, "groups"], &channel.groups);
    doubts.about_rules(&["channels", platform, "guilds"], &channel.guilds);
    doubts.found
}

struct Doubts<'a> {
    source: &'a Source,
    found: Vec<String>,
}

impl Doubts<'_> {
    fn add(&mut self, key: &[&str], problem: &str) {
        self.found.push(self.source.complain(key, problem));
    }

    fn about_id(&mut self, key: &[&str], id: &Id) {
        if id.is_name() {
            self.add(key, &format!("{:?} is a name, and only ids grant access; /whoami shows them", id.value));
        }
    }

    fn about_ids(&mut self, key: &[&str], ids: Option<&Ids>) {
        ids.iter().flat_map(|ids| &ids.0).for_each(|id| self.about_id(key, id));
    }

    fn about_rules(&mut self, key: &[&str], rules: &Rules) {
        for (id, rule) in rules {
            let key = [key, &[id]].concat();
            self.about_id(&key, &Id::parse(id));
            self.about_ids(&key, rule.allow_from.as_ref());
            self.about_ids(&key, rule.roles.as_ref());
            self.about_rules(&[&key[..], &["topics"]].concat(), &rule.topics);
            self.about_rules(&[&key[..], &["channels"]].concat(), &rule.channels);
        }
    }
}
