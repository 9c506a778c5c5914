//! Finds each key wherever OpenClaw kept it, and leaves it in the config as text or as `${NAME}`.

use std::path::Path;

use anyhow::Result;
use pinchbot_base::home::read_text;
use pinchbot_model::Preset;
use serde_json::{Map, Value};

use super::Draft;
use crate::import::{
    disk::read_json,
    local::{is_local_address, is_service},
    tables::Tables,
    tree::{Key, fields, first_text_of, items, text_of},
    variables::{reference, variable_for},
};

const SIGN_IN: &str = "a subscription's sign-in is not copied, since using it could sign OpenClaw out: \
    put an API key in .env";
/// Anthropic's setup token, which is a sign-in and no API key.
const SETUP_TOKEN: &str = "sk-ant-oat";

impl Draft<'_> {
    pub(super) async fn gather_credentials(&mut self) -> Result<()> {
        let mut profiles = Map::new();
        let mut preferred = Vec::new();
        let order = self.tree.take("auth").unwrap_or_default();
        // The default agent is handled last, so that its keys override the others'.
        for agent in self.tree.find("agents.list.*").iter().rev() {
            let usual = self.source.agent(&text_of(self.tree.get(agent.and("id"))).unwrap_or_default()).join("agent");
            let named = self.tree.take(agent.and("agentDir")).as_ref().and_then(text_of);
            let folder = named.map_or(Ok(usual), |path| self.source.resolve(&path))?;
            let store = self.profiles_in(&folder).await?;
            let rankings = [&store["order"], &order["order"], &store["lastGood"]];
            preferred.splice(..0, rankings.into_iter().flat_map(named_in));
            for (id, profile) in fields(&store["profiles"]) {
                let other = profiles.insert(id.clone(), profile.clone());
                if other.is_some_and(|other| key_of(&other) != key_of(profile)) {
                    self.report.left.add(format!("another agent's key {id}"), "a provider has one key here");
                }
            }
            self.apply_models_file(&read_json(&folder.join("models.json"))?, agent.name() == "0");
        }
        let mut profiles: Vec<_> = profiles.into_iter().collect();
        profiles.sort_by_key(|(id, _)| preferred.iter().position(|it| it == id).unwrap_or(usize::MAX));
        self.use_profiles(&profiles);
        if self.source.folder.join("credentials/oauth.json").exists() {
            self.report.check.add("credentials/oauth.json", SIGN_IN);
        }
        self.read_token_files()?;
        self.resolve_references().await
    }

    async fn profiles_in(&self, folder: &Path) -> Result<Value> {
        let shared = "SELECT value_json FROM config_machine_state WHERE state_key = 'authProfiles.store'";
        let own = "SELECT store_json FROM auth_profile_store WHERE store_key = 'primary'";
        let mut store = self.source.tables.json(shared).await?;
        let own = Tables::open(&folder.join("openclaw-agent.sqlite")).await?.json(own).await?;
        if store.is_null() && own.is_null() {
            return read_json(&folder.join("auth-profiles.json"));
        }
        let all = fields(&store["profiles"]).chain(fields(&own["profiles"]));
        let all: Map<_, _> = all.map(|(id, profile)| (id.clone(), profile.clone())).collect();
        store = if own["order"].is_null() { store } else { own };
        Ok(serde_json::json!({"profiles": all, "order": store["order"], "lastGood": store["lastGood"]}))
    }

    /// Applies an agent's `models.json`, which has the providers that OpenClaw knew by itself. The default agent's file
    /// overrides the config.
    fn apply_models_file(&mut self, file: &Value, overrides: bool) {
        let config = self.tree.0.to_string();
        for (id, block) in fields(&file["providers"]) {
            let key = self.tree.provider(id);
            if !self.tree.has(&key) && Preset::find(id).is_none() && config.contains(&format!("\"{id}/")) {
                self.tree.put(&key, block.clone());
            }
            if let Some(address) = text_of(&block["baseUrl"]).filter(|it| is_service(id) && is_local_address(it)) {
                self.tree.fill(key.child("baseUrl"), address);
            }
            for name in ["baseUrl", "apiKey"].into_iter().filter(|_| overrides) {
                // Where the config has a reference, the file has only an old value or a placeholder, so it is ignored.
                let is_text =
                    |it: &Value| text_of(it).is_some_and(|it| !is_reference(&it) && !it.starts_with("secretref"));
                if is_text(self.tree.get(key.child(name))) && is_text(&block[name]) {
                    self.tree.put(key.child(name), block[name].clone());
                }
            }
        }
    }

    /// Gives each provider the key of its first usable profile. `profiles` is in the order of preference.
    fn use_profiles(&mut self, profiles: &[(String, Value)]) {
        let mut served = Vec::new();
        for (id, profile) in profiles {
            let what = format!("key {id}");
            let provider = text_of(&profile["provider"]).unwrap_or_default();
            let block = self.tree.provider(&provider);
            let written = self.tree.get(block.and("apiKey"));
            let refers = written.is_object() || written.as_str().is_some_and(is_reference);
            match key_of(profile) {
                None => self.report.check.add(what, SIGN_IN),
                Some(_) if served.contains(&provider) => self.report.left.add(what, "a provider has one key here"),
                Some(_) if refers => self.report.left.add(what, "the config's reference to a key is kept instead"),
                Some(_) if !self.tree.has(&block) && Preset::find(&provider).is_none() => {
                    self.report.left.add(what, "Pinchbot knows no address for its provider");
                }
                Some(key) => {
                    self.tree.put(block.and("apiKey"), key.clone());
                    served.push(provider);
                }
            }
        }
        for key in self.tree.find("models.providers.*.auth") {
            self.tree.take(key);
        }
    }

    /// Replaces each `tokenFile` with its token, so that nothing depends on OpenClaw's folder.
    fn read_token_files(&mut self) -> Result<()> {
        for key in self.tree.find_in(&self.tree.accounts(), "tokenFile") {
            let Some(file) = self.tree.take(&key).as_ref().and_then(text_of) else { continue };
            let file = self.source.resolve(&file)?;
            let token = key.parent().and("botToken");
            match read_text(&file)? {
                Some(text) => {
                    self.tree.take(key.parent().and("token"));
                    self.tree.put(token, text.trim());
                }
                None => self.require_variable(&token, &format!("{} is not there", file.display())),
            }
        }
        Ok(())
    }

    async fn resolve_references(&mut self) -> Result<()> {
        let secrets = self.tree.take("secrets").unwrap_or_default();
        for key in self.tree.keys() {
            let value = self.tree.get(&key).clone();
            if let Some(name) = value.as_str().filter(|it| key.name() == "apiKey" && is_variable(it)) {
                self.tree.put(&key, reference(name));
            }
            let (Some(kind), Some(id)) = (value["source"].as_str(), value["id"].as_str()) else { continue };
            let name = text_of(&value["provider"]).or(text_of(&secrets["defaults"][kind])).unwrap_or("default".into());
            let found = match kind {
                "env" => Some(reference(id)),
                "file" => self.secret_in_file(&secrets["providers"][name], id)?,
                "store" => {
                    let sql = "SELECT value FROM secret_store_entries WHERE name = $1 AND deleted_at_ms IS NULL";
                    self.source.tables.rows::<(String,)>(sql, Some(id)).await?.pop().map(|(value,)| value)
                }
                "exec" => {
                    self.require_variable(&key, "a command gave it, and an import runs none");
                    continue;
                }
                _ => continue,
            };
            match found {
                Some(text) => self.tree.put(&key, text),
                None => self.require_variable(&key, "the secret that it refers to is not there"),
            }
        }
        Ok(())
    }

    fn secret_in_file(&self, provider: &Value, id: &str) -> Result<Option<String>> {
        let Some(path) = text_of(&provider["path"]) else { return Ok(None) };
        let path = self.source.resolve(&path)?;
        if provider["mode"] == "singleValue" {
            return Ok(read_text(&path)?.map(|text| text.trim().to_owned()));
        }
        Ok(read_json(&path)?.pointer(id).and_then(text_of))
    }

    fn require_variable(&mut self, key: &Key, why: &str) {
        let name = variable_for(key);
        self.tree.put(key, reference(&name));
        self.report.check.add(key, format!("{why}: set {name} in .env"));
    }
}

/// Returns a profile's API key, or `None` if it is a subscription's sign-in.
fn key_of(profile: &Value) -> Option<&Value> {
    let kind = first_text_of(profile, "/type /mode")?;
    let names = ["keyRef", "tokenRef", "key", "apiKey", "token"];
    let key = names.iter().map(|name| &profile[name]).find(|it| it.is_object() || text_of(it).is_some())?;
    (kind != "oauth" && !key.as_str().is_some_and(|key| key.starts_with(SETUP_TOKEN))).then_some(key)
}

/// The profiles in a table by provider, which has one or a list for each.
fn named_in(table: &Value) -> Vec<String> {
    fields(table).flat_map(|(_, it)| items(it).iter().chain([it])).filter_map(text_of).collect()
}

fn is_reference(text: &str) -> bool {
    text.contains("${") || is_variable(text)
}

fn is_variable(text: &str) -> bool {
    text.contains('_') && text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}
