//! Every value that a release stored is read by today's type, and written back with all its keys.
//!
//! The values are in `tests/released/VERSION`: `rows.sql` is a whole database, and `samples.txt` has those that were
//! soon overwritten. `shapes.txt` lists the keys and variants that they must show.

use std::{collections::BTreeSet, fs, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{provenance::Provenance, scope::SessionKey};
use pinchbot_common::Envelope;
use pinchbot_model::{Message, ToolSpec};
use pinchbot_workspace::Splice;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, from_str as from_json, json};
use sqlx::{AssertSqlSafe, Connection as _, SqliteConnection};

use super::{Location, Store};
use crate::types::{
    Breakdown, Cause, Charge, Connection, Decision, JobPlan, Line, MessageStatus, OutageCause, OutboundPart, Outcome,
    Payer, Preferences, Progress, Recipient, Request, Spent, Ticket, TurnRecord,
};

type Check = fn(&str) -> Result<()>;

/// Each column whose text is a Rust type.
const COLUMNS: [(&str, Check); 19] = [
    ("approvals.outcome", round_trips::<Outcome>),
    ("approvals.request", round_trips::<Request>),
    ("connections.report", round_trips::<Connection>),
    ("console_lines.line", round_trips::<Line>),
    ("grants.decision", round_trips::<Decision>),
    ("history.message", round_trips::<Message>),
    ("history.provenance", round_trips::<Provenance>),
    ("inbox.envelope", round_trips::<Envelope>),
    ("inbox.fate", |name| MessageStatus::named(name).map(drop).context("there is no such fate")),
    ("inbox.progress", round_trips::<Progress>),
    ("inbox.ticket", round_trips::<Ticket>),
    ("jobs.plan", round_trips::<JobPlan>),
    ("model_outages.cause", |name| OutageCause::named(name).map(drop).context("there is no such cause")),
    ("outbox.parcel", round_trips::<OutboundPart>),
    // Queries compare it as text.
    ("outbox.recipient", is_unchanged::<Recipient>),
    ("prompts.body", round_trips::<(String, Vec<ToolSpec>)>),
    ("revisions.splice", round_trips::<Splice>),
    ("sessions.preferences", round_trips::<Preferences>),
    ("turns.record", round_trips::<TurnRecord>),
];

fn round_trips<T: Serialize + DeserializeOwned>(stored: &str) -> Result<()> {
    let written = serde_json::to_string(&from_json::<T>(stored)?)?;
    is_within("", &from_json(stored)?, &from_json(&written)?)
}

fn is_unchanged<T: Serialize + DeserializeOwned>(stored: &str) -> Result<()> {
    let written = serde_json::to_string(&from_json::<T>(stored)?)?;
    ensure!(written == stored, "it is written as {written}");
    Ok(())
}

/// Keys may have been added.
fn is_within(path: &str, stored: &Value, written: &Value) -> Result<()> {
    match (stored, written) {
        (Value::Object(fields), Value::Object(written)) => fields.iter().try_for_each(|(key, field)| {
            let path = format!("{path}/{key}");
            is_within(&path, field, written.get(key).with_context(|| format!("{path} is lost"))?)
        }),
        (Value::Array(items), Value::Array(written)) if items.len() == written.len() => {
            items.iter().zip(written).try_for_each(|(item, written)| is_within(path, item, written))
        }
        _ if stored == written => Ok(()),
        _ => bail!("{path} has become {written}"),
    }
}

/// The folder of one version's fixtures.
struct Release(PathBuf);

