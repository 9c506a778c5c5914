//! Tells the owner's own programs and servers from providers' services, so that an import never swaps one for the other.

use pinchbot_base::env::Env;
use pinchbot_model::{Preset, is_private};
use serde_json::Value;
use url::Url;

use super::tree::{Tree, fields, text_of};

/// The model that takes the place of a local one that cannot be used. It sends nothing anywhere.
pub const NO_MODEL: &str = "preview";

/// OpenClaw's providers that are a program which people run themselves.
const LOCAL_PROVIDERS: [&str; 8] = ["ollama", "lmstudio", "vllm", "sglang", "llama", "local", "inferrs", "mlx"];

/// OpenClaw's providers and model aliases, as they were before any was left out.
pub struct LocalModels {
    providers: Value,
    models: Value,
    env: Env,
}

impl LocalModels {
    pub fn new(tree: &Tree, env: Env) -> Self {
        Self {
            providers: tree.get("models.providers").clone(),
            models: tree.get("agents.defaults.models").clone(),
            env,
        }
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name)
    }

    /// Whether an address is local. One that cannot be read might be, and so counts as local.
    pub fn is_address(&self, written: &Value) -> bool {
        text_of(written).is_some_and(|address| self.env.expand(&address).map_or(true, |it| is_local_address(&it)))
    }

    pub fn is_provider(&self, id: &str) -> bool {
        let block = fields(&self.providers).find(|(name, _)| name.eq_ignore_ascii_case(id));
        let block = block.map_or(&Value::Null, |(_, block)| block);
        let id = id.to_lowercase();
        self.is_address(&block["baseUrl"])
            || block["api"] == "ollama"
            || LOCAL_PROVIDERS.iter().any(|name| id.contains(name))
    }

    /// Whether a provider is local beyond doubt. A local address under a hosted service's name may be a relay to it.
    pub fn is_surely_provider(&self, id: &str) -> bool {
        self.is_provider(id) && !is_service(id)
    }

    /// Whether a model is local. `choice` is `provider/model`, an alias, or a block with `primary`.
    pub fn is_model(&self, choice: &Value) -> bool {
        text_of(choice.get("primary").unwrap_or(choice)).is_some_and(|name| self.is_model_name(&name))
    }

    pub fn is_model_name(&self, name: &str) -> bool {
        let has_alias = |entry: &Value| text_of(&entry["alias"]).is_some_and(|alias| alias.eq_ignore_ascii_case(name));
        let listed = fields(&self.models).find(|(_, entry)| has_alias(entry));
        let reference = listed.map_or(name, |(reference, _)| reference);
        let reference = self.env.expand(reference).unwrap_or_else(|_| reference.to_owned());
        reference.split_once('/').is_some_and(|(provider, _)| self.is_provider(provider))
    }
}

/// Whether Pinchbot has a hosted address for this provider, to which it would turn for want of another.
pub fn is_service(id: &str) -> bool {
    Preset::find(id).is_some_and(|preset| !preset.local)
}

/// An address that cannot be read might be local, and so counts as that.
pub fn is_local_address(address: &str) -> bool {
    Url::parse(address).ok().is_none_or(|url| is_private(&url))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_model_is_local_by_its_address_or_its_program() {
        let providers = json!({
            "box": {"baseUrl": "http://100.101.102.103:8080/v1"},
            "tail": {"baseUrl": "https://gpu.tail1234.ts.net/v1"},
            "unset": {"baseUrl": "${NOT_SET_ANYWHERE}"},
            "far": {"baseUrl": "https://api.example.com/v1"},
        });
        let aliases = json!({"box/small": {"alias": "Tiny"}});
        let tree = Tree(json!({"models": {"providers": providers}, "agents": {"defaults": {"models": aliases}}}));
        let local = LocalModels::new(&tree, Env::default());
        for name in ["box/a", "tail/a", "unset/a", "lmstudio/a", "tiny"] {
            assert!(local.is_model_name(name), "{name}");
        }
        for name in ["far/a", "openai/a", "xai/a", "groq/llama-3"] {
            assert!(!local.is_model_name(name), "{name}");
        }
    }
}
