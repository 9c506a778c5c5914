//! The settings' JSON Schema, made from their types when it is asked for.
//!
//! A field's doc comment is its description, up to the first blank line. `schemars` does not see serde's aliases, so
//! each is repeated as `extend("aliases" = [..])`, and a test holds the two together.

use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::Settings;

pub fn schema() -> Value {
    let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(tidy)).into_generator();
    let mut schema = generator.into_root_schema_for::<Settings>().to_value();
    schema["title"] = "pinchbot.json".into();
    // These two keys are removed before the settings are deserialized, so no type declares them.
    schema["properties"]["$schema"] = json!({"type": "string", "description": "Where an editor finds this schema."});
    schema["properties"]["env"] = json!({"type": "object", "description": "Variables that are set nowhere else."});
    schema
}

/// Returns a key's default, or `None` if the key is unknown or has none.
pub fn default_of(key: &[String]) -> Option<Value> {
    let root = schema();
    let mut node = &root;
    let mut default = None;
    for name in key {
        let reference = node["$ref"].as_str().or(node["allOf"][0]["$ref"].as_str());
        let block = reference.and_then(|it| root.pointer(it.trim_start_matches('#'))).unwrap_or(node);
        let inside = [&block["properties"][name], &block["additionalProperties"], &block["items"]];
        node = inside.into_iter().find(|it| it.is_object())?;
        default = default.and_then(|outer: &Value| outer.get(name)).or(node.get("default"));
    }
    default.cloned()
}

fn tidy(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else { return };
    // Any key may be `null`, which is the same as leaving it out.
    if let Some(Value::Array(options)) = fields.get("anyOf")
        && let [Value::Object(only), null] = &options.clone()[..]
        && null["type"] == "null"
    {
        fields.remove("anyOf");
        fields.insert("allOf".into(), json!([only]));
    }
    if let Some(Value::Array(types)) = fields.get_mut("type") {
        types.retain(|name| name != "null");
    }
    fields.retain(|name, value| name != "default" || !(value.is_null() || value == ""));
    if let Some(Value::String(text)) = fields.get_mut("description") {
        *text = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    }
    // A weight is an `f32`, whose last digits as an `f64` are noise.
    if fields.get("format").is_some_and(|it| it == "float")
        && let Some(short) = fields.get("default").and_then(|it| (it.as_f64()? as f32).to_string().parse().ok())
    {
        fields.insert("default".into(), short);
    }
    if fields.contains_key("enum")
        && let Some(Value::Array(aliases)) = fields.remove("aliases")
        && let Some(Value::Array(words)) = fields.get_mut("enum")
    {
        words.extend(aliases);
    }
    if let Some(Value::Object(properties)) = fields.get_mut("properties") {
        for (name, property) in properties.clone() {
            for alias in property["aliases"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                let mut copy = property.clone();
                copy["aliases"] = json!([]);
                copy["aliasOf"] = name.clone().into();
                properties.insert(alias.to_owned(), copy);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde::Deserialize;

    use super::*;

    /// What serde lists when it meets a word that it does not know.
    fn expected(config: &Value) -> Option<BTreeSet<String>> {
        let error = Settings::deserialize(config).err()?.to_string();
        let (_, known) = error.split_once("`?`, expected")?;
        Some(known.split('`').skip(1).step_by(2).map(str::to_owned).collect())
    }

    /// `wrap` puts a value at the node's place in a config.
    fn compare(root: &Value, node: &Value, wrap: &dyn Fn(Value) -> Value, seen: &mut BTreeSet<String>) {
        if let Some(reference) = node["$ref"].as_str().or(node["allOf"][0]["$ref"].as_str()) {
            if seen.insert(reference.to_owned()) {
                compare(root, root.pointer(reference.trim_start_matches('#')).unwrap(), wrap, seen);
            }
            return;
        }
        if let Some((words, known)) = node["enum"].as_array().zip(expected(&wrap("?".into()))) {
            assert_eq!(words.iter().map(|it| it.as_str().unwrap().to_owned()).collect::<BTreeSet<_>>(), known);
        }
        let properties = node["properties"].as_object().cloned().unwrap_or_default();
        if node["additionalProperties"] == false {
            let names = properties.keys().filter(|name| node != root || !["$schema", "env"].contains(&name.as_str()));
            assert_eq!(Some(names.cloned().collect()), expected(&wrap(json!({"?": 1}))));
        }
        for (name, property) in &properties {
            compare(root, property, &|value| wrap(json!({name: value})), seen);
        }
        if node["additionalProperties"].is_object() {
            compare(root, &node["additionalProperties"], &|value| wrap(json!({"any": value})), seen);
        }
        if node["items"].is_object() {
            compare(root, &node["items"], &|value| wrap(json!([value])), seen);
        }
    }

    #[test]
    fn the_schema_has_every_spelling_that_is_read_and_no_other() {
        let root = schema();
        let mut seen = BTreeSet::new();
        compare(&root, &root, &|config| config, &mut seen);
        assert_eq!(seen.len(), root["definitions"].as_object().unwrap().len());
    }
}
