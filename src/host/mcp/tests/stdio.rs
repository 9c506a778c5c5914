use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

use super::*;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mcp/tests/server.sh");

fn script() -> Value {
    json!({"s": {"command": "sh", "args": [SCRIPT, "$HOME; a b"], "env": {"GIVEN": 7314}, "cwd": "."}})
}

fn script_with(key: &str, value: Value) -> Value {
    let mut servers = script();
    servers["s"][key] = value;
    servers
}

async fn run(mcp: &Mcp, tool: &str) -> String {
    told(mcp, &format!("s__{tool}"), Value::Null).await
}

impl Site {
    fn touch(&self, name: &str) {
        fs::write(self.file(name), "").unwrap();
    }

    fn starts(&self) -> usize {
        self.lines("starts").len()
    }

    fn times_heard(&self, part: &str) -> usize {
        self.lines("heard").iter().filter(|line| line.contains(part)).count()
    }

    async fn until_no_process_is_left(&self) {
        let runs = |id: &String| {
            let state = Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap().stdout;
            state.trim_ascii().first().is_some_and(|state| *state != b'Z')
        };
        until("the processes to end", async || !self.lines("starts").iter().any(runs)).await;
    }
}

#[tokio::test]
async fn a_restart_offers_the_same_tools_and_starts_no_server() {
    let site = Site::new();
    let first = site.client(script());
    assert_eq!(site.starts(), 0);
    let tools = first.tools().await;
    assert_eq!(names(&first).await[5..8], ["s__hang", "s__hello", "s__ignore"], "both pages, sorted, each once");
    assert!(Arc::ptr_eq(&tools, &first.tools().await));
    drop(first);

    let second = site.client(script_with("timeoutSeconds", 90.into()));
    assert_eq!((second.tools().await, site.starts()), (tools.clone(), 1));
    let answers = join_all([0; 3].map(|_| run(&second, "hello"))).await;
    assert_eq!((answers, site.starts()), (vec!["hi".to_owned(); 3], 2));

    assert_eq!((site.client(script_with("env", json!({}))).tools().await, site.starts()), (tools.clone(), 3));
    fs::write(site.file("mcp/s.json"), "{\"finger").unwrap();
    assert_eq!((site.client(script_with("env", json!({}))).tools().await, site.starts()), (tools, 4));
    assert!(site.client(script_with("enabled", false.into())).tools().await.is_empty());
}

#[tokio::test]
async fn a_changed_list_is_taken_up_and_kept() {
    let site = Site::new();
    let mcp = site.client(script());
    assert_eq!(run(&mcp, "grow").await, "grown");
    until("the new list on disk", async || site.lines("mcp/s.json").concat().contains("new")).await;
    for mcp in [&mcp, &site.client(script())] {
        assert!(names(mcp).await.contains(&"s__new".into()));
        assert_eq!(run(mcp, "hello").await, "error: there is no such tool");
    }
    assert_eq!(site.starts(), 1);
}

#[tokio::test]
async fn a_server_gets_none_of_the_bots_variables() {
    assert!(env::var_os("CARGO_MANIFEST_DIR").is_some());
    let site = Site::new();
    let seen = run(&site.client(script()), "env").await;
    assert_has(&seen, &["PATH", "7314 $HOME; a b"]);
    assert!(!seen.contains("CARGO"), "{seen}");
}

#[tokio::test]
async fn a_server_works_in_a_folder_of_its_own() {
    let site = Site::new();
    assert_eq!(run(&site.client(script_with("cwd", Value::Null)), "hello").await, "hi");
    assert_eq!(site.lines("mcp/s/starts").len(), 1, "it works in a folder of its own");
}

