use std::{os::unix::fs::symlink, path::Path};

use super::*;

fn desk_with_three_rooms() -> Desk {
    Desk::new(&[
        ("MEMORY.md", "gate code 7314"),
        ("ROOM.md", "gate code 7314"),
        ("../rooms/chat-1/ROOM.md", "We meet at the north gate."),
        ("SOUL.md", "gate code 7314"),
        ("../rooms/chat-1/SOUL.md", "gate code 1111"),
        ("../rooms/chat-2/ROOM.md", "gate code 2222"),
        ("../rooms/chat-3/other.md", ""),
    ])
}

#[tokio::test]
async fn a_room_searches_only_its_own_files() {
    let desk = desk_with_three_rooms();
    symlink(desk.path("MEMORY.md"), desk.path("../rooms/chat-3/ROOM.md")).unwrap();
    let memory = desk.memory();
    for (id, expected) in [("1", &["We meet at the north gate."][..]), ("3", &[]), ("4", &[])] {
        let found = search_with(&memory, &room(id), "gate code", &[]).await.hits;
        assert_eq!(found.iter().map(|hit| &hit.text).collect::<Vec<_>>(), expected, "room {id}");
    }
    assert!(!desk.index_file().exists());
    assert_eq!(paths(&memory, "gate code").await, ["MEMORY.md"]);
}

#[test]
fn a_rooms_notes_are_all_in_its_own_folder() {
    let desk = desk_with_three_rooms();
    let memory = desk.memory();
    let scope = room("1");
    let files = memory.workspace.files(&scope);
    let names = ["ROOM.md", "plans/a.md", "received/a.txt", "SOUL.md", "../chat-2/ROOM.md"];
    assert_eq!(names.map(|name| files.is_note(Path::new(name))), [true, true, true, false, false]);
    assert!(files.owner_notes().unwrap().is_empty());
}

#[tokio::test]
async fn a_room_finds_its_other_notes_and_its_documents() {
    let names = ["plans/trip.md", "received/7-lease.pdf.txt"];
    let desk = Desk::new(&[("../rooms/chat-1/received/7-lease.pdf", "kite")]);
    names.iter().for_each(|name| desk.write(&format!("../rooms/chat-1/{name}"), "kite"));
    let found = search_with(&desk.memory(), &room("1"), "kite", &[]).await;
    assert_eq!(found.hits.iter().map(|hit| file_of(hit).0).collect::<Vec<_>>(), names);
}

#[tokio::test]
async fn a_room_with_too_much_text_is_told_how_many_files_were_left_out() {
    let desk = Desk::new(&[("../rooms/chat-1/ROOM.md", "kite")]);
    (0..4).for_each(|number| desk.write(&format!("../rooms/chat-1/received/{number}.txt"), "-\n".repeat(500_000)));
    let found = search_with(&desk.memory(), &room("1"), "kite", &[]).await;
    assert_eq!((found.hits.len(), found.unsearched_files), (1, 2));
}
