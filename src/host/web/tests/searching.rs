use axum::http::StatusCode;
use secrecy::ExposeSecret;

use super::*;
use crate::web::search::Searcher;

const KEY: &str = "key-for-searching";

fn searcher(config: Value, variables: &[&str]) -> anyhow::Result<Option<Searcher>> {
    let variables = |name: &str| variables.contains(&name).then(|| KEY.to_owned());
    Searcher::new(&from(json!({"search": config})), &variables, reqwest::Client::builder().no_proxy().build()?)
}

async fn search(site: &Site, provider: &str, folder: &str, arguments: Value) -> String {
    let config = json!({"provider": provider, "apiKey": KEY, "baseUrl": site.url_as("127.0.0.1", folder)});
    let outcome = searcher(config, &[]).unwrap().unwrap().run(&from(arguments)).boxed().await;
    outcome.unwrap_or_else(|why| format!("error: {why:#}"))
}

#[test]
fn a_key_or_an_address_is_enough_to_set_it_up() {
    let brave = "Brave https://api.search.brave.com/res/v1/web/search";
    let tavily = "Tavily https://api.tavily.com/search";
    let cases: &[(Value, &[&str], &str)] = &[
        (json!({}), &[], "absent"),
        (json!({"apiKey": " "}), &[], "absent"),
        (json!({"enabled": false}), &["BRAVE_API_KEY"], "absent"),
        (json!({}), &["BRAVE_API_KEY", "TAVILY_API_KEY"], brave),
        (json!({}), &["TAVILY_API_KEY"], tavily),
        (json!({"apiKey": KEY}), &["TAVILY_API_KEY"], brave),
        (json!({"apiKey": "tvly-1"}), &[], tavily),
        (json!({"baseUrl": "http://nas/x/search/"}), &["BRAVE_API_KEY"], "Searxng http://nas/x/search"),
        (
            json!({"provider": "tavily"}),
            &["BRAVE_API_KEY"],
            "tools.web.search has no key: set apiKey or TAVILY_API_KEY",
        ),
        (json!({"provider": "searxng"}), &[], "tools.web.search needs an http or https baseUrl"),
    ];
    for (config, variables, expected) in cases {
        let outcome = match searcher(config.clone(), variables) {
            Ok(Some(searcher)) => format!("{:?} {}", searcher.provider, searcher.endpoint),
            Ok(None) => "absent".into(),
            Err(why) => why.to_string(),
        };
        assert_eq!(outcome, *expected, "{config}");
    }
}

#[test]
fn every_key_is_listed_as_a_secret() {
    let config: WebConfig = from(json!({"search": {"apiKey": "own", "baseUrl": "http://me:word@nas"}}));
    let secrets = config.secrets(&|name| Some(name.to_lowercase()));
    let secrets: Vec<_> = secrets.iter().map(ExposeSecret::expose_secret).collect();
    assert_eq!(secrets, ["own", "brave_api_key", "tavily_api_key", "word"]);
}

#[tokio::test]
async fn each_service_is_asked_in_its_own_words() {
    let site = Site::start(|path, _| {
        let hit = |text: &str, date: &str| json!({"title": "Tides", "url": "https://a.test/", text: "High\n at noon", date: "May"});
        let answer = match path {
            "/brave/res/v1/web/search" => json!({"web": {"results": [hit("description", "age")]}}),
            "/tavily/search" => json!({"results": [hit("content", "published_date")]}),
            _ => json!({"results": [{"url": "magnet:x"}, hit("content", "publishedDate"), hit("content", "age")]}),
        };
        typed("application/json", answer.to_string())
    })
    .await;
    let arguments = json!({"query": "潮 &x=1", "count": 1, "country": "uk", "freshness": "week"});
    let found = "Tides\nhttps://a.test/\nMay\nHigh at noon";
    assert_eq!(search(&site, "brave", "/brave", arguments.clone()).await, found);
    assert_eq!(search(&site, "tavily", "/tavily/", arguments.clone()).await, found);
    let unlimited = format!("{found}\n\n[the search could not be limited to that country]");
    assert_eq!(search(&site, "searxng", "", arguments).await, unlimited);

    let [brave, tavily, searxng] = site.visits.read(|all| [0, 1, 2].map(|at| all[at].clone()));
    let query = "q=%E6%BD%AE+%26x%3D1";
    let options = "count=1&result_filter=web&text_decorations=false&country=GB&freshness=pw";
    assert_eq!(brave.place, format!("127.0.0.1/brave/res/v1/web/search?{query}&{options}"));
    assert_eq!(brave.headers["x-subscription-token"], KEY);
    let body = json!({"query": "潮 &x=1", "max_results": 1, "country": "united kingdom", "time_range": "week"});
    assert_eq!(serde_json::from_str::<Value>(&tavily.body).unwrap(), body);
    assert_eq!(tavily.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(searxng.place, format!("127.0.0.1/search?{query}&format=json&time_range=week"));
    assert!(!format!("{:?}", searxng.headers).contains(KEY));
}

#[tokio::test]
async fn a_failure_says_what_to_do_and_never_quotes_the_key() {
    let site = Site::start(|path, _| match path.split('/').nth(1).unwrap() {
        "none" => typed("application/json", r#"{"type": "search"}"#),
        "blocked" => {
            typed("application/json", r#"{"results": [], "unresponsive_engines": [["duckduckgo", "CAPTCHA"]]}"#)
        }
        "long" => typed("application/json", unfinished(" ".repeat(2 << 20))),
        status => (status.parse::<StatusCode>().unwrap(), format!("bad key {KEY}")).into_response(),
    })
    .await;
    let tides = json!({"query": "tides", "country": "", "freshness": ""});
    let cases = [
        ("brave", "/none", &tides, "No results."),
        ("searxng", "/blocked", &tides, "did not answer: duckduckgo: CAPTCHA"),
        ("brave", "/200", &tides, "answer is unreadable"),
        ("brave", "/long", &tides, "answer is too long"),
        ("brave", "/429", &tides, "quota is used up"),
        ("tavily", "/401", &tides, "check tools.web.search.apiKey"),
        ("searxng", "/403", &tides, "add json to search.formats"),
        ("brave", "/none", &json!({"query": " "}), "the query is empty"),
        ("brave", "/none", &json!({"query": "a", "freshness": "soon"}), "freshness is day, week, month or year"),
    ];
    for (provider, folder, arguments, expected) in cases {
        let outcome = search(&site, provider, folder, arguments.clone()).await;
        assert!(outcome.contains(expected) && !outcome.contains(KEY), "{outcome}");
    }
}
