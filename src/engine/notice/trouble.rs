//! What goes wrong outside a turn: crashes, the database, the config, and chats that shut the bot out.

notices! {
    area = "trouble";

    set_aside();
    set_aside_in(chat: &str, id: i64);
    unreadable_event(account: &str);
    step_failed();
    message_given_up(id: i64, why: &str);
    part_given_up(chat: &str, why: &str);
    job_given_up(id: i64, why: &str);
    message_damaged();
    rows_damaged(rows: &str);
    more_rows(count: usize);
    grant_damaged();
    a_message();
    parts_left_out(count: usize);
    too_many_reminders(max: u32);
    store_failing(why: &str);
    config_refused(why: &str);
    config_taken_back(why: &str);
    barred(account: &str, chat: &str, why: &str);
    no_thread(chat: &str, why: &str);

    token_in_config_refused(account: &str, file: &str, source: &str);
    token_refused(account: &str, source: &str, variable: &str, file: &str);
    account_stopped(account: &str, why: &str);
}
