//! The models that make pictures.

use serde_json::{Value, json};

use super::Draft;
use crate::import::{
    local::is_service,
    tree::{items, text_of},
};

const SETTING: &str = "agents.defaults.imageGenerationModel";
/// The other built-in providers make pictures, if at all, through endpoints of their own.
const HOSTED_MAKERS: [&str; 2] = ["openai", "google"];

impl Draft<'_> {
    /// Keeps the models up to the first that cannot be used, so that no fallback moves up into its place.
    pub(super) fn import_picture_makers(&mut self) {
        let Some(choice) = self.tree.take(SETTING) else { return };
        let primary = choice.get("primary").unwrap_or(&choice);
        let names: Vec<_> = [primary].into_iter().chain(items(&choice["fallbacks"])).filter_map(text_of).collect();
        let (kept, lost) = names.split_at(names.iter().take_while(|name| self.can_make_pictures(name)).count());
        if !lost.is_empty() {
            let why = "left out, since pictures are made here only through OpenAI-style endpoints and Gemini";
            self.report.check.add(format!("{SETTING} {}", lost.join(", ")), why);
        }
        if let Some((primary, fallbacks)) = kept.split_first() {
            self.tree.put(SETTING, json!({"primary": primary, "fallbacks": fallbacks}));
            self.report.check.add("image_generate", "a room has it only if the room's tools.alsoAllow names it");
        }
    }

    fn can_make_pictures(&self, name: &str) -> bool {
        let provider = name.split('/').next().unwrap_or_default();
        let has_address = *self.tree.get(self.tree.provider(provider).and("baseUrl")) != Value::Null;
        HOSTED_MAKERS.contains(&provider) || (has_address && !is_service(provider))
    }
}
