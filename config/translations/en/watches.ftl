watch_changed = Job { $id } ({ $subject }) has found a change:
watch_is_empty = Job { $id } ({ $subject }) now finds nothing.
watch_fails = Job { $id } ({ $subject }) fails its check. I will keep trying, and tell you when it works again.
watch_works_again = Job { $id } works again.
watch_is_offline = Job { $id } ({ $subject }) now runs without the network, since { $file } was changed after outside text. If it needs the network, look that over and send `/marks clear` with its path.
ask_to_watch = Watch this command? It will run in the sandbox at every check, without asking again.
ask_to_watch_for = Watch this command for { $room }? It will run in that room's sandbox at every check, without asking again.
ask_to_set_job_in = Set this job in { $chat }? Everyone there can read it, and it gets none of your private files.
