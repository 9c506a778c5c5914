//! Settings, names, schemas, results and search, none of which needs a server.

use std::collections::BTreeSet;

use rmcp::model::CallToolResponse;
use secrecy::ExposeSecret;

use super::*;

fn config(server: &str) -> Result<McpConfig, json5::Error> {
    json5::from_str(&format!("{{ servers: {{ s: {server} }} }}"))
}

fn tool(server: &str, name: &str, description: &str) -> McpTool {
    McpTool::new(server, &json!({"name": name, "description": description})).unwrap()
}

fn read(result: Value) -> Result<CallResult> {
    CallResult::new(CallToolResponse::Complete(serde_json::from_value(result).unwrap()))
}

#[test]
fn a_wrong_setting_is_explained() {
    let cases = [
        ("{}", "either a command"),
        ("{ command: 'a', url: 'http://a.test' }", "either a command"),
        ("{ command: 'a', transport: 'streamable-http' }", "either a command"),
        ("{ url: 'http://a.test', transport: 'sse' }", "sse transport is not supported"),
        ("{ url: 'a.test/hunter2' }", "must start with http"),
        ("{ url: 'http://a.test', env: { A: 'b' } }", "go with a command"),
        ("{ url: 'http://a.test', headers: { Key: 'hunter2\\nx' } }", "the header \"Key\""),
        ("{ command: 'a', timeoutSeconds: 0 }", "timeoutSeconds must be"),
        ("{ command: 'a', timeoutSeconds: 1e300 }", "timeoutSeconds must be"),
        ("{ command: 'a', auth: 'oauth' }", "auth goes with a url"),
        ("{ url: 'http://a.test', auth: 'basic' }", "expected `oauth`"),
        ("{ url: 'http://a.test', oauth: { scope: 'read' } }", "oauth goes with auth"),
        ("{ url: 'http://a.test', auth: 'oauth', oauth: { clientSecret: 'hunter2' } }", "goes with oauth.clientId"),
        ("{ comand: 'a' }", "unknown field `comand`"),
    ];
    for (server, expected) in cases {
        let error = config(server).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("hunter2"), "{server}: {error}");
    }
    assert_eq!(config("{ enabled: false, transport: 'sse' }").unwrap().enabled().count(), 0);
    assert_eq!(config("{ type: 'http', url: 'https://a.test' }").unwrap().enabled().count(), 1);
}

#[test]
fn the_manuals_example_is_valid() {
    let example = include_str!("../../../../docs/mcp.md").split("```").nth(1).unwrap().strip_prefix("json5").unwrap();
    let tree: Value = json5::from_str(example).unwrap();
    assert_eq!(serde_json::from_value::<McpConfig>(tree["mcp"].clone()).unwrap().enabled().count(), 3);
}

#[test]
fn keys_are_secrets_but_folders_and_addresses_are_not() {
    let cases: [(&str, &[&str]); 3] = [
        ("{ url: 'https://a.test', auth: 'oauth', oauth: { clientId: 'me', clientSecret: 'hunter1' } }", &["hunter1"]),
        (
            "{ command: 'a', args: ['-y', '--token', 'hunter3'], env: { API_KEY: 'hunter1', DATA_DIR: '/srv/data',
                DB: 'postgres://me:hunter2@db.test/shop', SITE_URL: 'https://a.test/api' } }",
            &["hunter1", "hunter2", "hunter3"],
        ),
        (
            "{ url: 'https://a.test/mcp?key=hunter2', headers: { Authorization: 'hunter1', 'User-Agent': 'Wren' } }",
            &["hunter1", "hunter2"],
        ),
    ];
    for (server, expected) in cases {
        let config = config(server).unwrap();
        assert_eq!(config.secrets().iter().map(ExposeSecret::expose_secret).collect::<Vec<_>>(), expected);
        assert!(!format!("{config:?}").contains("hunter"));
    }
}

#[test]
fn every_name_is_one_that_providers_accept_and_no_two_are_the_same() {
    let long = "x".repeat(100);
    let parts =
        ["a", "b", "a_", "_b", "a__b", "a.b", "a b", "a_b", "1", "天气", "地图", "../a", &long, &format!("{long}y")];
    let names: BTreeSet<_> = parts.iter().flat_map(|server| parts.map(|name| tool(server, name, "").name)).collect();
    assert_eq!(names.len(), parts.len() * parts.len());
    let accepted = regex::Regex::new("^[A-Za-z][A-Za-z0-9_-]{0,63}$").unwrap();
    assert!(names.iter().all(|name| accepted.is_match(name)), "{names:?}");
    assert_eq!(tool("my_git-hub", "list-Issues_2", "").name, "my_git-hub__list-Issues_2");
}

