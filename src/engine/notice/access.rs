//! Claiming, pairing, allowing and approving.

use pinchbot_base::text;
use pinchbot_common::{
    Body, Untrusted, UserId,
    markdown::{code_block, escape},
};
use pinchbot_store::{Approval, OutboundMessage, Outcome, Request};

use super::{Language, actions::visible, plain};

notices! {
    claimed() = "You are now my owner. To use me in a group, add me and send /allow there.",
        "你现在是我的主人了。想在群里用我，就把我加进群，再在群里发送 /allow。";
    pairing_code(code: &str, person: &UserId) =
        "I only talk to people whom my owner has let in. Your pairing code is `{code}`, good for an hour, and your id is `{person}`.",
        "我只和主人允许的人聊天。你的配对码是 `{code}`，一小时内有效；你的 ID 是 `{person}`。";
    claim_hint() = " If this bot is yours, send the claim code that it printed when it started.",
        "如果这个机器人是你的，请发送它启动时显示的认领码。";
    paired() = "You're in. What would you like to say?", "已经通过了。想聊点什么？";
    grant_usage() = "In a group, /allow admits everyone there and `/allow server` the whole server. `/allow ID` admits a \
        person or room by its id. /deny takes the same forms, or can be sent as a reply to someone.",
        "在群里发送 /allow 允许群内所有人，`/allow server` 允许整个服务器，`/allow ID` 按 ID 允许某个人或群。\
        /deny 用法相同，也可以用来回复某人的消息。";
    room_allowed() = "Everyone here can talk to me now.", "这里的所有人现在都可以和我聊天了。";
    room_denied() = "No one here can talk to me now.", "我不再回应这里的任何人。";
    server_allowed() = "Everyone on this server can talk to me now.", "这个服务器的所有人现在都可以和我聊天了。";
    server_denied() = "No one on this server can talk to me now.", "我不再回应这个服务器的任何人。";
    id_allowed(id: &str) = "`{id}` is allowed.", "已允许 `{id}`。";
    id_allowed_in_groups(id: &str) = "`{id}` is allowed. Direct chats still follow the config's dmPolicy.",
        "已允许 `{id}`。私聊仍以配置中的 dmPolicy 为准。";
    id_denied(id: &str) = "`{id}` is shut out. `/allow {id}` undoes that.", "已屏蔽 `{id}`。发送 `/allow {id}` 可以撤销。";
    off_in_config(setting: &str) = "The config keeps me out of here with `{setting}`.", "配置中的 `{setting}` 不允许我在这里发言。";
    owner_stays() = "That is your own id, and an owner is always let in.", "这是你自己的 ID，主人始终可以使用我。";
    only_in_private() = "Send that to me in our direct chat.", "请在私聊里发给我。";

    yes_button() = "Allow", "允许";
    no_button() = "Deny", "拒绝";
    no_such_code() = "That code is unknown or has expired.", "这个代码不存在或已过期。";
    too_many_requests() =
        "Many people or groups are waiting to be let in, so I have stopped asking about more. /approve lists them.",
        "等待批准的人或群太多，新的请求我暂时不再询问。发送 /approve 查看列表。";
    ask_about_person(who: &str) = "{who} wants to talk to me. Let them in?", "{who} 想和我聊天，允许吗？";
    ask_about_room(room: &str) = "I'm staying silent in {room}. May everyone there use me?",
        "我在 {room} 里保持沉默。允许那里的所有人使用我吗？";
    ask_about_edit(change: &str) = "Groups can read this file. Make {change}?", "群聊能看到这个文件。同意{change}吗？";
    ask_about_tasks(change: &str) = "I act on this file by myself, and I have just read strangers' text. Make {change}?",
        "我会按这个文件自行行动，而我刚读过外部内容。同意{change}吗？";
    lapsed(what: &str) = "The request for {what} has lapsed, because I changed my files after asking. Nothing was run.",
        "关于 {what} 的请求已失效，因为我在询问之后改动了文件。什么也没有执行。";
    answered_before(outcome: &str) = "This was settled earlier, so nothing has changed now. {outcome}", "这件事之前已有结果，这次没有任何改变。{outcome}";
    how_to_reverse(id: &str) = "`/allow {id}` and `/deny {id}` still work.", "仍可以使用 `/allow {id}` 和 `/deny {id}`。";
    ask_about_relay(what: &str) = "Others will learn of this. Send {what}?", "别人会看到这些内容。同意发送{what}吗？";
    message_for(chat: &str) = "the message for `{chat}`", "给 `{chat}` 的消息";
    how_to_answer(code: &str) = "`/approve {code}` or `/approve {code} deny`", "`/approve {code}` 或 `/approve {code} deny`";
    change_to(file: &str) = "the change to {file}", "对 {file} 的修改";
    allowed(what: &str) = "Allowed: {what}.", "已允许：{what}。";
    denied(what: &str) = "Denied: {what}.", "已拒绝：{what}。";
    could_not(what: &str, why: &str) = "I could not make {what}: {why}.", "没能完成{what}：{why}。";
    nothing_to_approve() = "Nothing is waiting for your approval.", "没有等待你批准的请求。";
    how_to_approve() = "Answer with `/approve CODE` or `/approve CODE deny`:", "用 `/approve 代码` 或 `/approve 代码 deny` 答复：";
}

