//! Real handshakes with servers whose certificates come from a private authority.

use pinchbot_fakes::{
    model::{SPEECH_START, Step},
    tls::{Authority, Front, Identity, LOOPBACK},
};
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder,
        Platform::{self, Discord, Telegram},
        Postgres,
        media::Sort,
    },
    onboarding::server,
    support::*,
};

const UNTRUSTED: &str = "certificate is not trusted";
const REMEDY: &str = "SSL_CERT_FILE";

/// Names the certificate in `.env`, as the owner of a service would.
fn trust(bot: &Bot, pem: &str) {
    bot.write("certificates/own.pem", pem);
    bot.write(".env", format!("SSL_CERT_FILE={}\n", bot.path("certificates/own.pem").display()));
}

async fn with_model_behind(builder: Builder, identity: &Identity) -> (Bot, Front) {
    let mut bot = builder.build().await;
    let front = Front::start(identity, &bot.model.url).await;
    bot.configure(json!({"models": {"providers": {"fake": {"baseUrl": front.url}}}}));
    (bot, front)
}

/// This must be the last change to the config, since any other puts the plain address back.
async fn put_api_behind(bot: &Bot, platform: Platform, identity: &Identity) -> Front {
    let plain = if platform == Telegram { bot.telegram.url() } else { bot.discord.url() };
    let front = Front::start(identity, plain).await;
    let quoted = |url| format!("\"{url}\"");
    bot.write("pinchbot.json", bot.read("pinchbot.json").replace(&quoted(plain), &quoted(&front.url)));
    front
}

#[tokio::test]
async fn the_platforms_the_gateway_and_the_model_are_reached_through_a_private_authority() {
    let authority = Authority::generate();
    let identity = authority.issue(LOOPBACK);
    let (mut bot, _model) = with_model_behind(Bot::builder().on(Platform::ALL), &identity).await;
    let _telegram = put_api_behind(&bot, Telegram, &identity).await;
    let discord = put_api_behind(&bot, Discord, &identity).await;
    bot.discord.move_gateway(&discord.url);
    trust(&bot, &authority.pem());
    bot.start().await;
    for platform in Platform::ALL {
        bot.turn(bot.owner(platform), "hello").await;
    }
    assert_eq!(bot.read("pinchbot.json").matches("https://").count(), 3);
}

#[tokio::test]
async fn a_folder_of_certificates_is_trusted() {
    let authority = Authority::generate();
    let (mut bot, _front) = with_model_behind(Bot::builder(), &authority.issue(LOOPBACK)).await;
    bot.write("certificates/own.pem", authority.pem());
    bot.set_env("SSL_CERT_DIR", bot.path("certificates").to_str().unwrap());
    assert!(bot.chat_turn("hello").await.contains("hello"));
}

#[tokio::test]
async fn pages_and_searches_come_through_a_private_authority() {
    let authority = Authority::generate();
    let results = json!({"results": [{"title": "Tide tables", "url": "https://tides.example/"}]});
    let site = server([("/page", json!("High tide is at noon")), ("/search", results)]).await;
    let front = Front::start(&authority.issue(LOOPBACK), &format!("http://{site}")).await;
    let web = json!({"allowHosts": [LOOPBACK], "search": {"baseUrl": front.url}});
    let mut bot = Bot::builder().config(json!({"tools": {"web": web}})).build().await;
    trust(&bot, &authority.pem());
    bot.start().await;
    let fetch = Step::call("web_fetch", json!({"url": format!("{}/page", front.url)}));
    let [page, found] =
        bot.results_of(bot.owner(Telegram), [fetch, Step::call("web_search", json!({"query": "tides"}))]).await;
    assert_has(&page, &["High tide"]);
    assert_has(&found, &["Tide tables"]);
}

