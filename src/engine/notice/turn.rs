//! What a turn says about itself: limits, failures, and changes to the workspace.

use pinchbot_common::markdown::escape;
use pinchbot_model::{Failure, FailureClass};
use pinchbot_store::Budget;
use pinchbot_workspace::LoadProblem;

use super::{Language, plain};

notices! {
    queue_full(max: u32) = "{max} messages are waiting here, so I'm skipping new ones until I catch up.",
        "这里已有 {max} 条消息在排队，处理完之前我会跳过新消息。";
    too_fast(max: usize) = "That is more than {max} requests in a minute. Please wait a little and ask again.",
        "一分钟内的请求超过了 {max} 次，请稍等再问。";
    too_many_steps(max: u32) = "I stopped after {max} steps without finishing. Tell me if I should go on.",
        "我做了 {max} 步还没完成，先停下了。需要继续请告诉我。";
    going_in_circles() = "I kept repeating the same steps, so I stopped. Tell me how to go on.", "我一直在重复同样的步骤，所以停下了。请告诉我接下来怎么做。";
    calls_cut_short() = "My steps kept running past the model's limit for one answer, so I stopped. Try asking for less at a time.",
        "我的操作一再超出模型单次输出的长度上限，所以停下了。请把任务拆小一些再试。";
    cut_short() = "*(Cut off at the model's limit for one answer.)*", "*（回答达到模型的长度上限，被截断了。）*";
    parked() = "I can't reach my model just now, but I'll keep trying and answer when it is back.",
        "暂时连不上模型。我会继续尝试，恢复后就回答。";
    no_answer() = "Sorry, I couldn't get an answer from my model.", "抱歉，模型没有给出回答。";
    it_said(model: &str, diagnosis: &str, detail: &str) = "{model} {diagnosis}. It said: {detail}",
        "{model} {diagnosis}。它的答复是：{detail}";
    file_cut(name: &str) = "`{name}` is too long for the prompt, so its middle is left out.",
        "`{name}` 太长，放不进提示词，中间部分已省略。";
    file_unreadable(name: &str, why: &str) = "`{name}` is left out of the prompt: {why}.", "`{name}` 没有放进提示词：{why}。";
    room_memory_refused() = "My model's provider refuses this chat's notes, so I am going on without ROOM.md.",
        "模型服务商拒绝了本聊天的笔记，所以我先不使用 ROOM.md。";
    history_refused() = "My model's provider refuses our earlier conversation, so I am going on without it.",
        "模型服务商拒绝了我们之前的对话，所以我先不使用那部分内容。";
    changed_itself(file: &str, revision: i64) = "I changed `{file}`. `pinchbot workspace undo {revision}` takes that back.",
        "我修改了 `{file}`。运行 `pinchbot workspace undo {revision}` 可以撤销。";
    renamed(name: &str, revision: i64) = "My name is now {name}. `pinchbot workspace undo {revision}` takes that back.",
        "我的名字现在是 {name}。运行 `pinchbot workspace undo {revision}` 可以撤销。";
    wakes_on(words: &str) = "In groups I now wake on: {words}", "在群里，现在这些可以唤醒我：{words}";
    compacted(before: usize, after: usize) = "Compacted the conversation from about {before} tokens to {after}.",
        "对话已从约 {before} 个 token 压缩到 {after} 个。";
    job_paused(id: i64, failures: usize, why: &str) =
        "I have paused job {id}, which failed {failures} times in a row: {why}. `pinchbot cron update {id} --enabled true` resumes it.",
        "任务 {id} 连续失败 {failures} 次，已暂停：{why}。运行 `pinchbot cron update {id} --enabled true` 可以恢复。";
    reminder_is_late(due: &str) = "*(This is late. It was due {due}.)*", "*（这条提醒迟到了，原定时间是 {due}。）*";
    private_reminder_refused() = "Your reminder is due, but I can't write to you privately. Send me a direct message, so that I can next time.",
        "你的提醒到时间了，但我无法私信你。请先给我发一条私信，下次我就能发给你了。";
    heartbeat_failed(why: &str) = "A heartbeat failed, so I'll try less often until one works. {why}", "一次心跳失败了，恢复之前我会降低频率。{why}";
    listening_rests() = "Half of today's budget is used, so until tomorrow I answer only when addressed.", "今天的额度已用掉一半，明天之前我只在被提到时回答。";
    timed_out() = "It ran out of time.", "已超时。";
    nothing_to_compact() = "There is nothing to compact yet.", "还没有可压缩的内容。";
    not_compacted() = "I couldn't get a summary, so the conversation is as it was.", "没能生成摘要，对话保持原样。";
    tokens_used(input: u64, cached: u64, output: u64) = "{input} tokens in ({cached} cached), {output} out",
        "输入 {input} 个 token（缓存 {cached}），输出 {output}";
}

