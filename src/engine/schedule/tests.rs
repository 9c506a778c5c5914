//! On a simulated clock. Nothing is served, so what would be sent or asked stays in the database to be counted.

use std::{collections::HashMap, fs};

use chrono::{NaiveDate, NaiveTime, SubsecRound, TimeDelta, Timelike};
use pinchbot_base::{clock, scope::Scope};
use pinchbot_common::{Body, ChatId, MessageId, UserId, Venue};
use pinchbot_store::{Origin, Recipient};
use tempfile::TempDir;

use super::{boot, correction, firing, heartbeats, tick, *};
use crate::{account::TERMINAL, job_runs, testing};

const NO_HEARTBEATS: &str = "every: '0m'";

fn home(heartbeat: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let config = format!(
        "{{ commands: {{ ownerAllowFrom: ['telegram:1', 'telegram:2'] }},
            agents: {{ defaults: {{ userTimezone: 'Asia/Tokyo', heartbeat: {{ {heartbeat} }} }} }} }}"
    );
    fs::write(folder.path().join("pinchbot.json"), config).unwrap();
    folder
}

async fn start(home: &TempDir) -> Arc<App> {
    testing::open(home.path()).await
}

fn at(time: &str) -> DateTime<Utc> {
    format!("2027-{time}:00Z").parse().unwrap()
}

/// As `pinchbot cron` does. Its text is its zone.
async fn add(app: &Arc<App>, cron: &str, zone: &str, now: DateTime<Utc>) -> i64 {
    let request =
        JobRequest { cron: Some(cron.into()), tz: Some(zone.into()), text: Some(zone.into()), ..JobRequest::default() };
    let owner = Origin::of_owner("main", TERMINAL, UserId::new("owner"));
    add_for(app, &owner, &request, now).await
}

async fn add_for(app: &Arc<App>, maker: &Origin, request: &JobRequest, now: DateTime<Utc>) -> i64 {
    let mut jobs = Jobs::open(app, maker).await.unwrap();
    let added = jobs.add(request, now).await;
    jobs.finish(added).await.unwrap().id
}

/// Empties the outbox, and returns the texts that it held.
async fn deliver(app: &Arc<App>) -> Vec<String> {
    let mut change = app.change().await.unwrap();
    let mut texts = Vec::new();
    for destination in change.db.destinations_with_work().await.unwrap() {
        while let Some(queued) = change.db.next_unsent(&destination).await.unwrap() {
            change
                .db
                .mark_delivered(queued.id, &ChatId::new(1).into(), &MessageId::new(queued.id), None)
                .await
                .unwrap();
            if let Body::Text(part) = queued.part.body {
                texts.push(part.markup);
            }
        }
    }
    change.commit().await.map(|()| texts).unwrap()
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
    let home = home(NO_HEARTBEATS);
    let mut random = fastrand::Rng::with_seed(2027);
    let mut now = at("01-01T00:00") - TimeDelta::days(2);
    let mut app = start(&home).await;
    let mut fired = HashMap::<_, Vec<_>>::new();
    for (zone, time) in jobs {
        add(&app, &format!("{time} * * *"), zone, now).await;
    }
    let mut restarts = 0;
    let mut was_down = false;
    while now < at("12-31T23:59") + TimeDelta::days(2) {
        let next = tick(&app, now, Role::Bot).await.unwrap().unwrap();
        for text in deliver(&app).await {
            // A late one begins with a line that says so.
            assert!(was_down || text.lines().count() == 1, "{text}");
            fired.entry(text.lines().last().unwrap().to_owned()).or_default().push((now, was_down));
        }
        was_down = random.u8(..40) == 0;
        if was_down {
            // Down from before this job until a random moment, which may be after it.
            now += TimeDelta::seconds(random.i64(0..=(next - now).num_seconds() + 3600));
            app = start(&home).await;
            restarts += 1;
        } else {
            now = next;
        }
    }
    assert!(restarts > 50);
    let year: Vec<_> = NaiveDate::from_ymd_opt(2027, 1, 1).unwrap().iter_days().take(365).collect();
    for (name, time) in jobs {
        let zone = clock::zone(name).unwrap();
        let time = NaiveTime::parse_from_str(time, "%M %H").unwrap();
        let runs = fired[name].iter().map(|(at, was_down)| (at.with_timezone(&zone).naive_local(), *was_down));
        let runs: Vec<_> = runs.filter(|(at, _)| year.contains(&at.date())).collect();
        assert_eq!(runs.iter().map(|(at, _)| at.date()).collect::<Vec<_>>(), year, "{name}");
        for (at, was_down) in runs {
            let is_skipped = at.date().and_time(time).and_local_timezone(zone).earliest().is_none();
            assert!(at.time() == time || (at.time() > time && (was_down || is_skipped)), "{name} {at}");
        }
    }
}

