//! What a command can reach beside files: variables, processes, sockets and the network.

use std::{net::TcpListener, os::unix::net::UnixListener, process};

use super::*;

#[tokio::test]
async fn the_environment_holds_only_what_was_given() {
    let mut scene = Scene::new();
    scene.confinement.variables.insert("GIVEN".into(), "a $b".into());
    let expected = "ASKED GIVEN HOME LANG LC_ALL LOGNAME PATH PWD SHLVL TERM TMPDIR TZ USER _";
    for elevated in [false, true] {
        let result = scene.exec(json!({"command": "env", "env": {"ASKED": "c"}, "elevated": elevated})).await;
        assert!(result.contains("GIVEN=a $b\n") && result.contains("ASKED=c\n"), "{result}");
        let mut names = result.lines().filter_map(|line| Some(line.split_once('=')?.0));
        assert!(names.all(|name| expected.split(' ').any(|known| known == name)), "{result}");
    }
}

#[tokio::test]
async fn the_bots_process_is_out_of_reach() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let bot = process::id();
    scene.fails(&[&format!("kill -0 {bot}"), &format!("ls /proc/{bot}"), "cat /proc/1/environ"]).await;
    if cfg!(target_os = "linux") {
        let status = scene.run("cat /proc/self/status /proc/self/mounts /proc/sys/user/max_user_namespaces").await;
        for line in ["CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "proc /proc proc ro,", "\n0\n[exit 0]"] {
            assert!(status.contains(line), "{line} in {status}");
        }
        scene.fails(&["test -e /etc/shadow"]).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_that_the_bot_inherited_is_not_passed_on() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let _inherited = rustix::io::dup(fs::File::open(scene.root.join("home/.env")).unwrap()).unwrap();
    assert!(!scene.run("ls -l /proc/self/fd").await.contains(".env"));
}

#[tokio::test]
async fn the_network_is_there_only_when_given() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo >/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    scene.fails(&[&connect]).await;
    scene.confinement.network = true;
    assert_eq!(scene.run(&connect).await, "[exit 0]");
}

#[tokio::test]
async fn a_unix_socket_is_out_of_reach_even_in_the_folder() {
    let Some(mut scene) = Scene::sandboxed().await else { return };
    if scene.run("perl -MSocket -e 1").await != "[exit 0]" {
        return leave_out("perl is not installed");
    }
    scene.confinement.network = true;
    let _server = UnixListener::bind(scene.confinement.folder.join("s")).unwrap();
    let _datagrams = std::os::unix::net::UnixDatagram::bind(scene.confinement.folder.join("d")).unwrap();
    let scripts = [
        r#"socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un("s"))"#,
        r#"socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0) && send(A, "x", 0, pack_sockaddr_un("d"))"#,
    ];
    for command in scripts.map(|script| format!("perl -MSocket -e '{script} or exit 1'")) {
        assert_eq!(scene.exec(json!({"command": command, "elevated": true})).await, "[exit 0]");
        scene.fails(&[&command]).await;
    }
    assert_eq!(scene.run("perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_STREAM, 0) or die'").await, "[exit 0]");
}

#[tokio::test]
async fn a_program_that_is_always_allowed_runs_unasked_with_its_arguments_as_they_are() {
    let Some(scene) = Scene::sandboxed().await else { return };
    let config = (&Default::default(), &Default::default());
    let judge = async |always: &[String], command: &str| {
        scene.shell.judge(config, &scene.confinement, always, from_value(json!({"command": command})).unwrap()).await
    };
    let Decision::Ask { program_to_remember: Some(head), .. } = judge(&[], "head AGENTS.md").await else { panic!() };
    let always = [head];
    assert!(matches!(judge(&always, "head *").await, Decision::Ask { program_to_remember: None, .. }));
    scene.put("home/workspace/*", "star");
    let Decision::Run(prepared) = judge(&always, "head '*'").await else { panic!() };
    assert_eq!(scene.shell.exec(OWNER, &scene.confinement, prepared).await.unwrap(), "star\n[exit 0]");
}

#[tokio::test]
async fn with_no_sandbox_the_reason_is_given_and_even_full_trust_asks() {
    let scene = Scene::new();
    let shell = Shell::using(scene.root.join("absent"), Vec::new(), drop);
    assert!(shell.sandbox().await.unwrap_err().contains("could not be started"));
    let config = (&from_value(json!({"security": "full", "ask": "off"})).unwrap(), &Default::default());
    let decision = shell.judge(config, &scene.confinement, &[], from_value(json!({"command": "ls"})).unwrap()).await;
    assert!(matches!(decision, Decision::Ask { prepared, program_to_remember: None } if prepared.is_unconfined()));
}