impl Language {
    pub fn question(self, approval: &Approval) -> String {
        let subject = self.subject(&approval.request);
        let question = match &approval.request {
            Request::Pair { .. } => self.ask_about_person(&subject),
            Request::Room { .. } => self.ask_about_room(&subject),
            Request::Relay { text, .. } => {
                format!("{}\n\n{}", self.ask_about_relay(&subject), code_block("", &visible(text)))
            }
            Request::Send { outbound, .. } => {
                format!("{}\n\n{}", self.ask_about_relay(&subject), code_block("", &visible(&in_full(outbound))))
            }
            Request::Action { action, session, .. } => {
                let room = Some(session).filter(|it| !it.is_private()).map(|it| it.as_str());
                self.ask_about_action(action, room, &approval.code)
            }
            Request::Edit { edits, is_private, .. } => {
                let question = if *is_private { self.ask_about_tasks(&subject) } else { self.ask_about_edit(&subject) };
                let diffs: Vec<_> = edits.iter().map(|edit| code_block("diff", &visible(&edit.diff()))).collect();
                format!("{question}\n\n{}", diffs.join("\n\n"))
            }
        };
        format!("{question}\n\n{}", self.how_to_answer(&approval.code))
    }

    pub fn settled(self, approval: &Approval) -> String {
        let subject = self.subject(&approval.request);
        match &approval.outcome {
            Some(Outcome::Failed(_)) if matches!(approval.request, Request::Action { .. }) => self.too_late(&subject),
            Some(Outcome::Failed(why)) => self.could_not(&subject, &plain(why)),
            Some(Outcome::Approved | Outcome::Begun(_)) => self.allowed(&subject),
            Some(Outcome::Lapsed) => self.lapsed(&subject),
            Some(Outcome::Denied) | None => self.denied(&subject),
        }
    }

    /// For an answer that came after the request was closed.
    pub fn settled_before(self, approval: &Approval) -> String {
        if approval.outcome == Some(Outcome::Lapsed) {
            return self.settled(approval);
        }
        let notice = self.answered_before(&self.settled(approval));
        match &approval.request {
            Request::Pair { person, .. } => format!("{notice} {}", self.how_to_reverse(person.as_str())),
            Request::Room { chat, .. } => format!("{notice} {}", self.how_to_reverse(chat.as_str())),
            _ => notice,
        }
    }

    pub fn open_approvals(self, open: &[Approval]) -> String {
        let list: String = open.iter().map(|it| format!("\n- `{}` {}", it.code, self.subject(&it.request))).collect();
        if open.is_empty() { self.nothing_to_approve() } else { format!("{}\n{list}", self.how_to_approve()) }
    }

    fn subject(self, request: &Request) -> String {
        let quoted = |name: &Untrusted| format!("“{}”", escape(&text::clip(name.as_typed(), 64)));
        match request {
            Request::Pair { person, name, .. } => format!("{} (id `{person}`)", quoted(name)),
            Request::Room { chat, title } => format!("{} (id `{chat}`)", quoted(title)),
            Request::Relay { target, .. } => self.message_for(target.session.as_str()),
            Request::Send { account, recipient, .. } => self.message_for(&format!("{account} {recipient}")),
            Request::Action { action, .. } => self.action(action),
            Request::Edit { edits, .. } => {
                let paths: Vec<_> = edits.iter().map(|edit| edit.path.to_string_lossy()).collect();
                self.change_to(&escape(&paths.join(", ")))
            }
        }
    }
}

fn in_full(outbound: &OutboundMessage) -> String {
    let enclosures = outbound.enclosures.iter().map(|body| match body {
        Body::Text(part) => part.markup.clone(),
        Body::File { name, .. } => format!("📎 {name}"),
        Body::Poll { question, options, .. } => format!("📊 {question}\n- {}", options.join("\n- ")),
    });
    let buttons = outbound.buttons.iter().flatten().map(|button| format!("[{}] {}", button.label, button.data));
    let lines: Vec<_> = [outbound.markdown.clone()].into_iter().chain(enclosures).chain(buttons).collect();
    lines.join("\n").trim().to_owned()
}
