//! Puts a release's fixtures where today's binary finds them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use chrono::{DateTime, NaiveDateTime, SecondsFormat, TimeDelta, Utc};
use chrono_tz::Tz;
use regex::{Captures, Regex};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use super::scene::Scene;
use crate::{
    harness::{Bot, Platform},
    support::far_zone,
};

/// These stand in `rows.sql` for what differs from run to run.
pub const HOME: &str = "{{home}}";
pub const SITE: &str = "{{site}}";
/// The first line of `rows.sql`, up to its time.
pub const RECORDED_AT: &str = "-- Recorded at ";

/// Long enough for a parked turn to be due, and too short for an approval to expire.
pub const DEFAULT_DOWNTIME: TimeDelta = TimeDelta::minutes(6);
const DISCORD_EPOCH: i64 = 1_420_070_400_000;

/// The folder of one version's fixtures.
pub struct Release(pub PathBuf);

impl Release {
    pub fn named(version: &str) -> Self {
        Self(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(version))
    }

    pub fn all() -> Vec<Self> {
        let folders = fs::read_dir(Self::named("").0).unwrap();
        let all: Vec<_> = folders.map(|entry| Self(entry.unwrap().path())).collect();
        assert!(!all.is_empty());
        all
    }

    /// That version and the later ones, for what the earlier ones did not store.
    pub fn since(version: &str) -> Vec<Self> {
        let first = Self::named(version).version();
        let later: Vec<_> = Self::all().into_iter().filter(|release| release.version() >= first).collect();
        assert!(!later.is_empty());
        later
    }

    fn version(&self) -> Vec<u32> {
        self.0.file_name().unwrap().to_str().unwrap().split('.').map(|number| number.parse().unwrap()).collect()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    /// Starts today's bot on what the release left a few minutes ago.
    pub async fn start(&self) -> Scene {
        let mut scene = self.install(DEFAULT_DOWNTIME).await;
        scene.bot.start().await;
        scene
    }

    /// The home folder and the database, as if the release had been killed `downtime` ago.
    pub async fn install(&self, downtime: TimeDelta) -> Scene {
        let scene = Scene::around(Bot::builder().on(Platform::ALL).no_workspace().build().await).await;
        let bot = &scene.bot;
        bot.telegram.restart_message_ids(100_000);
        let home = self.0.join("home");
        for file in files_under(&home) {
            bot.write(file.to_str().unwrap(), fs::read(home.join(&file)).unwrap());
        }

        let rows = with_times_moved(&self.read("rows.sql"), Utc::now() - downtime);
        let rows = rows.replace(&format!("{HOME}/"), bot.path("").to_str().unwrap()).replace(SITE, &scene.site);
        let is_postgres = bot.database_url().is_some();
        if !is_postgres {
            bot.write("pinchbot.db", "");
        }
        let schema = self.read(if is_postgres { "postgres.sql" } else { "sqlite.sql" });
        let mut database = bot.database().await;
        sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; {schema} {rows} COMMIT;"))).execute(&mut database).await.unwrap();
        if is_postgres {
            continue_ids(&mut database).await;
        }
        database.close().await.unwrap();
        scene
    }
}

/// PostgreSQL does not notice ids that it did not give out.
async fn continue_ids(database: &mut AnyConnection) {
    let sql = "SELECT table_name::text FROM information_schema.columns WHERE is_identity = 'YES'";
    let tables: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut *database).await.unwrap();
    for table in tables {
        let sql = format!("SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}");
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *database).await.unwrap();
    }
}

/// Lists the files at any depth, with paths relative to the folder.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut unseen = vec![folder.to_owned()];
    let mut files = Vec::new();
    while let Some(path) = unseen.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => unseen.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path.strip_prefix(folder).unwrap().to_owned()),
        }
    }
    files
}

/// Moves every time by the same amount, so that the recording ends at `end`. Each day's figures become today's.
fn with_times_moved(rows: &str, end: DateTime<Utc>) -> String {
    let recorded_at: DateTime<Utc> = rows.lines().next().unwrap().strip_prefix(RECORDED_AT).unwrap().parse().unwrap();
    let shift = TimeDelta::seconds((end - recorded_at).num_seconds());
    let today = Utc::now().with_timezone(&far_zone().0.parse::<Tz>().unwrap()).date_naive();
    let forms = [
        r"(?<instant>\d{4}-\d\d-\d\dT[\d:.]+Z)",
        r"(?<wall>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)",
        r"(?<day>'\d{4}-\d\d-\d\d')",
        r#"(?<quote>[#'"]?)\b(?<number>\d{10,19})\b"#,
    ];
    // A number far from the recording is an id or a fingerprint.
    let is_near = |milliseconds: i64| (milliseconds - recorded_at.timestamp_millis()).abs() < 40 * 86_400_000;
    let moved = |found: &Captures| {
        if let Some(instant) = found.name("instant") {
            let instant: DateTime<Utc> = instant.as_str().parse().unwrap();
            return (instant + shift).to_rfc3339_opts(SecondsFormat::AutoSi, true);
        }
        if let Some(wall) = found.name("wall") {
            return (wall.as_str().parse::<NaiveDateTime>().unwrap() + shift).format("%FT%T").to_string();
        }
        if found.name("day").is_some() {
            return format!("'{today}'");
        }
        let quote = &found["quote"];
        let digits = &found["number"];
        let number = match (quote, digits.len(), digits.parse::<i64>()) {
            ("", 10, Ok(seconds)) if is_near(seconds * 1000) => seconds + shift.num_seconds(),
            ("", 13, Ok(milliseconds)) if is_near(milliseconds) => milliseconds + shift.num_milliseconds(),
            // Discord's ids hold their time, and its cursors are compared with them.
            ("'" | "\"" | "#", _, Ok(id)) if is_near((id >> 22) + DISCORD_EPOCH) => {
                id + (shift.num_milliseconds() << 22)
            }
            _ => return found[0].to_owned(),
        };
        format!("{quote}{number}")
    };
    Regex::new(&forms.join("|")).unwrap().replace_all(rows, moved).into_owned()
}

#[test]
fn times_of_every_form_are_moved_and_ids_are_not() {
    let rows = |time: &str, seconds: i64, id: i64| {
        format!(
            r#"{RECORDED_AT}{time}Z
            ({seconds}000, '4200000042', '{id}', '{{"sent_at":{seconds},"anchor":"{time}","print":1455941700812800000}}')"#
        )
    };
    let recorded = rows("2026-01-01T00:00:00", 1_767_225_600, 347_155_200_000 << 22);
    let ten_years_on = rows("2036-01-01T00:00:00", 2_082_758_400, 662_688_000_000 << 22);
    assert_eq!(with_times_moved(&recorded, "2036-01-01T00:00:00Z".parse().unwrap()), ten_years_on);
}
