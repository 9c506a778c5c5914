//! The code that makes its first sender a bot's owner, and how it is shown.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use pinchbot_base::random::random_code;
use pinchbot_common::{Bot, Connector};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

use crate::config::Config;

const LENGTH: usize = 12;
const MAX_LENGTH: usize = 64;

/// `pinchbot onboard` saves a code there, so that it holds for a bot that another process runs.
pub fn variable(connector: &Connector) -> String {
    format!("{}_CLAIM_CODE", connector.name.to_uppercase())
}

/// The code that was saved, or else a new one.
pub fn code(config: &Config, connector: &Connector) -> Result<String> {
    let name = variable(connector);
    let Some(code) = config.env.get(&name) else { return random_code::<LENGTH>() };
    let is_fit = (LENGTH..=MAX_LENGTH).contains(&code.len()) && code.chars().all(|c| c.is_ascii_alphanumeric());
    ensure!(is_fit, "{name} must be {LENGTH} to {MAX_LENGTH} letters and digits; leave it out to get a random one");
    Ok(code)
}

/// For standard output. At a terminal, a link that claims comes with its QR code.
pub fn invitation(title: &str, bot: &Bot, code: &str) -> String {
    let claiming = bot.start_link.as_ref().map(|start| format!("{start}{code}"));
    let (link, then) = claiming.as_ref().map_or((&bot.link, "and"), |link| (link, "or"));
    let picture = claiming.as_deref().filter(|_| io::stdout().is_terminal()).and_then(draw).unwrap_or_default();
    format!(
        "The {title} bot @{} has no owner yet. To claim it, open\n\n    {link}\n\n\
         {then} send it this direct message:\n\n    /start {code}\n{picture}",
        bot.handle
    )
}

/// The light squares are the ones drawn, which is right on a dark terminal even with no colour.
fn draw(link: &str) -> Option<String> {
    let code = QrCode::with_error_correction_level(link, EcLevel::L).ok()?;
    let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    let middle = picture.lines().count() / 2;
    let paint = |(index, row)| {
        // The caption stands beside the code, since on a small screen the text above has scrolled away.
        let caption = if index == middle { "  ← Scan this to become the owner" } else { "" };
        format!("\n    {}{caption}", console::style(row).color256(231).on_color256(16))
    };
    Some(picture.lines().enumerate().map(paint).collect())
}
