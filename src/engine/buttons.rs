//! What a button means. A client can send any data, so a press has the rights of whoever pressed, and no more.

use pinchbot_common::Button;

/// Telegram's limit, and the lower of the two.
const MAX_BYTES: usize = 64;

/// The meaning of a button's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressed<'a> {
    /// With the word that would follow the code in `/approve`.
    Approval { code: &'a str, word: &'a str },
    /// As `/model` takes it.
    Model(&'a str),
    /// One that the model offered.
    Choice(&'a str),
}

impl<'a> Pressed<'a> {
    pub fn read(data: &'a str) -> Option<Self> {
        match data.split_once(':')? {
            ("approve", rest) => rest.split_once(':').map(|(code, word)| Self::Approval { code, word }),
            ("model", name) => Some(Self::Model(name)),
            ("b", choice) => Some(Self::Choice(choice)),
            _ => None,
        }
    }

    pub fn button(self, label: impl Into<String>) -> Button {
        let mut data = match self {
            Self::Approval { code, word } => format!("approve:{code}:{word}"),
            Self::Model(name) => format!("model:{name}"),
            Self::Choice(choice) => format!("b:{choice}"),
        };
        data.truncate(data.floor_char_boundary(MAX_BYTES));
        Button { label: label.into(), data }
    }
}
