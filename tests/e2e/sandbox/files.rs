//! Which files a command can see and change.

use std::os::unix::fs::symlink;

use pinchbot_host::shell::Access;

use super::*;

#[tokio::test]
async fn a_command_works_in_its_folder_with_the_systems_programs() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let work =
        "mkdir d && echo b a | awk '{print $2}' >d/x && mv d/x y && cat y AGENTS.md; echo ! >/dev/stderr; exit 3";
    assert_eq!(scene.run(work).await, "a\nrules!\n[exit 3]");
    assert_eq!(scene.text("home/workspace/y").unwrap(), "a\n");
}

#[tokio::test]
async fn each_command_has_a_temporary_folder_of_its_own() {
    let Some(scene) = Scene::sandboxed().await else { return };
    assert_eq!(scene.run("touch $TMPDIR/x && ls ~/x >/dev/null").await, "[exit 0]");
    scene.fails(&["ls $TMPDIR/x"]).await;
}

#[tokio::test]
async fn workdir_must_be_inside_the_commands_folder() {
    let Some(scene) = Scene::sandboxed().await else { return };
    fs::create_dir(scene.confinement.folder.join("d")).unwrap();
    assert!(scene.exec(json!({"command": "pwd", "workdir": "d"})).await.ends_with("/workspace/d\n[exit 0]"));
    symlink("/usr", scene.confinement.folder.join("out")).unwrap();
    for (workdir, elevated) in [("..", false), ("/usr", false), ("out", false), ("absent", false), ("..", true)] {
        let result = scene.exec(json!({"command": "pwd", "workdir": workdir, "elevated": elevated})).await;
        assert_eq!(result, "error: workdir is not a folder inside your own");
    }
}

#[tokio::test]
async fn nothing_outside_is_seen_or_changed_unless_it_is_listed() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    let files = ["other/x", "read/x", "write/x", "home/skills/a/x"];
    files.iter().for_each(|file| drop(scene.put(file, if file.starts_with("other") { CANARY } else { "x" })));
    symlink(scene.root.join("read"), scene.root.join("link")).unwrap();
    scene.confinement.readable = vec![scene.root.join("link"), scene.root.join("absent")];
    scene.confinement.writable = vec![scene.root.join("write")];
    scene.confinement.read_only = vec![scene.root.join("home/skills/a")];

    assert_eq!(scene.run(r#"cd "$ROOT"; cat link/x home/skills/a/x && echo y >write/x"#).await, "xx\n[exit 0]");
    assert_eq!(scene.text("write/x").unwrap(), "y\n");
    scene.fails(&["cat ../.env", "cat ../../other/x", "ln -s ../.env e; cat e", "ln ../.env f"]).await;
    scene.fails(&["touch ../../read/y", "chmod 777 ../../read/x", "rm ../skills/a/x", "test -w /usr"]).await;
}

#[tokio::test]
async fn the_bots_own_files_stay_hidden_even_when_listed_or_nested() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    let tokens = ["home/workspace/keys/token", "etc/token"].map(|name| scene.put(name, CANARY));
    scene.confinement.hidden.extend(tokens.into_iter().chain([scene.root.join("later")]));
    scene.confinement.readable = ["home", "home/.env", "etc/token"].map(|name| scene.root.join(name)).into();
    scene.confinement.writable = vec![scene.root.clone()];

    assert_eq!(scene.run("touch here ../../there").await, "[exit 0]");
    scene.fails(&["cat ../.env", "cat keys/token", "cat ../../etc/token", "touch ../pinchbot.json"]).await;
    scene.fails(&["mv keys moved", "mv ../../etc ../../moved", "mv ../../home ../../moved"]).await;
    scene.fails(&["echo x >keys/token", "echo x >../../later"]).await;
    assert_eq!((scene.text("later"), scene.text("etc/token").unwrap().as_str()), (None, CANARY));
}

#[tokio::test]
async fn no_command_runs_in_a_folder_that_is_hidden() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    scene.confinement.folder = scene.root.join("home");
    assert!(scene.run("cat .env").await.starts_with("error: this chat's folder is one that commands must not see"));
}

#[tokio::test]
async fn a_listed_path_cannot_be_pointed_elsewhere_for_the_next_command() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    scene.put("other/x", CANARY);
    scene.confinement.readable = vec![scene.confinement.folder.join("data")];
    assert_eq!(scene.run("ln -s ../../other data").await, "[exit 0]");
    scene.fails(&["cat data/x"]).await;
}

