### Model-translated from the English.

purpose_start = 打个招呼
purpose_help = 列出命令
purpose_new = 开始新的对话
purpose_stop = 停止正在进行的回答
purpose_catch_up = 总结你错过的消息
purpose_status = 查看模型、上下文和异常
purpose_context = 查看上下文窗口的用量
purpose_compact = 把对话压缩成摘要
purpose_model = 选择模型
purpose_models = 列出模型
purpose_think = 设置思考级别
purpose_reasoning = 显示模型的推理过程
purpose_verbose = 显示工具调用
purpose_usage = 查看用量，或附在每条回答后
purpose_queue = 设置新消息如何影响进行中的回答
purpose_activation = 仅被提到时回答、偶尔插话，或总是回答
purpose_rules = 查看或设置我在这里遵守的规则
purpose_welcome = 欢迎新加入的成员
purpose_skill = 使用技能
purpose_subagents = 查看、停止或指挥子代理
purpose_why = 说明最近的消息得到了怎样的处理
purpose_whoami = 查看你和本聊天的 ID
purpose_privacy = 说明本聊天保存了什么，以及谁能看到
purpose_forget = 删除本聊天的历史和记忆
purpose_allow = 允许本群、整个服务器或某个人
purpose_deny = 屏蔽本群、整个服务器或某个人
purpose_elevated = 经你批准后，让下一条命令离开沙箱
purpose_marks = 查看或清除读过外部内容后写下的标记
purpose_approve = 答复或查看等待你批准的请求

menu_choice = 选择一项
menu_text = 命令后面的内容
menu_ask = 在本聊天中公开提问
menu_question = 你想知道什么
menu_ask_about = 询问这条消息
