//! A model that cannot be used at the moment.

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_model::FailureClass;
use serde::Serialize;

/// A model's last request has failed, and any other request would have failed too.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelOutage {
    pub model: String,
    pub cause: OutageCause,
    /// What the provider said, which is for the owner alone. It is emptied when anything is forgotten.
    pub detail: String,
    pub failed_at: DateTime<Utc>,
}

impl ModelOutage {
    /// A model that was tried once, long ago, and is no agent's own is not worth a warning.
    pub fn is_recent(&self) -> bool {
        Utc::now() - self.failed_at < TimeDelta::days(1)
    }
}

/// Why a model cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum OutageCause {
    Down,
    RateLimited,
    NoCredit,
    BadKey,
    NoSuchModel,
    WrongRegion,
    Untrusted,
}

impl OutageCause {
    const ALL: [Self; 7] = [
        Self::Down,
        Self::RateLimited,
        Self::NoCredit,
        Self::BadKey,
        Self::NoSuchModel,
        Self::WrongRegion,
        Self::Untrusted,
    ];

    /// `None` for a failure that says more about the request than about the model.
    pub fn of(class: FailureClass) -> Option<Self> {
        match class {
            FailureClass::Unavailable => Some(Self::Down),
            FailureClass::RateLimited(_) => Some(Self::RateLimited),
            FailureClass::NoCredit => Some(Self::NoCredit),
            FailureClass::BadKey => Some(Self::BadKey),
            FailureClass::NoSuchModel => Some(Self::NoSuchModel),
            FailureClass::WrongRegion => Some(Self::WrongRegion),
            FailureClass::Untrusted => Some(Self::Untrusted),
            FailureClass::Overflow
            | FailureClass::Empty
            | FailureClass::OutputLimit
            | FailureClass::BadCall
            | FailureClass::Other => None,
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.as_str() == name)
    }

    /// Its name in the database and in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::RateLimited => "rate limited",
            Self::NoCredit => "out of credit",
            Self::BadKey => "key refused",
            Self::NoSuchModel => "not on offer",
            Self::WrongRegion => "wrong region",
            Self::Untrusted => "untrusted certificate",
        }
    }
}

impl From<OutageCause> for &str {
    fn from(cause: OutageCause) -> Self {
        cause.as_str()
    }
}
