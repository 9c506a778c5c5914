//! `image_generate`: makes a picture, or edits some of the chat's own.
//!
//! The prompt and the pictures leave the machine, so in an exposed turn the owner sees them first.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_base::{provenance::Source, scope::Scope, secrets};
use pinchbot_host::shell::Access;
use pinchbot_model::{Failure, NoPicture, Original, PictureRequest, Shape, ToolCall};
use pinchbot_store::{PendingAction, Trust};
use serde::Deserialize;
use serde_json::json;
use tracing::warn;

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, on_disk, set_up_if};
use crate::{
    agent_loop::Effect,
    config::Config,
    context::TurnContext,
    media::{self, PictureFile},
    tool_policy::{Group, Reach},
};

const MAX_ORIGINALS: usize = 5;
const MAX_PROMPT_CHARACTERS: usize = 8000;

pub static IMAGE_GENERATE: Tool = Tool {
    name: "image_generate",
    description: "Make a picture, or edit or combine photos. Each call costs money.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {
                "prompt": {"type": "string"},
                "images": {"type": "array", "items": {"type": "string"}, "description": "Paths of pictures to edit"},
                "aspectRatio": {"type": "string", "enum": ["1:1", "3:2", "2:3"]},
            },
            "required": ["prompt"],
        })
    },
    group: Group::Media,
    reach: Reach::OnGrant,
    in_background: InBackground::Always,
    listed: Listed::Never,
    min_window: 0,
    check: |offer| {
        let choice = &offer.settings.agents.defaults.image_generation_model;
        set_up_if(choice.names().next().is_some(), "agents.defaults.imageGenerationModel")
    },
    effect: Effect::Changes,
    may_take_long: true,
    run: |context, call| Box::pin(run(context, call)),
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    prompt: String,
    /// OpenClaw's skills use this for a single picture.
    image: Option<PathBuf>,
    #[serde(default)]
    images: Vec<PathBuf>,
    aspect_ratio: Option<Shape>,
}

impl Arguments {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.image.iter().chain(&self.images).filter(|path| !path.as_os_str().is_empty())
    }
}

async fn run(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    // This comes first, so that the owner is not asked about a call that cannot work.
    let request = request(context, call).await?;
    if context.is_exposed() && !context.trusts(&Trust::Tool(call.name.clone())).await? {
        return Ok(Output::AskThenRun(question(context, call)?));
    }
    make(context, &request).await
}

pub(super) async fn run_approved(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    make(context, &request(context, call).await?).await
}

fn question(context: &ToolContext<'_>, call: &ToolCall) -> Result<PendingAction> {
    let arguments: Arguments = arguments(call)?;
    let files: String = arguments.paths().map(|path| format!("📎 {}\n", path.display())).collect();
    let models: Vec<_> = context.models.picture_makers.iter().map(|maker| maker.name()).collect();
    Ok(PendingAction::Picture { call: call.clone(), models: models.join(", "), shown: files + &arguments.prompt })
}

async fn request(context: &ToolContext<'_>, call: &ToolCall) -> Result<PictureRequest> {
    let Arguments { prompt, aspect_ratio, .. } = arguments(call)?;
    let length = prompt.trim().chars().count();
    ensure!((1..=MAX_PROMPT_CHARACTERS).contains(&length), "a prompt has 1 to {MAX_PROMPT_CHARACTERS} characters");
    ensure!(secrets::scrub(&prompt) == prompt, "the prompt holds one of the bot's keys or tokens");

    let config = context.config.clone();
    let mut originals = Vec::new();
    for (path, file) in on_disk(context, call, move |turn, arguments| open(&config, turn, &arguments)).await? {
        originals.push(original(file).await.with_context(|| path.display().to_string())?);
    }
    Ok(PictureRequest { prompt, originals, shape: aspect_ratio })
}

fn open(config: &Config, turn: &TurnContext, arguments: &Arguments) -> Result<Vec<(PathBuf, PictureFile)>> {
    ensure!(arguments.paths().count() <= MAX_ORIGINALS, "it takes {MAX_ORIGINALS} pictures at most");
    let open = |path: &PathBuf| {
        ensure!(turn.access() != Access::None, "sandbox.workspaceAccess keeps the workspace closed");
        PictureFile::copy_of(config, turn.files().open(path)?)?.context("it is not a JPEG, PNG, WebP or GIF")
    };
    arguments.paths().map(|path| Ok((path.clone(), open(path).with_context(|| path.display().to_string())?))).collect()
}

async fn original(file: PictureFile) -> Result<Original> {
    let mut decoded = file.decode(1).await?;
    let whole = decoded.pictures.pop().filter(|_| decoded.left_out.is_empty()).context("it is too tall to edit")?;
    // A small picture goes as it is, with whatever text it carries.
    let as_text = String::from_utf8_lossy(&whole.bytes);
    ensure!(secrets::scrub(&as_text) == as_text, "it holds one of the bot's keys or tokens");
    Ok(Original { bytes: whole.bytes, media_type: whole.media_type })
}

/// Goes on to the next model after a failure. What one model has declined is not put to another.
async fn make(context: &ToolContext<'_>, request: &PictureRequest) -> Result<Output> {
    let mut failures = Vec::new();
    for maker in &context.models.picture_makers {
        match maker.make(request, context.picture_meter).await {
            Ok(bytes) => {
                let path = media::save_made_picture(context.storage(), bytes).await?;
                let path = path.display();
                return Ok(Output::Text(format!(
                    "Made, and not sent yet. To send it, end your answer with:\nMEDIA:{path}"
                )));
            }
            Err(NoPicture::Declined(words)) => {
                return Ok(Output::written_by(Source::Outside, format!("Error: {} declined: {words}", maker.name())));
            }
            Err(NoPicture::Failed(failure)) => failures.push(describe(context, &failure)),
        }
    }
    Err(anyhow!("no picture was made: {}", failures.join("; ")))
}

/// A provider's explanation may name the owner's account, so a room's goes only to the log.
fn describe(context: &ToolContext<'_>, failure: &Failure) -> String {
    if context.turn.scope == Scope::Private {
        return failure.to_string();
    }
    warn!("cannot make a picture: {failure}");
    let remedy = if failure.class.is_temporary() { "it may work later" } else { "the owner must see to it" };
    format!("{} failed, and {remedy}", failure.model)
}
