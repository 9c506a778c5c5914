//! Renames the keys of newer and older OpenClaw releases to those of February 2026, which Pinchbot reads. Also writes
//! out the defaults that differ.

use anyhow::{Result, ensure};
use pinchbot_engine::config::is_plain_name;
use serde_json::{Map, Value, json};

use super::{Draft, NO_SUCH_SETTING};
use crate::{
    import::tree::{Key, fields, items, text_of},
    startup::CONNECTORS,
};

/// Each key's name in another release, and its name in Pinchbot.
const MOVED: [(&str, &str); 8] = [
    ("memory.search", "agents.defaults.memorySearch"),
    ("agents.defaults.mediaModels.image", "agents.defaults.imageGenerationModel"),
    ("tts", "messages.tts"),
    ("messages.tts.providers.openai", "messages.tts.openai"),
    ("agent.skipBootstrap", "agents.defaults.skipBootstrap"),
    ("routing.bindings", "bindings"),
    ("routing.groupChat", "messages.groupChat"),
    ("routing.queue", "messages.queue"),
];

/// Each `exec.mode`, with its `security` and `ask`.
const EXEC_MODES: [(&str, &str, &str); 5] = [
    ("deny", "deny", "off"),
    ("allowlist", "allowlist", "off"),
    ("ask", "allowlist", "on-miss"),
    ("auto", "allowlist", "on-miss"),
    ("full", "full", "off"),
];

