use std::{
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use super::*;

#[tokio::test]
async fn a_search_sees_what_was_just_written_moved_or_deleted() {
    let desk = Desk::new(&[("MEMORY.md", "the gift is a kite")]);
    let memory = desk.memory();
    for (old, new) in [("kite", "drum"), ("drum", "bell"), ("bell", "kite")] {
        desk.write("MEMORY.md", format!("the gift is a {new}"));
        assert_eq!(paths(&memory, new).await, ["MEMORY.md"]);
        assert_eq!(hits(&memory, old).await, []);
    }
    desk.write("memory/trips/oslo.md", "ferry at nine");
    assert_eq!(paths(&memory, "oslo").await, ["memory/trips/oslo.md"]);
    fs::rename(desk.path("memory/trips"), desk.path("memory/old")).unwrap();
    assert_eq!(paths(&memory, "ferry").await, ["memory/old/oslo.md"]);
    fs::remove_dir_all(desk.path("memory")).unwrap();
    assert_eq!(hits(&memory, "ferry").await, []);
}

#[tokio::test]
async fn only_readable_notes_are_searched() {
    let notes = ["MEMORY.md", "memory/a.MD", "people/ann.md", "plan.md"];
    let others = ["USER.md", "memory/a.txt", "memory.old/a.md", "../outside/a.md"];
    let desk = Desk::new(&[("memory/.trash/a.md", "kite")]);
    notes.iter().chain(&others).for_each(|name| desk.write(name, "kite"));
    desk.write("memory/broken.md", b"kite \xff\0");
    symlink("../../outside/a.md", desk.path("memory/link.md")).unwrap();
    symlink(".", desk.path("memory/loop")).unwrap();

    let extra = json!({"extraPaths": ["people", desk.path("plan.md"), "memory", "../outside", "absent"]});
    let memory = desk.memory_with(extra, json!({}));
    let mut found = paths(&memory, "kite").await;
    found.sort();
    assert_eq!(found, notes);
    let is_note = |name: &str| memory.workspace.files(&Scope::Private).is_note(Path::new(name));
    assert!(notes.into_iter().all(is_note) && !others.into_iter().any(is_note) && !is_note("memory/../USER.md"));
}

#[tokio::test]
async fn the_index_is_not_made_without_need() {
    let desk = Desk::new(&[("USER.md", "kite")]);
    let memory = desk.memory();
    memory.warm_up().await;
    assert_eq!(hits(&memory, "kite").await, []);
    desk.write("MEMORY.md", "kite");
    desk.memory_with(json!({"enabled": false}), json!({})).warm_up().await;
    assert!(!desk.index_file().exists());
}

#[tokio::test]
async fn the_index_is_private() {
    let desk = Desk::new(&[("USER.md", "kite")]);
    let memory = desk.memory();
    desk.write("MEMORY.md", "kite");
    memory.warm_up().await;
    for file in fs::read_dir(desk.index_file().parent().unwrap()).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[tokio::test]
async fn a_damaged_or_foreign_index_is_rebuilt() {
    let desk = Desk::new(&[("MEMORY.md", "kite")]);
    fs::create_dir(desk.index_file().parent().unwrap()).unwrap();
    fs::write(desk.index_file(), "not a database ".repeat(500)).unwrap();
    for harm in ["DROP TABLE postings", "DELETE FROM postings; PRAGMA user_version = 99", "SELECT 1"] {
        let memory = desk.memory();
        assert_eq!(paths(&memory, "kite").await, ["MEMORY.md"], "before {harm}");
        sqlx::raw_sql(harm).execute(&mut memory.indexer.index().await.unwrap().connection).await.unwrap();
    }
}

#[tokio::test]
async fn two_programs_share_one_index() {
    let desk = Desk::new(&[]);
    let bot = Arc::new(desk.memory());
    let chat = desk.memory();
    for word in ["kite", "drum", "bell"] {
        (0..3).for_each(|index| desk.write(&format!("memory/{index}.md"), word));
        let bot = bot.clone();
        let in_background = tokio::spawn(async move {
            bot.warm_up().await;
            paths(&bot, word).await
        });
        assert_eq!([paths(&chat, word).await.len(), in_background.await.unwrap().len()], [3, 3]);
    }
}

fn long_note(line_end: &str, word: &str) -> String {
    let filler = format!("Nothing much happened, once again.{line_end}").repeat(4000);
    format!("{word} first{line_end}{filler}{word} second{line_end}{filler}{word} third")
}

#[tokio::test]
async fn a_long_note_is_found_at_its_lines_and_replaced_as_a_whole() {
    let desk = Desk::new(&[("memory/a.md", "a small one")]);
    let memory = desk.memory();
    for (line_end, old, new) in [("\n", "bell", "kite"), ("\r\n", "kite", "drum"), ("\r", "drum", "bell")] {
        desk.write("MEMORY.md", long_note(line_end, new));
        let found = hits(&memory, new).await;
        let mut lines: Vec<_> = found[..3].iter().map(|hit| file_of(hit).1).collect();
        lines.sort_unstable();
        assert_eq!(lines, [1, 4002, 8003], "{line_end:?}");
        assert_eq!(hits(&memory, old).await, []);
        assert_eq!(paths(&memory, "small").await, ["memory/a.md"]);
    }
}

#[test]
fn a_long_note_is_never_in_memory_at_once() {
    let desk = Desk::new(&[("MEMORY.md", &long_note("\n", "kite").repeat(2))]);
    let memory = desk.memory();
    let files = memory.workspace.files(&Scope::Private);
    let mut sizes = Vec::new();
    let measure = |batch: index::Batch| {
        sizes.push(batch.bytes);
        Ok::<_, ()>(())
    };
    reading::send_batches(files, files.owner_notes().unwrap(), memory.chunking, measure).unwrap();
    assert!(sizes.iter().sum::<usize>() > 500_000 && sizes.iter().all(|bytes| *bytes < 128 << 10), "{sizes:?}");
}
