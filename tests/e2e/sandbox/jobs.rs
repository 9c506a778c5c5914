//! How commands run in the background, and how they end.

use std::{io::Read, process::Command};

use tokio::task::spawn_blocking;

use super::*;

/// This command and its child ignore TERM, HUP and INT. Both keep the output and the pipe `alive` open.
const STUBBORN: &str = "trap '' TERM HUP INT; exec 3>alive; sleep 600 & echo up; sleep 600";

impl Scene {
    /// Waits until a command has opened the pipe `alive`.
    fn until_alive(&self) -> impl Future<Output = fs::File> + use<> {
        let pipe = self.confinement.folder.join("alive");
        _ = fs::remove_file(&pipe);
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let opening = spawn_blocking(move || fs::File::open(pipe).unwrap());
        async { opening.await.unwrap() }
    }
}

/// The pipe ends when the last process that holds it does.
async fn until_dead(mut alive: fs::File) {
    spawn_blocking(move || alive.read_to_end(&mut Vec::new()).unwrap()).await.unwrap();
}

#[tokio::test]
async fn every_way_of_ending_a_command_ends_its_children() {
    for elevated in [false, true] {
        for way in ["exit", "timeout", "kill", "kill all", "stop", "drop"] {
            let scene = Scene::new();
            let alive = scene.until_alive();
            let mut call = json!({"command": STUBBORN, "elevated": elevated, "yieldMs": 600_000});
            match way {
                "exit" => call["command"] = STUBBORN.trim_end_matches("; sleep 600").into(),
                "timeout" => call["timeout"] = 2.into(),
                "stop" => {}
                _ => call["background"] = true.into(),
            }
            if way == "stop" {
                let alive = tokio::select! { alive = alive => alive, result = scene.exec(call) => panic!("{result}") };
                until_dead(alive).await;
                continue;
            }
            let (result, alive) = tokio::join!(scene.exec(call), alive);
            match way {
                "exit" => assert_eq!(result, "up\n[exit 0]"),
                "timeout" => assert_eq!(result, "up\n[killed at its time limit of 2 s]"),
                "kill" => {
                    let result = scene.process(json!({"action": "kill", "sessionId": id_in(&result)})).await;
                    assert!(result.ends_with("[killed]") && scene.endings.lock().await.is_empty());
                }
                "kill all" => {
                    assert_eq!([scene.shell.kill_all("other").await, scene.shell.kill_all(OWNER).await], [0, 1])
                }
                _ => drop(scene.shell),
            }
            until_dead(alive).await;
        }
    }
}

#[test]
fn jobs_die_with_a_bot_that_had_no_time_to_end_them() {
    for elevated in [false, true] {
        let scene = Scene::new();
        let bot = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut alive = bot.block_on(async {
            let call = json!({"command": STUBBORN, "elevated": elevated, "background": true});
            tokio::join!(scene.until_alive(), scene.exec(call)).0
        });
        // Dropping the runtime closes its sockets, as a crash would.
        drop(bot);
        assert_eq!(alive.read(&mut [0]).unwrap(), 0);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_daemon_does_not_outlive_its_sandbox() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let (alive, result) = tokio::join!(scene.until_alive(), scene.run("exec 3>alive; setsid -f sleep 600"));
    assert_eq!(result, "[exit 0]");
    until_dead(alive).await;
}

/// Starts a job that prints a line, echoes its input and ends with status 4. Returns its id.
async fn start_echo(scene: &Scene) -> String {
    scene.background("echo one; cat; exit 4").await
}

#[tokio::test]
async fn a_background_job_is_its_owners_alone() {
    let scene = Scene::new();
    let id = start_echo(&scene).await;
    for action in ["list", "poll", "log", "write", "kill", "remove"] {
        let result = scene.shell.process("other", from_value(json!({"action": action, "id": id})).unwrap()).await;
        assert_eq!(result.ok(), (action == "list").then(|| "No jobs.".into()));
    }
    let act = async |action: &str| scene.process(json!({"action": action, "sessionId": id})).await;
    assert_eq!(act("list").await, format!("{id} [running] echo one; cat; exit 4"));
}

#[tokio::test]
async fn a_background_job_takes_input_and_keeps_its_output_until_it_is_removed() {
    let scene = Scene::new();
    let id = start_echo(&scene).await;
    let act = async |action: &str| scene.process(json!({"action": action, "sessionId": id})).await;
    scene.process(json!({"action": "write", "sessionId": id, "data": "two\n", "eof": true})).await;
    let ended = scene.endings.lock().await.recv().await.unwrap();
    assert!(ended.owner == OWNER && ended.id == id && ended.text.contains("[exit 4]"));
    assert_eq!([act("poll").await, act("poll").await], ["two\n[exit 4]", "[exit 4]"]);
    assert_eq!(act("log").await, "one\ntwo\n[exit 4]");
    assert!(act("write").await.starts_with("error:"));
    assert_eq!([act("remove").await, act("list").await], ["Removed.", "No jobs."]);
}

#[tokio::test]
async fn a_command_has_no_input_and_its_death_by_a_signal_is_reported() {
    let scene = Scene::new();
    assert_eq!(scene.run("cat; kill -9 $$").await, "[exit 137]");
    assert!(scene.endings.lock().await.is_empty());
}

#[tokio::test]
async fn a_slow_command_goes_to_the_background_and_an_end_that_was_seen_wakes_no_one() {
    let scene = Scene::new();
    let id =
        id_in(&scene.exec(json!({"command": "until [ -e go ]; do sleep 0.01; done; echo ok", "yieldMs": 20})).await);
    scene.put("home/workspace/go", "");
    assert_eq!(scene.finish(&id).await, "ok\n[exit 0]");
    assert!(scene.endings.lock().await.is_empty());
}

#[tokio::test]
async fn a_flood_of_output_keeps_its_two_ends() {
    let result = Scene::new().run("echo start; yes 語 | head -c 50000000; echo end").await;
    assert!(result.starts_with("start\n語\n") && result.ends_with("語\nend\n[exit 0]"));
    assert!(result.len() < 25_000 && result.contains("[truncated: 4997") && !result.contains('\u{FFFD}'));
}

#[tokio::test]
async fn jobs_are_limited_in_number() {
    let scene = Scene::new();
    let start = async || scene.exec(json!({"command": "cat", "background": true})).await;
    for _ in 0..6 {
        for _ in 0..8 {
            id_in(&start().await);
        }
        assert!(start().await.starts_with("error: 8 commands are running"));
        assert_eq!(scene.shell.kill_all(OWNER).await, 8);
    }
    assert_eq!(scene.process(json!({"action": "list"})).await.lines().count(), 32 + 8);
}
