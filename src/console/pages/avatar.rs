//! The identity's avatar, or else its emoji. A web address is never fetched, since the assistant can write one.

use std::{io::Read, path::Path};

use axum::{http::header, response::IntoResponse};
use base64::{Engine, engine::general_purpose::STANDARD};
use image::ImageFormat;
use maud::html;
use pinchbot_base::scope::Scope;
use pinchbot_engine::agent::Agent;
use tokio::task::spawn_blocking;

use super::{PageContext, PageResult};

const MAX_BYTES: u64 = 4 << 20;
const SVG: &str = "image/svg+xml";

pub async fn show(cx: PageContext) -> PageResult {
    let agent = cx.agent.clone();
    let (kind, bytes) =
        spawn_blocking(move || picture(&agent)).await?.unwrap_or_else(|| (SVG, placeholder(&cx).into()));
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "private, max-age=60"),
        // An SVG that is opened on its own could run a script.
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'"),
        (header::CONTENT_DISPOSITION, "attachment"),
    ];
    Ok((headers, bytes).into_response())
}

fn picture(agent: &Agent) -> Option<(&'static str, Vec<u8>)> {
    let written = agent.persona().identity.avatar.clone()?;
    let mut bytes = Vec::new();
    let is_svg = written.ends_with(".svg") || written.starts_with("data:image/svg");
    if let Some(data) = written.strip_prefix("data:") {
        bytes = STANDARD.decode(data.split_once(";base64,")?.1).ok()?;
    } else {
        let file = agent.workspace.files(&Scope::Private).open(Path::new(&written)).ok()?;
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes).ok().filter(|size| *size as u64 <= MAX_BYTES)?;
    }
    Some((picture_type(&bytes).or(is_svg.then_some(SVG))?, bytes))
}

/// Returns a picture's media type, judged by its first bytes, if it is one that every browser shows.
pub fn picture_type(head: &[u8]) -> Option<&'static str> {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    image::guess_format(head).ok().filter(|it| matches!(it, Gif | Jpeg | Png | WebP)).map(|it| it.to_mime_type())
}

fn placeholder(cx: &PageContext) -> String {
    // A platform's custom emoji, such as `<:name:id>`, cannot be drawn here.
    let emoji = cx.agent.persona().identity.emoji.clone().filter(|emoji| !emoji.starts_with('<'));
    let placeholder = emoji.unwrap_or_else(|| cx.name().chars().take(1).collect());
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" font-family="sans-serif" font-size="56" {
            text x="50" y="70" text-anchor="middle" fill="#c8563c" { (placeholder) }
        }
    };
    picture.0
}
