memory_shortened = MEMORY.md was nearly full, so I shortened it from { $before } to { $after } characters. What I took out or reworded is in { $archive }, where I can still find it. The button or `pinchbot workspace undo { $revision }` takes this back.
upkeep_failed = MEMORY.md is nearly full, and I couldn't shorten it, so it is as it was. I won't try again for { $days } days. You can edit it, or tell me what to take out.
undo_button = Undo
change_undone = I took that change back.
change_not_undone = I couldn't take that back, probably because those lines have changed since. `pinchbot workspace log { $revision }` shows what they were.
change_expired = That change is no longer stored, so I can't take it back.
