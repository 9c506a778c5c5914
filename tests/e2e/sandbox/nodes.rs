//! Commands on another machine, with a script in place of `ssh`.

use super::*;

/// The script stands in for `ssh`.
async fn on_node(script: &str, call: Value) -> String {
    let scene = Scene::new();
    scene.put("bin/script", &format!("#!/bin/sh\n{script}\n"));
    // Another process copies it, since a program that a thread here has open for writing cannot be run.
    let copy = json!({"command": "cd ../../bin && cp script ssh && chmod +x ssh", "elevated": true});
    assert_eq!(scene.exec(copy).await, "[exit 0]");
    let nodes = json!({"pi": {"destination": "me@127.0.0.1", "port": 2222, "identityFile": "/keys/my key"}});
    let nodes = from_value(nodes).unwrap();
    let call = from_value(call).unwrap();
    let result = scene.shell.on_node(OWNER, &nodes, &Default::default(), &call).await;
    result.unwrap_or_else(|error| format!("error: {error:#}"))
}

#[tokio::test]
async fn the_command_reaches_ssh_as_one_word_after_its_options() {
    let result = on_node("printf '<%s>' \"$@\"; exit 7", json!({"node": "pi", "command": "-V; echo 'a b'"})).await;
    assert!(result.starts_with("<-T><-oBatchMode=yes>") && result.contains("<-p2222>"), "{result}");
    assert!(result.ends_with("<-i></keys/my key><--><me@127.0.0.1><-V; echo 'a b'>\n[exit 7]"), "{result}");
}

#[tokio::test]
async fn an_unknown_node_is_answered_with_the_known_ones() {
    assert_eq!(on_node("", json!({"node": "-V", "command": "ls"})).await, "error: the nodes are: pi");
}

#[tokio::test]
async fn a_node_that_never_stops_talking_is_cut_off() {
    let result = on_node("yes", json!({"node": "pi", "command": "yes", "timeout": 1})).await;
    assert!(result.len() < 25_000 && result.ends_with("[killed at its time limit of 1 s]"));
}
