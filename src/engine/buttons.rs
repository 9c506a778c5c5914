//! What a button means. A client can send any data, so a press has the rights of whoever pressed, and no more.

use chrono::NaiveDate;
use pinchbot_common::Button;

/// Telegram's limit, and the lower of the two.
const MAX_BYTES: usize = 64;

/// The meaning of a button's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressed<'a> {
    /// With the word that would follow the code in `/approve`.
    Approval {
        code: &'a str,
        word: &'a str,
    },
    /// An admin's yes or no to what they asked for.
    Moderation {
        code: &'a str,
        is_confirmed: bool,
    },
    /// As `/model` takes it.
    Model(&'a str),
    /// One that the model offered.
    Choice(&'a str),
    Raise(Raise<'a>),
    /// Takes back the change to a workspace that has this number.
    Undo(i64),
}

/// Adds one more day's worth to a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raise<'a> {
    pub day: NaiveDate,
    /// It tells one press of the button from the next.
    pub raises_before: i64,
    /// By its name in the database.
    pub budget: &'a str,
}

impl<'a> Raise<'a> {
    fn read(data: &'a str) -> Option<Self> {
        let mut fields = data.splitn(3, ':');
        let day = fields.next()?.parse().ok()?;
        let raises_before = fields.next()?.parse().ok()?;
        Some(Self { day, raises_before, budget: fields.next()? })
    }
}

impl<'a> Pressed<'a> {
    pub fn read(data: &'a str) -> Option<Self> {
        match data.split_once(':')? {
            ("approve", rest) => rest.split_once(':').map(|(code, word)| Self::Approval { code, word }),
            ("moderate", code) => Some(Self::Moderation { code, is_confirmed: true }),
            ("moderate-not", code) => Some(Self::Moderation { code, is_confirmed: false }),
            ("model", name) => Some(Self::Model(name)),
            ("b", choice) => Some(Self::Choice(choice)),
            ("raise", rest) => Raise::read(rest).map(Self::Raise),
            ("undo", number) => number.parse().ok().map(Self::Undo),
            _ => None,
        }
    }

    pub fn button(self, label: impl Into<String>) -> Button {
        let mut data = match self {
            Self::Approval { code, word } => format!("approve:{code}:{word}"),
            Self::Moderation { code, is_confirmed: true } => format!("moderate:{code}"),
            Self::Moderation { code, is_confirmed: false } => format!("moderate-not:{code}"),
            Self::Model(name) => format!("model:{name}"),
            Self::Choice(choice) => format!("b:{choice}"),
            Self::Raise(Raise { day, raises_before, budget }) => format!("raise:{day}:{raises_before}:{budget}"),
            Self::Undo(number) => format!("undo:{number}"),
        };
        data.truncate(data.floor_char_boundary(MAX_BYTES));
        Button { label: label.into(), data }
    }
}
