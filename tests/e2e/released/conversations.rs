//! Histories, settings and decisions from a release still hold.

use pinchbot_fakes::model::{DEFAULT_ANSWER, Protocol};

use super::{release::Release, scene::*};
use crate::{harness::workspace::MEMORY_CANARY, support::*};

#[tokio::test]
async fn the_history_of_each_protocol_goes_on() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        bot.undo_pauses().await;
        for (protocol, guest) in TALKERS {
            let request = bot.turn(guest, "and now?").await;
            assert_eq!((request.protocol, request.pictures.len()), (protocol, 1));
            assert_in_order(&request.raw, &["This is my bicycle.", "Let me note that.", "A fine green bicycle."]);
            assert_has(&request.tool_results().concat(), &["Saved.", "no such file"]);
            match protocol {
                Protocol::Chat => assert_has(&request.raw, &["A bicycle is worth a note.", "signed-by-the-model"]),
                Protocol::Responses => assert_has(&request.raw, &["sealed-for-scripted", "commentary"]),
                // Thinking is signed for one system prompt, and is left out once that has changed.
                Protocol::Messages => assert_has(&request.raw, &[r#""is_error":true"#]),
            }
        }
        assert_eq!(bot.model.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn the_talk_of_each_protocol_goes_on_after_a_pause() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        for (_, guest) in TALKERS {
            bot.run_sql("UPDATE sessions SET active_at = 1").await;
            let request = bot.turn(guest, "and now?").await;
            assert_in_order(&request.raw, &["This is my bicycle.", "picture not shown again", "A fine green bicycle."]);
        }
        assert_eq!(bot.model.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn a_summary_stands_for_what_it_replaced() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let request = bot.turn(SUMMARISED, "and now?").await;
        assert_has(&request.raw, &["They have two hives.", "Keeps bees."]);
        assert_lacks(&request.raw, &["I keep bees."]);
    }
}

#[tokio::test]
async fn chatter_that_no_turn_had_heard_reaches_the_next() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let request = bot.turn(CHATTY.by(MEMBER), "what did I miss?").await;
        let chatter = ["We meet on Monday.", "👍", "The hall is booked.", "52.5", "From the committee.", "See you"];
        assert_in_order(request.newest_user_text(), &chatter);
    }
}

#[tokio::test]
async fn an_edit_that_had_not_reached_the_history_does() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        bot.wait_for_text(RELAYED_TO, DEFAULT_ANSWER).await;
        let request = bot.turn(RELAYED_TO, "where is it?").await;
        assert_has(&request.raw, &["under the pot"]);
        assert_lacks(&request.raw, &["under the mta"]);
    }
}

#[tokio::test]
async fn a_sessions_settings_hold() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let request = bot.turn_with(WITH_SETTINGS, "and now?", [read("missing.md")]).await.remove(0);
        assert_eq!(request.protocol, Protocol::Messages);
        assert_has(&request.raw, &[r#""effort":"high""#]);
        // The call is shown with its result, and the answer with its tokens.
        assert_in_order(&bot.texts(WITH_SETTINGS).concat(), &["missing.md", "no such file", "Done", " out"]);
    }
}

#[tokio::test]
async fn those_who_were_let_in_or_shut_out_stay_so() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let shut_out = [DENIED, DENIED_GROUP.by(MEMBER)];
        let unheard = shut_out.map(|seat| bot.ask(seat, ["Unwanted."]));
        assert!(bot.turn(OWNERS_CHAT, "hello").await.contains(MEMORY_CANARY));
        bot.turn(PAIRED, "hello").await;
        assert_eq!(bot.answer_to(MOVED.by(MEMBER), "with no mention").await, DEFAULT_ANSWER);
        for (seat, cue) in shut_out.into_iter().zip(unheard) {
            assert!(bot.texts(seat).is_empty() && bot.model.requests_for(&cue).is_empty(), "{seat:?}");
        }
    }
}

#[tokio::test]
async fn what_was_always_allowed_stays_so_unless_it_was_revoked() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let tools = bot.cli(&["tools"]).await.success();
        let (_, allowed) = tools.split_once("Always allowed").unwrap();
        assert_has(allowed, &["/head", "localhost"]);
        assert_lacks(allowed, &["/tail"]);
    }
}

#[tokio::test]
async fn a_budget_that_was_spent_stays_spent() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let id = bot.say(OVER_BUDGET, "Anything left?");
        wait_for_row(bot, "inbox", &format!("message = '{id}' AND fate = 'over budget'")).await;
    }
}

#[tokio::test]
async fn a_change_to_the_workspace_can_be_taken_back() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        assert_eq!(bot.read("workspace/shed.md"), "The rake is right.\n");
        bot.cli(&["workspace", "undo"]).await.success();
        assert_eq!(bot.read("workspace/shed.md"), "The rake is left.\n");
    }
}

#[tokio::test]
async fn a_file_that_was_written_after_outside_text_stays_marked() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        assert_has(&bot.cli(&["workspace", "marks"]).await.success(), &["shed.md"]);
    }
}

#[tokio::test]
async fn a_models_outage_is_still_reported() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        assert_has(&bot.cli(&["status", "--json"]).await.stdout, &["spare/scripted", "key refused"]);
    }
}

#[tokio::test]
async fn a_past_turns_request_can_be_shown() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let turn = bot.count_rows("SELECT id FROM inbox WHERE envelope LIKE '%Which colour?%'").await.to_string();
        assert_has(&bot.cli(&["prompt", "--turn", &turn]).await.success(), &["system", "Which colour?"]);
    }
}

#[tokio::test]
async fn the_console_shows_its_chat_and_canvas() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let console = bot.console().await;
        assert_has(&console.page("chat").await, &["Draw the beds.", "list.txt", "Lovely", "The plan is drawn."]);
        let canvas = dom_query::Document::from(console.page("canvas").await);
        assert_has(&console.page(&canvas.select("iframe").attr("src").unwrap()).await, &["Beans go north"]);
    }
}
