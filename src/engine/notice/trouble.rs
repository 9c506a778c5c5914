//! What goes wrong outside a turn: crashes, the database, the config, and chats that shut the bot out.

notices! {
    set_aside() = "Sorry, that message keeps crashing me, so I have set it aside.", "抱歉，这条消息总是让我崩溃，我先把它搁置了。";
    set_aside_in(chat: &str, id: i64) = "A message in `{chat}` crashed me three times, so I have set it aside. It is number {id} in `pinchbot why`.",
        "`{chat}` 里的一条消息让我崩溃了三次，已被搁置。它在 `pinchbot why` 中的编号是 {id}。";
    unreadable_event(account: &str) = "I failed three times to take in something that {account} sent, so I have skipped it. The log has more.",
        "{account} 发来的一条内容我三次都没能接收，已跳过。详情见日志。";
    step_failed() = "Sorry, something went wrong on my side, so I have set that message aside.", "抱歉，我这边出了问题，这条消息先搁置了。";
    message_given_up(id: i64, why: &str) = "I kept failing at a message, so I have set it aside. It is number {id} in `pinchbot why`: {why}",
        "我处理一条消息时反复出错，已将它搁置。它在 `pinchbot why` 中的编号是 {id}：{why}";
    part_given_up(chat: &str, why: &str) = "I kept failing at a message for `{chat}`, so I have set it aside unsent: {why}",
        "发往 `{chat}` 的一条消息反复出错，未能发出，已被搁置：{why}";
    job_given_up(id: i64, why: &str) = "I have paused job {id}, which I can't start: {why}", "任务 {id} 无法启动，我已将它暂停：{why}";
    message_damaged() = "Sorry, a message of this chat was damaged in my storage, so an answer is missing or incomplete.",
        "抱歉，这个对话的一条消息在我的存储中损坏了，因此有回答缺失或不完整。";
    rows_damaged(rows: &str) = "I can't read these rows of my database, so I have set them aside and go on without them: {rows}. `pinchbot doctor` has more.",
        "我无法读取数据库中的这些记录，已将它们搁置并继续运行：{rows}。详情见 `pinchbot doctor`。";
    more_rows(count: usize) = "and {count} more", "以及另外 {count} 条";
    grant_damaged() = "A row of `grants` is one of your decisions on who or what is allowed, and it no longer holds. If you have denied anyone, deny them again.",
        "`grants` 中的记录是你允许或拒绝某人某事的决定，它已不再生效。如果你拒绝过谁，请重新拒绝一次。";
    a_message() = "a message", "一条消息";
    parts_left_out(count: usize) = "This is too long, so its last {count} parts were not sent.", "内容太长，最后 {count} 条没有发送。";
    too_many_reminders(max: u32) = "One person can have {max} reminders a day, so the rest of theirs are skipped until tomorrow.",
        "每人每天最多 {max} 条提醒，此人今天其余的提醒将被跳过。";
    store_failing(why: &str) = "I can't write to my database, so I am taking no messages. I will go on by myself once it works: {why}",
        "我无法写入数据库，暂时不接收消息，恢复后会自动继续：{why}";
    config_refused(why: &str) = "The config has changed, and I am keeping the last one that worked: {why}",
        "配置有改动但无法使用，我继续沿用上一份可用的配置：{why}";
    config_taken_back(why: &str) = "The new config did not work, so I have put the old one back: {why}", "新配置无法使用，我已恢复旧配置：{why}";
    barred(account: &str, chat: &str, why: &str) = "I can't send to `{chat}` on {account}: {why}. What was meant for it is dropped.",
        "我无法向 {account} 上的 `{chat}` 发送消息：{why}。发往那里的内容已丢弃。";
    no_thread(chat: &str, why: &str) = "I can't open threads in `{chat}`, so I answer in the channel: {why}.",
        "我无法在 `{chat}` 里创建子区，所以直接在频道里回答：{why}。";
}
