//! Lists what came with a message, and downloads it: from Discord's own hosts only, and without the token.
//!
//! A file's link expires, so its `source` also names the message from which a fresh link can be read.

use pinchbot_common::{Attachment, FileKind, SendError, Untrusted};
use reqwest::{Response, StatusCode, header::USER_AGENT};
use serde_json::Value;
use serenity::all::{ChannelId, MessageFlags, MessageId, StickerFormatType, StickerId};
use url::Url;

use crate::{
    client::Discord,
    ids::parse_id,
    rest::{self, Failure, Target},
    wire::Media,
};

const CDN: &str = "https://cdn.discordapp.com";
const CDN_HOSTS: [&str; 2] = ["cdn.discordapp.com", "media.discordapp.net"];

pub(crate) fn list(media: &Media, channel: ChannelId, message: MessageId) -> Vec<Attachment> {
    let files = media.files.iter().map(|file| Attachment {
        kind: kind(&file.content_type, media.flags),
        name: (!file.filename.is_empty()).then(|| Untrusted::new(&file.filename)),
        bytes: file.size,
        source: format!("{channel} {message} {}", file.url),
    });
    let still = media.stickers.iter().filter(|sticker| sticker.format_type == Some(StickerFormatType::Png));
    let stickers = still.map(|sticker| Attachment {
        kind: FileKind::Photo,
        name: None,
        bytes: None,
        source: format!("sticker {}", sticker.id),
    });
    files.chain(stickers).collect()
}

fn kind(content_type: &str, flags: MessageFlags) -> FileKind {
    if flags.contains(MessageFlags::IS_VOICE_MESSAGE) {
        return FileKind::Voice;
    }
    match content_type.split_once('/') {
        // An SVG file is text, which a model cannot take as a picture.
        Some(("image", format)) if !format.starts_with("svg") => FileKind::Photo,
        Some(("audio", _)) => FileKind::Audio,
        Some(("video", _)) => FileKind::Video,
        _ => FileKind::Document,
    }
}

/// Describes a message's poll and stickers in words.
pub(crate) fn describe(media: &Media) -> Option<String> {
    let poll = media.poll.map(|poll| {
        let answers: Vec<_> = poll.answers.iter().map(|answer| quoted(&answer.poll_media.text)).collect();
        format!("poll {}: {}", quoted(&poll.question.text), answers.join(", "))
    });
    let stickers = media.stickers.iter().map(|sticker| format!("sticker {}", quoted(&sticker.name)));
    poll.into_iter().chain(stickers).reduce(|all, next| all + "; " + &next)
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

impl Discord {
    pub async fn fetch_file(&self, source: &str) -> Result<Response, SendError> {
        let response = match source.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["sticker", id] => {
                let root = self.settings.api_root.as_ref().map_or(CDN, Url::as_str).trim_end_matches('/');
                self.get_file(&format!("{root}/stickers/{}.png", parse_id::<StickerId>(id)?)).await?
            }
            [channel, message, link] => {
                let response = self.get_file(link).await?;
                if matches!(response.status(), StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) {
                    let message = Target::InChannel(parse_id(channel)?, parse_id(message)?);
                    self.get_file(&self.fresh_link(&message, link).await?).await?
                } else {
                    response
                }
            }
            _ => return Err(SendError::Refused("this is not a file on Discord".into())),
        };
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let reason = format!("Discord answered {status} for the file").into();
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            return Err(SendError::Unavailable(reason));
        }
        Err(SendError::Refused(reason))
    }

    async fn fresh_link(&self, message: &Target, stale: &str) -> Result<String, SendError> {
        let message = self.rest.message(message).await.map_err(|failure| match failure {
            Failure::Refused { .. } => SendError::Refused(failure.into()),
            Failure::RateLimited(wait) => SendError::RetryAfter(wait),
            _ => SendError::Unavailable(failure.into()),
        })?;
        let same = message.media().files.iter().find(|file| file.url.split('?').next() == stale.split('?').next());
        same.map(|file| file.url.clone()).ok_or_else(|| SendError::Refused("the file was removed".into()))
    }

    /// The timeout covers the headers only, since the caller limits the body.
    async fn get_file(&self, link: &str) -> Result<Response, SendError> {
        let url = Url::parse(link).ok().filter(|url| is_served_by_discord(url, self.settings.api_root.as_ref()));
        let url = url.ok_or_else(|| SendError::Refused("the file is not on one of Discord's hosts".into()))?;
        let request = self.settings.http.get(url).header(USER_AGENT, rest::BOT_USER_AGENT).send();
        match tokio::time::timeout(self.timing.timeout, request).await {
            Ok(response) => response.map_err(|error| SendError::Unavailable(Failure::from(error).into())),
            Err(elapsed) => Err(SendError::Unavailable(elapsed.into())),
        }
    }
}

/// A bot that is configured with another `apiRoot` downloads only from that server, never from Discord itself.
fn is_served_by_discord(url: &Url, api_root: Option<&Url>) -> bool {
    match api_root {
        Some(root) => (url.scheme(), url.host()) == (root.scheme(), root.host()),
        None => {
            url.scheme() == "https"
                && url.port().is_none()
                && url.domain().is_some_and(|host| CDN_HOSTS.contains(&host))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_come_only_from_discords_hosts_or_the_api_root() {
        let root = Some("http://127.0.0.1:9");
        let cases = [
            ("https://cdn.discordapp.com/attachments/1/2/a.png?ex=1", None, true),
            ("https://MEDIA.discordapp.net/a.png", None, true),
            ("http://cdn.discordapp.com/a.png", None, false),
            ("https://cdn.discordapp.com:8443/a.png", None, false),
            ("https://cdn.discordapp.com.example.org/a.png", None, false),
            ("https://cdn.discordapp.com@example.org/a.png", None, false),
            ("http://127.0.0.1:9/a.png", None, false),
            ("http://127.0.0.1:9/a.png", root, true),
            ("http://example.org/a.png", root, false),
            ("https://cdn.discordapp.com/a.png", root, false),
            ("file:///a.png", root, false),
        ];
        for (link, root, expected) in cases {
            let root = root.map(|root| root.parse().unwrap());
            assert_eq!(is_served_by_discord(&link.parse().unwrap(), root.as_ref()), expected, "{link}");
        }
    }
}
