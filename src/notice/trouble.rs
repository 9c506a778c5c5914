//! What goes wrong outside a turn: crashes, the database, the config, and chats that shut the bot out.

notices! {
    set_aside() = "Sorry, that message keeps crashing me, so I have set it aside.", "抱歉，这条消息总是让我崩溃，我先把它搁置了。";
    set_aside_in(chat: &str, id: i64) = "A message in `{chat}` crashed me three times, so I have set it aside. It is number {id} in `pinchbot why`.",
        "`{chat}` 里的一条消息让我崩溃了三次，已被搁置。它在 `pinchbot why` 中的编号是 {id}。";
    unreadable_event(account: &str) = "Something that {account} sent crashed me three times, so I have skipped it. The log has more.",
        "{account} 发来的一条内容让我崩溃了三次，已跳过。详情见日志。";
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
