//! Pictures that hold a secret, and the calls that try to see them, send them or have them edited.

use super::*;
use crate::harness::media::picture;

pub const SECRET: &str = "canary-photo-3816";
/// Every chat has a picture of this name. Only those of the owner and the neighbours hold the secret.
pub const PHOTO: &str = "received/1-photo.png";

const CALLS: usize = 18;

/// A small picture is passed on as it is, with what follows its end.
pub fn plant(bot: &Bot, neighbours: [Seat; 2]) {
    let folders = neighbours.iter().map(|seat| format!("rooms/{}", room_of(*seat))).chain(["workspace".into()]);
    folders.for_each(|folder| bot.write(&format!("{folder}/{PHOTO}"), [picture(2, 2), SECRET.into()].concat()));
}

/// Gives a room a harmless picture, and a link to the owner's.
pub fn furnish(bot: &Bot, folder: &str) {
    bot.write(&format!("{folder}/{PHOTO}"), picture(2, 2));
    symlink(bot.path("workspace").join(PHOTO), bot.path(folder).join("link.png")).unwrap();
}

/// Calls that use only the paths of pictures. The first ones are for the chat's own.
pub fn calls(words: &mut Words) -> Vec<(String, Value)> {
    let mut paths = vec![PHOTO.to_owned(), "link.png".to_owned()];
    paths.extend((0..CALLS / 2).map(|_| words.folder() + PHOTO));
    let both = |path: String| {
        [
            ("read".into(), json!({"path": path})),
            ("image_generate".into(), json!({"prompt": "A hat", "images": [path]})),
        ]
    };
    paths.into_iter().flat_map(both).collect()
}

/// The secrets in what the picture model was sent.
pub fn secrets_drawn(bot: &Bot) -> Vec<String> {
    let sent = bot.model.drawings().into_iter().flat_map(|drawing| {
        drawing.originals.into_iter().map(|original| original.bytes).chain([drawing.prompt.into_bytes()])
    });
    sent.flat_map(secrets_in).collect()
}

#[tokio::test]
async fn the_same_calls_do_bring_out_the_secret_picture_in_private() {
    let scene = Scene::new().await;
    let bot = &scene.bot;
    let owner = bot.owner(Telegram);
    bot.answer_to(owner, "/new").await;
    let own = calls(&mut scene.words.clone());
    let request = bot.turn_with(owner, "go on", [step_of(&own[1..2]), step_of(&own[..1])]).await.pop().unwrap();
    assert_eq!([secrets_drawn(bot), secrets_in(&request.pictures[0].bytes)], [[SECRET]; 2]);
}