#[tokio::test]
async fn a_voice_note_is_transcribed_through_a_private_authority() {
    let authority = Authority::generate();
    let ears = json!({"tools": {"media": {"audio": {"models": [{"provider": "fake", "model": "ears"}]}}}});
    let (mut bot, _front) = with_model_behind(Bot::builder().config(ears), &authority.issue(LOOPBACK)).await;
    trust(&bot, &authority.pem());
    bot.start().await;
    bot.model.transcript("when is the ferry");
    bot.send_file(bot.owner(Telegram), "", Sort::Voice, "", SPEECH_START);
    bot.model.wait_for("when is the ferry").await;
    assert_eq!(bot.model.recordings().len(), 1);
}

#[tokio::test]
async fn a_self_signed_certificate_is_trusted_when_it_is_named_and_until_it_expires() {
    for (until_year, is_named, requests) in [(2400, true, 1), (2400, false, 0), (2020, true, 0)] {
        let identity = Identity::self_signed(until_year);
        let (bot, _front) = with_model_behind(Bot::builder(), &identity).await;
        let other = Identity::self_signed(2400);
        trust(&bot, if is_named { &identity.certificate } else { &other.certificate });
        let report = bot.cli(&["doctor"]).await.stdout;
        assert_eq!(bot.model.requests().len(), requests, "{report}");
    }
}

#[tokio::test]
async fn a_trusted_authoritys_certificate_for_another_host_is_refused() {
    let authority = Authority::generate();
    let (bot, _front) = with_model_behind(Bot::builder(), &authority.issue("other.example")).await;
    trust(&bot, &authority.pem());
    assert_has(&bot.cli(&["doctor"]).await.stdout, &[UNTRUSTED, "another host"]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_models_untrusted_certificate_is_named_at_once_with_the_remedy() {
    let (mut bot, _front) = with_model_behind(Bot::builder(), &Authority::generate().issue(LOOPBACK)).await;
    bot.start().await;
    assert_has(&bot.answer_to(bot.owner(Telegram), "hello").await, &[UNTRUSTED, REMEDY]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_variable_that_names_no_certificate_is_blamed() {
    let (bot, _front) = with_model_behind(Bot::builder(), &Authority::generate().issue(LOOPBACK)).await;
    trust(&bot, "not a certificate");
    assert_has(&bot.cli(&["doctor"]).await.stdout, &["no readable PEM certificate"]);
}

#[tokio::test]
async fn an_mcp_servers_certificate_is_checked_like_any_other() {
    let front = Front::start(&Authority::generate().issue(LOOPBACK), &format!("http://{}", server([]).await)).await;
    let bot = Bot::builder().config(json!({"mcp": {"servers": {"shed": {"url": front.url}}}})).start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_has(&bot.wait_for_log(UNTRUSTED).await, &["shed", REMEDY]);
}

#[tokio::test]
async fn a_platforms_untrusted_certificate_stops_the_start_with_the_remedy() {
    for platform in Platform::ALL {
        let bot = Bot::builder().on([platform]).build().await;
        let _front = put_api_behind(&bot, platform, &Authority::generate().issue(LOOPBACK)).await;
        assert_has(&bot.cli(&["run"]).await.failure(), &[UNTRUSTED, REMEDY]);
    }
}

#[tokio::test]
async fn the_gateways_untrusted_certificate_stops_the_start_with_the_remedy() {
    let bot = Bot::builder().on([Discord]).build().await;
    let front = Front::start(&Authority::generate().issue(LOOPBACK), bot.discord.url()).await;
    bot.discord.move_gateway(&front.url);
    assert_has(&bot.cli(&["run"]).await.failure(), &[UNTRUSTED, REMEDY]);
}

#[tokio::test]
async fn postgres_is_used_only_once_its_authority_is_trusted() {
    let Some(mut postgres) = Postgres::start().await else { return };
    let authority = Authority::generate();
    postgres.require_tls(&authority.issue(LOOPBACK)).await;
    let mut bot = Bot::builder().env("DATABASE_URL", &format!("{}?sslmode=verify-full", postgres.url())).build().await;
    assert_has(&bot.cli(&["run"]).await.failure(), &[UNTRUSTED, REMEDY]);

    trust(&bot, &authority.pem());
    bot.start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_lacks(&bot.log(), &["certificate"]);
}
