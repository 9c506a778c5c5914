//! The answers to chat commands.

use pinchbot_common::{Trusted, markdown::escape};
use pinchbot_store::Spent;
use pinchbot_workspace::Identity;

use super::Language;

notices! {
    hello_from(name: &str) = "Hello, I'm {name}. How can I help?", "你好，我是{name}。有什么可以帮你？";
    hello() = "Hello. How can I help?", "你好。有什么可以帮你？";
    fresh(model: &str) = "Starting afresh, on `{model}`.", "重新开始，模型是 `{model}`。";
    stopped() = "Stopped.", "已停止。";
    nothing_to_stop() = "Nothing of yours is running.", "你没有正在进行的请求。";
    no_subagents() = "No subagent is running.", "没有正在运行的子代理。";
    subagents_usage() = "No such subagent of yours is running. Use `/subagents`, `/subagents stop NUMBER` or `/subagents steer NUMBER TEXT`.",
        "没有找到你的这个子代理。用法：`/subagents`、`/subagents stop 序号`、`/subagents steer 序号 内容`。";
    steered() = "Passed on.", "已转达。";
    not_a_command(name: &str) = "Pinchbot has no `/{name}`. /help lists its commands.", "Pinchbot 没有 `/{name}` 命令。发送 /help 查看列表。";
    skills_heading() = "Skills:", "技能：";
    no_such_skill() = "There is no such skill here. /help lists them.", "这里没有这个技能。发送 /help 查看列表。";

    setting_is(name: &str, value: &str) = "`/{name}` is now `{value}`.", "`/{name}` 已设为 `{value}`。";
    setting_usage(name: &str, value: &str, choices: &str) = "`/{name}` is `{value}`. It can be {choices}.",
        "`/{name}` 当前是 `{value}`，可以设为 {choices}。";
    only_in_groups() = "That is a setting for groups.", "这个设置只用于群聊。";
    models_heading() = "Choose with `/model NUMBER`, or go back with `/model default`:",
        "用 `/model 序号` 选择，用 `/model default` 恢复默认：";
    model_in_use(model: &str) = "This chat uses `{model}`.", "本聊天使用 `{model}`。";
    models_are_listed_in_private(model: &str) =
        "This chat uses `{model}`. Change it with `/model NAME`. /models in our direct chat lists the choices.",
        "本聊天使用 `{model}`。用 `/model 名称` 更换；在私聊里发送 /models 可以查看列表。";
    model_not_allowed() = "That model is not on the list for this chat.", "本聊天不能使用这个模型。";
    model_not_listed() = "That model is not on the list. /models shows it.", "列表里没有这个模型。发送 /models 查看。";

    forget_room() = "This erases all that I have of this chat, for good: its history, its room memory, its files, its jobs, \
        its requests for approval and any unsent answers. Send `/forget yes` within five minutes to go ahead.",
        "这会永久删除我保存的本聊天的全部内容：历史记录、群记忆、文件、定时任务、审批请求和未发出的回答。确认请在五分钟内发送 `/forget yes`。";
    forget_private() = "This erases, for good: the history of our chat, its pictures, the files in `received/`, \
        canvas pages, requests for approval, unsent answers, the record of past jobs, and the earlier versions of my files, \
        so no change so far can be undone. MEMORY.md, the daily notes, the rest of the workspace and scheduled jobs stay. \
        Send `/forget yes` within five minutes to go ahead.",
        "这会永久删除：我们的聊天记录、其中的图片、`received/` 里的文件、画布页面、审批请求、未发出的回答、定时任务的运行记录，\
        以及我的文件的历史版本（此前的修改将无法撤销）。MEMORY.md、每日笔记、工作区的其余内容和待执行的定时任务会保留。\
        确认请在五分钟内发送 `/forget yes`。";
    not_forgotten(why: &str) = "I couldn't erase it all: {why}. Send /forget to try again.",
        "没能全部删除：{why}。请发送 /forget 重试。";
    forgotten() = "Forgotten.", "已删除。";

    status_model(model: &str, thinking: &str) = "Model: `{model}`, thinking {thinking}", "模型：`{model}`，思考级别 {thinking}";
    status_context(used: usize, window: usize, messages: usize) =
        "Context: about {used} of {window} tokens, with {messages} messages",
        "上下文：约 {used} / {window} 个 token，共 {messages} 条消息";
    status_queue(waiting: i64, mode: &str) = "Waiting: {waiting}, queue mode {mode}", "排队：{waiting} 条，模式 {mode}";
    status_no_jobs() = "Jobs: none", "定时任务：无";
    status_jobs(all: i64, in_rooms: i64, command: &str) =
        "Jobs: {all}, with {in_rooms} set in other chats. Ask me to list them, or run `{command}`.",
        "定时任务：{all} 个，其中 {in_rooms} 个来自其他聊天。可以让我列出，或运行 `{command}`。";
    status_private() = "This chat is private: I have all my files here.", "这是私聊：我在这里能用全部文件。";
    status_shared() = "This chat is shared: I have no private file here.", "这是共享聊天：我在这里看不到任何私人文件。";
    skills_left_out(count: usize) = "{count} skills do not fit in the prompt.", "有 {count} 个技能放不进提示词。";
    context_heading(window: usize) = "Where the window of {window} tokens goes, roughly:", "{window} 个 token 的窗口大致用在：";

    usage_here() = "This chat", "本聊天";
    usage_everywhere() = "All chats", "所有聊天";
    usage_today() = "today", "今天";
    usage_today_by(what: &str) = "Today, by {what}", "今天，按{what}";
    usage_month() = "30 days", "30 天";
    usage_calls(calls: u64) = "{calls} calls", "{calls} 次调用";
}

impl Language {
    pub fn greeting(self, identity: &Identity) -> String {
        match identity {
            Identity { greeting: Some(greeting), .. } => greeting.clone(),
            Identity { name: Some(name), .. } => self.hello_from(&escape(name)),
            _ => self.hello(),
        }
    }

    pub fn whoami(self, platform: &str, message: &Trusted) -> String {
        let mut ids = vec![
            (self.pick("You are", "你是"), format!("{platform}:{}", message.sender.id)),
            (self.pick("in chat", "聊天"), message.address.chat.to_string()),
        ];
        ids.extend(message.address.thread.iter().map(|thread| (self.pick("thread", "话题"), thread.to_string())));
        ids.extend(message.venue.server().map(|server| (self.pick("on server", "服务器"), server.to_string())));
        let ids: Vec<_> = ids.iter().map(|(label, id)| format!("{label} `{id}`")).collect();
        ids.join(self.pick(", ", "，")) + self.pick(".", "。")
    }

    pub fn spent(self, spent: &Spent) -> String {
        let cost = if spent.cost > 0.0 { format!(", ${:.4}", spent.cost) } else { String::new() };
        format!(
            "{}, {}{cost}",
            self.usage_calls(spent.calls),
            self.tokens_used(spent.input, spent.cached, spent.output)
        )
    }
}
