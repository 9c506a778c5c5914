//! The questions about the model.

use anyhow::Result;
use pinchbot_base::home::Home;
use pinchbot_engine::config::Config;
use pinchbot_model::{Failure, FailureClass, PRESETS, Preset};

use super::{
    ask,
    draft::Draft,
    provider::{Provider, check, chosen_model},
};
use crate::cli::{progress::with_progress, style::Status};

/// The provider's name in the config, for a server that has no preset.
const CUSTOM: &str = "custom";
const LLAMA_CPP_ADDRESS: &str = "http://127.0.0.1:8080/v1";

pub async fn ask(home: &Home) -> Result<()> {
    ask::heading("Model");
    let mut draft = Draft::open(home)?;
    let current = chosen_model(&draft.config)?;
    let title = |it: &Preset| format!("{}{}", it.title, if it.local { " (on your own machine)" } else { "" });
    let mut menu: Vec<_> = PRESETS.iter().map(|preset| (title(preset), Some(preset.id))).collect();
    menu.push(("Another server: llama.cpp, vLLM, any with OpenAI's API".into(), Some(CUSTOM)));
    let skip_index = match &current {
        Some(reference) => {
            if let Err(error) = check_current(reference, &draft.config).await {
                Status::Failed.print(&format!("{error:#}"));
            }
            menu.insert(0, (format!("Keep {reference}"), None));
            0
        }
        None => {
            menu.push(("Skip, and use a built-in preview that is no real model".into(), None));
            menu.len() - 1
        }
    };
    let (titles, ids): (Vec<_>, Vec<_>) = menu.into_iter().unzip();
    let mut default = 0;
    while let Some(id) = ids[ask::choice("Which provider?", &titles, default)?] {
        let mut provider = Provider::new(id, &draft.config);
        match set_up(&mut provider, &draft.config).await {
            Ok(Some((name, window))) => {
                provider.record(&name, window, &mut draft)?;
                return draft.save();
            }
            Ok(None) => {}
            Err(error) => Status::Failed.print(&format!("{error:#}. Nothing was saved.")),
        }
        default = skip_index;
    }
    Ok(())
}

async fn check_current(reference: &str, config: &Config) -> Result<()> {
    config.require_secrets(&["models"])?;
    if let Some((provider, name)) = reference.split_once('/') {
        check(&Provider::new(provider, config).model(name, config)?).await?;
    }
    Ok(())
}

/// Asks until a model works. Returns its name and window, or `None` to go back to the list of providers.
async fn set_up(provider: &mut Provider, config: &Config) -> Result<Option<(String, Option<usize>)>> {
    let mut name = None;
    if let Some(preset) = provider.hosted() {
        let current = chosen_model(config)?.unwrap_or_default();
        let has_key = provider.has_key(config);
        let usual = current.strip_prefix(&format!("{}/", provider.id)).unwrap_or(preset.default_model);
        name = Some(ask::line("Which model?", Some(usual))?);
        ask::hint(&format!("Get a key at {}", preset.key_source));
        provider.new_key = ask::secret("key", if has_key { "keeps yours" } else { "goes back" })?;
        if provider.new_key.is_none() && !has_key {
            return Ok(None);
        }
    } else {
        let of_ollama = config.env.get("OLLAMA_HOST").filter(|_| provider.is_ollama());
        let of_preset = provider.preset.map_or(LLAMA_CPP_ADDRESS, |preset| preset.base_url);
        let usual = provider.block.base_url.clone().or(of_ollama).unwrap_or(of_preset.into());
        provider.set_address(&ask::line("Its address?", Some(&usual))?);
    }
    loop {
        let failure = match &name {
            Some(name) => match check(&provider.model(name, config)?).await {
                Ok(window) => return Ok(Some((name.clone(), window))),
                Err(failure) => failure,
            },
            None => match pick(provider, config).await? {
                Ok(None) => return Ok(None),
                Ok(picked) => {
                    name = picked;
                    continue;
                }
                Err(failure) => failure,
            },
        };
        match failure.class {
            FailureClass::BadKey => {
                if provider.new_key.is_some() || provider.has_key(config) {
                    Status::Failed.print(&format!("{failure}. Nothing was saved."));
                } else {
                    ask::hint("The server wants a key.");
                }
                let Some(key) = ask::secret("key", "goes back")? else { return Ok(None) };
                provider.new_key = Some(key);
            }
            // An error in unknown words usually means the same.
            FailureClass::NoSuchModel | FailureClass::Other if provider.hosted().is_some() => {
                Status::Failed.print(&failure.to_string());
                let Some(other) = ask_for_name()? else { return Ok(None) };
                name = Some(other);
            }
            _ => return Err(failure.into()),
        }
    }
}

/// Asks the user to pick one of the models that the server has.
async fn pick(provider: &Provider, config: &Config) -> Result<Result<Option<String>, Failure>> {
    let mut listed = match with_progress("Asking the server", provider.server(config)?.list_models()).await {
        // Not every server has a list.
        Err(failure) if failure.class == FailureClass::Other && !provider.is_ollama() => Vec::new(),
        Err(failure) => return Ok(Err(Failure { model: "The server".into(), ..failure })),
        Ok(listed) => listed,
    };
    // Embedding models cannot chat.
    listed.retain(|model| !model.id.contains("embed"));
    if !listed.is_empty() {
        let mut names: Vec<_> = listed.into_iter().map(|model| model.id).collect();
        let chosen = ask::choice("Which model?", &names, 0)?;
        return Ok(Ok(Some(names.swap_remove(chosen))));
    }
    let Some(ollama) = provider.preset.filter(|preset| preset.is_ollama()) else { return Ok(Ok(ask_for_name()?)) };
    Status::Failed.print(&format!("Ollama has no chat model yet. Run: ollama pull {}", ollama.default_model));
    Ok(Ok(None))
}

fn ask_for_name() -> Result<Option<String>> {
    Ok(Some(ask::line("The model's name? (Enter goes back)", None)?).filter(|name| !name.is_empty()))
}
