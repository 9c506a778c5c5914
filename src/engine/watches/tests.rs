//! On a simulated clock, and with the outputs given. Nothing is served, so turns and messages stay in the database.

use std::fs;

use pinchbot_base::scope::Scope;
use pinchbot_common::UserId;
use pinchbot_store::Origin;
use tempfile::TempDir;

use super::*;
use crate::{
    job_runs,
    schedule::{JobRequest, Jobs, tick},
    startup::Role,
    testing,
};

const EVERY: TimeDelta = TimeDelta::minutes(10);

/// Job 1 is a watch with a prompt, whose first check has yet to be taken.
struct Scene {
    app: Arc<App>,
    now: DateTime<Utc>,
    _home: TempDir,
}

impl Scene {
    async fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = "{ commands: { ownerAllowFrom: ['tg:1'] }, agents: { defaults: { heartbeat: { every: '0m' } } } }";
        fs::write(home.path().join("pinchbot.json"), config).unwrap();
        let app = testing::open(home.path()).await;
        let now = "2027-01-04T00:00:00Z".parse().unwrap();
        let scene = Self { app, now, _home: home };
        let request = JobRequest { every: Some("10m".into()), prompt: Some("Tell me.".into()), ..watching("cat a") };
        let owner = owner();
        let mut jobs = Jobs::open(&scene.app, &owner).await.unwrap();
        let added = jobs.add(&request, now).await;
        jobs.finish(added).await.unwrap();
        // A job waits a moment for a process that serves its chat, so the scene comes a little after the job's times.
        Self { now: now + TimeDelta::minutes(1), ..scene }
    }

    async fn update(&self, request: JobRequest) {
        let owner = owner();
        let mut jobs = Jobs::open(&self.app, &owner).await.unwrap();
        let updated = jobs.update(1, &request, self.now).await;
        jobs.finish(updated).await.unwrap();
    }

    async fn take(&self) -> Option<Taken> {
        take_due(&self.app, self.now, MAX_AT_ONCE).await.unwrap().0.pop()
    }

    /// Has the check that is due find this, and goes on to the time of the next.
    async fn find(&mut self, found: Result<&str, &str>) {
        let taken = self.take().await.expect("a check is due");
        outcome::store(&self.app, taken, found, self.now).await.unwrap();
        self.now += EVERY;
        tick(&self.app, self.now, Role::Bot).await.unwrap();
    }

    async fn turns(&self) -> usize {
        let session = Scope::Private.first_session("main").background("job-1");
        self.app.store.read().waiting(&session).await.unwrap().len()
    }

    async fn output(&self) -> Option<String> {
        self.app.store.read().watch_output(1).await.unwrap()
    }
}

fn owner() -> Origin {
    Origin::of_owner("main", "telegram", UserId::new(1))
}

fn watching(command: &str) -> JobRequest {
    JobRequest { watch: Some(command.into()), ..JobRequest::default() }
}

#[tokio::test]
async fn a_day_of_an_unchanged_watch_begins_no_turn_and_a_change_begins_one() {
    let mut scene = Scene::new().await;
    for _ in 0..24 * 6 {
        scene.find(Ok("tank at 80\n")).await;
    }
    let db = scene.app.store.read();
    assert!(db.sessions_with_work().await.unwrap().is_empty() && db.destinations_with_work().await.unwrap().is_empty());
    drop(db);

    scene.find(Ok("tank at 15\n")).await;
    assert_eq!(scene.turns().await, 1);
}

#[tokio::test]
async fn no_check_is_made_while_the_last_change_is_being_worked_on() {
    let mut scene = Scene::new().await;
    scene.find(Ok("80")).await;
    scene.find(Ok("15")).await;
    assert!(scene.take().await.is_none());
}

#[tokio::test]
async fn a_change_whose_run_has_failed_is_found_again() {
    let mut scene = Scene::new().await;
    scene.find(Ok("80")).await;
    scene.find(Ok("15")).await;
    let mut change = scene.app.change().await.unwrap();
    let run = change.db.runs(1).await.unwrap().pop().unwrap().id;
    job_runs::fail_run(&mut change, run, "it got no answer").await.unwrap();
    change.commit().await.unwrap();
    assert_eq!(scene.output().await.unwrap(), "80");
}

#[tokio::test]
async fn a_watch_that_fails_on_and_off_is_told_of_once_and_is_not_paused() {
    let mut scene = Scene::new().await;
    for _ in 0..5 {
        for found in [Ok("80"), Err("exit 1"), Err("exit 2"), Err("exit 1"), Err("exit 1")] {
            scene.find(found).await;
        }
    }
    let db = scene.app.store.read();
    let state = db.watch_state(1).await.unwrap().unwrap();
    assert_eq!((state.failure.as_deref(), state.is_told), (Some("exit 1"), false));
    assert!(!db.job(1).await.unwrap().unwrap().is_paused);
}

#[tokio::test]
async fn a_check_is_taken_once_and_again_only_when_its_process_must_have_died() {
    let mut scene = Scene::new().await;
    let first = scene.take().await.unwrap();
    scene.now = first.until - TimeDelta::seconds(1);
    assert!(scene.take().await.is_none());

    scene.now = first.until;
    let second = scene.take().await.unwrap();
    for (taken, output) in [(first, "late"), (second, "in time")] {
        outcome::store(&scene.app, taken, Ok(output), scene.now).await.unwrap();
    }
    assert_eq!((scene.output().await.unwrap().as_str(), scene.turns().await), ("in time", 0));
}

#[tokio::test]
async fn a_clock_that_is_put_back_strands_no_check() {
    let mut scene = Scene::new().await;
    scene.now -= TimeDelta::hours(8);
    assert!(scene.take().await.is_some());
}

#[tokio::test]
async fn a_check_is_dropped_if_its_watch_is_changed_or_paused_meanwhile() {
    for request in [watching("cat b"), JobRequest { enabled: Some(false), ..JobRequest::default() }] {
        let mut scene = Scene::new().await;
        scene.find(Ok("80")).await;
        let taken = scene.take().await.unwrap();
        scene.update(request).await;
        outcome::store(&scene.app, taken, Ok("15"), scene.now).await.unwrap();
        assert_eq!(scene.turns().await, 0);
    }
}
