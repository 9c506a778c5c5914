### Model-translated from the English.

memory_shortened = MEMORY.md 快满了，所以我把它从 { $before } 个字符缩短到 { $after } 个。删去或改写的内容都在 { $archive } 里，我仍然能搜到。按下按钮或运行 `pinchbot workspace undo { $revision }` 可以撤销。
upkeep_failed = MEMORY.md 快满了，但我没能缩短它，文件保持原样。{ $days } 天内我不会再试。你可以自己编辑，或者告诉我删掉什么。
undo_button = 撤销
change_undone = 已撤销那次修改。
change_not_undone = 没能撤销，可能是那些行后来又改过了。运行 `pinchbot workspace log { $revision }` 可以查看原来的内容。
change_expired = 那次修改已不再保存，无法撤销。
