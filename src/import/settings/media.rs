//! Voice notes and pictures. Neither goes to a provider if it stayed with the owner in OpenClaw.

use pinchbot_base::home::is_on_path;
use serde_json::{Value, json};

use super::Draft;
use crate::import::{
    local::LocalModels,
    tree::{Key, Tree, items, text_of},
};

/// With no model listed, OpenClaw looks for these before it turns to a provider.
const TRANSCRIBING_PROGRAMS: [&str; 4] = ["whisper", "whisper-cli", "sherpa-onnx-offline", "parakeet-mlx"];
/// The providers that are assumed to take audio, or pictures, where an entry of the shared list does not say.
const AUDIO_PROVIDERS: [&str; 4] = ["groq", "deepgram", "google", "mistral"];
const IMAGE_PROVIDERS: [&str; 4] = ["openai", "anthropic", "minimax", "google"];
const DEFAULT_PROVIDER: &str = "openai";

const AUDIO: &str = "tools.media.audio";
const AUDIO_MODELS: &str = "tools.media.audio.models";
const IMAGE_MODEL: &str = "agents.defaults.imageModel";

impl Draft<'_> {
    pub(super) fn import_transcription(&mut self, local: &LocalModels) {
        let mut entries = entries(&self.tree, "audio", &AUDIO_PROVIDERS, local);
        let address = self.tree.take(Key::from(AUDIO).and("baseUrl"));
        if entries.is_empty() {
            entries.extend(address.map(|address| json!({"provider": DEFAULT_PROVIDER, "baseUrl": address})));
        }
        let older = self.tree.take("audio.transcription").or_else(|| self.tree.take("routing.transcribeAudio"));
        entries.splice(..0, older.as_ref().map(from_older_command));
        if let Some(name) = installed_transcriber().filter(|_| entries.is_empty()) {
            let why = format!("OpenClaw ran {name} by itself; give its command to `pinchbot onboard --only speech`");
            self.switch_off("tools.media.audio.enabled", false, &why);
        }

        let first_local = entries.iter().position(|entry| is_local(entry, local));
        let mut kept = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let what = format!("transcription by {}", describe(entry));
            if is_command(entry) {
                self.check_program(entry["command"].clone());
                kept.push(entry.clone());
            } else if first_local.is_some_and(|first| index > first) && !is_surely_local(entry, local) {
                self.report.check.add(what, "left out, since voice notes went first to a program or server of yours");
            } else {
                if entry["baseUrl"].is_string() && entry["apiKey"].is_null() {
                    self.report.check.add(what, "it has its own address, which gets no key unless you set its apiKey");
                }
                kept.push(entry.clone());
            }
        }
        if !entries.is_empty() {
            self.tree.put(AUDIO_MODELS, kept);
            self.tree.find("tools.media.audio.models.*.capabilities").iter().for_each(|key| _ = self.tree.take(key));
        }
        if let Some(why) = why_limited(self.tree.get(AUDIO)) {
            self.switch_off("tools.media.audio.enabled", false, why);
        }
    }

    /// Switches transcription off if all its models were dropped, since any provider that has a key would be asked
    /// instead.
    pub(super) fn disable_lost_transcription(&mut self, before: &Tree) {
        if before.has(AUDIO_MODELS) && items(self.tree.get(AUDIO_MODELS)).is_empty() {
            let why = "nothing that transcribed voice notes can be used here, and no provider gets them in its place";
            self.switch_off("tools.media.audio.enabled", false, why);
        }
    }

    /// Keeps pictures from a model that did not get them before. Pinchbot shows the image model every picture that the
    /// chat's own model cannot see.
    pub(super) fn import_pictures(&mut self, local: &LocalModels) {
        let first = entries(&self.tree, "image", &IMAGE_PROVIDERS, local).into_iter().next();
        let first = first.filter(|entry| is_local(entry, local));
        let block = self.tree.get("tools.media.image");
        let is_limited = block["enabled"] == false || why_limited(block).is_some();
        let is_elsewhere = first.is_some() || local.is_address(&block["baseUrl"]);
        let overrides = self.tree.find("agents.list.*.imageModel");
        let is_overridden = overrides.iter().any(|key| local.is_model(self.tree.get(key)));
        let is_own = local.is_model(self.tree.get(IMAGE_MODEL));
        if !(is_limited || is_elsewhere || is_overridden || is_own) {
            return;
        }
        let reference = first.filter(|entry| !is_limited && !is_command(entry) && entry["baseUrl"].is_null());
        let reference =
            reference.and_then(|it| Some(format!("{}/{}", text_of(&it["provider"])?, text_of(&it["model"])?)));
        if let Some(reference) = reference {
            self.report.changed.add(format!("{IMAGE_MODEL}: {reference}"), "your own model, from tools.media");
            self.tree.put(IMAGE_MODEL, reference);
        } else if !is_own && self.tree.take(IMAGE_MODEL).is_some() {
            self.report.check.add(IMAGE_MODEL, "left out, since it would be sent pictures that it did not get before");
        }
        // OpenClaw shows such a model no pictures, and Pinchbot would try to.
        for model in self.tree.find("models.providers.*.models.*") {
            if self.tree.get(&model).is_object() && !local.is_provider(model.first(3).name()) {
                self.tree.fill(model.and("input"), json!(["text"]));
            }
        }
        let why = "a chat's own model is shown them, unless its entry under models.providers has input: [\"text\"]";
        self.report.check.add("pictures", why);
    }
}

