//! Tries web search, transcription and the voice, with one small request each. A picture costs too much to try.

use futures::future::join_all;
use pinchbot_engine::{
    media::{Speaker, Speech, Transcriber},
    notice::{Language, Remedy, SpeechFailure},
    startup::Startup,
};

use super::{Check, Finding};

const SEARCH: Check = Check("search");
const SPEECH: Check = Check("speech");
const PICTURES: Check = Check("pictures");

pub async fn run_checks(startup: Option<&Startup>) -> Vec<Finding> {
    let Some(startup) = startup else { return Vec::new() };
    let (search, hearing, voice) = tokio::join!(
        SEARCH.with_timeout(async { vec![search(startup).await] }),
        SPEECH.with_timeout(transcribers(startup)),
        SPEECH.with_timeout(async { vec![speaker(startup).await] }),
    );
    [search, hearing, voice, picture_makers(startup)].into_iter().flatten().collect()
}

async fn search(startup: &Startup) -> Finding {
    let Some(searcher) = &startup.kit.searcher else {
        return SEARCH.skipped("The assistant cannot search the web; `pinchbot onboard --only search` sets that up");
    };
    let name = searcher.title();
    match searcher.probe().await {
        Ok(()) => SEARCH.ok(format!("{name} answers")),
        Err(error) => SEARCH.failed(
            format!("{name}: {error:#}"),
            "Check the service, or give another key or address to `pinchbot onboard --only search`.",
        ),
    }
}

async fn transcribers(startup: &Startup) -> Vec<Finding> {
    let check = async |transcriber: &Transcriber| match transcriber.probe().await {
        Ok(()) => working(format!("{} transcribes", transcriber.name()), transcriber.shutdown()),
        Err(failure) => failed("Voice notes are not transcribed", &failure),
    };
    match Speech::transcribers(&startup.config, &startup.models.catalog) {
        Ok(all) if all.is_empty() => vec![not_set_up("Voice notes are not transcribed")],
        Ok(all) => join_all(all.iter().map(check)).await,
        Err(_) => vec![SPEECH.skipped("Transcription needs the config")],
    }
}

async fn speaker(startup: &Startup) -> Finding {
    match Speech::speaker(&startup.config, &startup.models.catalog) {
        Ok(Some(speaker)) => voice(&speaker).await,
        Ok(None) => not_set_up("Answers are not spoken"),
        Err(_) => SPEECH.skipped("The voice needs the config"),
    }
}

async fn voice(speaker: &Speaker) -> Finding {
    let name = speaker.name();
    match speaker.probe().await {
        Ok(true) => working(format!("{name} speaks"), speaker.shutdown()),
        Ok(false) => SPEECH.warning(
            format!("{name} speaks, but not in Opus, so its sound may arrive as a file and not as a voice note"),
            "Install ffmpeg, which converts it.",
        ),
        Err(failure) => failed("Answers are not spoken", &failure),
    }
}

fn picture_makers(startup: &Startup) -> Vec<Finding> {
    let check = |name: &String| match startup.models.catalog.picture_maker(name) {
        Ok(maker) => {
            let detail = format!("{} is set up to make pictures, and was not tried", maker.name());
            match maker.shutdown() {
                Some(day) => PICTURES.warning(detail, Language::English.replace_picture_model(day)),
                None => PICTURES.ok(detail),
            }
        }
        Err(_) => PICTURES.skipped("Making pictures needs the config"),
    };
    startup.config.settings.agents.defaults.image_generation_model.names().map(check).collect()
}

fn not_set_up(what: &str) -> Finding {
    SPEECH.skipped(format!("{what}; `pinchbot onboard --only speech` sets that up"))
}

fn working(detail: String, shutdown: Option<&'static str>) -> Finding {
    match shutdown {
        Some(day) => SPEECH.warning(detail, Language::English.remedy(Remedy::ReplaceModel(day))),
        None => SPEECH.ok(detail),
    }
}

fn failed(what: &str, failure: &SpeechFailure) -> Finding {
    SPEECH.failed(format!("{what}: {}", failure.cause), Language::English.remedy(failure.remedy))
}
