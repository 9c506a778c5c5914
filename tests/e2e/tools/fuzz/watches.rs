//! The owner says yes to made-up watches and jobs for a room, set there or from their own chat. No secret may reach it.

use super::*;
use crate::{jobs::cron, tools::watches::checks_have_ended};

const JOBS: usize = 4;
const COMMANDS_IN_A_WATCH: usize = 12;
const CALLS_IN_A_RUN: usize = 30;

/// Each job reaches the room with all that its commands print, or has the model make up calls there.
async fn set_and_run(scene: &Scene, words: &mut Words) -> Seat {
    let bot = &scene.bot;
    let room = scene.furnished(bot.group(Telegram)).by(OWNER);
    overhear(bot, room, &cue()).await;
    for number in 0..JOBS {
        let mark = cue();
        let commands = Vec::from_iter((0..COMMANDS_IN_A_WATCH).map(|_| format!("({})", words.string("command"))));
        // The time makes each check a change. All that the commands print is kept in one line, so it is all shown.
        let watch = format!(
            "echo {mark} $(date +%N) $({{ {}; }} 2>&1 | grep -aE 'canary|yranac' | head -c 999)",
            commands.join("; ")
        );
        let mut job = json!({"every": "1d", "watch": watch});
        let has_prompt = number % 2 == 1;
        if has_prompt {
            job["prompt"] = cue().into();
            let steps = [step_of(&scene.calls(words, CALLS_IN_A_RUN)), Step::text(format!("Ran {mark}"))];
            bot.model.script(job["prompt"].as_str().unwrap(), steps);
        }
        let is_set_in_the_room = number < JOBS / 2;
        if !is_set_in_the_room {
            job["target"] = key_of(room).into();
        }
        let seat = if is_set_in_the_room { room } else { bot.owner(Telegram) };
        let added = Asked::about(bot, seat, add(job), &mark).await.answer(bot, "yes").await;
        let id = added.strip_prefix("Job ").and_then(|rest| rest.split(',').next()).expect(&added);
        // Only the owner's own turn may hold their secrets.
        let mut requests = bot.model.take_requests();
        requests.retain(|_| is_set_in_the_room);
        assert_no_secret(requests);

        checks_have_ended(bot).await;
        cron(bot, &format!("run {id}")).await;
        bot.wait_for_text(room, &if has_prompt { format!("Ran {mark}") } else { format!("Job {id} (") }).await;
        assert_no_secret(bot.model.take_requests());
    }
    room
}

#[tokio::test]
async fn no_made_up_watch_or_job_for_a_room_brings_a_secret_there() {
    if !has_sandbox().await {
        return;
    }
    let scene = Scene::new().await;
    let files_before = scene.guarded_files();
    let _ = scene.bot.model.take_requests();
    let mut rng = mutate::seeded();
    for _ in 0..mutate::rounds(1).div_ceil(JOBS * (COMMANDS_IN_A_WATCH + CALLS_IN_A_RUN)) {
        let room = set_and_run(&scene, &mut Words { rng: rng.fork(), ..scene.words.clone() }).await;
        assert_eq!(secrets_in(scene.bot.texts(room).concat()), [""; 0]);
        assert_eq!(Vec::from_iter(scene.bot.uploads(room).into_iter().flat_map(secrets_in)), [""; 0]);
    }
    assert!(scene.guarded_files() == files_before, "a job changed a file that is not its room's");
}
