queue_full = { $max } { $max ->
        [one] message is
       *[other] messages are
    } waiting here, so I'm skipping new ones until I catch up.
too_fast = That is more than { $max } { $max ->
        [one] request
       *[other] requests
    } in a minute. Please wait a little and ask again.
too_many_steps = I stopped after { $max } { $max ->
        [one] step
       *[other] steps
    } without finishing. Tell me if I should go on.
going_in_circles = I kept repeating the same steps, so I stopped. Tell me how to go on.
calls_cut_short = My steps kept running past the model's limit for one answer, so I stopped. Try asking for less at a time.
cut_short = *(Cut off at the model's limit for one answer.)*
parked = I can't reach my model just now, but I'll keep trying and answer when it is back.
no_answer = Sorry, I couldn't get an answer from my model.
it_said = { $model } { $diagnosis }. It said: { $detail }
file_cut = `{ $name }` is too long for the prompt, so its middle is left out.
file_unreadable = `{ $name }` is left out of the prompt: { $why }.
room_memory_refused = My model's provider refuses this chat's notes, so I am going on without ROOM.md.
history_refused = My model's provider refuses our earlier conversation, so I am going on without it.
changed_itself = I changed `{ $file }`. `pinchbot workspace undo { $revision }` takes that back.
renamed = My name is now { $name }. `pinchbot workspace undo { $revision }` takes that back.
wakes_on = In groups I now wake on: { $words }
compacted = Compacted the conversation from about { $before } tokens to { $after }.
job_paused = I have paused job { $id }, which failed { $failures } times in a row: { $why }. `pinchbot cron update { $id } --enabled true` resumes it.
reminder_is_late = *(This is late. It was due { $due }.)*
private_reminder_refused = Your reminder is due, but I can't write to you privately. Send me a direct message, so that I can next time.
heartbeat_failed = A heartbeat failed, so I'll try less often until one works. { $why }
listening_rests = Half of today's budget is used, so until tomorrow I answer only when addressed.
timed_out = It ran out of time.
nothing_to_compact = There is nothing to compact yet.
not_compacted = I couldn't get a summary, so the conversation is as it was.
tokens_used = { $input } tokens in ({ $cached } cached), { $output } out

speaker_user = User
speaker_me = Me

guest_budget_spent = You have used today's budget. It starts again tomorrow.
chat_budget_spent = Today's budget for this chat is used up. It starts again tomorrow.
unattended_budget_spent = Jobs, heartbeats and subagents have used their daily budget, and rest until tomorrow. `pinchbot usage` shows where it went, and `unattended` in `limits.dailyTokens` or `limits.dailyDollars` sets it.
owner_budget_spent = Your daily budget is used up. It starts again tomorrow, or raise `owner` in `limits.dailyTokens` or `limits.dailyDollars`.
guests_refused = Guests in { $chat } are being refused for today: the daily budget `{ $key }` in `limits` is used up.

model_bad_key = refused the API key, so set a new one and restart me
model_no_credit = is out of credit or over its spending limit
model_overflow = cannot hold the prompt; set `agents.defaults.contextTokens` to the size of its window
model_out_of_reach = stayed out of reach, so I have given up on that message
model_output_limit = reached its limit for one answer before it had one; a lower /think level, or a higher `maxTokens` for that model, may help
model_gave_nothing = gave no answer; if that goes on, /new may help
