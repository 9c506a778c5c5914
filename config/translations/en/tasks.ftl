task_button = Allow for this task
task_hint = `/approve { $code } task` also allows the rest of this task's commands, in the sandbox and with no network.
task_hint_online = `/approve { $code } task` also allows the rest of this task's commands, in the sandbox and with the network, whatever they print.
allowed_for_task = Allowed for this task: { $what }, and the commands after it.
always_script = `/approve { $code } always` also allows { $script } with any plain arguments, until the skill's files change.
always_script_online = `/approve { $code } always` also allows { $script } with any plain arguments and the network, whatever I have read, until the skill's files change.
only_this_time = Only this once: { $what }. That answer cannot cover more here, so I will ask again next time.
