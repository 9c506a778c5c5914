//! `pinchbot backup` and `pinchbot restore`.

mod obstacles;
mod paths;
mod replacing;

use std::{
    fs::{self, File},
    io::{Cursor, Write},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use serde_json::json;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    harness::{
        Bot, Output,
        Platform::Telegram,
        cue,
        media::{Sort, picture},
        workspace::MEMORY_CANARY,
    },
    support::*,
};

async fn back_up(bot: &Bot) -> PathBuf {
    report(bot, "backup").await["archive"].as_str().unwrap().into()
}

async fn restore(bot: &Bot, archive: &Path) -> Output {
    bot.cli(&["restore", archive.to_str().unwrap()]).await
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| !name.ends_with(".lock")).collect();
    names.sort();
    names
}

#[tokio::test]
async fn a_backup_of_a_running_bot_brings_it_back_in_another_home() {
    let mut old = Bot::builder().on_sqlite().open().skill("trains", "").start().await;
    let owner = old.owner(Telegram);
    let club = old.group(Telegram);
    let cue = cue();
    old.send_file(owner, &cue, Sort::Photo, "plot.png", picture(4, 4));
    old.wait_for_shown(owner, 1).await;
    old.turn_with(club, "note it", [write("ROOM.md", "Picnic on Sunday")]).await;
    until(&old, "status", |status| status["outbox"]["waiting"] == 0).await;
    old.write("workspace/笔记/run me.sh", "true");
    fs::set_permissions(old.path("workspace/笔记/run me.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    old.write("../elsewhere.txt", "not ours");
    symlink("../../elsewhere.txt", old.path("workspace/link")).unwrap();
    old.write("agents/main/browser/Cookies", "stay here");
    old.write("../keys", "SHED=7314");
    symlink("../keys", old.path(".env")).unwrap();
    let archive = back_up(&old).await;
    assert_eq!(mode(&archive), 0o600);
    old.kill();
    fs::remove_dir_all(old.path("")).unwrap();

    let mut new = Bot::builder().on_sqlite().open().no_workspace().build().await;
    fs::remove_dir_all(new.path("")).unwrap();
    assert_lacks(&restore(&new, &archive).await.success(), &["kept"]);
    assert_has(&new.read("pinchbot.json"), &[old.telegram.url()]);
    assert_eq!((new.read(".env"), new.read(&room_note(club))), ("SHED=7314".into(), "Picnic on Sunday".into()));
    assert_eq!([".env", "workspace", "workspace/笔记/run me.sh"].map(|it| mode(&new.path(it))), [0o600, 0o700, 0o700]);
    assert_eq!(fs::read_link(new.path("workspace/link")).unwrap(), Path::new("../../elsewhere.txt"));
    assert!(!new.path("agents/main/browser").exists());

    new.configure(json!({}));
    let request = new.chat_turn("still there?").await;
    assert_has(&request.raw, &[&cue, MEMORY_CANARY, "trains"]);
    assert_eq!(request.pictures.len(), 1);
}

#[tokio::test]
async fn the_database_is_whole_though_it_is_written_meanwhile() {
    let bot = Bot::builder().on_sqlite().open().start().await;
    let group = bot.group(Telegram);
    let copy = Bot::builder().on_sqlite().build().await;
    bot.turn(group, "before").await;
    let chatter = async {
        loop {
            (0..20).for_each(|_| _ = bot.say(group, "meanwhile"));
            bot.telegram.wait_until_confirmed().await;
        }
    };
    let archive = tokio::select! { archive = back_up(&bot) => archive, () = chatter => unreachable!() };
    restore(&copy, &archive).await.success();
    assert_has(&copy.cli(&["why", "-n", "100000"]).await.success(), &["before"]);
}

#[tokio::test]
async fn a_backup_advises_pg_dump_only_on_postgresql() {
    let bot = Bot::builder().start().await;
    let made = report(&bot, "backup").await;
    assert_eq!(made["notes"].to_string().contains("pg_dump"), bot.database_url().is_some());
}

#[tokio::test]
async fn an_outside_workspace_goes_back_only_where_the_present_config_has_it() {
    let old = Bot::builder().no_workspace().defaults(json!({"workspace": "~/notes"})).build().await;
    old.write("../notes/MEMORY.md", MEMORY_CANARY);
    let archive = back_up(&old).await;
    old.write("../notes/MEMORY.md", "newer");
    let restored = report(&old, &format!("restore {}", archive.display())).await;
    assert_eq!(old.read("../notes/MEMORY.md"), MEMORY_CANARY);
    assert_eq!(old.read(&format!("{}/MEMORY.md", restored["kept"][1].as_str().unwrap())), "newer");

    let new = Bot::builder().build().await;
    new.write("../notes/MEMORY.md", "someone else's");
    assert_has(&restore(&new, &archive).await.success(), &["~/notes", "workspace-restored-1"]);
    assert_eq!(new.read("../notes/MEMORY.md"), "someone else's");
    assert_has(&new.cli(&["prompt"]).await.success(), &[MEMORY_CANARY]);
}

#[tokio::test]
async fn a_backup_overwrites_nothing_and_stays_out_of_the_assistants_reach() {
    let bot = Bot::builder().build().await;
    bot.write("../taken.zip", "mine");
    for (path, cause) in
        [("taken.zip", "not overwritten"), ("home/workspace", "could read it"), ("no/such.zip", "cannot write")]
    {
        assert_has(&bot.cli(&["backup", path]).await.failure(), &[cause]);
    }
    assert_eq!(bot.read("../taken.zip"), "mine");
    assert_eq!(names_in(&bot.path("")), ["pinchbot.json", "workspace"]);
}

#[tokio::test]
async fn a_backup_stays_out_of_every_agents_rooms() {
    let bot = Bot::builder().config(json!({"agents": {"list": [{"id": "main"}, {"id": "club"}]}})).build().await;
    for room in ["rooms/telegram--1", "agents/club/rooms/telegram--1"] {
        bot.write(&format!("{room}/ROOM.md"), "Picnic on Sunday");
        assert_has(&bot.cli(&["backup", &format!("home/{room}")]).await.failure(), &["could read it"]);
    }
}

const MANIFEST: (&str, &str) =
    ("backup.json", r#"{"format": 1, "made_at": "2027-01-01T00:00:00Z", "home": "/old", "outside": []}"#);

/// A content that begins with `->` makes a link.
fn archive_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, content) in entries {
        match content.strip_prefix("->") {
            Some(target) => zip.add_symlink(name, target, options).unwrap(),
            None => zip.start_file(name, options).map(|()| zip.write_all(content.as_bytes())).unwrap().unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_damaged_or_straying_archive_names_the_cause_and_changes_nothing() {
    let bot = Bot::builder().on_sqlite().build().await;
    let whole = archive_of(&[MANIFEST, ("home/workspace/a.md", "~~~~")]);
    let outside = bot.path("../escaped");
    let mut flipped = whole.clone();
    flipped[whole.windows(4).position(|it| it == b"~~~~").unwrap()] = b'!';
    let up = format!("->{}", bot.path("..").display());
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "not a whole zip"),
        (flipped, "checksum"),
        (archive_of(&[("a.txt", "a")]), "not a backup"),
        (archive_of(&[("backup.json", r#"{"format": 2}"#)]), "newer Pinchbot"),
        (archive_of(&[MANIFEST, ("home/pinchbot.db", &"rubbish ".repeat(200))]), "database"),
        (archive_of(&[MANIFEST, ("home/../../escaped", "x")]), "outside"),
        (archive_of(&[MANIFEST, (outside.to_str().unwrap(), "x")]), "outside"),
        (archive_of(&[MANIFEST, ("outside/0/escaped", "x")]), "outside"),
        (archive_of(&[MANIFEST, ("home/a/up", &up), ("home/a/up/escaped", "x")]), "cannot unpack"),
        (archive_of(&[MANIFEST, ("home/a/up", &up), ("home/a/up/escaped", "->x")]), "cannot unpack"),
    ];
    let before = bot.read("pinchbot.json");
    for (archive, cause) in cases {
        bot.write("../bad.zip", archive);
        assert_has(&restore(&bot, &bot.path("../bad.zip")).await.failure(), &["nothing was changed", cause]);
        assert_eq!(names_in(&bot.path("")), ["pinchbot.json", "workspace"]);
        assert_eq!(names_in(&bot.path("..")), ["bad.zip", "home"]);
    }
    assert_eq!(bot.read("pinchbot.json"), before);
}
