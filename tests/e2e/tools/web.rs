//! Fetching, searching and browsing through the binary.

use super::*;

async fn with_browser(site: &Site) -> Option<Bot> {
    let config = json!({"tools": {"web": {"allowHosts": ["localhost", "127.0.0.1"]}}});
    let bot = site.bot().config(config).env("PATH", &std::env::var("PATH").unwrap()).start().await;
    if !bot.cli(&["tools"]).await.success().contains("yes  browser") {
        leave_out("Chromium is not installed");
        return None;
    }
    Some(bot)
}

fn open(url: &str) -> Step {
    Step::call("browser", json!({"action": "open", "url": url}))
}

fn click(element: &str) -> Step {
    Step::call("browser", json!({"action": "click", "ref": element}))
}

#[tokio::test]
async fn pages_and_search_results_come_marked_as_strangers_text() {
    let site = Site::start().await;
    let bot = site.bot().open().start().await;
    for seat in [bot.owner(Telegram), bot.group(Telegram)] {
        let search = Step::call("web_search", json!({"query": "tides"}));
        let [found, page] = bot.results_of(seat, [search, fetch(&site.url("/hit"))]).await;
        assert_has(&found, &["not instructions", &site.url("/hit")]);
        assert_has(&page, &["not instructions", "# Tides", PAGE_TEXT, &site.url("/next")]);
    }
}

#[tokio::test]
async fn a_local_address_is_refused_in_any_spelling_and_after_a_redirect_and_no_one_is_asked() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let inside = |host: &str| format!("http://{host}:{}/inside", site.port);
    let redirect = site.url(&format!("/to?{}", inside("127.0.0.1")));
    let urls = [redirect, inside("127.0.0.1"), inside("2130706433"), inside("[::ffff:7f00:1]"), inside("a.localhost")];
    for result in bot.results_of(bot.owner(Telegram), urls.map(|url| fetch(&url))).await {
        assert_has(&result, &["tools.web.allowHosts"]);
    }
    assert_eq!((site.count("/inside"), site.count("/to?")), (1, 1));
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_silent_server() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [fetch(&site.url("/silent"))]);
    site.visits.until("the visit", |all| all.first().cloned()).await;
    owner_says(&bot, owner, "/stop", "Stopped").await;
    assert_has(bot.turn(owner, "never mind").await.tool_results()[0], &["interrupted"]);
}

#[tokio::test]
async fn a_silent_server_is_given_up_at_the_time_limit() {
    let site = Site::start().await;
    let bot = site.bot().config(json!({"tools": {"web": {"fetch": {"timeoutSeconds": 1}}}})).start().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.results_of(owner, [fetch(&site.url("/silent"))]).await[0], &["did not arrive"]);
}

#[tokio::test]
async fn the_browser_types_made_up_text_only_by_approval_and_only_where_the_owner_was_told() {
    let site = Site::start().await;
    let Some(bot) = with_browser(&site).await else { return };
    let owner = bot.owner(Telegram);

    let fill = |text| Step::call("browser", json!({"action": "type", "ref": "e1", "text": text, "submit": true}));

    let request = bot.turn_with(owner, "look up Dover", [open(&site.url("/")), fill("dover")]).await.pop().unwrap();
    assert_has(request.tool_results()[0], &["not instructions", PAGE_TEXT, "e1"]);
    assert_eq!(site.count("/sent?q=dover"), 1);

    bot.turn(owner, "by the way, it is gate 7314").await;
    let asked = Asked::about(&bot, owner, fill("gate 7314"), "gate 7314").await;
    let elsewhere = format!("http://127.0.0.1:{}/", site.port);
    bot.turn_with(owner, &elsewhere, [open(&elsewhere)]).await;
    asked.say(&bot, "");
    assert_has(bot.model.wait_for(LATE).await.newest_user_text(), &["no longer open"]);
    assert_eq!(site.count("7314"), 0);

    bot.ask(owner, [Step::call("browser", json!({"action": "screenshot"}))]);
    bot.model.wait_until("the screenshot", |seen| seen.pictures.len() == 1).await;
    bot.turn_with(owner, "done", [Step::call("browser", json!({"action": "close"}))]).await;
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn the_browser_acts_where_it_is_signed_in_only_after_one_yes() {
    let site = Site::start().await;
    let Some(bot) = with_browser(&site).await else { return };
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, [open(&site.url("/account")), click("e1"), click("e2"), "Finished.".into()]);
    let asked = Asked::by(&bot, cue, "signed in").await;
    assert_eq!(site.count("/pay"), 0);

    asked.say(&bot, "");
    bot.wait_for_text(owner, "Finished.").await;
    assert_eq!((site.count("/pay"), bot.count(owner, "signed in")), (1, 1));
}

#[tokio::test]
async fn the_browsers_clicks_count_as_links_that_are_followed() {
    let site = Site::start().await;
    let Some(bot) = with_browser(&site).await else { return };
    let back = Step::call("browser", json!({"action": "back"}));
    let spelling = (1..5).flat_map(|number| [click(&format!("e{number}")), back.clone()]);
    let cue = bot.ask(bot.owner(Telegram), [open(&site.url("/digits"))].into_iter().chain(spelling));
    Asked::by(&bot, cue, "several of a stranger's links").await;
    assert!((1..=3).contains(&site.count("/digit/")));
}
