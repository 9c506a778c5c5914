//! Lists of ids, as people write them.

use pinchbot_common::{Connector, UserId};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

/// One entry: `123`, `"telegram:123"`, `"discord:user:123"`, `"<@123>"` or `"*"`.
#[derive(Clone, Debug, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(with = "Value", title = "id", extend("type" = ["string", "integer"]))]
pub struct Id {
    pub platform: Option<String>,
    pub value: String,
}

impl Id {
    pub fn parse(text: &str) -> Self {
        let mut parts = text.trim().rsplit(':').map(str::trim);
        let value = parts.next().unwrap_or_default();
        let in_mention = value.strip_prefix("<@").and_then(|rest| rest.strip_suffix('>'));
        Self {
            value: in_mention.map_or(value, |id| id.trim_start_matches(['!', '&'])).to_owned(),
            platform: parts.map(str::to_lowercase).find(|prefix| !matches!(prefix.as_str(), "user" | "role")),
        }
    }

    pub fn is_on(&self, connector: &Connector) -> bool {
        self.platform.as_deref().is_some_and(|name| connector.is_called(name))
    }

    pub fn matches(&self, id: &str) -> bool {
        self.is_anyone() || self.value == id
    }

    pub fn is_anyone(&self) -> bool {
        self.value == "*"
    }

    /// Whether the entry is a user name instead of an id. Anyone can take a name, so a name matches no one.
    pub fn is_name(&self, is_id: fn(&str) -> bool) -> bool {
        !self.is_anyone() && !is_id(&self.value)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self::parse(&text)),
            Value::Number(number) if !number.is_f64() => Ok(Self::parse(&number.to_string())),
            _ => Err(D::Error::custom("expected an id, such as \"123456789\"")),
        }
    }
}

/// An empty list admits no one.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Ids(pub Vec<Id>);

impl Ids {
    pub fn admits(&self, id: &str) -> bool {
        self.0.iter().any(|entry| entry.matches(id))
    }

    pub fn on(&self, connector: &Connector) -> Vec<UserId> {
        self.0.iter().filter(|id| id.is_on(connector)).map(|id| UserId::new(&id.value)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
