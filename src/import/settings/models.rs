//! The owner's own models. Where one cannot be used here, no hosted model takes over its work.

use anyhow::{Result, bail};
use serde_json::json;

use super::Draft;
use crate::import::{
    local::{LocalModels, NO_MODEL, is_local_address, is_service},
    tree::{Key, Tree, items},
};

/// The variables by which these providers' own libraries are pointed at another server.
const ADDRESS_VARIABLES: [(&str, &str); 2] = [("openai", "OPENAI_BASE_URL"), ("anthropic", "ANTHROPIC_BASE_URL")];
/// Dropping these models reveals nothing, since they work on text that the chat's own model is given anyway.
const AUXILIARY_MODELS: &str = "compaction.memoryFlush.model pdfModel utilityModel";

impl Draft<'_> {
    pub(super) fn apply_address_variables(&mut self, variable: impl Fn(&str) -> Option<String>) {
        for (provider, name) in ADDRESS_VARIABLES {
            let key = self.tree.provider(provider).and("baseUrl");
            if let Some(address) = variable(name).filter(|address| is_local_address(address))
                && self.tree.fill(&key, address)
            {
                self.report.changed.add(key, format!("from {name}"));
            }
        }
    }

    /// Moves to `extraBody` the `params` that OpenClaw added to a request as they were. OpenRouter's `provider` is one,
    /// and may say who is allowed to see the request.
    pub(super) fn import_params(&mut self) {
        let tree = &mut self.tree;
        for params in tree.find("agents.defaults.params agents.defaults.models.*.params models.providers.*.params") {
            tree.rename(params.and("extra_body"), params.and("extraBody"));
            let is_openrouters = params.parent().name().to_lowercase().split('/').next() == Some("openrouter");
            for name in ["chat_template_kwargs"].into_iter().chain(is_openrouters.then_some("provider")) {
                tree.rename(params.child(name), params.and("extraBody").child(name));
            }
        }
    }

    pub(super) fn import_local_models(&mut self, local: &LocalModels) -> Result<()> {
        for key in self.tree.find("models.providers.*.models.*.baseUrl") {
            let provider = key.first(3);
            if local.is_address(self.tree.get(&key)) && !local.is_address(self.tree.get(provider.and("baseUrl"))) {
                bail!(
                    "{key} is a server of yours, but here the model would be asked at its provider's address: give it a provider of its own"
                );
            }
        }
        let own = Key::from("agents.list.0.subagents.model");
        if self.tree.find("agents.list.*").len() == 1 && local.is_model(self.tree.get(&own)) {
            self.tree.rename(own.and("primary"), &own);
            self.tree.rename(own, "agents.defaults.subagents.model");
        }
        for key in self.tree.find_in(&self.tree.agents(), AUXILIARY_MODELS) {
            if local.is_model(self.tree.get(&key)) {
                self.report.check.add(key, "Pinchbot has no such setting: the chat's own model does this work");
            }
        }
        Ok(())
    }

    /// The blocks that put a server of the owner's under a service's name. Without one, the service would be asked.
    pub(super) fn redirected_providers(&self, local: &LocalModels) -> Vec<Key> {
        let mut blocks = self.tree.find("models.providers.*");
        blocks.retain(|key| is_service(key.name()) && local.is_provider(key.name()));
        blocks
    }

    pub(super) fn disable_lost_models(&mut self, before: &Tree, local: &LocalModels) {
        const WHY: &str = "your own model for it cannot be used here, and no hosted one takes its place";
        let lost = |tree: &Tree, keys: Vec<Key>| -> Vec<Key> {
            keys.into_iter().filter(|key| local.is_model(before.get(key)) && !tree.has(key)).collect()
        };
        let mut of_chats = before.find("agents.list.*.model channels.modelByChannel.*.*");
        of_chats.extend(before.find_in(&before.rules(), "model"));
        for key in lost(&self.tree, of_chats) {
            self.switch_off(key, NO_MODEL, WHY);
        }
        for key in lost(&self.tree, before.find_in(&before.agents(), "heartbeat.model")) {
            // An agent's own block overrides the default one key by key.
            let inherits = |agent: &Key| key.is_under(&"agents.defaults".into()) && !before.has(agent.and("model"));
            let inheriting = before.find("agents.list.*.heartbeat").into_iter().filter(inherits);
            for heartbeat in inheriting.chain([key.parent()]) {
                self.switch_off(heartbeat.and("every"), "0m", WHY);
            }
        }
        for key in lost(&self.tree, before.find_in(&before.agents(), "subagents.model")) {
            let agent = key.parent().parent();
            let deny = if agent.name() == "defaults" { Key::from("tools.deny") } else { agent.and("tools.deny") };
            self.tree.add(&deny, ["sessions_spawn"]);
            self.report.check.add(format!("{deny}: sessions_spawn"), WHY);
        }
        for key in before.find_in(&before.agents(), "heartbeat.every") {
            if !self.tree.has(&key) {
                self.switch_off(key, "0m", "it could not be read, and may have meant no heartbeats");
            }
        }
        for key in before.find_in(&before.agents(), "model.fallbacks") {
            self.cut_fallbacks(&key, before, local);
        }
    }

    /// Drops the hosted fallbacks of a local model that would move up into the place of a dropped local one.
    fn cut_fallbacks(&mut self, key: &Key, before: &Tree, local: &LocalModels) {
        let was = items(before.get(key));
        let now = items(self.tree.get(key));
        let Some(gap) = was.iter().position(|name| local.is_model(name) && !now.contains(name)) else { return };
        let moved_up = |name: &&serde_json::Value| !local.is_model(name) && !was.split_at(gap).0.contains(name);
        let (dropped, kept): (Vec<_>, Vec<_>) = now.iter().partition(moved_up);
        if dropped.is_empty() || !local.is_model(before.get(key.parent())) {
            return;
        }
        for name in dropped {
            self.report.check.add(format!("{key} {name}"), "left out, since a model of yours came before it");
        }
        self.tree.put(key, json!(kept));
    }
}
