hello_from = Hello, I'm { $name }. How can I help?
hello = Hello. How can I help?
fresh = Starting afresh, on `{ $model }`.
stopped = Stopped.
nothing_to_stop = Nothing of yours is running.
no_subagents = No subagent is running.
subagents_usage = No such subagent of yours is running. Use `/subagents`, `/subagents stop NUMBER` or `/subagents steer NUMBER TEXT`.
steered = Passed on.
not_a_command = Pinchbot has no `/{ $name }`. /help lists its commands.
skills_heading = Skills:
no_such_skill = There is no such skill here. /help lists them.

setting_is = `/{ $name }` is now `{ $value }`.
setting_usage = `/{ $name }` is `{ $value }`. It can be { $choices }.
only_in_groups = That is a setting for groups.
models_heading = Choose with `/model NUMBER`, or go back with `/model default`:
model_in_use = This chat uses `{ $model }`.
models_are_listed_in_private = This chat uses `{ $model }`. Change it with `/model NAME`. /models in our direct chat lists the choices.
model_not_allowed = That model is not on the list for this chat.
model_not_listed = That model is not on the list. /models shows it.

forget_room = This erases all that I have of this chat, for good: its history, its room memory, its files, its jobs, its requests for approval and any unsent answers. Send `/forget yes` within five minutes to go ahead.
forget_private = This erases, for good: the history of our chat, its pictures, the files in `received/`, canvas pages, requests for approval, unsent answers, the record of past jobs, and the earlier versions of my files, so no change so far can be undone. MEMORY.md, the daily notes, the rest of the workspace and scheduled jobs stay. Send `/forget yes` within five minutes to go ahead.
not_forgotten = I couldn't erase it all: { $why }. Send /forget to try again.
forgotten = Forgotten.

status_model = Model: `{ $model }`, thinking { $thinking }
status_context = Context: about { $used } of { $window } tokens, with { $messages } { $messages ->
        [one] message
       *[other] messages
    }
status_queue = Waiting: { $waiting }, queue mode { $mode }
status_no_jobs = Jobs: none
status_jobs = Jobs: { $all }, with { $in_rooms } set in other chats. Ask me to list them, or run `{ $command }`.
status_private = This chat is private: I have all my files here.
status_shared = This chat is shared: I have no private file here.
skills_left_out = { $count } { $count ->
        [one] skill does
       *[other] skills do
    } not fit in the prompt.
context_heading = Where the window of { $window } tokens goes, roughly:

usage_here = This chat
usage_everywhere = All chats
usage_today = today
usage_month = 30 days
usage_calls = { $calls } { $calls ->
        [one] call
       *[other] calls
    }

you_are = You are `{ $id }`
in_chat = in chat `{ $id }`
in_thread = thread `{ $id }`
on_server = on server `{ $id }`
comma = ,{" "}
full_stop = .

context_instructions = instructions
context_tools = tools
context_not_whole = { $file } (not whole)
context_conversation = conversation
context_free = free before compaction

usage_by_model = Today, by model
usage_by_cause = Today, by cause
usage_by_chat = Today, by chat

usage_cause = { $cause ->
        [chat] chat
        [compaction] compaction
        [boot] boot
        [heartbeat] heartbeat
        [job] job
        [subagent] subagent
        [upkeep] upkeep
        [webhook] webhook
       *[other] { $cause }
    }