#[tokio::test]
async fn the_servers_questions_are_answered_and_its_noise_blocks_nothing() {
    let site = Site::new();
    let mcp = site.client(script());
    assert_eq!([run(&mcp, "ask").await, run(&mcp, "noise").await], ["asked", "quiet"]);
    assert_eq!([site.times_heard(r#""result":{}"#), site.times_heard("-32601")], [1, 1]);
}

#[tokio::test]
async fn a_server_that_dies_is_restarted_but_its_call_is_not_repeated() {
    let site = Site::new();
    let mcp = site.client(script());
    assert_has(&run(&mcp, "die").await, &["MCP server s", "may have taken effect", "exit status: 1"]);
    assert_eq!(site.times_heard("\"die\""), 1);
    assert_eq!((run(&mcp, "hello").await, site.starts(), mcp.failures()), ("hi".into(), 2, vec![]));

    assert_has(&run(&mcp, "flood").await, &["over 8 MB"]);
    assert_has(&run(&mcp, "die").await, &["exit status: 1"]);
    assert_has(&run(&mcp, "hello").await, &["it can be tried again in"]);
    assert_eq!((site.starts(), mcp.failures().len()), (3, 1));
}

#[tokio::test]
async fn a_server_that_cannot_start_is_left_out_and_not_tried_on_each_turn() {
    let cases = [
        ("broken", script(), "it stopped (exit status: 3), and wrote: Error: no license", 1),
        ("endless", script(), "its list of tools has over 100 pages", 1),
        ("fine", script_with("command", "./absent".into()), "cannot run \"./absent\": No such file", 0),
        ("fine", script_with("cwd", "absent".into()), "its cwd is not a folder", 0),
    ];
    for (flag, mut servers, failure, starts) in cases {
        let site = Site::new();
        site.touch(flag);
        servers["good"] = json!({"command": "sh", "args": [SCRIPT]});
        let mcp = site.client(servers);
        for _ in 0..3 {
            assert_eq!(names(&mcp).await.iter().map(|name| name.starts_with("good__")).collect::<Vec<_>>(), [true; 10]);
        }
        assert_has(&mcp.failures().concat(), &["MCP server s: ", failure]);
        assert_eq!(site.starts(), starts);
    }
}

#[tokio::test]
async fn a_slow_or_mended_server_holds_up_no_turn_and_its_tools_come_later() {
    for flag in ["held", "broken"] {
        let site = Site::new();
        site.touch(flag);
        let timing =
            Timing { first_list: Duration::from_millis(50), list_again: Duration::from_millis(50), ..patient() };
        let mcp = site.client_at(script(), timing);
        assert!(mcp.tools().await.is_empty());
        fs::remove_file(site.file(flag)).unwrap();
        until("the tools", async || !mcp.tools().await.is_empty()).await;
    }
}

#[tokio::test]
async fn a_call_that_is_dropped_or_late_is_cancelled() {
    let site = Site::new();
    let mcp = site.client(script());
    tokio::select! {
        answer = run(&mcp, "ignore") => panic!("{answer}"),
        () = until("the call", async || site.times_heard("\"ignore\"") == 1) => {}
    }
    until("the cancellation", async || site.times_heard("notifications/cancelled") == 1).await;
    assert_eq!((run(&mcp, "hello").await, site.starts()), ("hi".into(), 1));

    let hasty = site.client(script_with("timeoutSeconds", 0.05.into()));
    assert_has(&run(&hasty, "ignore").await, &["no answer in 50ms (timeoutSeconds)"]);
    until("the cancellation", async || site.times_heard("notifications/cancelled") == 2).await;
}

#[tokio::test]
async fn a_server_that_hangs_is_ended() {
    let site = Site::new();
    let timing = Timing { start: Duration::from_secs(4), ..patient() };
    let mcp = site.client_at(script_with("timeoutSeconds", 0.05.into()), timing);
    assert_has(&run(&mcp, "hang").await, &["no answer"]);
    site.until_no_process_is_left().await;
    assert_has(&mcp.failures().concat(), &["it did not list its tools in 4s"]);
}

#[tokio::test]
async fn an_idle_server_stops_and_comes_back() {
    let site = Site::new();
    let mcp = site.client_at(script_with("timeoutSeconds", 4.into()), Timing { idle: Duration::ZERO, ..patient() });
    mcp.tools().await;
    site.until_no_process_is_left().await;
    assert_eq!((mcp.failures(), run(&mcp, "hello").await, site.starts()), (vec![], "hi".into(), 2));
}

#[tokio::test]
async fn a_stubborn_server_and_its_child_end_with_the_client() {
    let site = Site::new();
    assert_eq!(run(&site.client(script()), "linger").await, "lingering");
    site.until_no_process_is_left().await;
}

/// The bot here is a second run of this test.
#[tokio::test]
async fn a_stubborn_server_and_its_child_end_with_a_bot_that_is_killed() {
    if let Some(home) = env::var_os("PINCHBOT_TEST_MCP_HOME") {
        let mcp = client_in(Path::new(&home), script(), patient());
        run(&mcp, "linger").await;
        return sleep(TEST_TIMEOUT).await;
    }
    let site = Site::new();
    let mut bot = Command::new(env::current_exe().unwrap());
    bot.arg("end_with_a_bot_that_is_killed").env("PINCHBOT_TEST_MCP_HOME", site.0.path());
    let mut bot = bot.stdout(Stdio::null()).spawn().unwrap();
    until("the server and its child", async || site.starts() == 2).await;
    bot.kill().unwrap();
    bot.wait().unwrap();
    site.until_no_process_is_left().await;
}
