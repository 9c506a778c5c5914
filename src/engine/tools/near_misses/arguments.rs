//! Fits arguments to a tool's schema where only one thing can be meant. The rest is left for the tool to refuse.

use pinchbot_common::reply::loose_json;
use serde_json::{Map, Value};

use super::only_match;

/// Models copy the field that holds the arguments in their template.
const WRAPPERS: [&str; 4] = ["arguments", "parameters", "args", "input"];

pub(super) fn fitted(arguments: Value, schema: &Value) -> Value {
    let only_field = arguments.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.iter().next());
    let wrapped = only_field.filter(|(key, inner)| {
        WRAPPERS.contains(&key.as_str()) && inner.is_object() && schema["properties"].get(key).is_none()
    });
    match wrapped {
        Some((_, inner)) => fit(inner.clone(), schema),
        None if arguments.is_null() => Map::new().into(),
        None => fit(arguments, schema),
    }
}

/// No built-in tool gives null a meaning, also in the fields that its schema does not list.
pub(super) fn without_nulls(mut arguments: Value) -> Value {
    if let Some(fields) = arguments.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    arguments
}

fn fit(value: Value, schema: &Value) -> Value {
    let value = if has_its_type(&value, schema) { value } else { converted(&value, schema).unwrap_or(value) };
    match value {
        Value::Object(fields) => fit_fields(fields, schema).into(),
        Value::Array(items) => items.into_iter().map(|item| fit(item, &schema["items"])).collect(),
        Value::String(word) => {
            let choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let mut alike = choices.filter(|choice| choice.eq_ignore_ascii_case(word.trim()));
            alike.next().filter(|_| alike.next().is_none()).unwrap_or(&word).into()
        }
        other => other,
    }
}

fn fit_fields(mut fields: Map<String, Value>, schema: &Value) -> Map<String, Value> {
    let Some(properties) = schema["properties"].as_object() else { return fields };
    let unknown: Vec<_> = fields.keys().filter(|key| !properties.contains_key(*key)).cloned().collect();
    for key in unknown {
        let meant = only_match(&key, properties.keys().map(String::as_str)).filter(|it| !fields.contains_key(*it));
        if let Some((meant, value)) = meant.and_then(|meant| Some((meant, fields.remove(&key)?))) {
            fields.insert(meant.to_owned(), value);
        }
    }
    let fit_field = |(key, value): (String, Value)| {
        let property = &schema["properties"][&key];
        // Models fill in a blank for what they do not mean to give.
        let is_blank = value.is_null() || matches!(value.as_str(), Some("" | "null" | "None"));
        (!is_blank || has_its_type(&value, property)).then(|| (key, fit(value, property)))
    };
    fields.into_iter().filter_map(fit_field).collect()
}

/// A schema that names no type takes any.
fn has_its_type(value: &Value, schema: &Value) -> bool {
    let is_of = |kind: &Value| match kind.as_str() {
        Some("string") => value.is_string(),
        Some("integer") => value.is_i64() || value.is_u64(),
        Some("number") => value.is_number(),
        Some("boolean") => value.is_boolean(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        Some("null") => value.is_null(),
        _ => true,
    };
    match (&schema["type"], schema["anyOf"].as_array()) {
        (Value::Array(kinds), _) => kinds.iter().any(is_of),
        (Value::Null, Some(choices)) => choices.iter().any(|choice| has_its_type(value, choice)),
        (kind, _) => is_of(kind),
    }
}

fn converted(value: &Value, schema: &Value) -> Option<Value> {
    let unquoted = value.as_str().and_then(loose_json);
    let number = unquoted.as_ref().unwrap_or(value).as_f64();
    let whole = number.and_then(|number| number.to_string().parse::<i64>().ok()).map(Value::from);
    let quoted = (value.is_number() || value.is_boolean()).then(|| value.to_string().into());
    let listed = (value.is_string() || value.is_number()).then(|| vec![value.clone()].into());
    [unquoted, whole, quoted, listed].into_iter().flatten().find(|candidate| has_its_type(candidate, schema))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_fitted_only_where_one_thing_can_be_meant() {
        let schema = json!({"type": "object", "properties": {
            "action": {"type": "string", "enum": ["add"]},
            "text": {"type": "string"},
            "maxResults": {"type": "integer"},
            "on": {"type": "boolean"},
            "ids": {"type": "array", "items": {"type": "integer"}},
            "due": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        }});
        let cases = [
            (json!({"maxResults": "5", "on": "True", "text": 7}), json!({"maxResults": 5, "on": true, "text": "7"})),
            (json!({"max_results": 5.0, "action": "Add"}), json!({"maxResults": 5, "action": "add"})),
            (json!({"ids": "['1', 2]", "due": "3"}), json!({"ids": [1, 2], "due": 3})),
            (json!({"ids": "1"}), json!({"ids": [1]})),
            (json!({"on": "", "text": null, "due": null}), json!({"due": null})),
            (json!({"arguments": {"text": "true"}}), json!({"text": "true"})),
            (json!("{\"text\": \"null\"}"), json!({"text": "null"})),
            (json!({"maxResults": 2.5, "on": "maybe"}), json!({"maxResults": 2.5, "on": "maybe"})),
        ];
        for (written, expected) in cases {
            assert_eq!(fitted(written, &schema), expected);
        }
    }
}
