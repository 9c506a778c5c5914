//! The terminal prompts that onboarding uses.

use anyhow::Result;
use console::{Style, style};
use dialoguer::{Input, Password, Select, theme::ColorfulTheme};
use pinchbot_base::secrets;
use secrecy::SecretString;

use crate::cli::style::{bold, hanging_indent};

/// A list hides the cursor, and Ctrl-C would leave it hidden.
const SHOW_CURSOR: &str = "\x1b[?25h";

/// Answers get an arrow in place of the usual tick, because a tick means that something was checked.
fn theme() -> ColorfulTheme {
    ColorfulTheme {
        success_prefix: style("›".to_owned()).for_stderr().dim(),
        values_style: Style::new().for_stderr().cyan(),
        prompt_style: Style::new(),
        ..ColorfulTheme::default()
    }
}

pub fn heading(title: &str) {
    println!("\n{}", bold(title));
}

pub fn hint(text: &str) {
    println!("{}", hanging_indent("  ", text));
}

pub fn choice(question: &str, items: &[String], default: usize) -> Result<usize> {
    let theme = ColorfulTheme { prompt_suffix: style(SHOW_CURSOR.to_owned()), ..theme() };
    Ok(Select::with_theme(&theme).with_prompt(question).items(items).default(default).interact()?)
}

pub fn confirm(question: &str) -> Result<bool> {
    let answers = ["Yes".to_owned(), "Not now".to_owned()];
    Ok(choice(question, &answers, 0)? == 0)
}

/// Asks for a line of text. The answer can be blank only if there is no default.
pub fn line(question: &str, default: Option<&str>) -> Result<String> {
    let theme = theme();
    let input = Input::<String>::with_theme(&theme).with_prompt(question);
    let typed = match default {
        Some(default) => input.default(default.to_owned()).interact_text()?,
        None => input.allow_empty(true).interact_text()?,
    };
    let typed = typed.trim();
    let answer = if typed.is_empty() { default.unwrap_or_default() } else { typed };
    Ok(answer.to_owned())
}

/// Asks for a secret without showing it. Returns `None` for a bare Enter, whose effect `enter` describes.
pub fn secret(what: &str, enter: &str) -> Result<Option<SecretString>> {
    let theme = theme();
    let question = format!("Paste the {what} (hidden; Enter {enter})");
    let typed =
        Password::with_theme(&theme).with_prompt(question).allow_empty_password(true).report(false).interact()?;
    Ok(as_secret(&typed))
}

/// Strips the spaces and quotes that get pasted along with a secret.
pub fn as_secret(pasted: &str) -> Option<SecretString> {
    let bare = pasted.trim().trim_matches(['"', '\'']);
    (!bare.is_empty()).then(|| bare.into()).inspect(secrets::register)
}
