//! `web_fetch`. The download goes to a file and is read in the decoders' process, so no page is ever held here whole.

use std::{
    error::Error,
    io::{self, Read},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use pinchbot_base::{address::parse_url, text::clip};
use reqwest::{
    Client, Proxy, Response,
    header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HeaderName, LOCATION},
    redirect::Policy,
};
use serde::Deserialize;
use tempfile::NamedTempFile;
use tokio::{fs::File, io::AsyncWriteExt, sync::Semaphore, task::spawn_blocking, time::timeout};
use url::Url;

use super::{MAX_SHOWN_URL_LENGTH, Network, Part, Relay, WebConfig};
use crate::decode::{self, Content, Decoded, LeftOut, Page};

const AGENT: &str = concat!("Mozilla/5.0 (compatible; pinchbot/", env!("CARGO_PKG_VERSION"), ")");
/// This limits the disk space that downloads take together.
const MAX_CONCURRENT: usize = 16;

/// The arguments of `web_fetch`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    url: String,
    extract_mode: Option<Mode>,
    max_chars: Option<usize>,
    offset: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Markdown,
    Text,
}

impl Arguments {
    pub fn url(&self) -> Result<Url> {
        parse_url(&self.url)
    }

    /// Whether it asks for a later part of a long page.
    pub fn asks_for_later_part(&self) -> bool {
        self.offset.is_some_and(|offset| offset > 0)
    }
}

/// Downloads pages within the configured limits.
pub struct Fetcher {
    network: Arc<Network>,
    max_characters: usize,
    max_bytes: u64,
    max_redirects: u8,
    pub(super) time: Duration,
    running: Semaphore,
}

/// A failed fetch whose message holds no text that the site chose.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TrustedError(String);

struct Download {
    /// The URL after all redirects.
    url: Url,
    content_type: String,
    file: NamedTempFile,
}

impl Download {
    async fn decode(self, is_plain: bool) -> Result<Content> {
        let page = Page { url: self.url, content_type: self.content_type, is_plain };
        let content = match decode::page(self.file.path(), &page).await {
            Ok(Decoded::Content(content)) => content,
            Ok(_) => bail!("it is not a page, a text or a document ({})", page.content_type),
            Err(why) => bail!("the page was not read: {why}"),
        };
        ensure!(!content.text.trim().is_empty(), "the page has no text; it may need a browser to run its scripts");
        Ok(content)
    }
}

impl Fetcher {
    /// Returns `None` if the tool is switched off.
    pub fn new(WebConfig { fetch, .. }: &WebConfig, network: Arc<Network>) -> Option<Self> {
        fetch.is_enabled().then(|| Self {
            network,
            max_characters: fetch.max_chars(),
            max_bytes: fetch.max_response_bytes(),
            max_redirects: fetch.max_redirects(),
            time: fetch.timeout(),
            running: Semaphore::new(MAX_CONCURRENT),
        })
    }

    /// The result fits in `max_bytes`, so that nothing else has to cut it.
    pub async fn run(&self, arguments: &Arguments, max_bytes: usize) -> Result<String> {
        let asked = arguments.url()?;
        let downloading = async { Ok((self.running.acquire().await?, self.download(asked.clone()).await?)) };
        let (_permit, download) = self.in_time(downloading).await?;

        let heading = if download.url == asked {
            String::new()
        } else {
            format!("[redirected to {}]\n", clip(download.url.as_str(), MAX_SHOWN_URL_LENGTH))
        };
        let text = download.decode(arguments.extract_mode == Some(Mode::Text)).await?.text;
        let max_characters = arguments.max_chars.filter(|max| *max > 0).unwrap_or(usize::MAX);
        let max_characters = max_characters.min(self.max_characters);
        Part { offset: arguments.offset.unwrap_or(0), max_characters, max_bytes }.of(&heading, &text)
    }

    /// The page as Markdown, in one piece. It takes none of the slots of [`Self::run`], so the caller limits how many run.
    pub async fn whole_text(&self, url: Url) -> Result<String> {
        let content = self.in_time(self.download(url)).await?.decode(false).await?;
        ensure!(!content.left_out.contains(&LeftOut::RestOfText), "the page has too much text to be read whole");
        Ok(content.text)
    }

    async fn in_time<T>(&self, downloading: impl Future<Output = Result<T>>) -> Result<T> {
        let too_slow = |_| anyhow!("the page did not arrive within {} seconds", self.time.as_secs());
        timeout(self.time, downloading).await.map_err(too_slow)?
    }

    async fn download(&self, mut url: Url) -> Result<Download> {
        let relay = Relay::start(self.network.clone()).await?;
        let client = Client::builder().proxy(Proxy::all(format!("socks5h://{}", relay.address))?);
        let client = client.use_preconfigured_tls(self.network.certificates.for_http()?);
        let client = client.redirect(Policy::none()).user_agent(AGENT).build()?;
        for hop in 0..=self.max_redirects {
            let request = client.get(url.clone()).header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.8");
            let response = request.header(ACCEPT_ENCODING, "gzip").send().await;
            let response = response.map_err(|error| match relay.failure(&url) {
                Some(why) if hop == 0 => TrustedError(why).into(),
                Some(why) => anyhow!(why),
                None => connection_error(error),
            })?;
            let status = response.status();
            let location = header(&response, LOCATION);
            if status.is_redirection() && !location.is_empty() {
                let next = url.join(&location).ok().context("the page redirects to a URL that is not valid")?;
                url = parse_url(next.as_str()).map_err(|why| anyhow!("the page redirects elsewhere, and {why}"))?;
                continue;
            }
            ensure!(status.is_success(), TrustedError(format!("the server answered {status}")));
            let content_type = clip(&header(&response, CONTENT_TYPE), 100).to_lowercase();
            return Ok(Download { url, content_type, file: self.save(response).await? });
        }
        bail!("the page redirects more than {} times", self.max_redirects)
    }

    async fn save(&self, mut response: Response) -> Result<NamedTempFile> {
        let max = self.max_bytes;
        let is_packed = match header(&response, CONTENT_ENCODING).to_lowercase().as_str() {
            "gzip" | "x-gzip" => true,
            "br" | "deflate" | "zstd" | "compress" => bail!("the server compressed the page in a way not asked for"),
            _ => false,
        };
        ensure!(response.content_length().is_none_or(|length| length <= max), too_large(max));
        let saved = NamedTempFile::new()?;
        let mut file = File::from_std(saved.reopen()?);
        let mut length = 0;
        while let Some(chunk) = response.chunk().await.map_err(connection_error)? {
            length += chunk.len() as u64;
            ensure!(length <= max, too_large(max));
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        if is_packed { spawn_blocking(move || unpack(saved, max)).await? } else { Ok(saved) }
    }
}

fn unpack(packed: NamedTempFile, max: u64) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    let length = io::copy(&mut MultiGzDecoder::new(packed).take(max.saturating_add(1)), &mut file);
    ensure!(length.map_err(|why| anyhow!("the page could not be unpacked: {why}"))? <= max, too_large(max));
    Ok(file)
}

fn too_large(max: u64) -> String {
    format!("the page is larger than {max} bytes (tools.web.fetch.maxResponseBytes)")
}

fn header(response: &Response, name: HeaderName) -> String {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into()).unwrap_or_default()
}

/// Describes a connection error by its root cause, which does not quote the URL.
pub(super) fn connection_error(error: reqwest::Error) -> anyhow::Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    anyhow!("the connection failed: {}", clip(&causes.last().unwrap_or(&error).to_string(), 200))
}