/// The models for one kind of media in the order in which they were tried, each with the address that it used.
fn entries(tree: &Tree, kind: &str, usual_providers: &[&str], local: &LocalModels) -> Vec<Value> {
    let block = &tree.get("tools.media")[kind];
    let is_for_it = |entry: &&Value| match entry["capabilities"].as_array() {
        Some(kinds) => kinds.contains(&kind.into()),
        // Later releases of OpenClaw use OpenAI for audio too, but a hosted entry is more likely meant for pictures.
        None if kind == "audio" && entry["provider"] == DEFAULT_PROVIDER => is_local(entry, local),
        None => is_command(entry) || usual_providers.iter().any(|name| entry["provider"] == *name),
    };
    let shared = items(tree.get("tools.media.models")).iter().filter(is_for_it);
    let mut entries: Vec<_> =
        items(&block["models"]).iter().chain(shared).filter(|it| it.is_object()).cloned().collect();
    for entry in entries.iter_mut().filter(|entry| entry["baseUrl"].is_null() && !block["baseUrl"].is_null()) {
        entry["baseUrl"] = block["baseUrl"].clone();
    }
    // Any entry may be the preferred one, so the local ones are put first.
    if !block["preferredModel"].is_null() {
        entries.sort_by_key(|entry| !is_local(entry, local));
    }
    entries
}

/// The oldest releases have the program and its arguments in one list.
fn from_older_command(block: &Value) -> Value {
    let mut words =
        items(&block["command"]).iter().filter_map(text_of).map(|it| it.replace("{input}", "{{MediaPath}}"));
    let mut entry = json!({"type": "cli", "command": words.next(), "args": Vec::from_iter(words)});
    if let Some(seconds) = block.get("timeoutSeconds") {
        entry["timeoutSeconds"] = seconds.clone();
    }
    entry
}

fn is_command(entry: &Value) -> bool {
    entry["type"] == "cli" || !entry["command"].is_null()
}

fn is_local(entry: &Value, local: &LocalModels) -> bool {
    is_command(entry)
        || local.is_address(&entry["baseUrl"])
        || text_of(&entry["provider"]).is_some_and(|id| local.is_provider(&id))
}

fn is_surely_local(entry: &Value, local: &LocalModels) -> bool {
    match &entry["baseUrl"] {
        Value::Null => text_of(&entry["provider"]).is_some_and(|id| local.is_surely_provider(&id)),
        address => local.is_address(address),
    }
}

fn describe(entry: &Value) -> String {
    text_of(&entry["command"]).or(text_of(&entry["provider"])).unwrap_or(DEFAULT_PROVIDER.into())
}

/// Why a kind of media cannot simply be left on.
fn why_limited(block: &Value) -> Option<&'static str> {
    let scope = &block["scope"];
    if scope["default"] == "deny" || items(&scope["rules"]).iter().any(|rule| rule["action"] == "deny") {
        return Some("its scope left some chats out, and here it would apply to all");
    }
    (!block["enabled"].is_null() && !block["enabled"].is_boolean()).then_some("it was neither true nor false")
}

fn installed_transcriber() -> Option<&'static str> {
    TRANSCRIBING_PROGRAMS.into_iter().find(|name| is_on_path(name))
}
