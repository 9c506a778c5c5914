//! Rewrites a tool's schema in the form that providers take: a plain object, in JSON Schema 2020-12.
//!
//! A provider refuses a whole request for one schema that it dislikes. The MCP server still checks each call.

use serde_json::{Map, Value, json};

pub(super) fn object_schema(given: &Value) -> Value {
    let mut schema = given.as_object().cloned().unwrap_or_default();
    let properties_of = |schema: &Value| schema["properties"].as_object().cloned().unwrap_or_default();
    let mut properties = Map::new();
    for branches in ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema.remove(key)) {
        for (name, property) in branches.as_array().into_iter().flatten().flat_map(properties_of) {
            let known = properties.entry(name).or_insert_with(|| property.clone());
            let is_same = *known == property;
            match known.get_mut("anyOf").and_then(Value::as_array_mut) {
                Some(choices) if choices.contains(&property) => {}
                Some(choices) => choices.push(property),
                None if is_same => {}
                None => *known = json!({"anyOf": [known, property]}),
            }
        }
    }
    properties.extend(properties_of(given));
    schema.retain(|key, _| !matches!(key.as_str(), "enum" | "not"));
    schema.extend([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    let mut schema = schema.into();
    modernise(&mut schema);
    schema
}

fn modernise(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(modernise),
        Value::Object(fields) => {
            modernise_keywords(fields);
            for (keyword, inner) in fields {
                match (keyword.as_str(), inner) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    // These keys are names, which may be spelt like keywords.
                    ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                        named.values_mut().for_each(modernise);
                    }
                    (_, inner) => modernise(inner),
                }
            }
        }
        _ => {}
    }
}

fn modernise_keywords(fields: &mut Map<String, Value>) {
    fields.retain(|keyword, value| keyword != "$schema" && (keyword != "required" || value.is_array()));
    // Before 2020-12, a tuple was a list under `items`.
    if let Some(tuple) = fields.get_mut("items").filter(|items| items.is_array()).map(Value::take) {
        let others = fields.remove("additionalItems").filter(Value::is_object);
        fields.insert("items".into(), others.unwrap_or_else(|| json!({})));
        fields.extend((tuple != json!([])).then(|| ("prefixItems".into(), tuple)));
    }
    // In draft 4, these were switches beside the bound.
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if fields.get(exclusive).is_some_and(Value::is_boolean)
            && fields.remove(exclusive) == Some(true.into())
            && let Some(value) = fields.remove(bound)
        {
            fields.insert(exclusive.into(), value);
        }
    }
    let is_array = |kind: &Value| kind == "array" || kind.as_array().is_some_and(|it| it.contains(&"array".into()));
    if fields.get("type").is_some_and(is_array) {
        fields.entry("items").or_insert_with(|| json!({}));
    }
}
