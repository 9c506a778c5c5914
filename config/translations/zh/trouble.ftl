### Model-translated from the English.

set_aside = 抱歉，这条消息总是让我崩溃，我先把它搁置了。
set_aside_in = { $chat } 里的一条消息让我崩溃了三次，已被搁置。它在 `pinchbot why` 中的编号是 { $id }。
unreadable_event = { $account } 发来的一条内容我三次都没能接收，已跳过。详情见日志。
step_failed = 抱歉，我这边出了问题，这条消息先搁置了。
message_given_up = 我处理一条消息时反复出错，已将它搁置。它在 `pinchbot why` 中的编号是 { $id }：{ $why }
part_given_up = 发往 { $chat } 的一条消息反复出错，未能发出，已被搁置：{ $why }
job_given_up = 任务 { $id } 无法启动，我已将它暂停：{ $why }
message_damaged = 抱歉，这个对话的一条消息在我的存储中损坏了，因此有回答缺失或不完整。
rows_damaged = 我无法读取数据库中的这些记录，已将它们搁置并继续运行：{ $rows }。详情见 `pinchbot doctor`。
more_rows = 以及另外 { $count } 条
grant_damaged = `grants` 中的记录是你允许或拒绝某人某事的决定，它已不再生效。如果你拒绝过谁，请重新拒绝一次。
a_message = 一条消息
parts_left_out = 内容太长，最后 { $count } 条没有发送。
too_many_reminders = 每人每天最多 { $max } 条提醒，此人今天其余的提醒将被跳过。
store_failing = 我无法写入数据库，暂时不接收消息，恢复后会自动继续：{ $why }
config_refused = 配置有改动但无法使用，我继续沿用上一份可用的配置：{ $why }
config_taken_back = 新配置无法使用，我已恢复旧配置：{ $why }
barred = 我无法向 { $account } 上的 { $chat } 发送消息：{ $why }。发往那里的内容已丢弃。
no_thread = 我无法在 { $chat } 里创建子区，所以直接在频道里回答：{ $why }。

token_in_config_refused = { $account } 拒绝了 { $file } 中的机器人令牌。获取方法：{ $source }。
token_refused = { $account } 拒绝了机器人令牌。获取方法：{ $source }，然后在环境变量或 { $file } 中设置 { $variable }。
account_stopped = { $account } 已停止：{ $why }
