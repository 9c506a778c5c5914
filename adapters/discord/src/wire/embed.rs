//! Embeds and layout components, in which bots and link previews show text.

use serde::Deserialize;
use serde_json::Value;

use super::{lenient, lenient_list};

/// The type of component that shows Markdown.
const TEXT_DISPLAY: u8 = 10;

/// A card under a message.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Embed {
    #[serde(deserialize_with = "lenient")]
    author: Author,
    #[serde(deserialize_with = "lenient")]
    title: String,
    #[serde(deserialize_with = "lenient")]
    url: String,
    #[serde(deserialize_with = "lenient")]
    description: String,
    #[serde(deserialize_with = "lenient_list")]
    fields: Vec<Field>,
    #[serde(deserialize_with = "lenient")]
    footer: Footer,
}

#[derive(Default, Deserialize)]
struct Author {
    name: String,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
struct Footer {
    text: String,
}

impl Embed {
    fn text(&self) -> String {
        let mut lines = [&self.author.name, &self.title, &self.url, &self.description].map(String::clone).to_vec();
        lines.extend(self.fields.iter().map(|field| format!("{}: {}", field.name, field.value)));
        lines.push(self.footer.text.clone());
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

/// Returns a message's content with the text of its components and embeds, a paragraph for each.
pub(super) fn whole_text(content: &str, components: &Value, embeds: &[Embed]) -> String {
    let mut paragraphs = vec![content.to_owned()];
    add_displayed_texts(components, &mut paragraphs);
    paragraphs.extend(embeds.iter().map(Embed::text));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}

fn add_displayed_texts(components: &Value, texts: &mut Vec<String>) {
    for component in components.as_array().into_iter().flatten() {
        texts.extend(component["content"].as_str().filter(|_| component["type"] == TEXT_DISPLAY).map(str::to_owned));
        add_displayed_texts(&component["components"], texts);
    }
}
