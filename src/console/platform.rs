//! The console as one more platform. To send is to add a line to its chat, of which each agent has one.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use anyhow::{Context, Result};
use async_trait::async_trait;
use pinchbot_base::{home::create_private_folder, scope::Scope};
use pinchbot_common::{
    Action, Address, Attachment, Body, ChatId, Connector, Download, Fatal, Inbox, MessageId, Outgoing, Part, Platform,
    Preview, SendError, Untrusted, UserId,
};
use pinchbot_engine::{
    account::{Account, CONSOLE},
    agent::Agent,
    app::App,
    config::Channel,
    startup::Role,
};
use pinchbot_store::{Line, LineContent, Lock, Upload};
use pinchbot_workspace::remove_where;
use tokio::task::spawn_blocking;

use crate::terminal::{self, OWNER};

/// Each preview is a write to the database, from which any node shows it.
const PREVIEW_INTERVAL: Duration = Duration::from_millis(300);

pub const CONNECTOR: Connector = Connector {
    name: CONSOLE,
    title: "The console",
    build: |_| Ok(Arc::new(Console::default())),
    ..terminal::CONNECTOR
};

/// The console's chat, as a platform.
#[derive(Default)]
pub struct Console(OnceLock<Weak<App>>);

impl Console {
    pub fn account(self: &Arc<Self>, role: Role) -> Result<Account> {
        let account = terminal::account(CONNECTOR.name, self.clone())?;
        let mut channel = Channel::default();
        channel.streaming.0 = true;
        Ok(Account { connector: CONNECTOR, channel, is_served: role == Role::Bot, ..account })
    }

    /// Gives the platform its app. This is a separate step because accounts are made before the database is open.
    pub fn attach(&self, app: Arc<App>) -> Arc<App> {
        self.0.get_or_init(|| Arc::downgrade(&app));
        app
    }

    fn app(&self) -> Result<Arc<App>, SendError> {
        self.0.get().and_then(Weak::upgrade).ok_or_else(|| SendError::Unavailable("the bot is not running".into()))
    }
}

/// Returns the agents that the console shows, which leaves out those that are private to someone else.
pub(super) fn agents(app: &App) -> impl Iterator<Item = &Arc<Agent>> {
    app.agents.iter().filter(|agent| !agent.has_own_owner())
}

/// A chat's id is its agent's id. A message that is addressed to the owner goes to the first agent's chat.
fn agent_of<'a>(app: &'a App, chat: &ChatId) -> Result<&'a Arc<Agent>, SendError> {
    let is_meant = |agent: &&Arc<Agent>| [agent.id.as_str(), OWNER].contains(&chat.as_str());
    agents(app).find(is_meant).ok_or_else(|| SendError::Refused("the console has no such chat".into()))
}

/// The folder for the files sent in the chat. It lies among the pictures, so that `/forget` erases it too.
pub(super) fn file_folder(agent: &Agent) -> PathBuf {
    agent.workspace.files(&Scope::Private).picture_folder().join("console")
}

pub(super) fn upload_path(agent: &Agent, id: u64) -> PathBuf {
    file_folder(agent).join(format!("upload-{id}"))
}

/// The upload as the engine takes it, which later asks for it by [`Platform::download`].
pub(super) fn attachment(agent: &Agent, Upload { id, name, kind }: &Upload) -> Attachment {
    Attachment { kind: *kind, name: Some(Untrusted::new(name)), bytes: None, source: format!("{id} {}", agent.id) }
}

/// Deletes the oldest files, to stay under `max_bytes`.
pub(super) fn make_space(folder: &Path, max_bytes: u64) -> std::io::Result<()> {
    create_private_folder(folder)?;
    let mut total = 0;
    remove_where(folder, |_, size| {
        total += size;
        total > max_bytes
    });
    Ok(())
}

/// Copies a sent file, since the outbox deletes its own copy.
fn keep_file(source: &Path, folder: &Path, name: &str, max_bytes: u64) -> std::io::Result<()> {
    make_space(folder, max_bytes)?;
    fs::copy(source, folder.join(name)).map(drop)
}

