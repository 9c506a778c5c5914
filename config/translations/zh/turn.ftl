### Model-translated from the English.

queue_full = 这里已有 { $max } 条消息在排队，处理完之前我会跳过新消息。
too_fast = 一分钟内的请求超过了 { $max } 次，请稍等再问。
too_many_steps = 我做了 { $max } 步还没完成，先停下了。需要继续请告诉我。
going_in_circles = 我一直在重复同样的步骤，所以停下了。请告诉我接下来怎么做。
calls_cut_short = 我的操作一再超出模型单次输出的长度上限，所以停下了。请把任务拆小一些再试。
cut_short = *（回答达到模型的长度上限，被截断了。）*
parked = 暂时连不上模型。我会继续尝试，恢复后就回答。
no_answer = 抱歉，模型没有给出回答。
it_said = { $model } { $diagnosis }。它的答复是：{ $detail }
file_cut = `{ $name }` 太长，放不进提示词，中间部分已省略。
file_unreadable = `{ $name }` 没有放进提示词：{ $why }。
room_memory_refused = 模型服务商拒绝了本聊天的笔记，所以我先不使用 ROOM.md。
history_refused = 模型服务商拒绝了我们之前的对话，所以我先不使用那部分内容。
changed_itself = 我修改了 `{ $file }`。运行 `pinchbot workspace undo { $revision }` 可以撤销。
renamed = 我的名字现在是 { $name }。运行 `pinchbot workspace undo { $revision }` 可以撤销。
wakes_on = 在群里，现在这些可以唤醒我：{ $words }
compacted = 对话已从约 { $before } 个 token 压缩到 { $after } 个。
job_paused = 任务 { $id } 连续失败 { $failures } 次，已暂停：{ $why }。运行 `pinchbot cron update { $id } --enabled true` 可以恢复。
reminder_is_late = *（这条提醒迟到了，原定时间是 { $due }。）*
private_reminder_refused = 你的提醒到时间了，但我无法私信你。请先给我发一条私信，下次我就能发给你了。
heartbeat_failed = 一次心跳失败了，恢复之前我会降低频率。{ $why }
listening_rests = 今天的额度已用掉一半，明天之前我只在被提到时回答。
timed_out = 已超时。
nothing_to_compact = 还没有可压缩的内容。
not_compacted = 没能生成摘要，对话保持原样。
tokens_used = 输入 { $input } 个 token（缓存 { $cached }），输出 { $output }

speaker_user = 用户
speaker_me = 我

guest_budget_spent = 你今天的额度已用完，明天恢复。
chat_budget_spent = 本聊天今天的额度已用完，明天恢复。
unattended_budget_spent = 定时任务、心跳和子代理今天的额度已用完，明天恢复。`pinchbot usage` 可以查看用量，额度由 `limits.dailyTokens` 或 `limits.dailyDollars` 中的 `unattended` 设置。
owner_budget_spent = 你的每日额度已用完，明天恢复；也可以调高 `limits.dailyTokens` 或 `limits.dailyDollars` 中的 `owner`。
guests_refused = { $chat } 的访客今天已被拒绝：`limits` 中的每日额度 `{ $key }` 已用完。

model_bad_key = 拒绝了 API 密钥，请换一个再重启我
model_no_credit = 余额不足或超出了消费上限
model_overflow = 装不下提示词，请把 `agents.defaults.contextTokens` 设为它的窗口大小
model_out_of_reach = 一直连不上，我放弃了那条消息
model_output_limit = 还没给出回答就达到了单次输出的上限；可以调低 /think 级别，或调高该模型的 `maxTokens`
model_gave_nothing = 没有给出回答；如果一直这样，可以试试 /new
