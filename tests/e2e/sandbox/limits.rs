//! The limits on a command's memory and on the size of its files.

use pinchbot_fakes::model::Step;
use pinchbot_host::shell::Limits;

use super::*;
use crate::harness::{Bot, Platform::Telegram};

const FILE_LIMIT: &str = "a file may have at most 1 MB (sandbox.maxFileMb)]";
const MEMORY_LIMIT: &str = "memory limit of 100 MB (sandbox.maxMemoryMb)";

async fn limited() -> Option<Scene> {
    let mut scene = Scene::sandboxed().await?;
    scene.confinement.limits = Limits { memory_mb: 100, file_mb: 1 };
    Some(scene)
}

async fn limited_with(program: &str) -> Option<Scene> {
    let scene = limited().await?;
    if !scene.run(&format!("command -v {program}")).await.ends_with("[exit 0]") {
        leave_out(&format!("{program} is not installed"));
        return None;
    }
    Some(scene)
}

/// `tail` holds all its input in memory, and then waits for more.
fn holding(megabytes: u32) -> String {
    format!("(head -c {megabytes}M /dev/zero; sleep 600) | tail")
}

#[tokio::test]
async fn a_file_may_reach_the_limit() {
    let Some(scene) = limited().await else { return };
    assert_eq!(scene.run("head -c 1048576 /dev/zero > big").await, "[exit 0]");
}

#[tokio::test]
async fn a_file_cannot_pass_the_limit_and_the_result_names_it() {
    let Some(scene) = limited().await else { return };
    let result = scene.run("ulimit -f unlimited; head -c 1048577 /dev/zero > big").await;
    assert!(result.ends_with(FILE_LIMIT), "{result}");
    assert_eq!(scene.text("home/workspace/big").unwrap().len(), 1_048_576);
}

#[tokio::test]
async fn the_file_limit_is_named_for_a_program_that_ignores_the_signal() {
    let Some(scene) = limited_with("python3").await else { return };
    let result = scene.run("python3 -c 'open(\"big\", \"w\").write(\"x\" * 2000000)'").await;
    assert!(result.ends_with(FILE_LIMIT), "{result}");
}

#[tokio::test]
async fn a_command_outside_the_sandbox_has_no_file_limit() {
    let Some(scene) = limited().await else { return };
    let call = json!({"command": "head -c 1048577 /dev/zero > big", "elevated": true, "yieldMs": 600_000});
    assert_eq!(scene.exec(call).await, "[exit 0]");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn processes_that_together_pass_the_memory_limit_are_ended_and_the_result_names_it() {
    let Some(scene) = limited().await else { return };
    let result = scene.run(&format!("{0} & {0}", holding(60))).await;
    assert!(result.contains(MEMORY_LIMIT), "{result}");
}

#[tokio::test]
async fn memory_that_processes_share_counts_once() {
    let Some(scene) = limited_with("python3").await else { return };
    let script = "import os, time; held = b\"x\" * 50_000_000; os.fork(); os.fork(); time.sleep(0.5)";
    assert_eq!(scene.run(&format!("python3 -c '{script}'")).await, "[exit 0]");
}

#[tokio::test]
async fn node_runs_under_a_small_limit_though_it_reserves_gigabytes() {
    let Some(scene) = limited_with("node").await else { return };
    let script = "new WebAssembly.Memory({initial: 1, maximum: 65536}); setTimeout(() => {}, 300)";
    assert_eq!(scene.run(&format!("node -e '{script}'")).await, "[exit 0]");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_settings_set_both_limits() {
    if !has_sandbox().await {
        return;
    }
    let builder = Bot::builder().config(json!({"tools": {"exec": {"security": "full"}}}));
    let bot = builder.defaults(json!({"sandbox": {"maxMemoryMb": 100, "maxFileMb": 1}})).start().await;
    let commands = ["head -c 2M /dev/zero > big", &holding(120)];
    let calls = commands.map(|command| Step::call("exec", json!({"command": command, "yieldMs": 600_000})));
    let [file, memory] = bot.results_of(bot.owner(Telegram), calls).await;
    assert!(file.contains(FILE_LIMIT) && memory.contains(MEMORY_LIMIT), "{file}\n{memory}");
}
