//! What must not stop a backup.

use std::process::{Command, Stdio};

use cap_std::{ambient_authority, fs::Dir};
use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::*;
use crate::harness::{eventually, leave_out, machine_allows_a_sandbox};

/// A new home with this archive in it, and the report.
async fn restored(archive: &Path) -> (Bot, String) {
    let new = Bot::builder().on_sqlite().no_workspace().build().await;
    let report = restore(&new, archive).await.success();
    (new, report)
}

/// Makes `backup.zip` beside the home by way of another program, and returns the report.
fn back_up_through(bot: &Bot, wrapper: &[&str]) -> String {
    let usual = bot.command(&["backup", "backup.zip"]);
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(usual.get_program()).args(usual.get_args()).current_dir(bot.path(".."));
    let output = command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?)))).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn a_path_that_is_too_long_or_deep_is_named_and_the_rest_comes_back() {
    let bot = Bot::builder().on_sqlite().build().await;
    bot.write("rooms/telegram--1/ROOM.md", "Picnic on Sunday");
    for (name, depth) in [("n".repeat(250), 17), ("d".into(), 400)] {
        let mut folder = Dir::open_ambient_dir(bot.path("rooms/telegram--1"), ambient_authority()).unwrap();
        for _ in 0..depth {
            folder.create_dir(&name).unwrap();
            folder = folder.open_dir(&name).unwrap();
        }
        folder.write("a.md", "far down").unwrap();
    }
    let causes = ["telegram--1/nnn", "too long", "telegram--1/d/d/", "folders deep"];
    assert_has(&bot.cli(&["backup", "backup.zip"]).await.success(), &causes);

    let (new, report) = restored(&bot.path("../backup.zip")).await;
    assert_has(&report, &causes);
    assert_eq!(new.read("rooms/telegram--1/ROOM.md"), "Picnic on Sunday");
}

#[tokio::test]
async fn any_name_that_a_guest_gives_a_file_comes_back() {
    let bot = Bot::builder().on_sqlite().build().await;
    let names = ["ends in\\", "folder\\/a", "..\\..\\up", "two\nlines", "C:", " ", "backup.json", "\u{1b}[2J"];
    names.iter().for_each(|name| bot.write(&format!("rooms/telegram--1/{name}"), name));
    let (new, _) = restored(&back_up(&bot).await).await;
    for name in names {
        assert_eq!(new.read(&format!("rooms/telegram--1/{name}")), name);
    }
}

#[tokio::test]
async fn what_the_user_may_not_read_is_named_and_the_rest_comes_back() {
    // In a user namespace with no ids, root is refused like anyone else.
    let wrapper: &[&str] = if geteuid().is_root() { &["unshare", "--user"] } else { &["env"] };
    if geteuid().is_root() && (cfg!(target_os = "macos") || !machine_allows_a_sandbox()) {
        return leave_out("unshare does not work here");
    }
    let agents = json!({"agents": {"list": [{"id": "main"}, {"id": "club", "workspace": "~/club"}]}});
    let bot = Bot::builder().on_sqlite().config(agents).build().await;
    bot.chat("hello\n").await;
    ["workspace/sudo.md", "workspace/locked/a.md", "../club/a.md"].iter().for_each(|name| bot.write(name, "kept"));
    let closed = ["workspace/sudo.md", "workspace/locked", "../club", "pinchbot.db"];
    let set_mode = |mode| closed.map(|it| fs::set_permissions(bot.path(it), fs::Permissions::from_mode(mode)).unwrap());
    set_mode(0o000);
    let report = back_up_through(&bot, wrapper);
    set_mode(0o700);
    assert_has(&report, &["sudo.md is not in", "locked is not in", "club is not in", "pinchbot.db is not in"]);

    restore(&bot, &bot.path("../backup.zip")).await.success();
    assert_has(&bot.read("workspace/MEMORY.md"), &[MEMORY_CANARY]);
    assert_eq!(bot.read("../club/a.md"), "kept");
}

#[tokio::test]
async fn a_damaged_database_is_named_and_the_workspace_comes_back() {
    for content in ["rubbish ".repeat(200), String::new()] {
        let bot = Bot::builder().on_sqlite().build().await;
        bot.write("pinchbot.db", content);
        let (new, report) = restored(&back_up(&bot).await).await;
        assert_has(&report, &["pinchbot.db is not in the backup"]);
        assert_has(&new.read("workspace/MEMORY.md"), &[MEMORY_CANARY]);
    }
}