#[test]
fn every_schema_is_a_plain_object() {
    let cases = [
        (Value::Null, json!({})),
        (json!({"$schema": "x", "type": "string", "properties": 1, "required": null}), json!({})),
        (json!({"properties": {"a": {"type": "array"}}}), json!({"a": {"type": "array", "items": {}}})),
        (json!({"properties": {"enum": {"type": "array"}}}), json!({"enum": {"type": "array", "items": {}}})),
        (
            json!({"properties": {"at": {"items": [{"type": "number"}], "additionalItems": false}}}),
            json!({"at": {"prefixItems": [{"type": "number"}], "items": {}}}),
        ),
        (
            json!({"properties": {"required": {"minimum": 0, "exclusiveMinimum": true, "required": true}}}),
            json!({"required": {"exclusiveMinimum": 0}}),
        ),
        (json!({"properties": {"a": {"default": {"items": [1]}}}}), json!({"a": {"default": {"items": [1]}}})),
        (
            json!({"oneOf": [{"properties": {"a": {"const": 1}, "b": {}}}, {"properties": {"a": {"const": 2}}}]}),
            json!({"a": {"anyOf": [{"const": 1}, {"const": 2}]}, "b": {}}),
        ),
    ];
    for (given, properties) in cases {
        let tool = McpTool::new("s", &json!({"name": "t", "inputSchema": given})).unwrap();
        assert_eq!(tool.parameters, json!({"type": "object", "properties": properties}));
    }
    assert_eq!(McpTool::new("s", &json!(7)), None);
}

#[test]
fn a_result_becomes_text_that_says_each_thing_once() {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let cases = [
        (
            json!({"content": text("{ \"a\": 1, \"b\": 2 }"), "structuredContent": {"a": 1, "b": 2}}),
            "{ \"a\": 1, \"b\": 2 }",
        ),
        (json!({"content": text("hi"), "structuredContent": {"result": "hi"}}), "hi"),
        (json!({"content": text("Found 1"), "structuredContent": {"id": 7}}), "Found 1\n{\"id\":7}"),
        (
            json!({"content": [{"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}]}),
            "[not shown: audio, audio/wav]",
        ),
        (json!({"content": [{"type": "resource", "resource": {"uri": "a:b", "blob": "AAAA"}}]}), "[not shown: a:b]"),
        (json!({"content": text("no such city"), "isError": true}), "error: no such city"),
        (json!({"isError": true}), "error: the tool failed, and did not say why"),
        (json!({"content": []}), "Done, with no output."),
    ];
    for (result, expected) in cases {
        assert_eq!(read(result).map_or_else(|error| format!("error: {error}"), |result| result.text), expected);
    }
    assert!([json!([1]), json!("{oops"), json!(1)].into_iter().all(|arguments| as_object(arguments).is_err()));
}

#[test]
fn a_result_gives_its_first_four_pictures_and_names_the_rest() {
    let image = |data: &str| json!({"type": "image", "data": data, "mimeType": "image/png"});
    let embedded = json!({"type": "resource", "resource": {"uri": "a:b", "mimeType": "image/png", "blob": "Ag=="}});
    let content = [image("AQ=="), image("not Base64"), embedded, image("Aw=="), image("BA=="), image("BQ==")];
    let result = read(json!({"content": content})).unwrap();
    let left_out = "[not shown: image, image/png]";
    assert_eq!(result.text, format!("[picture 1]\n{left_out}\n[picture 2]\n[picture 3]\n[picture 4]\n{left_out}"));
    assert_eq!(result.pictures, [[1], [2], [3], [4]]);
}

#[test]
fn a_search_puts_the_fitting_tool_first() {
    let mut tools = vec![
        tool("github", "createIssue", "Open a new one in a repository."),
        tool("github", "list_issues", "List what is open, and who created it."),
        tool("home", "weather", "查询城市天气"),
    ];
    tools.extend((0..500).map(|number| tool("shop", &format!("order{number}"), "Orders a thing.")));
    let cases = [
        ("create an issue", "github__createIssue"),
        ("which issues are listed on GitHub?", "github__list_issues"),
        ("明天的天气", "home__weather"),
        ("shop__order77", "shop__order77"),
        ("order", "shop__order0"),
    ];
    for (query, expected) in cases {
        let found = search(&tools, query);
        let best: Value = serde_json::from_str(found.lines().next().unwrap()).unwrap();
        assert_eq!((&best["name"], &best["parameters"]["type"]), (&json!(expected), &json!("object")), "{query}");
        assert!(found.lines().count() <= 6 && found.len() < 4000);
    }
}

#[test]
fn a_search_without_a_match_lists_the_tools() {
    let mut tools = vec![
        tool("github", "createIssue", "Open a new one in a repository."),
        tool("github", "list_issues", "List what is open, and who created it."),
        tool("home", "weather", "查询城市天气"),
    ];
    tools.extend((0..500).map(|number| tool("shop", &format!("order{number}"), "Orders a thing.")));
    assert!(search(&tools, "zebra").starts_with("No tool matches. There are: github__createIssue, "));
}