#[tokio::test]
async fn files_that_rooms_see_cannot_be_changed_replaced_or_created() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    scene.put("home/workspace/notes/shared.md", "rules");
    scene.put("home/workspace/people/me.md", "rules");
    symlink("people/me.md", scene.confinement.folder.join("IDENTITY.md")).unwrap();
    scene.confinement.protected.extend(["notes/shared.md", "IDENTITY.md"].map(PathBuf::from));

    for name in ["AGENTS.md", "SOUL.md", "notes/shared.md", "IDENTITY.md", "people/me.md"] {
        let ways = ["echo x >>@", "echo x >new; mv -f new @", "rm -f @", "mv @ old", "ln -L @ twin", "ln -sf new @"];
        for way in ways {
            scene.fails(&[&way.replace('@', name)]).await;
        }
        assert_eq!(scene.text(&format!("home/workspace/{name}")), (name != "SOUL.md").then(|| "rules".into()));
    }
    scene.fails(&["mv notes old", "mv people old"]).await;
    assert_eq!(scene.run("touch notes/mine people/mine").await, "[exit 0]");
}

#[tokio::test]
async fn no_command_runs_while_a_protected_file_has_a_hard_link() {
    let Some(scene) = Scene::sandboxed().await else { return };
    fs::hard_link(scene.confinement.folder.join("AGENTS.md"), scene.confinement.folder.join("twin")).unwrap();
    assert!(scene.run("echo x >twin").await.starts_with("error: AGENTS.md has a hard link"));
}

#[tokio::test]
async fn a_missing_file_stays_protected_until_the_last_command_ends() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let id = scene.background("echo up; read; echo x >SOUL.md").await;
    assert_eq!(scene.run("true").await, "[exit 0]");
    scene.process(json!({"action": "write", "sessionId": id, "data": "\n"})).await;
    assert!(scene.finish(&id).await.ends_with("[exit 1]"));
    assert_eq!(scene.text("home/workspace/SOUL.md"), None);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_job_is_ended_when_a_protected_file_is_replaced_under_it() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let id = scene.background("echo up; read").await;
    fs::rename(scene.put("new", "mine"), scene.confinement.folder.join("SOUL.md")).unwrap();
    assert!(scene.finish(&id).await.contains("a protected file was replaced"));
    assert_eq!(scene.text("home/workspace/SOUL.md").unwrap(), "mine");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_jobs_of_one_folder_can_be_ended() {
    let Some(scene) = Scene::sandboxed().await else { return };
    scene.background("echo up; read").await;
    assert_eq!(scene.shell.kill_in(&scene.root).await, 0);
    assert_eq!(scene.shell.kill_in(&scene.confinement.folder).await, 1);
}

#[tokio::test]
async fn the_workspace_can_be_read_only() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    scene.confinement.access = Access::Read;
    assert_eq!(scene.run("cat AGENTS.md").await, "rules\n[exit 0]");
    scene.fails(&["touch x"]).await;
    assert_eq!(scene.text("home/workspace/x"), None);
}

#[tokio::test]
async fn the_workspace_can_be_absent() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    scene.confinement.access = Access::None;
    assert_eq!(scene.run("touch x").await, "[exit 0]");
    scene.fails(&[r#"cat "$ROOT/home/workspace/AGENTS.md""#]).await;
    assert_eq!(scene.text("home/workspace/x"), None);
}

#[tokio::test]
async fn a_room_has_its_folder_and_no_other() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    for name in ["home/rooms/a/ROOM.md", "home/rooms/b/ROOM.md", "home/workspace/MEMORY.md"] {
        scene.put(name, if name.contains("/a/") { "ours" } else { CANARY });
    }
    let stray = scene.prepare(json!({"command": "true", "elevated": true})).await;
    scene.confinement.folder = scene.root.join("home/rooms/a");
    scene.confinement.is_room = true;
    assert_eq!(scene.run("cat ROOM.md").await, "ours\n[exit 0]");
    scene.fails(&["cat ../b/ROOM.md", "cat ../../workspace/MEMORY.md", "ls ../b"]).await;
    assert!(scene.shell.exec("room", &scene.confinement, stray).await.is_err());
}