#[tokio::test]
async fn a_broken_config_is_packed_with_its_outside_workspace_and_comes_back() {
    let sound = "{agents: {defaults: {workspace: '~/notes'}}}";
    let cases = [
        ("{agents: {defaults: {workspace: '~/notes'}} oops", ""),
        ("{agents: {defaults: {workspace: '~/notes'}}, tools: {dney: []}}", ""),
        (sound, "not a variable"),
    ];
    for (config, env) in cases {
        let bot = Bot::builder().on_sqlite().no_workspace().build().await;
        bot.write("pinchbot.json", config);
        bot.write(".env", env);
        bot.write("../notes/MEMORY.md", MEMORY_CANARY);
        assert_has(&bot.cli(&["backup", "backup.zip"]).await.success(), &["The config is broken"]);

        let (new, _) = restored(&bot.path("../backup.zip")).await;
        assert_eq!(new.read("workspace-restored-1/MEMORY.md"), MEMORY_CANARY);
        let place = new.path("workspace-restored-1");
        assert_eq!(new.read("pinchbot.json"), config.replace("~/notes", place.to_str().unwrap()));
    }
}

#[tokio::test]
async fn a_full_home_disk_stops_no_backup_to_another() {
    if cfg!(target_os = "macos") || !machine_allows_a_sandbox() {
        return leave_out("unshare does not work here");
    }
    let bot = Bot::builder().on_sqlite().build().await;
    bot.chat("the ferry is at nine\n").await;
    let on_a_full_disk = r#"set -e; cp -R home copy; mount -t tmpfs -o size=2m full home; cp -R copy/. home
        cat /dev/zero > home/filler || exec "$@""#;
    back_up_through(&bot, &["unshare", "--map-root-user", "--mount", "sh", "-c", on_a_full_disk, "sh"]);
    let (new, _) = restored(&bot.path("../backup.zip")).await;
    assert_has(&new.cli(&["sessions", "show"]).await.success(), &["the ferry is at nine"]);
}

/// Signals a backup that would take very long, once it is at work.
async fn interrupt_backup(bot: &Bot, signal: Signal) {
    File::create(bot.path("workspace/huge")).unwrap().set_len(1 << 36).unwrap();
    let mut command = tokio::process::Command::from(bot.command(&["backup", "stopped.zip"]));
    let mut child = command.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let is_at_work = |name: &String| name != "home" && !names_in(&bot.path("..").join(name)).is_empty();
    eventually("the backup is at work", async || names_in(&bot.path("..")).iter().any(is_at_work)).await;
    kill_process(Pid::from_raw(child.id().unwrap().cast_signed()).unwrap(), signal).unwrap();
    assert!(!child.wait().await.unwrap().success());
    fs::remove_file(bot.path("workspace/huge")).unwrap();
}

#[tokio::test]
async fn a_terminated_backup_leaves_nothing() {
    let bot = Bot::builder().on_sqlite().build().await;
    interrupt_backup(&bot, Signal::TERM).await;
    assert_eq!(names_in(&bot.path("..")), ["home"]);
    assert_eq!(names_in(&bot.path("")), ["pinchbot.json", "workspace"]);
}

#[tokio::test]
async fn what_a_killed_backup_left_goes_with_the_next() {
    let bot = Bot::builder().on_sqlite().build().await;
    interrupt_backup(&bot, Signal::KILL).await;
    assert_eq!(names_in(&bot.path("..")).len(), 2);
    bot.cli(&["backup", "next.zip"]).await.success();
    assert_eq!(names_in(&bot.path("..")), ["home", "next.zip"]);
}

#[tokio::test]
async fn a_backup_into_the_home_folder_does_not_pack_its_own_scratch() {
    let bot = Bot::builder().on_sqlite().build().await;
    bot.chat("hello\n").await;
    fs::create_dir(bot.path("backups")).unwrap();
    bot.cli(&["backup", "home/backups/one.zip"]).await.success();
    let zip = ZipArchive::new(File::open(bot.path("backups/one.zip")).unwrap()).unwrap();
    assert_eq!(
        zip.file_names().map(Result::unwrap).filter(|name| name.starts_with("home/backups")).collect::<Vec<_>>(),
        ["home/backups/"]
    );
}
