//! How values go into a statement, and come out of a row.

use std::fmt::Write;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{
    Decode, Postgres, Sqlite, Type,
    error::BoxDynError,
    postgres::{PgTypeInfo, PgValueRef},
    sqlite::{SqliteTypeInfo, SqliteValueRef},
};

use super::Param;

/// Each number of rows is a statement of its own to prepare and keep.
pub(crate) const ROWS_AT_ONCE: usize = 8;

/// A row of `VALUES` so many times over, with each `?` numbered in turn after the `shared` parameters. Rows go together
/// because a statement costs more than a row does.
pub(crate) fn rows(row: &str, count: usize, shared: usize) -> String {
    let all = vec![row; count].join(", ");
    let mut pieces = all.split('?');
    let opening = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(shared + 1..).fold(opening, |mut sql, (piece, number)| {
        _ = write!(sql, "${number}{piece}");
        sql
    })
}

pub(crate) fn each_of(values: &[impl Param]) -> impl Iterator<Item = &dyn Param> {
    values.iter().map(|value| value as &dyn Param)
}

/// The parameters for [`rows`] that have one value each.
pub(crate) fn followed_by<'a>(shared: &[&'a dyn Param], values: &'a [impl Param]) -> Vec<&'a dyn Param> {
    shared.iter().copied().chain(each_of(values)).collect()
}

pub(crate) fn now() -> i64 {
    Utc::now().timestamp_millis()
}

pub(crate) fn time(milliseconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default()
}

/// PostgreSQL's text cannot hold a NUL. JSON never does.
pub(crate) fn storable(text: &str) -> String {
    text.replace('\0', "")
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// A column that holds JSON, with no value if that cannot be read. It never fails a query, so the other rows arrive.
pub(crate) struct Json<T>(pub Option<T>);

impl<T: DeserializeOwned> Json<T> {
    fn parse(bytes: Option<&[u8]>) -> Self {
        Self(bytes.and_then(|bytes| serde_json::from_slice(bytes).ok()))
    }
}

impl<'r, T: DeserializeOwned> Decode<'r, Sqlite> for Json<T> {
    fn decode(value: SqliteValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self::parse(<&[u8] as Decode<Sqlite>>::decode(value).ok()))
    }
}

impl<T> Type<Sqlite> for Json<T> {
    fn type_info() -> SqliteTypeInfo {
        <String as Type<Sqlite>>::type_info()
    }

    /// In SQLite, a damaged column may hold a value of any type.
    fn compatible(_: &SqliteTypeInfo) -> bool {
        true
    }
}

impl<T: DeserializeOwned> Decode<'_, Postgres> for Json<T> {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        Ok(Self::parse(value.as_bytes().ok()))
    }
}

impl<T> Type<Postgres> for Json<T> {
    fn type_info() -> PgTypeInfo {
        <String as Type<Postgres>>::type_info()
    }
}

/// A column of typed text. Damaged bytes are replaced, so that one row never fails a query.
pub(crate) struct LossyText(pub String);

impl<'r> Decode<'r, Sqlite> for LossyText {
    fn decode(value: SqliteValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(String::from_utf8_lossy(<&[u8] as Decode<Sqlite>>::decode(value)?).into_owned()))
    }
}

impl Type<Sqlite> for LossyText {
    fn type_info() -> SqliteTypeInfo {
        <String as Type<Sqlite>>::type_info()
    }

    fn compatible(_: &SqliteTypeInfo) -> bool {
        true
    }
}

impl Decode<'_, Postgres> for LossyText {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        Ok(Self(String::from_utf8_lossy(value.as_bytes()?).into_owned()))
    }
}

impl Type<Postgres> for LossyText {
    fn type_info() -> PgTypeInfo {
        <String as Type<Postgres>>::type_info()
    }
}