impl Language {
    pub fn budget_spent(self, budget: Budget) -> String {
        match budget {
            Budget::Guest => self.pick("You have used today's budget. It starts again tomorrow.", "你今天的额度已用完，明天恢复。"),
            Budget::Group | Budget::Rooms => self.pick("Today's budget for this chat is used up. It starts again tomorrow.", "本聊天今天的额度已用完，明天恢复。"),
            Budget::Unattended => self.pick(
                "Jobs, heartbeats and subagents have used their daily budget, and rest until tomorrow. `pinchbot usage` shows where it went, and `unattended` in `limits.dailyTokens` or `limits.dailyDollars` sets it.",
                "定时任务、心跳和子代理今天的额度已用完，明天恢复。`pinchbot usage` 可以查看用量，额度由 `limits.dailyTokens` 或 `limits.dailyDollars` 中的 `unattended` 设置。",
            ),
            Budget::Owner => self.pick(
                "Your daily budget is used up. It starts again tomorrow, or raise `owner` in `limits.dailyTokens` or `limits.dailyDollars`.",
                "你的每日额度已用完，明天恢复；也可以调高 `limits.dailyTokens` 或 `limits.dailyDollars` 中的 `owner`。",
            ),
        }
        .to_owned()
    }

    pub fn budget_spent_in(self, budget: Budget, chat: &str) -> String {
        let key = if budget == Budget::Group { "group" } else { "rooms" };
        self.pick(
            format!("Guests in `{chat}` are being refused for today: the daily budget `{key}` in `limits` is used up."),
            format!("`{chat}` 的访客今天已被拒绝：`limits` 中的每日额度 `{key}` 已用完。"),
        )
    }

    pub fn model_failed(self, failure: &Failure) -> String {
        let diagnosis = match failure.class {
            FailureClass::BadKey => {
                self.pick("refused the API key, so set a new one and restart me", "拒绝了 API 密钥，请换一个再重启我")
            }
            FailureClass::NoCredit => self.pick("is out of credit or over its spending limit", "余额不足或超出了消费上限"),
            FailureClass::Overflow => self.pick(
                "cannot hold the prompt; set `agents.defaults.contextTokens` to the size of its window",
                "装不下提示词，请把 `agents.defaults.contextTokens` 设为它的窗口大小",
            ),
            FailureClass::RateLimited(_) | FailureClass::Unavailable => {
                self.pick("stayed out of reach, so I have given up on that message", "一直连不上，我放弃了那条消息")
            }
            FailureClass::OutputLimit => self.pick(
                "reached its limit for one answer before it had one; a lower /think level, or a higher `maxTokens` for that model, may help",
                "还没给出回答就达到了单次输出的上限；可以调低 /think 级别，或调高该模型的 `maxTokens`",
            ),
            FailureClass::Empty | FailureClass::Other => {
                self.pick("gave no answer; if that goes on, /new may help", "没有给出回答；如果一直这样，可以试试 /new")
            }
        };
        self.it_said(&escape(&failure.model), diagnosis, &plain(&failure.detail))
    }

    pub fn file_trouble(self, name: &str, trouble: &LoadProblem) -> String {
        match trouble {
            LoadProblem::Cut => self.file_cut(name),
            LoadProblem::Unreadable(why) => self.file_unreadable(name, &plain(why)),
        }
    }
}
