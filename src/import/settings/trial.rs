//! Tries the settings as a start would. An extra that cannot work here is left out, and anything else is refused.

use anyhow::{Result, bail};
use pinchbot_base::home::Home;
use serde_json::json;

use super::Draft;
use crate::{
    import::{
        local::Local,
        people::platform,
        tree::{Key, Tree, first_word, word},
    },
    startup,
};

/// Those that others depend on come first.
const EXTRAS: &str = "models.providers.* channels.modelByChannel.*.* messages.tts messages.groupChat.mentionPatterns.* \
    tools.media.audio.models.* tools.web.search browser.executablePath mcp.servers.* skills.entries.*.env.* bindings.*";
const AGENTS_EXTRAS: &str = "model.fallbacks.* imageModel heartbeat.model subagents.model memorySearch.provider \
    memorySearch.remote groupChat.mentionPatterns.*";

impl Draft<'_> {
    pub(super) fn keep_what_starts(&mut self, stage: &Home, home: &Home, local: &Local) -> Result<()> {
        self.silence_heartbeats_elsewhere();
        let tree = self.tree.clone();
        let start = |tree: &Tree| startup::try_out(stage, &tree.0.to_string()).map(drop);
        if start(&tree).is_ok() {
            return Ok(());
        }
        let mut needed = self.redirected_providers(local);
        needed.extend(self.main_provider().map(|id| Key::from("models.providers").child(&id)));
        let mut out = tree.find(EXTRAS);
        out.retain(|key| !needed.contains(key));
        out.extend(tree.find_in(&tree.agents(), AGENTS_EXTRAS));
        out.extend(tree.find_in(&tree.rules(), "model"));
        out.extend(tree.find("agents.list.*.model"));
        // A complaint begins with a line of the scratch config, which no one can look at.
        let cause = |error: anyhow::Error| {
            let text = format!("{error:#}");
            let place = format!("{}:1: ", stage.config().display());
            text.replace(&place, "").replace(&*stage.path().to_string_lossy(), &home.path().to_string_lossy())
        };
        if let Err(error) = start(&without(&tree, &out)) {
            let keys = self.report.check.by_reason().into_iter().filter(|(why, _)| why.contains(".env"));
            let hints: String = keys.map(|(why, what)| format!("\n{}: {why}", what.join(", "))).collect();
            let env = home.env_file();
            bail!(
                "the imported bot would not start: {}{hints}\nSettings are read from OpenClaw's config, and variables also from {}",
                cause(error),
                env.display()
            );
        }
        for extra in out.clone() {
            let others: Vec<_> = out.iter().filter(|key| **key != extra).cloned().collect();
            match start(&without(&tree, &others)) {
                Ok(()) => out = others,
                Err(error) => {
                    self.report.check.add(extra, format!("left out, as it would stop the start: {}", cause(error)))
                }
            }
        }
        self.tree = without(&tree, &out);
        Ok(())
    }

    fn main_provider(&self) -> Option<String> {
        let tree = &self.tree;
        let name = first_word(tree.get("agents.defaults"), "/model/primary /model")?;
        let is_meant = |key: &Key| word(tree.get(key.and("alias"))).is_some_and(|it| it.eq_ignore_ascii_case(&name));
        let listed = tree.find("agents.defaults.models.*").into_iter().find(is_meant);
        Some(listed.as_ref().map_or(name.as_str(), Key::name).split_once('/')?.0.to_owned())
    }

    /// With no target a beat would go to the owner, who may not be the one that it was written for.
    fn silence_heartbeats_elsewhere(&mut self) {
        for key in self.tree.find_in(&self.tree.agents(), "heartbeat.target") {
            let target = word(self.tree.get(&key)).unwrap_or_default();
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
    // From the last, so that a list's earlier items keep their places.
    keys.iter().rev().for_each(|key| _ = tree.take(key));
    tree
}
