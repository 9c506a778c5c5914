//! Asks Discord who the bot is and which messages it may read. It opens no session, so it uses no identify.

use pinchbot_common::{Bot, Checkup, CheckupError, clock_lead};
use reqwest::Method;

use super::{Failure, Rest};
use crate::{
    limiter::{Bucket, Priority},
    setup::{CONTENT_ADVICE, invite_link, lacks_content_intent},
    wire::User,
};

impl Rest {
    pub async fn check_up(&self) -> Result<Checkup, Failure> {
        let response = self.call(Bucket("user", 0), Priority::High, self.request(Method::GET, "users/@me")).await?;
        let clock_lead = clock_lead(response.headers());
        let user = response.json::<User>().await?;
        let application = self.application().await?;
        let visibility_advice = lacks_content_intent(&application).then(|| CONTENT_ADVICE.to_owned());
        let bot = Bot { handle: user.username, start_link: None, link: invite_link(application.id), visibility_advice };
        Ok(Checkup { bot, delivery: None, clock_lead })
    }
}

impl From<Failure> for CheckupError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Token => Self::TokenRefused,
            Failure::Unreachable(why) | Failure::Unanswered(why) => Self::Unreachable(why),
            _ => Self::Unreachable(failure.to_string()),
        }
    }
}
