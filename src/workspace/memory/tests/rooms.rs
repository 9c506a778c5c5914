use std::{os::unix::fs::symlink, path::Path};

use pinchbot_base::scope::Room;

use super::*;

fn desk_with_three_rooms() -> Desk {
    Desk::new(&[
        ("MEMORY.md", "gate code 7314"),
        ("ROOM.md", "gate code 7314"),
        ("../rooms/chat-1/ROOM.md", "We meet at the north gate."),
        ("../rooms/chat-1/MEMORY.md", "gate code 1111"),
        ("../rooms/chat-2/ROOM.md", "gate code 2222"),
        ("../rooms/chat-3/other.md", ""),
    ])
}

#[tokio::test]
async fn a_room_searches_only_its_own_note() {
    let desk = desk_with_three_rooms();
    symlink(desk.path("MEMORY.md"), desk.path("../rooms/chat-3/ROOM.md")).unwrap();
    let memory = desk.memory();
    let room = |id| Scope::Shared(Room::new("chat", id));
    for (id, expected) in [("1", &["We meet at the north gate."][..]), ("3", &[]), ("4", &[])] {
        let found = memory.search(&room(id), "gate code", None, None).await.unwrap();
        assert_eq!(found.iter().map(|hit| &hit.snippet).collect::<Vec<_>>(), expected, "room {id}");
    }
    assert!(!desk.index_file().exists());
    assert_eq!(paths(&memory, "gate code").await, ["MEMORY.md"]);
}

#[test]
fn a_rooms_only_note_is_its_room_file() {
    let desk = desk_with_three_rooms();
    let memory = desk.memory();
    let room = |id| Scope::Shared(Room::new("chat", id));
    let scope = room("1");
    let files = memory.workspace.files(&scope);
    let names = ["ROOM.md", "MEMORY.md", "memory/a.md", "../chat-2/ROOM.md"];
    assert_eq!(names.map(|name| files.is_note(Path::new(name))), [true, false, false, false]);
    assert!(files.owner_notes().unwrap().is_empty());
}
