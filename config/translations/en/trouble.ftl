set_aside = Sorry, that message keeps crashing me, so I have set it aside.
set_aside_in = A message in { $chat } crashed me three times, so I have set it aside. It is number { $id } in `pinchbot why`.
unreadable_event = I failed three times to take in something that { $account } sent, so I have skipped it. The log has more.
step_failed = Sorry, something went wrong on my side, so I have set that message aside.
message_given_up = I kept failing at a message, so I have set it aside. It is number { $id } in `pinchbot why`: { $why }
part_given_up = I kept failing at a message for { $chat }, so I have set it aside unsent: { $why }
job_given_up = I have paused job { $id }, which I can't start: { $why }
message_damaged = Sorry, a message of this chat was damaged in my storage, so an answer is missing or incomplete.
rows_damaged = I can't read these rows of my database, so I have set them aside and go on without them: { $rows }. `pinchbot doctor` has more.
more_rows = and { $count } more
grant_damaged = A row of `grants` is one of your decisions on who or what is allowed, and it no longer holds. If you have denied anyone, deny them again.
a_message = a message
parts_left_out = This is too long, so its last { $count ->
        [one] part was
       *[other] { $count } parts were
    } not sent.
too_many_reminders = One person can have { $max } { $max ->
        [one] reminder
       *[other] reminders
    } a day, so the rest of theirs are skipped until tomorrow.
store_failing = I can't write to my database, so I am taking no messages. I will go on by myself once it works: { $why }
config_refused = The config has changed, and I am keeping the last one that worked: { $why }
config_taken_back = The new config did not work, so I have put the old one back: { $why }
barred = I can't send to { $chat } on { $account }: { $why }. What was meant for it is dropped.
no_thread = I can't open threads in { $chat }, so I answer in the channel: { $why }.

token_in_config_refused = { $account } refused the bot token in { $file }. Get one { $source }.
token_refused = { $account } refused the bot token. Get one { $source }, and set { $variable } in the environment or in { $file }.
account_stopped = { $account } has stopped: { $why }
