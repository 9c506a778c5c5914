//! Checks that each agent's models answer, and that their context windows are as large as Pinchbot assumes.

use std::{collections::BTreeSet, time::Duration};

use futures::future::join_all;
use pinchbot_engine::startup::Startup;
use pinchbot_model::{Failure, FailureClass, Model, probe::MIN_RECOMMENDED_WINDOW};
use pinchbot_store::{ModelOutage, find_outages};
use tokio::time::timeout;

use super::{Check, Finding};
use crate::cli::status::outage_line;

const MODEL: Check = Check("model");
const SUGGESTED_WINDOW: usize = 32_768;
const DATABASE_TIMEOUT: Duration = Duration::from_secs(5);
const ASK_AGAIN: &str = "Have the bot ask it again. If that fails too, restart the bot, which may hold an old key.";

pub async fn run_checks(startup: Option<&Startup>) -> Vec<Finding> {
    let Some(startup) = startup else { return Vec::new() };
    let references: BTreeSet<_> = startup.agents.iter().flat_map(|agent| &agent.models).collect();
    let cap = startup.config.settings.agents.defaults.context_tokens;
    let outages = known_outages(startup).await;
    let failed_the_bot = |outage: &ModelOutage| MODEL.warning(outage_line(&startup.agents[0], outage), ASK_AGAIN);
    let check_model = async |reference: &String| match startup.models.catalog.model(reference) {
        Ok(_) if reference == "preview" => {
            vec![MODEL.failed("Only the built-in preview is there, which is no real model", "Run `pinchbot onboard`.")]
        }
        Ok(model) => match model.probe().await {
            Ok(stated) => {
                let mut findings = vec![MODEL.ok(format!("{reference} is ready")), context(&model, stated, cap)];
                findings.extend(outages.iter().filter(|outage| outage.model == *reference).map(failed_the_bot));
                findings
            }
            Err(failure) => vec![failure_finding(&model, &failure)],
        },
        Err(error) => vec![MODEL.failed(error.to_string(), "Run `pinchbot onboard --only model`.")],
    };
    let checked = join_all(references.iter().copied().map(check_model)).await.into_iter().flatten();
    let of_other_models = outages.iter().filter(|outage| outage.is_recent() && !references.contains(&outage.model));
    checked.chain(of_other_models.map(failed_the_bot)).collect()
}

/// The bot may have another key or network than this shell. A database that cannot be read has a check of its own.
async fn known_outages(startup: &Startup) -> Vec<ModelOutage> {
    let Ok(location) = startup.config.database() else { return Vec::new() };
    timeout(DATABASE_TIMEOUT, find_outages(&location)).await.ok().and_then(Result::ok).unwrap_or_default()
}

fn failure_finding(model: &Model, failure: &Failure) -> Finding {
    let fix = match failure.class {
        FailureClass::RateLimited(_) => return MODEL.warning(failure.to_string(), "Wait, or add a fallback model."),
        FailureClass::BadKey => "Give a new key to `pinchbot onboard --only model`.".into(),
        FailureClass::NoCredit => "Add credit to the account, or raise its limit.".into(),
        FailureClass::WrongRegion => "Choose another provider with `pinchbot onboard --only model`.".into(),
        FailureClass::Untrusted => "Check its `baseUrl`, or set SSL_CERT_FILE to its authority's certificate.".into(),
        FailureClass::Unavailable if model.is_ollama() => {
            "Start it with `ollama serve`, or correct its address.".into()
        }
        FailureClass::Unavailable => "Check the network and the provider's `baseUrl`, or try again later.".into(),
        _ => unknown_model_fix(model),
    };
    MODEL.failed(failure.to_string(), fix)
}

/// Compares the window that Pinchbot uses with the one that the server states. `cap` is the config's own limit.
fn context(model: &Model, stated: Option<usize>, cap: Option<usize>) -> Finding {
    let check = Check("context");
    let reference = model.reference();
    let (provider, name) = reference.split_once('/').unwrap_or_default();
    let used = model.context_window().min(cap.unwrap_or(usize::MAX));
    let set = |size| format!("put {{ id: {name:?}, contextWindow: {size} }} in models.providers.{provider}.models");
    if let Some(stated) = stated
        && stated < used
    {
        return check.failed(
            format!("{reference} reads {stated} tokens, but Pinchbot sends up to {used}"),
            format!("In the config, {}.", set(stated)),
        );
    }
    if used < MIN_RECOMMENDED_WINDOW {
        let larger = set(SUGGESTED_WINDOW);
        let fix = match stated.filter(|stated| *stated >= MIN_RECOMMENDED_WINDOW) {
            Some(stated) => format!("The server has {stated}: lift any `contextTokens`, and {}.", set(stated)),
            None if model.is_ollama() => {
                format!("Start Ollama with OLLAMA_CONTEXT_LENGTH={SUGGESTED_WINDOW}, and {larger}.")
            }
            None => format!("Start the server with a larger context, such as {SUGGESTED_WINDOW}, and {larger}."),
        };
        return check.warning(format!("{reference} has {used} tokens, so the prompt is cut and it soon forgets"), fix);
    }
    match stated {
        Some(stated) => check.ok(format!("{reference} uses {used} of its {stated} tokens")),
        None => check.ok(format!("{reference} uses {used} tokens; its server does not say what it has")),
    }
}

fn unknown_model_fix(model: &Model) -> String {
    if !model.is_ollama() {
        return "Check the model's name, or choose another with `pinchbot onboard --only model`.".into();
    }
    let (_, name) = model.reference().split_once('/').unwrap_or_default();
    format!("Run `ollama pull {name}`, or choose another with `pinchbot onboard`.")
}
