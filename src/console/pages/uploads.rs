//! The files of the chat. The script sends each file first, and then the message that names them.

use anyhow::{Context, Result, anyhow, ensure};
use axum::{
    body::Body as Stream,
    extract::Query,
    http::header,
    response::{IntoResponse, Response},
};
use futures::TryStreamExt;
use maud::{Markup, html};
use pinchbot_common::{Body, FileKind, MessageId};
use pinchbot_host::decode::{Kind, kind_of_file, safe_name};
use pinchbot_store::{LineContent, Upload};
use serde::Deserialize;
use tempfile::NamedTempFile;
use tokio::{
    fs::File,
    io::{self, AsyncBufReadExt, AsyncReadExt, BufReader},
    task::spawn_blocking,
};
use tokio_util::io::{ReaderStream, StreamReader};
use url::form_urlencoded::byte_serialize;

use super::{PageContext, PageResult, avatar};
use crate::console::{
    chart::exact,
    layout::{Page, alert, icon},
    platform::{file_folder, make_space, upload_path},
};

const MAX_FILES: usize = 10;
const PAPER_CLIP: &str = "M20 11l-8 8a5 5 0 0 1-7-7l8-8a3.5 3.5 0 0 1 5 5l-8 8a2 2 0 0 1-3-3l7-7";

fn max_bytes(cx: &PageContext) -> u64 {
    cx.app.config.settings.limits.download_bytes
}

fn limits(cx: &PageContext) -> String {
    cx.language.upload_limits(MAX_FILES, &exact(max_bytes(cx) >> 10))
}

/// The part of the message's form that chooses files. The script shows it, and fills its list.
pub fn picker(cx: &PageContext) -> Markup {
    html! {
        #chosen .actions {}
        label #attach title=(cx.language.attach_button()) hidden {
            (icon(PAPER_CLIP))
            input type="file" multiple aria-label=(cx.language.attach_button()) data-address=(cx.url("file", &[]))
                data-max-files=(MAX_FILES) data-max-bytes=(max_bytes(cx));
        }
        template #over-limit { (alert(&limits(cx))) }
    }
}

/// A picture, or else a link to download the file.
pub fn preview(url: &str, name: &str, kind: FileKind) -> Markup {
    html! {
        @if kind == FileKind::Photo { a href=(url) target="_blank" { img src=(url) alt=(name); } }
        @else { a.card.chip href=(url) { (Page::Workspace.icon()) (name) } }
    }
}

/// Keeps the request's body as a file, and answers with its id.
pub async fn take(cx: PageContext, body: Stream) -> PageResult {
    let folder = file_folder(&cx.agent);
    let max_in_all = cx.app.config.settings.limits.received_bytes;
    let unfinished =
        spawn_blocking(move || make_space(&folder, max_in_all).and_then(|()| NamedTempFile::new_in(folder)));
    let (file, path) = unfinished.await??.into_parts();
    let mut file = File::from_std(file);
    let mut sent = StreamReader::new(body.into_data_stream().map_err(io::Error::other)).take(max_bytes(&cx) + 1);
    if io::copy(&mut sent, &mut file).await? > max_bytes(&cx) {
        return Err(anyhow!(limits(&cx)).into());
    }
    file.sync_all().await?;
    let id = fastrand::u64(..);
    let kept = upload_path(&cx.agent, id);
    spawn_blocking(move || path.persist(kept)).await??;
    Ok(id.to_string().into_response())
}

/// Reads a line for each file: its id, a space, and its name.
pub async fn listed(cx: &PageContext, list: &str) -> Result<Vec<Upload>> {
    ensure!(list.lines().count() <= MAX_FILES, limits(cx));
    let mut uploads = Vec::new();
    for line in list.lines() {
        let (id, name) = line.split_once(' ').unwrap_or((line, ""));
        let id = id.parse()?;
        let path = upload_path(&cx.agent, id);
        let found = spawn_blocking(move || kind_of_file(&path)).await?;
        let kind = match found.ok().with_context(|| cx.language.no_longer_kept())? {
            Kind::Picture => FileKind::Photo,
            Kind::OggOpus | Kind::Audio => FileKind::Audio,
            Kind::Video => FileKind::Video,
            Kind::Document | Kind::Other => FileKind::Document,
        };
        uploads.push(Upload { id, name: safe_name(name), kind });
    }
    Ok(uploads)
}

/// Names a file that the assistant has sent, or one of those that the owner has attached.
#[derive(Deserialize)]
pub struct FileRef {
    message: MessageId,
    upload: Option<u64>,
}

pub async fn serve(cx: PageContext, Query(target): Query<FileRef>) -> PageResult {
    let gone = || cx.language.no_longer_kept();
    let (line, _) = cx.app.store.read().line(&cx.session(), &target.message).await?.with_context(gone)?;
    let (path, name) = match line.said {
        LineContent::Sent(Body::File { name, .. }) => (file_folder(&cx.agent).join(line.message.as_str()), name),
        _ => {
            let upload = line.uploads.into_iter().find(|it| Some(it.id) == target.upload).with_context(gone)?;
            (upload_path(&cx.agent, upload.id), upload.name)
        }
    };
    Ok(as_response(File::open(path).await.ok().with_context(gone)?, &name).await?)
}

/// All but pictures are downloads, so that no file can run as one of the console's pages.
pub async fn as_response(file: File, name: &str) -> Result<Response> {
    let mut file = BufReader::new(file);
    let kind = avatar::picture_type(file.fill_buf().await?);
    let name = byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20");
    let disposition = format!("{}; filename*=UTF-8''{name}", if kind.is_some() { "inline" } else { "attachment" });
    let headers = [
        (header::CONTENT_TYPE, kind.unwrap_or("application/octet-stream")),
        (header::CONTENT_DISPOSITION, &disposition),
    ];
    Ok((headers, Stream::from_stream(ReaderStream::new(file))).into_response())
}
