//! Makes and edits pictures, through OpenAI-style `/images` endpoints or Gemini's `generateContent`.
//!
//! A picture is expensive, so no request is repeated, and each one that a provider may have worked on is billed.

mod gemini;
mod openai;

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;

pub(super) use self::{gemini::url as gemini_url, openai::GENERATIONS};
use crate::{
    failure::{Failure, FailureClass, RawFailure},
    message::{Usage, estimate_tokens},
    meter::{Bill, Meter},
    price::Pricing,
    transport::{Service, with_timeout},
};

const REQUEST_TIMEOUT: Duration = Duration::from_mins(10);
/// About what providers count for one picture. It stands in where none reports its tokens.
const TOKENS_IN_A_PICTURE: u64 = 1500;
/// With these statuses a gateway has given up waiting, and the model behind it may still finish.
const GATEWAY_TIMEOUTS: [u16; 2] = [504, 524];

/// The models whose end their provider has announced, each with its last day.
const SHUTDOWNS: [(&str, &str); 10] = [
    ("openai/gpt-image-1", "2026-10-23"),
    ("openai/gpt-image-1-mini", "2026-12-01"),
    ("openai/gpt-image-1.5", "2026-12-01"),
    ("openai/chatgpt-image-latest", "2026-12-01"),
    ("openai/gpt-image-2", "2027-02-10"),
    ("openai/gpt-image-2-2026-04-21", "2027-02-10"),
    ("google/gemini-3-pro-image-preview", "2026-06-25"),
    ("google/gemini-3.1-flash-image-preview", "2026-06-25"),
    ("google/gemini-2.5-flash-image", "2026-10-02"),
    ("google/gemini-3.1-flash-image", "2026-10-29"),
];

/// A model that makes pictures.
pub struct PictureMaker {
    pub(super) service: Service,
    pub(super) api: Api,
    pub(super) pricing: Pricing,
}

#[derive(Clone, Copy)]
pub(super) enum Api {
    OpenAi,
    Gemini,
}

/// What a picture is to be made from.
pub struct PictureRequest {
    pub prompt: String,
    /// The pictures to edit or combine.
    pub originals: Vec<Original>,
    /// With none, the model chooses.
    pub shape: Option<Shape>,
}

/// A JPEG or a PNG.
pub struct Original {
    pub bytes: Vec<u8>,
    pub media_type: String,
}

/// The shapes that both APIs have.
#[derive(Clone, Copy, Deserialize, serde::Serialize)]
pub enum Shape {
    #[serde(rename = "1:1")]
    Square,
    #[serde(rename = "3:2")]
    Wide,
    #[serde(rename = "2:3")]
    Tall,
}

/// Why no picture was made.
#[derive(Debug)]
pub enum NoPicture {
    /// The model would not make this one. These are its words, which may repeat what it was shown.
    Declined(String),
    Failed(Failure),
}

/// What a server's answer holds.
struct Answer<'a> {
    /// In Base64.
    picture: Result<&'a str, Missing>,
    usage: Usage,
}

/// Why an answer has no picture.
enum Missing {
    Declined(String),
    Unusable(&'static str),
}

/// One request. It is billed when it is dropped, so that a request that is cut short counts too.
struct Attempt<'a> {
    maker: &'a PictureMaker,
    meter: &'a Meter,
    /// `None` if the request is known to be free.
    usage: Option<Usage>,
}

impl PictureMaker {
    /// In the form `provider/model`.
    pub fn name(&self) -> &str {
        &self.service.name
    }

    pub fn has_price(&self) -> bool {
        self.pricing.is_known()
    }

    /// The day on which its provider shuts the model down, if that has been announced.
    pub fn shutdown(&self) -> Option<&'static str> {
        let found = SHUTDOWNS.iter().find(|(name, _)| *name == self.name());
        found.map(|(_, day)| *day).filter(|_| !self.service.is_elsewhere)
    }

    /// Returns the file that the server sent, which the caller must check.
    pub async fn make(&self, request: &PictureRequest, meter: &Meter) -> Result<Vec<u8>, NoPicture> {
        let mut attempt = Attempt { maker: self, meter, usage: Some(request.estimated_usage()) };
        let body = match with_timeout(REQUEST_TIMEOUT, self.ask(request, &mut attempt)).await {
            Ok(body) => body,
            Err(error) if openai::is_declined(&error) => {
                return Err(NoPicture::Declined("its safety rules do not allow it".into()));
            }
            Err(error) => return Err(NoPicture::Failed(self.service.failure(error))),
        };
        let answer = match self.api {
            Api::OpenAi => openai::read(&body),
            Api::Gemini => gemini::read(&body),
        };
        if answer.usage != Usage::default() {
            attempt.usage = Some(answer.usage);
        }
        let unusable = |why| NoPicture::Failed(self.service.failure(RawFailure::new(FailureClass::Other, why)));
        match answer.picture {
            Ok(encoded) => STANDARD.decode(encoded).map_err(|_| unusable("the picture is not in Base64")),
            Err(Missing::Declined(words)) => Err(NoPicture::Declined(words)),
            Err(Missing::Unusable(why)) => Err(unusable(why)),
        }
    }

    async fn ask(&self, request: &PictureRequest, attempt: &mut Attempt<'_>) -> Result<serde_json::Value, RawFailure> {
        let endpoint = &self.service.endpoint;
        let sending = match self.api {
            Api::OpenAi => openai::write(&self.service, request),
            Api::Gemini => Ok(gemini::write(endpoint, request)),
        };
        let response = async { endpoint.send(sending?).await }.await;
        if response.as_ref().is_err_and(|error| !may_be_billed(error)) {
            attempt.usage = None;
        }
        endpoint.json(response?).await
    }
}

/// For a request that got no answer with status 200. A safety filter may stop a picture that is already made.
fn may_be_billed(error: &RawFailure) -> bool {
    error.is_timeout || error.status.is_some_and(|it| GATEWAY_TIMEOUTS.contains(&it)) || openai::is_declined(error)
}

impl PictureRequest {
    fn estimated_usage(&self) -> Usage {
        let input = estimate_tokens(&self.prompt) as u64 + self.originals.len() as u64 * TOKENS_IN_A_PICTURE;
        Usage { input, output: TOKENS_IN_A_PICTURE, ..Usage::default() }
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if let Some(usage) = self.usage {
            let cost = self.maker.pricing.cost(usage, None);
            self.meter.add(Bill { model: self.maker.name().to_owned(), usage, cost, was_interrupted: false });
        }
    }
}
