### Model-translated from the English.

task_button = 本任务内允许
task_hint = `/approve { $code } task` 表示也允许本任务其余的命令在沙箱里运行，但不能联网。
task_hint_online = `/approve { $code } task` 表示也允许本任务其余的命令在沙箱里联网运行，无论它们输出什么。
allowed_for_task = 本任务内已允许：{ $what }，以及之后的命令。
always_script = `/approve { $code } always` 表示在技能的文件改变之前，都允许 { $script } 带任何普通参数运行。
always_script_online = `/approve { $code } always` 表示在技能的文件改变之前，无论我读过什么，都允许 { $script } 带任何普通参数联网运行。
only_this_time = 仅限这一次：{ $what }。这个答复在这里不能管得更久，所以下次我还会再问。
