//! The owner, and the others who could write to the bot directly.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use pinchbot_base::ids::Id;
use pinchbot_common::{Connector, UserId};
use pinchbot_engine::{
    account::account_name,
    config::{Config, DEFAULT_ACCOUNT, DmPolicy},
};

use super::{
    Report, Source,
    disk::{list_folder, name_of, read_json},
    tree::{Tree, fields, items, text_of},
};
use crate::startup::CONNECTORS;

/// Finds a platform by its name or an alias.
pub fn platform(name: &str) -> Option<&'static Connector> {
    CONNECTORS.iter().find(|it| it.is_called(name))
}

/// Whether the id is a person's. A group's id can have the same form, but is negative.
pub fn is_persons_id(connector: &Connector, id: &str) -> bool {
    (connector.is_id)(id) && !id.starts_with('-')
}

/// The owner's ids, each with its platform.
#[derive(Default)]
pub struct Owners(Vec<(&'static str, String)>);

impl Owners {
    /// Adds an id such as `telegram:123`. The platform may be left out if only one is in use.
    pub fn add(&mut self, written: &str, in_use: &[&'static Connector]) -> Result<()> {
        let id = Id::parse(written);
        let connector = match (&id.platform, in_use) {
            (None, [only]) => Some(*only),
            (name, _) => name.as_deref().and_then(platform),
        };
        let Some(connector) = connector.filter(|it| is_persons_id(it, &id.value)) else {
            bail!("{written:?} is not a platform and a user id, such as {}:123456789", CONNECTORS[0].name);
        };
        self.0.push((connector.name, id.value));
        Ok(())
    }

    pub fn include(&self, platform: &str, id: &str) -> bool {
        self.0.iter().any(|owner| owner.0 == platform && owner.1 == id)
    }

    /// Whether the id is the owner's. One that names no platform is compared with all of the owner's ids.
    pub fn may_include(&self, id: &Id) -> bool {
        let is_on = |name: &str| id.platform.as_deref().is_none_or(|it| platform(it).is_some_and(|it| it.name == name));
        self.0.iter().any(|owner| is_on(owner.0) && owner.1 == id.value)
    }

    pub fn on(&self, platform: &str) -> Option<UserId> {
        self.0.iter().find(|owner| owner.0 == platform).map(|owner| UserId::new(&owner.1))
    }

    pub fn written(&self) -> Vec<String> {
        self.0.iter().map(|(platform, id)| format!("{platform}:{id}")).collect()
    }
}

/// A person whom OpenClaw had let in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Pairing {
    pub platform: String,
    pub account: String,
    pub id: String,
}

/// Someone whom OpenClaw knew, and how.
pub struct Candidate {
    pub platform: &'static str,
    pub id: String,
    pub known_from: &'static str,
}

pub async fn pairings(source: &Source, report: &mut Report) -> Result<BTreeSet<Pairing>> {
    const PENDING: &str = "whoever still waits gets a new code when they write again";
    let pending = "SELECT channel_key FROM channel_pairing_requests LIMIT 1";
    if !source.tables.rows::<(String,)>(pending, None).await?.is_empty() {
        report.left.add("pairing requests", PENDING);
    }
    let sql = "SELECT channel_key, account_id, entry FROM channel_pairing_allow_entries";
    let mut rows: Vec<(String, String, String)> = source.tables.rows(sql, None).await?;
    let has_rows = !rows.is_empty();
    for file in list_folder(&source.folder.join("credentials"))? {
        let name = name_of(&file);
        if let Some(stem) = name.strip_suffix("-allowFrom.json") {
            let (platform, account) = stem.split_once('-').unwrap_or((stem, DEFAULT_ACCOUNT));
            let list = if has_rows { Default::default() } else { read_json(&file)? };
            let ids = items(&list["allowFrom"]).iter().filter_map(text_of);
            rows.extend(ids.map(|id| (platform.to_owned(), account.to_owned(), id)));
        } else if name.ends_with("-pairing.json") {
            if !items(&read_json(&file)?["requests"]).is_empty() {
                report.left.add("pairing requests", PENDING);
            }
        } else if name != "oauth.json" {
            report.left.add(format!("credentials/{name}"), super::UNUSED);
        }
    }
    let pairing = |(platform, account, id): (_, _, String)| Pairing { platform, account, id: Id::parse(&id).value };
    Ok(rows.into_iter().map(pairing).collect())
}

/// Lists the people who may be the owner, the likeliest first. The list may include names and `*`.
pub fn candidates(tree: &Tree, pairings: &BTreeSet<Pairing>, in_use: &[&'static Connector]) -> Vec<Candidate> {
    let mut found = Vec::<Candidate>::new();
    let mut add = |connector: Option<&'static Connector>, id: String, known_from| {
        let Some(platform) = connector.map(|it| it.name) else { return };
        if !found.iter().any(|it| it.platform == platform && it.id == id) {
            found.push(Candidate { platform, id, known_from });
        }
    };
    for id in items(tree.get("commands.ownerAllowFrom")).iter().filter_map(text_of).map(|id| Id::parse(&id)) {
        for connector in in_use.iter().filter(|it| id.platform.is_none() || id.is_on(it)) {
            add(Some(connector), id.value.clone(), "ownerAllowFrom");
        }
    }
    for key in tree.find_in(&tree.accounts(), "allowFrom.* dm.allowFrom.*") {
        let id = Id::parse(&text_of(tree.get(&key)).unwrap_or_default());
        add(platform(key.first(2).name()), id.value, "allowFrom");
    }
    pairings.iter().for_each(|it| add(platform(&it.platform), it.id.clone(), "paired"));
    found
}

/// Whether anyone but the owner could have written in an agent's `main` session.
///
/// Today's `dmScope` says nothing of that, since OpenClaw's onboarding changes it under a running session.
pub fn shared_main(source: &Source, candidates: &[Candidate], owners: &Owners) -> bool {
    let is_foreign = |(name, block): (&String, &serde_json::Value)| {
        platform(name).is_none()
            && !["defaults", "modelByChannel"].contains(&name.as_str())
            && block["enabled"] != false
    };
    candidates.iter().any(|it| !owners.include(it.platform, &it.id))
        || fields(source.config.get("channels")).any(is_foreign)
}

/// Returns the pairings that still apply, each with its account's name. A pairing opens only that person's direct chat.
pub fn valid_pairings(
    pairings: &BTreeSet<Pairing>,
    config: &Config,
    owners: &Owners,
    report: &mut Report,
) -> Vec<(String, UserId)> {
    let mut kept = Vec::new();
    for Pairing { platform, account, id } in pairings.iter().filter(|it| !owners.include(&it.platform, &it.id)) {
        let name = account_name(platform, account);
        let why = match config.accounts.iter().find(|it| it.connector.name == platform && it.id == *account) {
            None => "there is no such account here",
            Some(it) if !is_persons_id(&it.connector, id) => "it is not an id",
            Some(it) if it.channel.dm_policy() != DmPolicy::Pairing => "that account's dmPolicy ignores pairings",
            Some(_) => {
                kept.push((name, UserId::new(id)));
                continue;
            }
        };
        report.left.add(format!("pairing of {name}:{id}"), why);
    }
    kept
}
