//! The kinds of question.

use anyhow::Result;
use console::{Style, style};
use dialoguer::{Input, Password, Select, theme::ColorfulTheme};
use pinchbot_base::secrets;
use secrecy::SecretString;

use crate::cli::style::{bold, hanging};

/// A list hides the cursor, and Ctrl-C would leave it hidden.
const SHOW_CURSOR: &str = "\x1b[?25h";

/// An answer is marked as given, since only a check earns a tick.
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
    println!("{}", hanging("  ", text));
}

pub fn choice(question: &str, items: &[String], default: usize) -> Result<usize> {
    let theme = ColorfulTheme { prompt_suffix: style(SHOW_CURSOR.to_owned()), ..theme() };
    Ok(Select::with_theme(&theme).with_prompt(question).items(items).default(default).interact()?)
}

pub fn confirm(question: &str) -> Result<bool> {
    let answers = ["Yes".to_owned(), "Not now".to_owned()];
    Ok(choice(question, &answers, 0)? == 0)
}

/// Blank only where there is no default.
pub fn line(question: &str, default: Option<&str>) -> Result<String> {
    let theme = theme();
    let input = Input::<String>::with_theme(&theme).with_prompt(question);
    let typed = match default {
        Some(default) => input.default(default.to_owned()).interact_text()?,
        None => input.allow_empty(true).interact_text()?,
    };
    Ok(Some(typed.trim()).filter(|typed| !typed.is_empty()).or(default).unwrap_or_default().to_owned())
}

/// `None` for a bare Enter, which does what `enter` says.
pub fn secret(what: &str, enter: &str) -> Result<Option<SecretString>> {
    let theme = theme();
    let question = format!("Paste the {what} (hidden; Enter {enter})");
    let typed =
        Password::with_theme(&theme).with_prompt(question).allow_empty_password(true).report(false).interact()?;
    Ok(as_secret(&typed))
}

/// Without the spaces and quotes that come along from a file or a page.
pub fn as_secret(pasted: &str) -> Option<SecretString> {
    let bare = pasted.trim().trim_matches(['"', '\'']);
    (!bare.is_empty()).then(|| bare.into()).inspect(secrets::register)
}
