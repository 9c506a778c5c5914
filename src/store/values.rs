//! How values go into a statement, and come out of a row.

use std::fmt::Write;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::{Serialize, de::DeserializeOwned};

use super::Param;

/// Each number of rows is a statement of its own to prepare and keep.
pub(super) const ROWS_AT_ONCE: usize = 8;

/// A row of `VALUES` so many times over, with each `?` numbered in turn after the `shared` parameters. Rows go together
/// because a statement costs more than a row does.
pub(super) fn rows(row: &str, count: usize, shared: usize) -> String {
    let all = vec![row; count].join(", ");
    let mut pieces = all.split('?');
    let opening = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(shared + 1..).fold(opening, |mut sql, (piece, number)| {
        _ = write!(sql, "${number}{piece}");
        sql
    })
}

pub(super) fn each_of(values: &[impl Param]) -> impl Iterator<Item = &dyn Param> {
    values.iter().map(|value| value as &dyn Param)
}

/// The parameters for [`rows`] that have one value each.
pub(super) fn followed_by<'a>(shared: &[&'a dyn Param], values: &'a [impl Param]) -> Vec<&'a dyn Param> {
    shared.iter().copied().chain(each_of(values)).collect()
}

pub(super) fn now() -> i64 {
    Utc::now().timestamp_millis()
}

pub(super) fn time(milliseconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default()
}

/// PostgreSQL's text cannot hold a NUL. JSON never does.
pub(super) fn storable(text: &str) -> String {
    text.replace('\0', "")
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

pub(super) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).context("a stored row cannot be read")
}

pub(super) fn from_jsons<T: DeserializeOwned>(column: impl IntoIterator<Item = String>) -> Result<Vec<T>> {
    column.into_iter().map(|json| from_json(&json)).collect()
}