#[tokio::test]
async fn after_downtime_a_job_runs_once_late_and_then_on_time() {
    let home = home(NO_HEARTBEATS);
    add(&start(&home).await, "0 7 * * *", "UTC", at("01-04T06:55")).await;
    let starts =
        [("01-04T07:10", 1, "01-05T07:00"), ("01-04T15:00", 0, "01-05T07:00"), ("01-09T08:00", 1, "01-10T07:00")];
    for (now, sent, next) in starts {
        let app = start(&home).await;
        assert_eq!(tick(&app, at(now), Role::Bot).await.unwrap(), Some(at(next)));
        assert_eq!(deliver(&app).await.len(), sent, "{now}");
    }
}

#[tokio::test]
async fn reminders_do_not_pile_up_while_they_cannot_be_sent() {
    let home = home(NO_HEARTBEATS);
    let app = start(&home).await;
    let mut now = at("01-04T00:00");
    add(&app, "0 * * * *", "UTC", now).await;
    for _ in 0..2 {
        for _ in 0..30 {
            now = tick(&app, now, Role::Bot).await.unwrap().unwrap();
        }
        assert_eq!(deliver(&app).await.len(), 1);
    }
}

#[tokio::test]
async fn a_job_is_left_for_a_moment_to_the_process_that_serves_its_chat() {
    let home = home(NO_HEARTBEATS);
    let app = start(&home).await;
    let due = at("01-04T07:00");
    for _ in 0..30 {
        add(&app, "0 7 * * *", "UTC", at("01-04T06:00")).await;
    }
    let later = tick(&app, due, Role::CommandLine).await.unwrap().unwrap();
    assert_eq!((later - due, deliver(&app).await.len()), (TimeDelta::seconds(1), 0));
    assert_eq!(tick(&app, later, Role::CommandLine).await.unwrap(), Some(at("01-05T07:00")));
    assert_eq!(deliver(&app).await.len(), 30);
}

#[tokio::test]
async fn skipped_runs_between_failures_do_not_save_a_job_from_being_paused() {
    let home = home(NO_HEARTBEATS);
    let app = start(&home).await;
    let mut now = at("01-04T00:00");
    let job = add(&app, "0 * * * *", "UTC", now).await;
    for failures in 1..=3 {
        for _ in 0..25 {
            now = tick(&app, now, Role::Bot).await.unwrap().unwrap();
        }
        deliver(&app).await;
        let mut change = app.change().await.unwrap();
        let slow_run = change.db.runs(job).await.unwrap()[1].id;
        job_runs::fail_run(&mut change, slow_run, "it took long, and came to nothing").await.unwrap();
        assert_eq!(change.db.job(job).await.unwrap().unwrap().is_paused, failures == 3);
        change.commit().await.unwrap();
    }
}

/// A job is made on a clock that is eight hours ahead. Returns its next two times once that is put right.
async fn times_after_a_correction(request: JobRequest) -> [TimeDelta; 2] {
    let home = home(NO_HEARTBEATS);
    let app = start(&home).await;
    // Jobs are saved by the real clock, so that is the one that is ahead.
    let ahead = Utc::now().trunc_subsecs(0);
    let owner = Origin::of_owner("main", TERMINAL, UserId::new("owner"));
    add_for(&app, &owner, &JobRequest { text: Some("Stretch".into()), ..request }, ahead).await;

    let now = ahead - TimeDelta::hours(8);
    correction::correct_due_times(&app, now).await.unwrap();
    let first = tick(&app, now, Role::Bot).await.unwrap().unwrap();
    [first - now, tick(&app, first, Role::Bot).await.unwrap().unwrap() - now]
}

#[tokio::test]
async fn a_corrected_clock_stalls_no_job_and_moves_no_start_that_was_asked_for() {
    let minutes = |times: [i64; 2]| times.map(TimeDelta::minutes);
    let every = |period: &str| JobRequest { every: Some(period.into()), ..JobRequest::default() };
    assert_eq!(times_after_a_correction(every("2m")).await, minutes([2, 4]));
    assert_eq!(
        times_after_a_correction(JobRequest { at: Some("1h".into()), ..every("2m") }).await,
        minutes([540, 542])
    );
    let [first, second] =
        times_after_a_correction(JobRequest { cron: Some("* * * * *".into()), ..JobRequest::default() }).await;
    assert!(first <= TimeDelta::minutes(1) && second == first + TimeDelta::minutes(1));
    // One run is not repeated.
    assert_eq!(times_after_a_correction(every("9h")).await, minutes([17 * 60, 26 * 60]));
}

