//! What became of a message, as plain text.

notices! {
    why_delivered() = "The platform has the answer.", "回答已送达平台。";
    why_sending() = "The answer is waiting for the platform to take it.", "回答正在等待平台接收。";
    why_undelivered(why: &str) = "The answer was not delivered: {why}", "回答没有送达：{why}";
    why_not_addressed() = "It has no mention, reply, name or emoji that wakes me here (requireMention, wakeOn, mentionPatterns).",
        "消息里没有能在这里唤醒我的提及、回复、名字或表情（requireMention、wakeOn、mentionPatterns）。";
    why_wake_on() = "wakeOn leaves out that way of addressing me.", "wakeOn 没有包含这种唤醒方式。";
    why_bot() = "Another bot wrote it (allowBots, limits.botRounds).", "这是另一个机器人发的（allowBots、limits.botRounds）。";
    why_only_context() = "A reaction, or an edit of a message that I have dealt with, is only context.", "表情回应和对已处理消息的修改只作为上下文。";
    why_queued() = "Its turn is running, or waits behind another.", "正在处理，或在排队。";
    why_parked() = "No model can be reached, and I keep trying (limits.parkedMinutes).", "连不上模型，我在持续重试（limits.parkedMinutes）。";
    why_awaiting_approval() = "It waits for the owner's approval.", "正在等待主人批准。";
    why_access_withdrawn() = "Access was withdrawn while it waited.", "排队期间访问权限被收回了。";
    why_held_back() = "The model chose silence, with NO_REPLY or HEARTBEAT_OK.", "模型用 NO_REPLY 或 HEARTBEAT_OK 选择了沉默。";
    why_stopped() = "/stop, /new or /forget ended it.", "被 /stop、/new 或 /forget 终止了。";
    why_command() = "It was carried out as a command.", "已作为命令执行。";
    why_private_mark() = "(private)", "（私密）";
    why_private() = "The details are private to the person whose agent this is.", "详情只属于这个代理的主人。";
    why_set_aside() = "It crashed me three times.", "它让我崩溃了三次。";
    nothing_heard() = "I have no record of a message here. If the platform kept it from me, `pinchbot doctor` says why.",
        "我没有这里的消息记录。如果是平台没有转给我，运行 `pinchbot doctor` 可以查看原因。";
}
