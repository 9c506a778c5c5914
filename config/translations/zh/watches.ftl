### Model-translated from the English.

watch_changed = 任务 { $id }（{ $subject }）发现了变化：
watch_is_empty = 任务 { $id }（{ $subject }）现在没有任何输出。
watch_fails = 任务 { $id }（{ $subject }）检查失败。我会继续尝试，恢复后告诉你。
watch_works_again = 任务 { $id } 已恢复正常。
watch_is_offline = { $file } 在读过外部文本后被改动，所以任务 { $id }（{ $subject }）现在不联网运行。如果它需要联网，检查无误后发送 `/marks clear`，后面跟该路径。
ask_to_watch = 要监视这条命令吗？每次检查都会在沙箱中运行它，不再询问。
ask_to_watch_for = 要为 { $room } 监视这条命令吗？每次检查都会在该聊天的沙箱中运行它，不再询问。
ask_to_set_job_in = 要在 { $chat } 设置这个任务吗？那里的所有人都能看到它，它无法使用你的私人文件。