#[tokio::test]
async fn a_guest_has_so_many_reminders_a_day_in_all_rooms_and_one_notice() {
    let home = tempfile::tempdir().unwrap();
    let config = "{ limits: { guestRemindersPerDay: 3 }, channels: { telegram: { groupPolicy: 'open' } },
                    agents: { defaults: { userTimezone: 'UTC' } } }";
    fs::write(home.path().join("pinchbot.json"), config).unwrap();
    let app = start(&home).await;
    let mut now = at("01-04T00:30");

    for chat in ["-1", "-2"].map(ChatId::new) {
        let mut guest = Origin::of_owner("main", "telegram", UserId::new(7));
        guest.message.address = chat.clone().into();
        guest.message.venue = Venue::Group;
        guest.from_owner = false;
        guest.recipient = None;
        guest.scope = Scope::of("telegram", &chat, &guest.message, false);
        guest.session = guest.chat();
        let request =
            JobRequest { cron: Some("0 * * * *".into()), text: Some("Stretch".into()), ..JobRequest::default() };
        add_for(&app, &guest, &request, now).await;
    }

    for midnight in ["01-05T00:00", "01-06T00:00"].map(at) {
        let mut texts = Vec::new();
        while now < midnight {
            let next = firing::fire_due_jobs(&app, now, Role::Bot).await.unwrap().unwrap();
            texts.extend(deliver(&app).await);
            now = next;
        }
        let (reminders, notices): (Vec<_>, Vec<_>) = texts.iter().partition(|text| *text == "Stretch");
        assert_eq!((reminders.len(), notices.len()), (3, 1), "{texts:?}");
        assert!(notices[0].contains("3 reminders a day"));
    }
}

async fn start_on_telegram(home: &TempDir) -> Arc<App> {
    let startup = testing::load(home.path());
    startup.agents[0].workspace.add_templates(pinchbot_workspace::TemplateLanguage::English).unwrap();
    let mut accounts = startup.accounts(Role::CommandLine).unwrap();
    accounts[0].is_served = true;

    App::open(startup, accounts).await.unwrap()
}

#[tokio::test]
async fn a_heartbeat_goes_to_the_one_of_the_owners_accounts_that_is_named() {
    let home = home("target: 'telegram', to: 2");
    let app = start_on_telegram(&home).await;
    let agent = &app.agents[0];
    let mut change = app.change().await.unwrap();
    let grants = change.db.grants().await.unwrap();
    let origin =
        heartbeats::target(&mut change, agent, agent.heartbeat.as_ref().unwrap(), &grants).await.unwrap().unwrap();
    assert_eq!(origin.recipient(), Recipient::Person(UserId::new(2)));
}

/// The hours, in the owner's zone, at which a day's heartbeats were due to ask the model.
async fn heartbeats_in_a_day(settings: &str, list: Option<&str>) -> Vec<u32> {
    let home = home(&format!("target: 'telegram', {settings}"));
    let app = start_on_telegram(&home).await;
    list.iter().for_each(|list| fs::write(home.path().join("workspace/HEARTBEAT.md"), list).unwrap());
    tokio::spawn(crate::worker::serve(Arc::new(crate::turn::Turns::new(app.clone()))));
    boot(&app).await.unwrap();

    let mut now = at("01-04T15:00");
    let mut hours = Vec::new();
    while now <= at("01-05T15:00") {
        let Some(next) = tick(&app, now, Role::Bot).await.unwrap() else { break };
        app.queues.idle().await;
        let calls = app.store.read().spent(NaiveDate::MIN, None).await.unwrap().calls;
        hours.resize(calls as usize, now.with_timezone(&pinchbot_base::clock::zone("Asia/Tokyo").unwrap()).hour());
        now = next;
    }
    hours
}

#[tokio::test]
async fn a_new_install_left_for_a_day_asks_no_model() {
    assert_eq!(heartbeats_in_a_day("", None).await, [0; 0]);
    assert_eq!(heartbeats_in_a_day("every: '6h'", Some("- Is the greenhouse warm?")).await, [6, 12, 18, 0]);
    assert_eq!(heartbeats_in_a_day("every: '0m'", Some("- Is the greenhouse warm?")).await, [0; 0]);
}

#[tokio::test]
async fn heartbeats_keep_to_active_hours_across_midnight() {
    let settings = "every: '2h', activeHours: { start: '21:00', end: '03:00' }";
    assert_eq!(heartbeats_in_a_day(settings, Some("- Is the greenhouse warm?")).await, [2, 21, 23]);
}
