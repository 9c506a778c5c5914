### Model-translated from the English.

hello_from = 你好，我是{ $name }。有什么可以帮你？
hello = 你好。有什么可以帮你？
fresh = 重新开始，模型是 `{ $model }`。
stopped = 已停止。
nothing_to_stop = 你没有正在进行的请求。
no_subagents = 没有正在运行的子代理。
subagents_usage = 没有找到你的这个子代理。用法：`/subagents`、`/subagents stop 序号`、`/subagents steer 序号 内容`。
steered = 已转达。
not_a_command = Pinchbot 没有 `/{ $name }` 命令。发送 /help 查看列表。
skills_heading = 技能：
no_such_skill = 这里没有这个技能。发送 /help 查看列表。

setting_is = `/{ $name }` 已设为 `{ $value }`。
setting_usage = `/{ $name }` 当前是 `{ $value }`，可以设为 { $choices }。
only_in_groups = 这个设置只用于群聊。
models_heading = 用 `/model 序号` 选择，用 `/model default` 恢复默认：
model_in_use = 本聊天使用 `{ $model }`。
models_are_listed_in_private = 本聊天使用 `{ $model }`。用 `/model 名称` 更换；在私聊里发送 /models 可以查看列表。
model_not_allowed = 本聊天不能使用这个模型。
model_not_listed = 列表里没有这个模型。发送 /models 查看。

forget_room = 这会永久删除我保存的本聊天的全部内容：历史记录、群记忆、文件、定时任务、审批请求和未发出的回答。确认请在五分钟内发送 `/forget yes`。
forget_private = 这会永久删除：我们的聊天记录、其中的图片、`received/` 里的文件、画布页面、审批请求、未发出的回答、定时任务的运行记录，以及我的文件的历史版本（此前的修改将无法撤销）。MEMORY.md、每日笔记、工作区的其余内容和待执行的定时任务会保留。确认请在五分钟内发送 `/forget yes`。
not_forgotten = 没能全部删除：{ $why }。请发送 /forget 重试。
forgotten = 已删除。

status_model = 模型：`{ $model }`，思考级别 { $thinking }
status_context = 上下文：约 { $used } / { $window } 个 token，共 { $messages } 条消息
status_queue = 排队：{ $waiting } 条，模式 { $mode }
status_no_jobs = 定时任务：无
status_jobs = 定时任务：{ $all } 个，其中 { $in_rooms } 个来自其他聊天。可以让我列出，或运行 `{ $command }`。
status_private = 这是私聊：我在这里能用全部文件。
status_shared = 这是共享聊天：我在这里看不到任何私人文件。
skills_left_out = 有 { $count } 个技能放不进提示词。
context_heading = { $window } 个 token 的窗口大致用在：

usage_here = 本聊天
usage_everywhere = 所有聊天
usage_today = 今天
usage_month = 30 天
usage_calls = { $calls } 次调用

you_are = 你是 `{ $id }`
in_chat = 聊天 `{ $id }`
in_thread = 话题 `{ $id }`
on_server = 服务器 `{ $id }`
comma = ，
full_stop = 。

context_instructions = 说明
context_tools = 工具
context_not_whole = { $file }（不完整）
context_conversation = 对话
context_free = 压缩前剩余

usage_by_model = 今天，按模型
usage_by_cause = 今天，按起因
usage_by_chat = 今天，按聊天

usage_cause = { $cause ->
        [chat] 聊天
        [compaction] 压缩
        [boot] 启动
        [heartbeat] 心跳
        [job] 定时任务
        [subagent] 子代理
        [upkeep] 记忆整理
        [webhook] Webhook
       *[other] { $cause }
    }