impl Draft<'_> {
    pub(super) fn list_agents(&mut self) -> Result<()> {
        let tree = &mut self.tree;
        let entries = tree.take("agents.entries").unwrap_or_default();
        let listed = tree.take("agents.list");
        ensure!(listed.as_ref().is_none_or(Value::is_array), "OpenClaw's agents.list is not a list");
        let with_id = |id: &str, entry: &Value| {
            let mut entry = entry.as_object().cloned().unwrap_or_default();
            entry.insert("id".into(), id.to_lowercase().into());
            entry
        };
        let mut list: Vec<_> = fields(&entries).map(|(id, entry)| with_id(id, entry)).collect();
        // Entries have no order, so of those `main` comes first.
        list.sort_by_key(|entry| entry["id"] != "main");
        if list.is_empty() {
            let listed = listed.unwrap_or_default();
            list.extend(items(&listed).iter().map(|it| with_id(&text_of(&it["id"]).unwrap_or("main".into()), it)));
        }
        if list.is_empty() {
            list.push(with_id("main", &Value::Null));
        }
        for id in list.iter().map(|entry| &entry["id"]) {
            ensure!(
                id.as_str().is_some_and(is_plain_name),
                "the agent id {id} is not made of letters, digits, - and _"
            );
        }
        let named = tree.take("agents.defaults.systemAgent").and_then(|it| text_of(&it["agentId"]));
        let is_default = |entry: &Map<_, _>| match &named {
            Some(id) => entry["id"] == id.to_lowercase(),
            None => entry.get("default") == Some(&true.into()),
        };
        let default = list.iter().position(is_default).unwrap_or_default();
        list[..=default].rotate_right(1);
        list.iter_mut().for_each(|entry| _ = entry.remove("default"));
        tree.put("agents.list", list);
        Ok(())
    }

    pub(super) fn rename_keys(&mut self) {
        let tree = &mut self.tree;
        CONNECTORS.iter().for_each(|it| tree.rename(it.name, Key::from("channels").child(it.name)));
        MOVED.iter().for_each(|(from, to)| tree.rename(*from, *to));
        for key in tree.find("meta wizard $schema") {
            tree.take(key);
        }

        for exec in tree.find("tools.exec agents.list.*.tools.exec") {
            tree.rename(exec.and("timeoutSeconds"), exec.and("timeoutSec"));
            if let Some(mode) = tree.take(exec.and("mode")) {
                let (_, security, ask) = EXEC_MODES.into_iter().find(|it| mode == it.0).unwrap_or(EXEC_MODES[0]);
                tree.put(exec.and("security"), security);
                tree.put(exec.and("ask"), ask);
            }
        }
        for key in tree.find_in(&tree.accounts(), "streaming") {
            tree.take(key.parent().and("streamMode"));
        }
        for key in tree.find_in(&tree.rules(), "allow") {
            if tree.take(&key).is_some_and(|is_allowed| is_allowed != true) {
                tree.put(key.parent().and("enabled"), false);
            }
        }
        for key in tree.find("bindings.*.type") {
            if tree.get(&key) == "route" {
                tree.take(key);
            }
        }
        for key in tree.find("channels.* channels.modelByChannel.*") {
            let name = key.name();
            let is_ours = ["defaults", "modelByChannel"].contains(&name) || CONNECTORS.iter().any(|it| it.name == name);
            if !is_ours && tree.take(&key).is_some() {
                self.report.left.add(key, "Pinchbot does not have this platform");
            }
        }
        self.normalize_models();
    }

    fn normalize_models(&mut self) {
        let tree = &mut self.tree;
        let choices = tree.find_in(&tree.agents(), "model imageModel subagents.model");
        for key in tree.find_in(&choices, "*").into_iter().filter(|it| !matches!(it.name(), "primary" | "fallbacks")) {
            tree.take(&key);
            self.report.left.add(key, NO_SUCH_SETTING);
        }
        for key in tree.find("agents.defaults.subagents.model.primary") {
            tree.rename(&key, key.parent());
        }
        for key in tree.keys() {
            let is_a_model = key.0.iter().any(|part| part.to_lowercase().contains("model"));
            let renamed = |name: &str| Some(format!("openai/{}", name.strip_prefix("openai-codex/")?));
            if let Some(name) = tree.get(&key).as_str().and_then(renamed).filter(|_| is_a_model) {
                self.report.changed.add(&key, "openai-codex models are asked for as openai ones, with an API key");
                tree.put(&key, name);
            } else if let Some(name) = renamed(key.name()) {
                tree.rename(&key, key.parent().child(&name));
            }
        }

        // In Pinchbot, the table of models is itself the list of those that may be chosen.
        let allowed = tree.take("agents.defaults.modelPolicy").unwrap_or_default();
        let allowed: Vec<_> = items(&allowed["allow"]).iter().filter_map(text_of).collect();
        for key in tree.find("agents.defaults.models.*").into_iter().filter(|_| !allowed.is_empty()) {
            let alias = text_of(tree.get(key.and("alias")));
            let covers = |it: &String| {
                it.strip_suffix('*').map_or(it == key.name(), |start| key.name().starts_with(start))
                    || alias.as_ref() == Some(it)
            };
            if !allowed.iter().any(covers) && tree.take(&key).is_some() {
                self.report.left.add(key, "modelPolicy.allow does not list it");
            }
        }
        for name in allowed {
            if name.contains('*') {
                let why = "models are listed one by one here, under agents.defaults.models";
                self.report.check.add(format!("modelPolicy.allow {name}"), why);
            } else if name.contains('/') {
                tree.fill(Key::from("agents.defaults.models").child(&name), json!({}));
            }
        }
    }

    pub(super) fn keep_old_defaults(&mut self) {
        let tree = &self.tree;
        let has_idle_reset = tree.has("session.idleMinutes") && !tree.has("session.reset");
        let runs_hook = |name: &str| {
            tree.get("hooks.internal.enabled") == true
                && tree.get(Key::from("hooks.internal.entries").child(name).and("enabled")) != false
        };
        let is_february_release = self.source.is_february_release;
        let defaults = [
            (is_february_release && !has_idle_reset, "session.reset.mode", json!("daily")),
            (is_february_release, "agents.defaults.heartbeat.target", json!("none")),
            (!is_february_release, "messages.queue.mode", json!("steer")),
            (!runs_hook("boot-md"), "hooks.internal.entries.boot-md.enabled", json!(false)),
        ];
        if has_idle_reset {
            self.tree.rename("session.idleMinutes", "session.reset.idleMinutes");
        }
        for (_, key, value) in defaults.into_iter().filter(|(holds, ..)| *holds) {
            if self.tree.fill(key, value.clone()) {
                let why = "OpenClaw's default, written out because Pinchbot's differs";
                self.report.changed.add(format!("{key}: {value}"), why);
            }
        }
    }
}
