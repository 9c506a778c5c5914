//! What pictures and files cost in memory. Each size has a new bot, since freed memory would hide the next one's cost.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use pinchbot_fakes::model::Step;

use crate::{
    harness::{Bot, Platform, Seat, cue, eventually, media::Sort},
    measure, scene,
};

/// The width to which Telegram shrinks a photo.
pub const USUAL: u32 = 1280;
/// That of an original, which the bot must scale down. An unoptimised decoder is too slow for all of it.
pub const LARGE: u32 = if cfg!(debug_assertions) { 1600 } else { 2560 };

async fn warm_bot() -> (Bot, Seat) {
    let bot = scene::bot().start().await;
    let seat = bot.owner(Platform::Telegram);
    bot.turn(seat, "warm up").await;
    (bot, seat)
}

pub async fn album(photos: usize, width: u32) -> String {
    let (bot, seat) = warm_bot().await;
    let photo = photo(width);
    let question = cue();
    let answer = cue();
    bot.model.script(&question, [&*answer]);
    let result = measure::extra_memory(bot.pid(), async {
        bot.send_album(seat, &question, &vec![photo.clone(); photos]);
        bot.wait_for_text(seat, &answer).await;
    });
    let result = result.await;
    assert_eq!(bot.model.wait_for(&question).await.pictures.len(), photos, "some photos were not shown");
    format!("{result}; {width} pixels across, {} KB each", photo.len() / 1000)
}

/// A text file is read for the model, kept, and sent back.
pub async fn in_and_out(bytes: usize) -> String {
    let (bot, seat) = warm_bot().await;
    let content = scene::prose(bytes);
    let question = cue();
    let result = measure::extra_memory(bot.pid(), async {
        let id = bot.send_file(seat, &question, Sort::Document, "log.txt", content.clone());
        bot.model.script(&question, [Step::text(format!("MEDIA:received/{id}-log.txt"))]);
        // A notice that the model saw only a part comes before the file.
        eventually("the file", async || bot.shown(seat).iter().any(|it| it.file.is_some())).await;
    });
    let result = result.await;
    assert!(bot.uploads(seat) == [content.into_bytes()], "the file came back changed");
    result
}

/// Gradients with grain, which compress about as a photograph does.
pub fn photo(width: u32) -> Vec<u8> {
    let mut grain = fastrand::Rng::with_seed(5);
    let mut jpeg = Cursor::new(Vec::new());
    let picture = RgbImage::from_fn(width, width * 3 / 4, |x, y| {
        let grain = grain.u32(..28);
        Rgb([x / 7, y / 5, (x + y) / 11].map(|shade| (shade % 200 + grain) as u8))
    });
    picture.write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    jpeg.into_inner()
}
