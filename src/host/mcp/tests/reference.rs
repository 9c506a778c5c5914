//! Against the MCP project's own servers, where they are installed.

use std::{
    env,
    io::{self, Write},
    process::Stdio,
};

use tokio::process::{Child, Command};

use super::*;

const EVERYTHING: &str = "mcp-server-everything";
const FILESYSTEM: &str = "mcp-server-filesystem";
/// The TypeScript SDK's example with OAuth, from the folder of the program that the SDK is installed with.
const OAUTH_EXAMPLE: &str =
    "../node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js";

/// The server would listen on every interface. This keeps it on loopback, and notes the port that it gets.
const ON_LOOPBACK: &str = "const { Server } = require('net'), listen = Server.prototype.listen;
    Server.prototype.listen = function (port) {
        return listen.call(this, +port, '127.0.0.1', () => require('fs').appendFileSync('ports', `${this.address().port}\\n`));
    };";

fn installed(program: &str) -> Option<PathBuf> {
    let found = env::split_paths(&env::var_os("PATH").unwrap()).map(|it| it.join(program)).find(|it| it.is_file());
    if found.is_none() {
        assert!(!env::var("PINCHBOT_TEST_ALL").is_ok_and(|all| all == "1"), "{program} is not on PATH");
        // Written past the test runner, which hides what a passing test prints.
        writeln!(io::stderr(), "left out: a test with {program}, which is not on PATH").unwrap();
    }
    found
}

/// Starts a Node program, and returns the ports that it listens on once there are this many.
async fn serve(site: &Site, command: &mut Command, ports: usize) -> (Child, Vec<String>) {
    fs::write(site.file("loopback.cjs"), ON_LOOPBACK).unwrap();
    fs::write(site.file("ports"), "").unwrap();
    command.env("NODE_OPTIONS", "--require ./loopback.cjs");
    let child = command.current_dir(site.0.path()).stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    until("the server to listen", async || site.lines("ports").len() == ports).await;
    (child, site.lines("ports"))
}

async fn serve_everything(site: &Site, port: &str) -> (Child, String) {
    let (child, ports) = serve(site, Command::new(EVERYTHING).arg("streamableHttp").env("PORT", port), 1).await;
    (child, ports.concat())
}

async fn use_everything(mcp: &Mcp) {
    let cases = [
        ("echo", json!({"message": "語\n\"x\""}), "Echo: 語\n\"x\""),
        ("get-sum", json!("{\"a\": 2, \"b\": 3}"), "is 5"),
        ("get-sum", json!({"a": "two"}), "error: "),
        ("get-tiny-image", Value::Null, "[picture 1]"),
        ("get-structured-content", json!({"location": "Chicago"}), "\"temperature\""),
        ("get-resource-links", json!({"count": 1}), "[link: demo://"),
        ("get-resource-reference", json!({}), "[resource: demo://"),
        ("trigger-long-running-operation", json!({"duration": 0.2, "steps": 2}), "completed"),
    ];
    for (tool, arguments, expected) in cases {
        assert_has(&told(mcp, &format!("all__{tool}"), arguments).await, &[expected]);
    }
    assert!(search(&mcp.tools().await, "sum of two numbers").starts_with(r#"{"name":"all__get-sum""#));
    assert_eq!(mcp.failures(), [""; 0]);
}

#[tokio::test]
async fn the_everything_server_works_over_stdio() {
    if installed(EVERYTHING).is_some() {
        let site = Site::new();
        let mcp = site.client(json!({"all": {"command": EVERYTHING, "env": {"GIVEN": "7314"}}}));
        use_everything(&mcp).await;
        let variables = told(&mcp, "all__get-env", Value::Null).await;
        assert!(variables.contains("7314") && !variables.contains("CARGO_"), "{variables}");
    }
}

#[tokio::test]
async fn the_everything_server_works_over_http_and_after_its_restart() {
    if installed(EVERYTHING).is_some() {
        let site = Site::new();
        let (mut server, port) = serve_everything(&site, "0").await;
        let mcp = site.client(json!({"all": {"url": format!("http://127.0.0.1:{port}/mcp")}}));
        use_everything(&mcp).await;
        server.kill().await.unwrap();
        let _server = serve_everything(&site, &port).await;
        use_everything(&mcp).await;
    }
}

#[tokio::test]
async fn the_filesystem_server_writes_reads_and_refuses() {
    if installed(FILESYSTEM).is_some() {
        let site = Site::new();
        fs::create_dir(site.file("notes")).unwrap();
        let folder = site.file("notes").canonicalize().unwrap();
        let text = "a line\n".repeat(100_000);
        let mcp = site.client(json!({"files": {"command": FILESYSTEM, "args": [folder]}}));
        mcp.call("files__write_file", json!({"path": folder.join("a.txt"), "content": text})).await.unwrap();
        assert!(told(&mcp, "files__read_text_file", json!({"path": folder.join("a.txt")})).await == text);
        let outside = told(&mcp, "files__read_text_file", json!({"path": site.file("mcp/files.json")})).await;
        assert_has(&outside, &["error: ", "Access denied"]);

        let tools = mcp.tools().await;
        let is_read_only = |name: &str| tools.iter().any(|tool| tool.name == name && tool.is_read_only);
        assert!(is_read_only("files__read_text_file") && !is_read_only("files__write_file"));
        assert!(search(&tools, "rename a file").starts_with(r#"{"name":"files__move_file""#));
    }
}

#[tokio::test]
async fn the_sdks_example_with_oauth_works_after_a_sign_in() {
    let Some(program) = installed(EVERYTHING) else { return };
    let site = Site::new();
    // The example must know its ports before it listens. These sockets find two that are free.
    let sockets = [0; 2].map(|_| {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        socket
    });
    let [port, auth_port] = sockets.map(|socket| socket.local_addr().unwrap().port().to_string());
    let mut node = Command::new("node");
    node.arg(program.canonicalize().unwrap().with_file_name(OAUTH_EXAMPLE)).args(["--oauth", "--oauth-strict"]);
    let _server = serve(&site, node.env("MCP_PORT", &port).env("MCP_AUTH_PORT", auth_port), 2).await;

    let mcp = site.client(json!({"demo": {"url": format!("http://localhost:{port}/mcp"), "auth": "oauth"}}));
    log_in(&mcp, "demo").await;
    assert_eq!(told(&mcp, "demo__greet", json!({"name": "Wren"})).await, "Hello, Wren!");
}
