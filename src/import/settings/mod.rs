//! Converts `openclaw.json` to `pinchbot.json`. A setting with no counterpart is reported, and what it restricted is
//! switched off.

mod access;
mod credentials;
mod extensions;
mod media;
mod models;
mod normalize;
mod picture_makers;
mod prune;
mod search;
mod speech;
mod validate;

use anyhow::{Context, Result};
use pinchbot_base::{
    env::Env,
    home::{Home, expand_tilde, is_on_path, is_program},
};
use pinchbot_engine::startup::Startup;
use regex::Regex;
use serde_json::Value;

use super::{
    Owners, Report, Source,
    local::LocalModels,
    tree::{Key, Tree, text_of},
    variables::Variables,
};
use crate::startup;

const HEADING: &str = "// Imported from OpenClaw. The keys and tokens are in .env, beside this file.";
const NO_SUCH_SETTING: &str = "Pinchbot has no such setting";

/// OpenClaw's config while it is being converted.
pub struct Draft<'a> {
    source: &'a Source,
    report: &'a mut Report,
    tree: Tree,
}

/// The converted config.
pub struct Settings {
    pub text: String,
    /// The settings as the bot would load them, but in a scratch home folder.
    pub startup: Startup,
    pub variables: Variables,
    pub local: LocalModels,
}

/// Returns the config with Pinchbot's key names, and with a list of agents that has the default one first.
pub fn normalize(source: &Source, report: &mut Report) -> Result<Tree> {
    let mut draft = Draft { source, report, tree: source.config.clone() };
    draft.list_agents()?;
    draft.rename_keys();
    draft.keep_old_defaults();
    Ok(draft.tree)
}

pub async fn translate(
    source: &Source,
    tree: Tree,
    owners: &Owners,
    home: &Home,
    report: &mut Report,
) -> Result<Settings> {
    let mut variables = Variables::read(source, home, report)?;
    let mut draft = Draft { source, report, tree };
    draft.tree.take("env");
    draft.gather_credentials().await?;
    draft.name_owners(owners);
    draft.narrow_rooms();
    draft.keep_lurking();
    draft.narrow_tools();
    draft.keep_containers_limits();
    draft.import_exec_approvals().await?;

    let scratch = super::private_scratch()?;
    let scratch_home = Home::at(scratch.path());
    if home.env_file().exists() {
        Env::load(home)?;
        let text = std::fs::read(home.env_file()).with_context(|| format!("cannot read {}", home.env_file().display()));
        std::fs::write(scratch_home.env_file(), text?)?;
    }
    variables.save(&scratch_home)?;
    let env = Env::load(&scratch_home)?;
    draft.apply_address_variables(|name| env.get(name));
    let local = LocalModels::new(&draft.tree, env.clone());
    draft.import_params();
    draft.import_local_models(&local)?;
    draft.import_transcription(&local);
    draft.import_pictures(&local);
    draft.import_picture_makers();
    draft.import_speech(&local)?;
    draft.import_web_search(&local);
    draft.import_mcp_servers();

    let before = draft.tree.clone();
    draft.leave_plugins();
    draft.prune(&env)?;
    draft.drop_what_stops_startup(&scratch_home, home, &local)?;
    // Where a setting was left out, its default may be a provider that the owner did not choose.
    draft.disable_lost_models(&before, &local);
    draft.disable_lost_transcription(&before);
    draft.disable_lost_embeddings(&before, &local);
    draft.disable_lost_web_search(&before);
    variables.drop_unused(&draft.tree, draft.report);
    variables.take_secrets(&mut draft.tree);
    variables.save(&scratch_home)?;
    draft.list_unsaved(&variables)?;

    drop_empty_blocks(&mut draft.tree);
    let text = format!("{HEADING}\n{:#}\n", draft.tree.0);
    Ok(Settings { startup: startup::try_out(&scratch_home, &text)?, text, variables, local })
}

/// Drops the empty blocks that mean the same as an absent one.
fn drop_empty_blocks(tree: &mut Tree) {
    for key in tree.find("agents.defaults agents.list.*.tools *") {
        if tree.get(&key).as_object().is_some_and(serde_json::Map::is_empty) {
            tree.take(key);
        }
    }
}

impl Draft<'_> {
    /// Sets the value that switches a feature off, and tells the owner unless it was off already.
    fn switch_off(&mut self, key: impl Into<Key>, off: impl Into<Value>, why: &str) {
        let key = key.into();
        let off = off.into();
        if *self.tree.get(&key) != off {
            self.report.check.add(format!("{key}: {off}"), why);
            self.tree.put(key, off);
        }
    }

    /// Tells the owner if a command's program is not on this machine.
    fn check_program(&mut self, command: Value) {
        let words = text_of(&command).and_then(|line| shell_words::split(&line).ok()).unwrap_or_default();
        let Some(program) = words.first() else { return };
        let is_there =
            is_on_path(program) || expand_tilde(program.as_ref()).is_ok_and(|it| it.is_absolute() && is_program(&it));
        if !is_there {
            self.report.check.add(format!("the program {program}"), "it is not on this machine, or not on PATH");
        }
    }

    fn list_unsaved(&mut self, variables: &Variables) -> Result<()> {
        // `$${NAME}` stands for the text `${NAME}`.
        let reference = Regex::new(r"(\$?)\$\{([A-Z0-9_]+)\}")?;
        for found in reference.captures_iter(&self.tree.0.to_string()) {
            let (_, [escape, name]) = found.extract();
            if escape.is_empty() && !variables.is_saved(name) {
                let why =
                    "the config refers to it, and it is not in .env: set it there or wherever Pinchbot is started";
                self.report.check.add(format!("variable {name}"), why);
            }
        }
        Ok(())
    }
}
