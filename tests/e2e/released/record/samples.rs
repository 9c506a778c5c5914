//! Catches every value that the bot writes, since many are soon overwritten, and keeps a few that show all their shapes.

use std::collections::HashSet;

use serde_json::Value;
use sqlx::AssertSqlSafe;

use super::dump::{open, portable, texts};
use crate::{harness::Bot, released::scene::Scene};

/// The columns that hold JSON, or one of a fixed set of words.
const COLUMNS: [(&str, &[&str]); 13] = [
    ("approvals", &["request", "outcome"]),
    ("connections", &["report"]),
    ("console_lines", &["line"]),
    ("grants", &["decision"]),
    ("history", &["message", "provenance"]),
    ("inbox", &["fate", "envelope", "ticket", "progress"]),
    ("jobs", &["plan"]),
    ("model_outages", &["cause"]),
    ("outbox", &["recipient", "parcel", "state"]),
    ("revisions", &["splice"]),
    ("sessions", &["preferences"]),
    ("turns", &["record"]),
    ("usage", &["cause"]),
];

pub async fn watch(bot: &Bot) {
    let mut sql = "CREATE TABLE samples (line TEXT);".to_owned();
    for (table, columns) in COLUMNS {
        for column in columns {
            for (name, event) in [("insert", "INSERT".to_owned()), ("update", format!("UPDATE OF {column}"))] {
                sql += &format!(
                    "CREATE TRIGGER {table}_{column}_{name} AFTER {event} ON {table} WHEN new.{column} <> ''
                     BEGIN INSERT INTO samples VALUES ('{table}.{column} ' || new.{column}); END;"
                );
            }
        }
    }
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut open(bot).await).await.unwrap();
}

/// Returns a line for each value that was written: the column, a space, and the value.
pub async fn lines(scene: &Scene) -> Vec<String> {
    let lines = texts(&mut open(&scene.bot).await, "SELECT line || '\n' FROM samples ORDER BY rowid").await;
    lines.iter().map(|line| portable(scene, line)).collect()
}

/// Keeps each line that shows a shape which none before it has.
pub fn choose(mut lines: Vec<String>) -> String {
    let mut seen = HashSet::new();
    lines.retain(|line| {
        let (column, text) = line.trim_end().split_once(' ').unwrap();
        let known = seen.len();
        note_shapes(column, &serde_json::from_str(text).unwrap_or_else(|_| text.into()), &mut seen);
        seen.len() > known
    });
    lines.sort();
    lines.concat()
}

fn note_shapes(path: &str, value: &Value, seen: &mut HashSet<String>) {
    let may_be_a_variant = |word: &str| word.len() < 16 && word.chars().all(|c| matches!(c, 'a'..='z' | '_' | ' '));
    let shape = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, field)| note_shapes(&format!("{path}/{key}"), field, seen));
        }
        Value::Array(items) if !items.is_empty() => return items.iter().for_each(|item| note_shapes(path, item, seen)),
        Value::String(word) if may_be_a_variant(word) => word.clone(),
        Value::String(_) => "a text".to_owned(),
        Value::Number(_) => "a number".to_owned(),
        other => other.to_string(),
    };
    seen.insert(format!("{path}: {shape}"));
}
