### Model-translated from the English.

once_button = 仅这一次
always_button = 总是允许
ask_to_run = 在沙箱里运行这条命令吗？
ask_to_run_for = 为 { $room } 在它的沙箱里运行这条命令吗？
ask_to_run_unconfined = **不经沙箱**运行这条命令吗？它能读写我能访问的一切，包括密钥。
takes_input = 它在后台运行，我可以不再询问就向它输入内容。
ask_to_run_on = 在 **{ $node }** 上运行这条命令吗？
ask_to_open = 打开这个网址吗？它是我读过外部内容之后自己拼出的，请确认其中没有隐私信息。
ask_to_type = 在 { $host } 的页面里输入这些内容吗？请确认其中没有隐私信息。
ask_to_follow = 继续访问吗？我已经连续打开了多个外部链接，而从众多链接中挑选哪一个，也可能泄露信息。
ask_to_go_on_alone = 继续访问吗？我读过外部内容，而这一轮并不是由你的消息发起的。
ask_to_act_signed_in = 在这个任务里允许我在 { $host } 上点击和输入吗？我的浏览器可能已在该网站登录。
ask_to_call = 用这些参数调用 { $tool } 吗？我读过外部内容，请确认这是你想要的。
ask_to_change_job = 这样修改我的定时任务吗？我刚读过外部内容，请确认这是你想要的。
needs_network = 它可以联网，请确认它不会发出隐私信息。
always_online = `/approve { $code } always` 表示今后无论我读过什么，都允许 { $program } 带任何普通参数联网运行。
ask_to_configure = 这样修改我的配置吗？
ask_to_restart = 要重启我吗？后台命令会被终止。
ask_to_update = 用这条命令更新并重启我吗？
always_program = `/approve { $code } always` 表示今后允许 { $program } 带任何普通参数运行。
always_named = `/approve { $code } always` 表示今后都允许 { $name }。
too_late = 来不及执行{ $what }：发起请求的任务已经结束。
owner_is_asked = 这需要主人批准，我已经去问了。
elevated = 十分钟内我的下一条命令经你批准后将在沙箱之外运行。
not_elevated = 命令仍在沙箱里运行。
elevation_is_off = 配置中的 `tools.elevated` 不允许命令离开沙箱。

a_job_change = 对定时任务的修改
a_restart = 重启
an_update = 更新
