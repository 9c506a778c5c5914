### Model-translated from the English.

why_delivered = 回答已送达平台。
why_sending = 回答正在等待平台接收。
why_undelivered = 回答没有送达：{ $why }
why_not_addressed = 消息里没有能在这里唤醒我的提及、回复、名字或表情（requireMention、wakeOn、mentionPatterns）。
why_wake_on = wakeOn 没有包含这种唤醒方式。
why_bot = 这是另一个机器人发的（allowBots、limits.botRounds）。
why_only_context = 表情回应和对已处理消息的修改只作为上下文。
why_queued = 正在处理，或在排队。
why_parked = 连不上模型，我在持续重试（limits.parkedMinutes）。
why_awaiting_approval = 正在等待主人批准。
why_access_withdrawn = 排队期间访问权限被收回了。
why_held_back = 模型用 NO_REPLY 或 HEARTBEAT_OK 选择了沉默。
why_stopped = 被 /stop、/new 或 /forget 终止了。
why_command = 已作为命令执行。
why_private_mark = （私密）
why_private = 详情只属于这个代理的主人。
why_set_aside = 它让我崩溃了三次。
nothing_heard = 我没有这里的消息记录。如果是平台没有转给我，运行 `pinchbot doctor` 可以查看原因。

why_outcome = { $outcome ->
        [delivered] 已送达
        [sending] 发送中
        [waiting] 等待中
        [not_allowed] 未获允许
        [not_addressed] 未被唤醒
        [over_limit] 超出限制
        [over_budget] 超出额度
        [command] 命令
        [held_back] 保持沉默
        [stopped] 已停止
        [failed] 失败
        [set_aside] 已搁置
       *[other] { $outcome }
    }
why_own_work = 这是我自己做的事，没有人在等回答。
