//! Spoken answers. None goes to a provider that did not get it from OpenClaw.

use anyhow::Result;
use pinchbot_engine::config::LOCAL_SPEAKER;
use serde_json::Value;

use super::Draft;
use crate::import::{
    disk::read_json,
    local::LocalModels,
    tree::{Key, fields, text_of},
};

const TTS: &str = "messages.tts";
const DEFAULT_PROVIDER: &str = "openai";
/// OpenClaw's other name for the provider that is a program.
const LOCAL_ALIAS: &str = "cli";

impl Draft<'_> {
    pub(super) fn import_speech(&mut self, local: &LocalModels) -> Result<()> {
        let tts = self.tree.get(TTS).clone();
        if tts.is_null() {
            return Ok(());
        }
        let provider = self.choose_speaker();
        if tts["auto"].is_null() || tts["auto"] == "off" {
            return Ok(());
        }
        if let Some(address) = local.variable("OPENAI_TTS_BASE_URL")
            && self.tree.fill("messages.tts.openai.baseUrl", address)
        {
            self.report.changed.add("messages.tts.openai.baseUrl", "from OPENAI_TTS_BASE_URL");
        }
        let file = self.source.resolve(&text_of(&tts["prefsPath"]).unwrap_or("settings/tts.json".into()))?;
        let mut overrides = vec![read_json(&file)?["tts"].clone()];
        let mut keys = self.tree.find("agents.list.*.tts messages.tts.personas.*");
        keys.extend(self.tree.find_in(&self.tree.accounts(), "tts"));
        overrides.extend(keys.iter().map(|key| self.tree.get(key).clone()));

        let differs = |block: &Value| {
            block["auto"] == "off"
                || block["enabled"] == false
                || text_of(&block["provider"]).is_some_and(|other| other != provider)
                || has_local_part(block, local)
        };
        let may_have_been_local = tts["provider"].is_null() && has_local_part(&tts["providers"], local);
        let stays_local = provider == LOCAL_SPEAKER || local.is_address(self.tree.get("messages.tts.openai.baseUrl"));
        if ![DEFAULT_PROVIDER, "openrouter", LOCAL_SPEAKER].contains(&provider.as_str()) {
            let why = format!("Pinchbot cannot speak with {provider}; `pinchbot onboard --only speech` offers others");
            self.tree.take(TTS);
            self.report.check.add(TTS, why);
        } else if stays_local {
            self.check_program(self.tree.get("messages.tts.providers.tts-local-cli.command").clone());
        } else if may_have_been_local || tts["openai"]["enabled"] == false || overrides.iter().any(differs) {
            let why = "some answers were spoken in another way or not at all, and here one provider would get them all";
            self.switch_off("messages.tts.auto", "off", why);
        }
        Ok(())
    }

    /// Names the provider in the config, so that no other is picked for having a key. Its block goes where Pinchbot
    /// reads it.
    fn choose_speaker(&mut self) -> String {
        let tree = &mut self.tree;
        let tts = Key::from(TTS);
        let program = tts.and("providers").child(LOCAL_SPEAKER);
        tree.rename(tts.and("providers").child(LOCAL_ALIAS), &program);
        let usual = if tree.has(&program) { LOCAL_SPEAKER } else { DEFAULT_PROVIDER };
        let provider = text_of(tree.get(tts.and("provider"))).unwrap_or(usual.into());
        let provider = if provider == LOCAL_ALIAS { LOCAL_SPEAKER.into() } else { provider };
        tree.put(tts.and("provider"), provider.clone());
        if provider == LOCAL_SPEAKER {
            if !tree.has(program.and("timeoutMs")) {
                tree.rename(tts.and("timeoutMs"), program.and("timeoutMs"));
            }
        } else if provider != DEFAULT_PROVIDER {
            if tree.take(tts.and("openai")).is_some() {
                self.report.left.add("OpenAI's voice", "one provider speaks here, with none to fall back on");
            }
            tree.rename(tts.and("providers").child(&provider), tts.and("openai"));
        }
        tree.rename(tts.and("openai.speakerVoice"), tts.and("openai.voice"));
        provider
    }
}

/// Whether a program or a local address stands anywhere in the block.
fn has_local_part(block: &Value, local: &LocalModels) -> bool {
    !block["command"].is_null()
        || local.is_address(&block["baseUrl"])
        || fields(block).any(|(name, inner)| name.contains("local") || has_local_part(inner, local))
}
