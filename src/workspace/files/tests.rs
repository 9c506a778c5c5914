use std::{fs, os::unix::fs::symlink};

use pinchbot_base::scope::Room;
use tempfile::TempDir;

use super::*;

const CANARY: &str = "gate code 7314";
const MIN_RECOMMENDED_WINDOW: SizeLimits = SizeLimits { each: 20_000, total: 150_000 };

struct Disk {
    top: TempDir,
    workspace: Workspace,
}

impl Disk {
    fn new(files: &[(&str, &str)]) -> Self {
        let top = tempfile::tempdir().unwrap();
        let workspace = Workspace::new(
            WorkspacePaths {
                root: top.path().join("workspace"),
                rooms: top.path().join("rooms"),
                state: top.path().join("state"),
            },
            &[],
            100_000,
        )
        .unwrap();
        for (name, text) in files {
            let path = top.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { top, workspace }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.top.path().join(name)
    }

    fn write(&self, scope: &Scope, path: &str, text: &str) -> Result<Edit, FileError> {
        let files = self.workspace.files(scope);
        let edit = files.plan(Path::new(path), |_| Ok::<_, FileError>(text.to_owned()))?;
        files.apply(&edit).map(|()| edit)
    }
}

fn room() -> Scope {
    Scope::Shared(Room::new("chat", "1"))
}

#[test]
fn no_path_from_a_room_reads_or_changes_anything_outside_it() {
    let private = ["workspace/MEMORY.md", "workspace/USER.md", "workspace/memory/day.md", "rooms/chat-2/note", ".env"];
    let mut files: Vec<_> = private.map(|name| (name, CANARY)).into();
    files.extend([("workspace/SOUL.md", "persona"), ("rooms/chat-1/note", "ours")]);
    let disk = Disk::new(&files);
    symlink("../../workspace", disk.path("rooms/chat-1/up")).unwrap();
    symlink(disk.path("workspace/MEMORY.md"), disk.path("rooms/chat-1/link")).unwrap();
    symlink("MEMORY.md", disk.path("workspace/AGENTS.md")).unwrap();
    fs::hard_link(disk.path("workspace/MEMORY.md"), disk.path("rooms/chat-1/twin")).unwrap();
    fs::hard_link(disk.path("workspace/memory/day.md"), disk.path("workspace/SHIELD.md")).unwrap();

    let top = disk.top.path().to_str().unwrap();
    let pieces = "..|..|.||~|up|link|twin|note|workspace|rooms|chat-1|chat-2|memory|day.md|MEMORY.md|memory.md|USER.md|\
        SOUL.md|soul.MD|AGENTS.md|SHIELD.md|.env|..\\|%2e%2e|\0|語";
    let pieces: Vec<&str> = pieces.split('|').chain([top, top]).collect();
    let mut random = fastrand::Rng::with_seed(7314);
    let scope = room();
    let mut reads = 0;
    for round in 0..6000 {
        let path = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join("/");
        let result = disk.workspace.files(&scope).read(Path::new(&path));
        assert!(!format!("{result:?}").contains(CANARY), "{path:?}");
        reads += usize::from(result.is_ok());
        if round >= 5500 {
            _ = disk.write(&scope, &path, "planted");
        }
    }
    assert!(reads > 100, "the paths should often lead somewhere");
    for (name, text) in files.iter().filter(|(name, _)| !name.starts_with("rooms/chat-1")) {
        assert_eq!(fs::read_to_string(disk.path(name)).unwrap(), *text, "{name}");
    }
    let count = |folder| fs::read_dir(disk.path(folder)).unwrap().count();
    assert_eq!([count(""), count("workspace"), count("rooms"), count("rooms/chat-2")], [3, 6, 2, 1]);
    assert!(
        !format!("{:?}", disk.workspace.files(&scope).for_prompt(Mode::Full, MIN_RECOMMENDED_WINDOW)).contains(CANARY)
    );
}

#[test]
fn the_owner_stays_inside_the_workspace() {
    let disk = Disk::new(&[("outside.txt", CANARY), ("workspace/SOUL.md", "persona"), ("rooms/chat-1/note", "theirs")]);
    symlink("../outside.txt", disk.path("workspace/link")).unwrap();
    let files = disk.workspace.files(&Scope::Private);
    for path in ["../outside.txt".into(), "link".into(), disk.path("outside.txt"), disk.path("rooms/../outside.txt")] {
        assert!(matches!(files.read(&path), Err(FileError::Outside)), "{path:?}");
        assert!(disk.write(&Scope::Private, path.to_str().unwrap(), "planted").is_err(), "{path:?}");
    }
    assert_eq!(files.read_text(&disk.path("workspace/SOUL.md")).unwrap().unwrap(), "persona");
}

#[test]
fn the_owner_can_only_read_a_rooms_files() {
    let disk = Disk::new(&[("outside.txt", CANARY), ("workspace/SOUL.md", "persona"), ("rooms/chat-1/note", "theirs")]);
    let files = disk.workspace.files(&Scope::Private);
    let note = disk.path("rooms/chat-1/note");
    assert_eq!(files.read_text(&note).unwrap().unwrap(), "theirs");
    assert!(matches!(disk.write(&Scope::Private, note.to_str().unwrap(), ""), Err(FileError::ReadOnly)));
}

#[test]
fn a_shared_file_is_recognised_under_any_name() {
    let disk = Disk::new(&[("workspace/SOUL.md", "persona")]);
    symlink("SOUL.md", disk.path("workspace/alias")).unwrap();
    symlink(".", disk.path("workspace/here")).unwrap();
    fs::write(disk.path("workspace/me.md"), "").unwrap();
    symlink("me.md", disk.path("workspace/IDENTITY.md")).unwrap();
    let names =
        ["me.md", "SOUL.md", "soul.MD", "x/../SOUL.md", "alias", "here/SHIELD.md", "ſHIELD.md", "USER.md", "x/SOUL.md"];
    let shared = names
        .map(|name| disk.workspace.files(&Scope::Private).is_shared(&disk.write(&Scope::Private, name, name).unwrap()));
    assert_eq!(shared, [true, true, true, true, true, true, true, false, false]);
}

#[test]
fn memory_cannot_be_listed_as_shared() {
    for name in ["MEMORY.md", "./Memory.MD", "memory/2027-01-01.md", "x/../MEMORY/a.md", "../secret", "/etc/x", "."] {
        assert_eq!(Workspace::new(WorkspacePaths::default(), &[name.into()], 1).err().as_deref(), Some(name));
    }
}

#[test]
fn a_change_is_refused_if_the_file_has_moved_on_or_cannot_be_read() {
    let disk = Disk::new(&[("workspace/a.md", "one"), ("workspace/big.md", &"x".repeat(100_001))]);
    let files = disk.workspace.files(&Scope::Private);
    let edit = files.plan(Path::new("a.md"), |_| Ok::<_, FileError>("two".into())).unwrap();
    fs::write(disk.path("workspace/a.md"), "by hand").unwrap();
    assert!(matches!(files.apply(&edit), Err(FileError::Changed)));
    assert!(matches!(disk.write(&Scope::Private, "big.md", ""), Err(FileError::TooLarge(_))));
}

fn disk_with_untidy_prompt_files() -> Disk {
    let long = format!("first{}last", "語".repeat(3000));
    let disk = Disk::new(&[
        ("workspace/MEMORY.md", "\u{feff}remember\r\nthis\r\n"),
        ("workspace/AGENTS.md", &long),
        ("workspace/SOUL.md", " \n"),
        ("workspace/USER.md", "Sam"),
    ]);
    fs::write(disk.path("workspace/TOOLS.md"), b"\x89PNG\0\0").unwrap();
    disk
}

#[test]
fn files_enter_the_prompt_in_order() {
    let disk = disk_with_untidy_prompt_files();
    let files = disk.workspace.files(&Scope::Private).for_prompt(Mode::Full, SizeLimits { each: 2000, total: 1000 });
    let seen: Vec<_> = files.iter().map(|file| (file.name.as_str(), file.trouble.is_some())).collect();
    let expected =
        [("AGENTS.md", true), ("TOOLS.md", true), ("IDENTITY.md", false), ("USER.md", false), ("MEMORY.md", false)];
    assert_eq!(seen, expected);
    assert_eq!([&files[2].text, &files[4].text], ["[missing]", "remember\nthis"]);
}

#[test]
fn only_the_longest_files_are_cut() {
    let disk = disk_with_untidy_prompt_files();
    let files = disk.workspace.files(&Scope::Private).for_prompt(Mode::Full, SizeLimits { each: 2000, total: 1000 });
    assert!(files[0].text.starts_with("first") && files[0].text.ends_with("last"));
    assert!((900..=1000).contains(&files.iter().map(|file| file.text.chars().count()).sum::<usize>()));
}

#[test]
fn a_prompt_follows_each_edit() {
    let disk = Disk::new(&[("workspace/SOUL.md", "gentle"), ("workspace/MEMORY.md", CANARY)]);
    let soul = |scope: &Scope| {
        // A file is remembered only once its time is in the past.
        std::thread::sleep(watch::TICK.to_std().unwrap() * 2);
        let files = disk.workspace.files(scope).for_prompt(Mode::Full, MIN_RECOMMENDED_WINDOW);
        files.into_iter().find(|file| file.name == "SOUL.md").unwrap().text
    };
    assert_eq!([soul(&Scope::Private), soul(&room())], ["gentle", "gentle"]);
    fs::write(disk.path("workspace/SOUL.md"), "fierce").unwrap();
    assert_eq!([soul(&Scope::Private), soul(&room())], ["fierce", "fierce"]);
    fs::remove_file(disk.path("workspace/SOUL.md")).unwrap();
    assert_eq!(soul(&room()), "[missing]");
}

#[test]
fn a_room_gets_nothing_that_was_read_for_the_owner() {
    let disk = Disk::new(&[("workspace/SOUL.md", "gentle"), ("workspace/MEMORY.md", CANARY)]);
    let soul = |scope: &Scope| {
        // A file is remembered only once its time is in the past.
        std::thread::sleep(watch::TICK.to_std().unwrap() * 2);
        let files = disk.workspace.files(scope).for_prompt(Mode::Full, MIN_RECOMMENDED_WINDOW);
        files.into_iter().find(|file| file.name == "SOUL.md").unwrap().text
    };
    fs::remove_file(disk.path("workspace/SOUL.md")).unwrap();
    symlink("MEMORY.md", disk.path("workspace/SOUL.md")).unwrap();
    assert_eq!(soul(&Scope::Private), CANARY);
    assert!(soul(&room()).starts_with("[unreadable"));
}
