//! What `/catchup` says besides its summary.

notices! {
    catch_up_usage() = "Send `/catchup` alone, or with how far back to go, as in `/catchup 2d` or `/catchup yesterday`.",
        "请单独发送 `/catchup`，或加上要回顾多久，例如 `/catchup 2d` 或 `/catchup 昨天`。";
    nothing_new() = "Nothing new. To look further back, give a period of up to a week, as in `/catchup 2d`.",
        "没有新消息。想看更早的内容，可以加上不超过一周的时长，例如 `/catchup 2d`。";
    at_most_a_week() = "*(This goes back a week, which is the most.)*", "*（最多只回顾一周。）*";
    messages_left_out(count: usize, all: usize) = "*({count} of the {all} messages are not in this summary.)*",
        "*（{all} 条消息中有 {count} 条没有包含在这份摘要里。）*";
    rooms_left_out(count: usize) = "*({count} more rooms have news. `/catchup` alone goes on to those that you have not caught up on.)*",
        "*（还有 {count} 个聊天有新消息，单独发送 `/catchup` 可以接着看还没看过的。）*";
}
