//! Backups, and the expiry of received files.

use std::{
    fs::{self, File},
    time::{Duration, Instant, SystemTime},
};

use tokio::time::sleep;

use crate::{measure::milliseconds, scene};

const BYTES_IN_A_NOTE: usize = 20_000;

pub async fn backup_and_restore(bytes: usize) -> String {
    let bot = scene::bot().on_sqlite().build().await;
    bot.chat("hello\n").await;
    let notes = bytes / BYTES_IN_A_NOTE;
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..notes {
        let text: String = (0..BYTES_IN_A_NOTE).map(|_| random.lowercase()).collect();
        bot.write(&format!("workspace/notes/{number}.md"), text);
    }
    let folder = tempfile::tempdir().unwrap();
    let archive = folder.path().join("backup.zip");
    let archive = archive.to_str().unwrap();

    let start = Instant::now();
    bot.cli(&["backup", archive]).await.success();
    let backup = milliseconds(start.elapsed());

    let new_home = folder.path().join("home");
    let start = Instant::now();
    assert!(bot.command(&["restore", archive]).env("PINCHBOT_HOME", &new_home).output().unwrap().status.success());
    let restore = milliseconds(start.elapsed());
    assert_eq!(fs::read_dir(new_home.join("workspace/notes")).unwrap().count(), notes);
    format!("Backup {backup}; restore {restore}")
}

/// From when the first file is seen to be gone until the last is. Each room has a hundred.
pub async fn expiry(files: usize) -> String {
    let mut bot = scene::bot().build().await;
    let long_ago = SystemTime::now() - Duration::from_secs(400 * 24 * 3600);
    let paths: Vec<_> =
        (0..files).map(|number| format!("rooms/telegram-{}/received/{number}.txt", number / 100)).collect();
    for path in &paths {
        bot.write(path, "text");
        File::open(bot.path(path)).unwrap().set_modified(long_ago).unwrap();
    }
    let mut samples: Vec<_> = paths.iter().step_by(50).map(|path| bot.path(path)).collect();
    bot.start().await;
    while samples.iter().all(|path| path.exists()) {
        sleep(Duration::from_millis(1)).await;
    }
    let start = Instant::now();
    while !samples.is_empty() {
        samples.retain(|path| path.exists());
        sleep(Duration::from_millis(1)).await;
    }
    milliseconds(start.elapsed())
}
