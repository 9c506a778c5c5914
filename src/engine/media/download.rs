//! Brings a file from a platform into the spool, within a size and a time.

use std::time::Duration;

use anyhow::{Error, Result};
use pinchbot_base::home::Home;
use pinchbot_common::{Attachment, Backoff, Download, Platform, SendError};
use tempfile::NamedTempFile;
use tokio::{
    fs::File,
    io::{self, AsyncReadExt, AsyncWriteExt},
    time::{sleep, timeout},
};
use tracing::warn;

use super::spool_file;
use crate::notice::Unread;

const DEADLINE: Duration = Duration::from_secs(180);
const TRIES: usize = 3;

pub async fn download(
    home: &Home,
    platform: &dyn Platform,
    attachment: &Attachment,
    max: u64,
) -> Result<NamedTempFile, Unread> {
    if attachment.bytes.is_some_and(|bytes| bytes > max) {
        return Err(Unread::TooLarge(max));
    }
    let tries = async {
        let mut backoff = Backoff::new(Duration::from_millis(300), Duration::from_secs(5));
        for _ in 0..TRIES {
            match fetch(home, platform, attachment, max).await.map_err(Error::downcast) {
                Ok(file) => return file.ok_or(Unread::TooLarge(max)),
                Err(Ok(SendError::Refused(why))) => return Err(Unread::Refused(why.to_string())),
                Err(Ok(SendError::RetryAfter(wait))) => sleep(wait).await,
                Err(Ok(error)) => warn!("cannot download a file: {error}"),
                Err(Err(error)) => warn!("cannot download a file: {error:#}"),
            }
            sleep(backoff.fail()).await;
        }
        Err(Unread::NotDownloaded)
    };
    timeout(DEADLINE, tries).await.unwrap_or(Err(Unread::NotDownloaded))
}

/// `None` as soon as it proves larger than `max`, whatever its sender claimed.
async fn fetch(
    home: &Home,
    platform: &dyn Platform,
    attachment: &Attachment,
    max: u64,
) -> Result<Option<NamedTempFile>> {
    let source = platform.download(attachment).await?;
    let spooled = spool_file(home)?;
    let mut file = File::from_std(spooled.reopen()?);
    let mut bytes = 0;
    match source {
        Download::Local(path) => {
            bytes = io::copy(&mut File::open(path).await?.take(max.saturating_add(1)), &mut file).await?
        }
        Download::Response(response) if response.content_length().is_some_and(|bytes| bytes > max) => return Ok(None),
        Download::Response(mut response) => {
            while bytes <= max
                && let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)?
            {
                bytes += chunk.len() as u64;
                file.write_all(&chunk).await?;
            }
        }
    }
    file.flush().await?;
    Ok((bytes <= max).then_some(spooled))
}