/// Adds the line, or puts it in the place of the preview that has its id.
async fn show(app: &App, agent: &Agent, line: &Line, is_in_place: bool) -> Result<(), SendError> {
    let session = Scope::Private.first_session(&agent.id);
    let writing = async {
        let mut tx = app.store.begin_with(Lock::Session(&session)).await?;
        tx.add_line(&session, line, None).await?;
        if is_in_place {
            tx.save_line(line).await?;
        }
        tx.commit().await
    };
    writing.await.map_err(|error| SendError::Unavailable(error.into()))
}

async fn change(app: &Arc<App>, agent: &Agent, message: &MessageId, action: &Action) -> Result<()> {
    let mut change = app.change().await?;
    let acting = async {
        let found = change.db.line(&Scope::Private.first_session(&agent.id), message).await?;
        let (mut line, _) = found.context("there is no such message")?;
        match (action, &mut line.said) {
            (Action::React(emoji), _) => line.reaction = Some(emoji.clone()),
            (Action::Unreact(_), _) => line.reaction = None,
            (Action::RemoveButtons, _) => line.buttons.clear(),
            (Action::Edit(part), LineContent::Sent(Body::Text(text))) => *text = part.clone(),
            (Action::Delete, LineContent::Sent(_)) => return change.db.remove_line(message).await,
            _ => return Err(SendError::unsupported().into()),
        }
        change.db.save_line(&line).await
    };
    let outcome = acting.await;
    change.finish(outcome).await
}

#[async_trait]
impl Platform for Console {
    /// There is nothing to listen to, since the chat page puts messages in the inbox itself.
    async fn listen(&self, _: Arc<dyn Inbox>) -> Fatal {
        std::future::pending().await
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        vec![Part { markup: markdown.trim_end().to_owned() }]
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        let app = self.app()?;
        let message = outgoing.replaces.clone().unwrap_or_else(|| MessageId::new(&outgoing.nonce));
        let agent = agent_of(&app, &outgoing.address.chat)?;
        if let Body::File { path, .. } = &outgoing.body {
            let source = path.clone();
            let folder = file_folder(agent);
            let name = message.to_string();
            let max = app.config.settings.limits.received_bytes;
            let kept = spawn_blocking(move || keep_file(&source, &folder, &name, max)).await;
            kept.unwrap_or_else(|error| Err(error.into())).map_err(|error| SendError::Refused(error.into()))?;
        }
        let line =
            Line { buttons: outgoing.buttons.clone(), ..Line::new(message, LineContent::Sent(outgoing.body.clone())) };
        show(&app, agent, &line, outgoing.replaces.is_some()).await?;
        Ok(line.message)
    }

    async fn preview(&self, address: &Address, shown: Option<&MessageId>, part: &Part) -> Result<Preview, SendError> {
        let app = self.app()?;
        let message = shown.cloned().unwrap_or_else(|| MessageId::new(format!("preview-{:x}", fastrand::u64(..))));
        let line = Line::new(message, LineContent::Sent(Body::Text(part.clone())));
        show(&app, agent_of(&app, &address.chat)?, &line, shown.is_some()).await?;
        Ok(Preview { message: Some(line.message), again_after: PREVIEW_INTERVAL })
    }

    async fn download(&self, attachment: &Attachment) -> Result<Download, SendError> {
        let app = self.app()?;
        let upload =
            attachment.source.split_once(' ').and_then(|(id, agent)| Some((id.parse().ok()?, app.agent(agent)?)));
        let (id, agent) = upload.ok_or_else(|| SendError::Refused("the console has no such file".into()))?;
        Ok(Download::Local(upload_path(agent, id)))
    }

    async fn direct_chat(&self, _: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(&agent_of(&*self.app()?, &ChatId::new(OWNER))?.id))
    }

    async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<(), SendError> {
        let app = self.app()?;
        let outcome = change(&app, agent_of(&app, &address.chat)?, message, action).await;
        outcome.map_err(|error| SendError::Refused(error.into()))
    }
}
