//! On a simulated clock. Nothing is served, so what would be sent or asked stays in the database to be counted.

use std::{collections::HashMap, fs};

use chrono::{NaiveDate, Timelike};
use pinchbot_common::UserId;
use tempfile::TempDir;

use super::*;
use crate::{app::Keys, home::Home, startup::Startup, store::Origin};

fn home(heartbeat: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let config = format!(
        "{{ commands: {{ ownerAllowFrom: ['telegram:1'] }},
            agents: {{ defaults: {{ userTimezone: 'Asia/Tokyo', heartbeat: {{ {heartbeat} }} }} }} }}"
    );
    fs::write(folder.path().join("pinchbot.json"), config).unwrap();
    folder
}

async fn start(home: &TempDir) -> Arc<App> {
    App::visit(&Home::at(home.path())).await.unwrap()
}

fn at(time: &str) -> DateTime<Utc> {
    format!("2027-{time}:00Z").parse().unwrap()
}

fn owner() -> Origin {
    Origin::of_owner("main", "telegram", UserId::new(1))
}

async fn add(app: &Arc<App>, cron: &str, zone: &str, now: DateTime<Utc>) -> i64 {
    let order = Order { cron: Some(cron.into()), tz: Some(zone.into()), text: Some("Now.".into()), ..Order::default() };
    let mut change = app.change().await.unwrap();
    let job = change.add_job(&owner(), &order, now).await.unwrap();
    change.commit().await.map(|()| job.id).unwrap()
}

async fn run_times(app: &App, job: i64) -> Vec<DateTime<Utc>> {
    app.store.read().await.runs(job).await.unwrap().iter().rev().map(|run| run.at).collect()
}

#[tokio::test]
async fn a_year_of_daily_jobs_in_ten_zones_fires_each_once_a_day_across_restarts() {
    // Each is at a time that its zone skips or repeats, where it has one.
    let jobs = [
        ("Europe/Berlin", "30 2"),
        ("Europe/London", "30 1"),
        ("America/New_York", "30 2"),
        ("America/Chicago", "30 1"),
        ("America/Santiago", "30 0"),
        ("Australia/Lord_Howe", "15 2"),
        ("Pacific/Chatham", "0 3"),
        ("Africa/Cairo", "0 0"),
        ("Asia/Kathmandu", "0 9"),
        ("UTC", "0 12"),
    ];
    let (home, mut random, mut now) =
        (home(""), fastrand::Rng::with_seed(2027), at("01-01T00:00") - TimeDelta::days(2));
    let (mut app, mut fired) = (start(&home).await, HashMap::new());
    for (zone, time) in jobs {
        let id = add(&app, &format!("{time} * * *"), zone, now).await;
        fired.insert(id, (zone.parse::<chrono_tz::Tz>().unwrap(), Vec::new()));
    }
    let (mut restarts, mut steps) = (0, 0);
    while now < at("12-31T23:59") + TimeDelta::days(10) {
        let next = app.tick(now, Role::Visitor).await.unwrap().unwrap();
        steps += 1;
        // Only the latest runs are kept, so they are collected as the year goes.
        for (id, (_, times)) in fired.iter_mut().filter(|_| steps % 50 == 0) {
            times.extend(run_times(&app, *id).await);
        }
        if random.u8(..40) == 0 {
            // Down from before this job until a random moment, which may be after it.
            now += TimeDelta::seconds(random.i64(0..=(next - now).num_seconds() + 3600));
            (app, restarts) = (start(&home).await, restarts + 1);
        } else {
            now = next;
        }
    }
    assert!(restarts > 50);
    let year: Vec<_> = NaiveDate::from_ymd_opt(2027, 1, 1).unwrap().iter_days().take(365).collect();
    for (zone, mut times) in fired.into_values() {
        times.sort();
        times.dedup();
        let days: Vec<_> =
            times.iter().map(|time| time.with_timezone(&zone).date_naive()).filter(|day| year.contains(day)).collect();
        assert_eq!(days, year, "{zone}");
    }
}

#[tokio::test]
async fn after_downtime_a_job_runs_once_late_and_then_on_time() {
    let home = home("");
    let job = add(&start(&home).await, "0 7 * * *", "UTC", at("01-04T06:55")).await;
    for (now, next) in [("01-04T07:10", "01-05T07:00"), ("01-04T15:00", "01-05T07:00"), ("01-09T08:00", "01-10T07:00")]
    {
        assert_eq!(start(&home).await.tick(at(now), Role::Visitor).await.unwrap(), Some(at(next)));
    }
    assert_eq!(run_times(&*start(&home).await, job).await, [at("01-04T07:10"), at("01-09T08:00")]);
}

/// The hours, in the owner's zone, at which a day's beats were due to ask the model.
async fn beats_in_a_day(settings: &str, list: Option<&str>) -> Vec<u32> {
    let home = home(&format!("target: 'telegram', {settings}"));
    let startup = Startup::load(&Home::at(home.path()), Keys::Unneeded).unwrap();
    startup.agents[0].workspace.add_templates(crate::notice::Voice::English).unwrap();
    list.iter().for_each(|list| fs::write(home.path().join("workspace/HEARTBEAT.md"), list).unwrap());
    let mut accounts = startup.accounts(Role::Visitor).unwrap();
    (accounts[0].is_served, accounts[0].platform) = (true, Arc::new(crate::terminal::Terminal::default()));
    let app = App::open(startup, accounts).await.unwrap();

    let (mut now, mut hours) = (at("01-04T15:00"), Vec::new());
    while now <= at("01-05T15:00") {
        let Some(next) = app.tick(now, Role::Bot).await.unwrap() else { break };
        app.idle().await;
        let calls = app.store.read().await.spent(NaiveDate::MIN, None).await.unwrap().calls;
        hours.resize(calls as usize, now.with_timezone(&chrono_tz::Asia::Tokyo).hour());
        now = next;
    }
    hours
}

#[tokio::test]
async fn a_new_install_left_for_a_day_asks_no_model() {
    assert_eq!(beats_in_a_day("", None).await, [0; 0]);
    assert_eq!(beats_in_a_day("every: '6h'", Some("- Is the greenhouse warm?")).await, [6, 12, 18, 0]);
    assert_eq!(beats_in_a_day("every: '0m'", Some("- Is the greenhouse warm?")).await, [0; 0]);
}

#[tokio::test]
async fn beats_keep_to_active_hours_across_midnight() {
    let settings = "every: '2h', activeHours: { start: '21:00', end: '03:00' }";
    assert_eq!(beats_in_a_day(settings, Some("- Is the greenhouse warm?")).await, [2, 21, 23]);
}
