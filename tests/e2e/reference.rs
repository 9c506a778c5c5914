//! `docs/settings.md` is made from `pinchbot config schema`. `UPDATE_SNAPSHOTS=1` writes it anew.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    env, fs,
};

use serde_json::Value;

use crate::{harness::Bot, support::json_of};

const OPENING: &str = "# Settings

<!-- Made from the settings' doc comments: UPDATE_SNAPSHOTS=1 cargo test --workspace --test e2e reference -->

Every key of `pinchbot.json`; [Configuration](configuration.md) explains the file. In a key, `*` stands for a name or id, such as
`telegram` under `channels`, and `[]` for each item of a list. A block that occurs in several places is listed at one of them.
";
const HEAD: &str = "| Key | Type | Default | Meaning |\n|---|---|---|---|\n";

struct Schema(Value);

impl Schema {
    /// Follows a reference to a definition. Returns the definition's name too, if there was one.
    fn resolve<'a>(&'a self, node: &'a Value) -> (Option<&'a str>, &'a Value) {
        let name = node["$ref"].as_str().or(node["allOf"][0]["$ref"].as_str());
        (name, name.map_or(node, |name| self.0.pointer(name.trim_start_matches('#')).unwrap()))
    }

    /// Goes through lists and maps to what they hold, and adds their signs to the key.
    fn innermost<'a>(&'a self, key: String, node: &'a Value) -> (String, Option<&'a str>, &'a Value) {
        match self.resolve(node) {
            (_, list) if list["items"].is_object() => self.innermost(key + "[]", &list["items"]),
            (_, map) if map["additionalProperties"].is_object() && map["properties"].is_null() => {
                self.innermost(key + ".*", &map["additionalProperties"])
            }
            (name, node) => (key, name, node),
        }
    }

    fn kind(&self, node: &Value) -> String {
        let node = self.resolve(node).1;
        let options = node["oneOf"].as_array().map_or(std::slice::from_ref(node), Vec::as_slice);
        let words = options.iter().flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const")));
        let words: Vec<_> = words.map(code).collect();
        let types = node["type"].as_array().map_or(std::slice::from_ref(&node["type"]), Vec::as_slice);
        match node["title"].as_str() {
            Some(title) => title.into(),
            None if !words.is_empty() => words.join(", "),
            None if node["items"].is_object() => format!("list of {}", self.kind(&node["items"])),
            None if node["additionalProperties"].is_object() => {
                format!("map of {}", self.kind(&node["additionalProperties"]))
            }
            None => types
                .iter()
                .map(|it| it.as_str().unwrap_or("any"))
                .collect::<Vec<_>>()
                .join(" or ")
                .replace("object", "block"),
        }
    }

    /// Returns the table's rows by key. A block that occurs in several places is listed under its shortest key.
    fn rows(&self) -> BTreeMap<String, String> {
        let mut rows = BTreeMap::new();
        let mut places = HashMap::<&str, String>::new();
        let mut blocks = VecDeque::from([(String::new(), &self.0)]);
        while let Some((parent, block)) = blocks.pop_front() {
            let named = block["properties"].as_object().unwrap().iter().map(|(name, it)| (name.as_str(), it));
            let any = Some(("*", &block["additionalProperties"])).filter(|(_, it)| it.is_object());
            for (name, node) in named.chain(any).filter(|(_, node)| node["aliasOf"].is_null()) {
                let key = if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") };
                let (inner_key, definition, inner) = self.innermost(key.clone(), node);
                let mut meaning: Vec<_> = node["description"].as_str().map(str::to_owned).into_iter().collect();
                meaning
                    .extend(node["aliases"].as_array().into_iter().flatten().map(|it| format!("Also {}.", code(it))));
                if inner["properties"].is_null() {
                    assert!(node["description"].is_string(), "{key} has no doc comment");
                } else if let Some(place) = definition.and_then(|name| places.get(name)) {
                    meaning.push(format!("Keys as in `{place}`."));
                } else {
                    places.extend(definition.map(|name| (name, inner_key.clone())));
                    blocks.push_back((inner_key, inner));
                }
                let default = node.get("default").map(code).filter(|it| !["`[]`", "`{}`"].contains(&it.as_str()));
                let kind = self.kind(node);
                let default = default.unwrap_or_default();
                let meaning = meaning.join(" ");
                if !meaning.is_empty() {
                    rows.insert(key.clone(), format!("| `{key}` | {kind} | {default} | {meaning} |\n"));
                }
            }
        }
        rows
    }
}

fn code(value: &Value) -> String {
    value.as_str().filter(|text| text.parse::<u8>().is_err()).map_or(format!("`{value}`"), |text| format!("`{text}`"))
}

#[tokio::test]
async fn the_settings_page_says_what_the_schema_says() {
    let bot = Bot::builder().on_sqlite().build().await;
    let rows = Schema(json_of(&bot.cli(&["config", "schema"]).await.success())).rows();
    let top = |key: &str| key.split(['.', '[']).next().unwrap().to_owned();
    let mut sections = BTreeMap::<String, String>::new();
    for (key, row) in &rows {
        let is_alone = !rows.keys().any(|other| other.contains('.') && top(other) == top(key));
        let title = if is_alone { "Top level".into() } else { format!("`{}`", top(key)) };
        sections.entry(title).or_default().push_str(row);
    }
    let page =
        sections.iter().fold(OPENING.to_owned(), |page, (title, rows)| format!("{page}\n## {title}\n\n{HEAD}{rows}"));

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "docs/settings.md is stale; run this with UPDATE_SNAPSHOTS=1");
}
