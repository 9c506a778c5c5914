//! Makes pictures ready for the model to see as a tool's result.

use anyhow::{Result, ensure};
use pinchbot_model::Picture;

use super::ToolContext;
use crate::media::PictureFile;

/// Tools may show as many pictures in a step as a turn takes from messages.
const MAX_PICTURES_IN_A_STEP: usize = 20;
const MAX_PIECES: usize = 8;

/// Returns words such as "shown below", and the picture, which is in several pieces if it is tall.
pub(super) async fn show(context: &ToolContext<'_>, file: PictureFile) -> Result<(String, Vec<Picture>)> {
    let mut count = context.pictures_read.lock().await;
    let left = MAX_PICTURES_IN_A_STEP.saturating_sub(*count);
    ensure!(left > 0, "a step shows {MAX_PICTURES_IN_A_STEP} pictures; read this one in the next");
    let decoded = file.decode(left.min(MAX_PIECES)).await;
    // A damaged one counts too, since it may have kept the decoder as busy.
    *count += decoded.as_ref().map_or(1, |it| it.pictures.len());
    let decoded = decoded?;

    let mut pictures = Vec::new();
    for scaled in decoded.pictures {
        pictures.push(context.storage().store_picture(scaled).await?);
    }
    let pieces = if pictures.len() > 1 { format!(" in {} pieces from the top", pictures.len()) } else { String::new() };
    let cut = if decoded.left_out.is_empty() { "" } else { ", without its lower part" };
    Ok((format!("shown below{pieces}{cut}"), pictures))
}
