//! Memory search and web search. Notes and queries go to no provider that did not get them from OpenClaw.

use serde_json::Value;

use super::Draft;
use crate::import::{
    local::LocalModels,
    tree::{Key, Tree, items, text_of},
};

const MEMORY: &str = "agents.defaults.memorySearch";
const WEB: &str = "tools.web.search";
/// The search services that both programs have. The owner's own server comes first.
const ENGINES: [&str; 3] = ["searxng", "brave", "tavily"];

impl Draft<'_> {
    /// Switches embeddings off if notes would go to a provider that did not get them before. In Pinchbot, one provider
    /// embeds the notes of all agents.
    pub(super) fn disable_lost_embeddings(&mut self, before: &Tree, local: &LocalModels) {
        let was = before.get(MEMORY);
        let now = self.tree.get(MEMORY);
        let address = &now["remote"]["baseUrl"];
        let provider = text_of(&now["provider"]).unwrap_or("auto".into());
        let sends_nothing = now["enabled"] == false
            || ["none", "local"].contains(&provider.as_str())
            || (address.is_null() && (provider == "auto" || local.is_surely_provider(&provider)))
            || local.is_address(address);
        if sends_nothing {
            return;
        }
        let differs = |own: &Value| {
            own["enabled"] == false
                || ["/provider", "/remote/baseUrl"]
                    .iter()
                    .any(|at| own.pointer(at).is_some_and(|it| Some(it) != was.pointer(at)))
        };
        let overrides = before.find("agents.list.*.memorySearch agents.list.*.memory.search");
        let why = if overrides.iter().any(|key| differs(before.get(key))) {
            "an agent had its own memory search, and here this provider would get its notes too"
        } else if was["remote"]["baseUrl"] != *address {
            "its address cannot be used, and the provider's own would get your notes"
        } else if !used_the_provider(before, &provider) {
            "OpenClaw searched your notes in another way or not at all, and here this provider would get them"
        } else {
            return;
        };
        self.switch_off(Key::from(MEMORY).and("provider"), "none", why);
    }

    /// Moves the key and the address of the search that was in use out of its plugin's block.
    pub(super) fn import_web_search(&mut self, local: &LocalModels) {
        let web = Key::from(WEB);
        let block_of = |name: &str| Key::from("plugins.entries").child(name).and("config.webSearch");
        if let Some(address) = local.variable("SEARXNG_BASE_URL") {
            self.tree.fill(block_of("searxng").and("baseUrl"), address);
        }
        // This is where older releases keep Brave's key, and it must reach no other service.
        if let Some(key) = self.tree.take(web.and("apiKey")) {
            self.tree.fill(block_of("brave").and("apiKey"), key);
        }
        let is_set_up = |name: &&str| ["apiKey", "baseUrl"].iter().any(|it| self.tree.has(block_of(name).child(it)));
        let named = text_of(self.tree.get(web.and("provider")));
        let Some(provider) = named.or(ENGINES.into_iter().find(is_set_up).map(str::to_owned)) else { return };
        if ENGINES.contains(&provider.as_str()) {
            for name in ["apiKey", "baseUrl"] {
                self.tree.rename(block_of(&provider).child(name), web.child(name));
            }
            self.tree.put(web.and("provider"), provider);
        }
    }

    /// Switches web search off if the chosen one was dropped, since any provider that has a key would be asked instead.
    pub(super) fn disable_lost_web_search(&mut self, before: &Tree) {
        let was = before.get(WEB);
        let now = self.tree.get(WEB);
        let plugin = Key::from("plugins.entries").child(&text_of(&was["provider"]).unwrap_or("brave".into()));
        let why = if ["provider", "baseUrl", "enabled"].iter().any(|name| was[name] != now[name]) {
            "the search that you chose cannot be used here, and no other gets your queries in its place"
        } else if before.get(plugin.and("enabled")) == false {
            "its plugin was switched off"
        } else {
            return;
        };
        self.switch_off(Key::from(WEB).and("enabled"), false, why);
    }
}

/// Whether OpenClaw sent the notes to the provider that `memorySearch` names.
fn used_the_provider(before: &Tree, provider: &str) -> bool {
    let search = before.get(MEMORY);
    let plugins = before.get("plugins");
    let has_own_plugin = text_of(&plugins["slots"]["memory"]).is_none_or(|name| name == "memory-core")
        && plugins["enabled"] != false
        && plugins["entries"]["memory-core"]["enabled"] != false;
    has_own_plugin
        && text_of(before.get("memory.backend")).is_none_or(|name| name == "builtin")
        && (search["enabled"].is_null() || search["enabled"] == true)
        && (search["sources"].is_null() || items(&search["sources"]).contains(&"memory".into()))
        && (provider != "auto" || search["local"].is_null())
}
