//! The questions about voice notes: what transcribes them, and what speaks the answers.

use anyhow::{Context, Result, anyhow};
use pinchbot_base::home::Home;
use pinchbot_engine::{
    config::{LOCAL_SPEAKER, Speaking},
    media::Speech,
    notice::SpeechFailure,
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::{
    ask,
    draft::Draft,
    provider::{Provider, chosen_model},
};
use crate::cli::{progress::with_progress, style::Status};

/// One of the two things that are asked about.
#[derive(Clone, Copy)]
pub enum Direction {
    Hearing,
    Speaking,
}

/// What does the work.
pub enum Choice {
    /// A preset's id, and its key if that is new.
    Service(&'static str, Option<SecretString>),
    /// A command with its arguments, quoted as for a shell.
    Program(String),
}

impl Direction {
    /// The presets that have a model for it.
    pub fn services(self) -> &'static [&'static str] {
        match self {
            Self::Hearing => &["groq", "openai"],
            Self::Speaking => &["openrouter"],
        }
    }

    fn question(self) -> &'static str {
        match self {
            Self::Hearing => "What transcribes voice notes?",
            Self::Speaking => "What speaks the answer to a voice note?",
        }
    }

    fn example(self) -> &'static str {
        match self {
            Self::Hearing => "whisper-cli -m /srv/models/ggml-base.bin -l auto -nt {{MediaPath}}",
            Self::Speaking => "piper -m /srv/models/en_US-ljspeech-medium.onnx -f {{OutputPath}}",
        }
    }

    /// The name of what does the work now.
    fn current(self, draft: &Draft) -> Option<String> {
        let startup = draft.startup().ok()?;
        let catalog = &startup.models.catalog;
        Some(match self {
            Self::Hearing => Speech::transcribers(&startup.config, catalog).ok()?.first()?.name().to_owned(),
            Self::Speaking => Speech::speaker(&startup.config, catalog).ok()??.name().to_owned(),
        })
    }
}

pub async fn ask(home: &Home) -> Result<()> {
    ask::heading("Voice notes");
    ask_about(Direction::Hearing, home).await?;
    ask_about(Direction::Speaking, home).await
}

async fn ask_about(direction: Direction, home: &Home) -> Result<()> {
    let opened = Draft::open(home)?;
    let providers: Vec<_> = direction.services().iter().map(|id| Provider::new(id, &opened.config)).collect();
    let mut menu = vec![direction.current(&opened).map_or("Nothing for now".to_owned(), |name| format!("Keep {name}"))];
    menu.extend(providers.iter().filter_map(|provider| Some(provider.preset?.title.to_owned())));
    menu.push("A program on this machine".into());
    while let Some(index) = ask::choice(direction.question(), &menu, 0)?.checked_sub(1) {
        let mut draft = Draft::open(home)?;
        let choice = match providers.get(index).and_then(|provider| Some((provider, provider.preset?))) {
            Some((provider, preset)) => {
                let has_key = provider.has_key(&draft.config);
                ask::hint(&format!("Get a key at {}", preset.key_source));
                let key = ask::secret("key", if has_key { "keeps yours" } else { "goes back" })?;
                (has_key || key.is_some()).then_some(Choice::Service(preset.id, key))
            }
            None => {
                ask::hint(&format!("For example: {}", direction.example()));
                let line = ask::line("Its command? (Enter goes back)", None)?;
                (!line.is_empty()).then_some(Choice::Program(line))
            }
        };
        let Some(choice) = choice else { continue };
        match set_up(direction, &choice, &mut draft).await {
            Ok(()) => return draft.save(),
            Err(error) => Status::Failed.print(&format!("{error:#}. Nothing was saved.")),
        }
    }
    Ok(())
}

/// Writes the choice to the draft, and tries it.
pub async fn set_up(direction: Direction, choice: &Choice, draft: &mut Draft) -> Result<()> {
    match direction {
        Direction::Hearing => record_transcriber(choice, draft)?,
        Direction::Speaking => record_speaker(choice, draft)?,
    }
    let Choice::Service(id, Some(key)) = choice else { return check(direction, draft).await };
    let provider = Provider::new(id, &draft.config);
    let setting = vec!["models", "providers", &provider.id, "apiKey"];
    let mut trial = draft.copy()?;
    trial.set(&setting, key.expose_secret())?;
    check(direction, &trial).await?;
    keep_chat_model(draft)?;
    draft.set_secret(&provider.variable(), key, &[setting])
}

fn record_transcriber(choice: &Choice, draft: &mut Draft) -> Result<()> {
    let entry = match choice {
        Choice::Service(id, _) => json!({"provider": id}),
        Choice::Program(line) => {
            let words = shell_words::split(line).context("the command cannot be read")?;
            let (command, args) = words.split_first().context("the command is missing")?;
            json!({"command": command, "args": args})
        }
    };
    draft.unset_if_present(&["tools", "media", "audio", "enabled"])?;
    draft.set(&["tools", "media", "audio", "models"], json!([entry]))
}

fn record_speaker(choice: &Choice, draft: &mut Draft) -> Result<()> {
    let setting = |name| ["messages", "tts", name];
    if draft.config.settings.messages.tts.auto == Speaking::Off {
        draft.set(&setting("auto"), "inbound")?;
    }
    match choice {
        Choice::Service(id, _) => {
            // Another provider's model, voice and key are of no use to this one.
            if draft.written(&setting("provider")) != *id {
                draft.unset_if_present(&setting("openai"))?;
            }
            draft.set(&setting("provider"), *id)
        }
        Choice::Program(line) => {
            let block = json!({"command": line, "outputFormat": "wav"});
            draft.set(&["messages", "tts", "providers", LOCAL_SPEAKER], block)?;
            draft.set(&setting("provider"), LOCAL_SPEAKER)
        }
    }
}

/// Where no model is named, the keys decide it, and a new key could change it.
fn keep_chat_model(draft: &mut Draft) -> Result<()> {
    let setting = ["agents", "defaults", "model"];
    match chosen_model(&draft.config)? {
        Some(model) if draft.written(&setting).is_null() && draft.config.settings.agents.list[0].model.is_none() => {
            draft.set(&setting, model)
        }
        _ => Ok(()),
    }
}

async fn check(direction: Direction, draft: &Draft) -> Result<()> {
    let startup = draft.startup()?;
    let catalog = &startup.models.catalog;
    let cause = |failure: SpeechFailure| anyhow!(failure.cause);
    match direction {
        Direction::Hearing => {
            for transcriber in Speech::transcribers(&startup.config, catalog)? {
                let name = transcriber.name();
                with_progress(&format!("Trying {name}"), transcriber.probe()).await.map_err(cause)?;
                Status::Ok.print(&format!("{name} transcribes."));
            }
        }
        Direction::Speaking => {
            let speaker = Speech::speaker(&startup.config, catalog)?.context("speaking is off")?;
            let name = speaker.name();
            let is_opus = with_progress(&format!("Trying {name}"), speaker.probe()).await.map_err(cause)?;
            Status::Ok.print(&format!("{name} speaks."));
            if !is_opus {
                Status::Warning.print("Install ffmpeg, or its sound may arrive as a file and not as a voice note.");
            }
        }
    }
    Ok(())
}
