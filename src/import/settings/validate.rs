//! Checks that the bot would start with the settings. An optional one that stops it is left out, and any other fails
//! the import.

use anyhow::{Result, bail};
use pinchbot_base::home::Home;
use serde_json::json;

use super::Draft;
use crate::{
    import::{
        local::LocalModels,
        people::platform,
        tree::{Key, Tree, first_text_of, text_of},
    },
    startup,
};

/// The settings that the bot can start without. Those that others depend on come first.
const OPTIONAL_KEYS: &str = "models.providers.* channels.modelByChannel.*.* messages.tts messages.groupChat.mentionPatterns.* \
    tools.media.audio.models.* tools.web.search browser.executablePath mcp.servers.* skills.entries.*.env.* bindings.*";
const OPTIONAL_AGENT_KEYS: &str = "model.fallbacks.* imageModel heartbeat.model subagents.model compaction.model \
    imageGenerationModel imageGenerationModel.fallbacks.* memorySearch.provider memorySearch.remote groupChat.mentionPatterns.*";

impl Draft<'_> {
    pub(super) fn drop_what_stops_startup(
        &mut self,
        scratch_home: &Home,
        home: &Home,
        local: &LocalModels,
    ) -> Result<()> {
        self.silence_heartbeats_elsewhere();
        let tree = self.tree.clone();
        let start = |tree: &Tree| startup::try_out(scratch_home, &tree.0.to_string()).map(drop);
        if start(&tree).is_ok() {
            return Ok(());
        }
        let mut needed = self.redirected_providers(local);
        needed.extend(self.main_provider().map(|id| tree.provider(&id)));
        let mut dropped = tree.find(OPTIONAL_KEYS);
        dropped.retain(|key| !needed.contains(key));
        dropped.extend(tree.find_in(&tree.agents(), OPTIONAL_AGENT_KEYS));
        dropped.extend(tree.find_in(&tree.rules(), "model"));
        dropped.extend(tree.find("agents.list.*.model"));
        // An error begins with a line number in the scratch config, which is of no use to the reader.
        let cause = |error: anyhow::Error| {
            let text = format!("{error:#}");
            let place = format!("{}:1: ", scratch_home.config().display());
            text.replace(&place, "").replace(&*scratch_home.path().to_string_lossy(), &home.path().to_string_lossy())
        };
        if let Err(error) = start(&without(&tree, &dropped)) {
            let keys = self.report.check.by_reason().into_iter().filter(|(why, _)| why.contains(".env"));
            let hints: String = keys.map(|(why, what)| format!("\n{}: {why}", what.join(", "))).collect();
            let env = home.env_file();
            bail!(
                "the imported bot would not start: {}{hints}\nSettings are read from OpenClaw's config, and variables also from {}",
                cause(error),
                env.display()
            );
        }
        for optional in dropped.clone() {
            let others: Vec<_> = dropped.iter().filter(|key| **key != optional).cloned().collect();
            match start(&without(&tree, &others)) {
                Ok(()) => dropped = others,
                Err(error) => {
                    self.report.check.add(optional, format!("left out, as it would stop the start: {}", cause(error)))
                }
            }
        }
        self.tree = without(&tree, &dropped);
        Ok(())
    }

    fn main_provider(&self) -> Option<String> {
        let tree = &self.tree;
        let name = first_text_of(tree.get("agents.defaults"), "/model/primary /model")?;
        let is_meant = |key: &Key| text_of(tree.get(key.and("alias"))).is_some_and(|it| it.eq_ignore_ascii_case(&name));
        let listed = tree.find("agents.defaults.models.*").into_iter().find(is_meant);
        Some(listed.as_ref().map_or(name.as_str(), Key::name).split_once('/')?.0.to_owned())
    }

    /// Sets an unknown target to "none". With no target, a heartbeat would go to the owner, for whom it may not be
    /// meant.
    fn silence_heartbeats_elsewhere(&mut self) {
        for key in self.tree.find_in(&self.tree.agents(), "heartbeat.target") {
            let target = text_of(self.tree.get(&key)).unwrap_or_default();
            let is_platform = platform(&target).is_some_and(|it| it.name == target);
            if !is_platform && !["owner", "last", "none"].contains(&target.as_str()) {
                self.tree.put(&key, json!("none"));
                self.report.check.add(key, format!("Pinchbot does not have {target}, so it is \"none\""));
            }
        }
    }
}

fn without(tree: &Tree, keys: &[Key]) -> Tree {
    let mut tree = tree.clone();
    // Keys are removed from the last to the first, so that a list's earlier items keep their indexes.
    keys.iter().rev().for_each(|key| _ = tree.take(key));
    tree
}