impl Release {
    fn all() -> Vec<Self> {
        let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released")).unwrap();
        let all: Vec<_> = folders.map(|entry| Self(entry.unwrap().path())).collect();
        assert!(!all.is_empty());
        all
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    /// All that was stored in a column, which is written as `table.column`. A column of a later release has nothing.
    async fn values(&self, column: &str) -> Vec<String> {
        let mut database = SqliteConnection::connect("sqlite::memory:").await.unwrap();
        let dump = format!("BEGIN; {} {} COMMIT", self.read("sqlite.sql"), self.read("rows.sql"));
        sqlx::raw_sql(AssertSqlSafe(dump)).execute(&mut database).await.unwrap();
        let (table, name) = column.split_once('.').unwrap();
        let lookup = sqlx::query("SELECT 1 FROM pragma_table_info($1) WHERE name = $2").bind(table).bind(name);
        if lookup.fetch_optional(&mut database).await.unwrap().is_none() {
            return Vec::new();
        }
        let sql = AssertSqlSafe(format!("SELECT {column} FROM {table} WHERE {column} <> ''"));
        let mut values: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut database).await.unwrap();
        let samples = self.read("samples.txt");
        values.extend(samples.lines().filter_map(|line| Some(line.strip_prefix(column)?.strip_prefix(' ')?.into())));
        assert!(!values.is_empty(), "{column} has no sample");
        values
    }
}

#[tokio::test]
async fn every_released_value_is_read_and_written_back_whole() {
    for release in Release::all() {
        for (column, check) in COLUMNS {
            for stored in release.values(column).await {
                check(&stored).unwrap_or_else(|error| panic!("{column}: {error:#}, in {stored}"));
            }
        }
    }
}

/// Each key and word with the name that it stands under. `?` marks a key whose value is null or an empty list.
fn note_shapes(parent: &str, value: &Value, shapes: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let mark = if field.is_null() || *field == json!([]) { "?" } else { "" };
                shapes.insert(format!("{parent}: {key}{mark}"));
                note_shapes(key, field, shapes);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| note_shapes(parent, item, shapes)),
        Value::String(word) => _ = shapes.insert(format!("{parent}: {word}")),
        _ => {}
    }
}

#[tokio::test]
async fn every_released_key_and_variant_has_a_sample() {
    for release in Release::all() {
        let mut missing = Vec::new();
        let mut shapes = BTreeSet::new();
        for line in release.read("shapes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(column) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                shapes.clear();
                for stored in release.values(column).await {
                    note_shapes(".", &from_json(&stored).unwrap_or_else(|_| json!(stored)), &mut shapes);
                }
                continue;
            }
            let (parent, names) = line.split_once(": ").unwrap();
            let listed = names.split(", ").map(|name| format!("{parent}: {name}"));
            missing.extend(listed.filter(|shape| !shapes.contains(shape)));
        }
        assert_eq!(missing, [""; 0], "in {}", release.0.display());
    }
}

#[test]
fn a_key_that_is_renamed_or_dropped_is_noticed_and_a_new_one_is_not() {
    let stored = json!({"a": [{"b": null, "c": false}]});
    let cases = [
        ("the same", stored.clone(), true),
        ("a new key", json!({"a": [{"b": null, "c": false, "d": 1}], "e": 2}), true),
        ("an empty key, renamed", json!({"a": [{"z": null, "c": false}]}), false),
        ("a default, left out", json!({"a": [{"b": null}]}), false),
        ("another value", json!({"a": [{"b": null, "c": true}]}), false),
        ("a lost item", json!({"a": []}), false),
    ];
    for (name, written, is_whole) in cases {
        assert_eq!(is_within("", &stored, &written).is_ok(), is_whole, "{name}");
    }
}

#[tokio::test]
async fn new_usage_is_added_to_the_released_causes() {
    for release in Release::all() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(Location::File(folder.path().join("new.db"))).await.unwrap();
        let day = "2026-01-01".parse().unwrap();
        let mut tx = store.begin().await.unwrap();
        for cause in [
            Cause::Chat,
            Cause::Compaction,
            Cause::Boot,
            Cause::Heartbeat,
            Cause::Job,
            Cause::Subagent,
            Cause::Upkeep,
            Cause::Webhook,
        ] {
            let charge = Charge { model: "m".into(), cause, spent: Spent::default() };
            let payer = Payer { chat: &SessionKey("main:main".into()), person: None, budgets: &[] };
            tx.add_spending(day, &payer, &[charge], 0, 0.0).await.unwrap();
        }
        let written = tx.spent_by(Breakdown::Cause, day, None).await.unwrap();
        tx.commit().await.unwrap();
        for cause in release.values("usage.cause").await {
            assert!(written.iter().any(|(name, _)| *name == cause), "{cause}");
        }
    }
}
