### Model-translated from the English.

changed_while_exposed = 我修改了 { $file }，而这段对话里有外部内容。运行 `pinchbot workspace undo { $revision }` 可以撤销。
diff_is_cut = **这只是一部分。**运行 `pinchbot workspace log { $revision }` 可以查看全部。
added_job_while_exposed = 我添加了任务 { $id }，而这段对话里有外部内容。运行 `pinchbot cron remove { $id }` 可以撤销。
changed_job_while_exposed = 我修改了任务 { $id }，而这段对话里有外部内容。如需撤销，请用 `pinchbot cron` 按原样设置。
nothing_is_marked = 没有带标记的内容。
marks_heading = 以下内容是我读过外部内容之后写的，所以每次读到它们我都会保持警惕：
marked_job = 任务 { $id }
marked_changes = 修改 { $numbers }
marked_workspace = 整个工作区，直到一条命令结束
more_marks = 另有 { $count } 项
how_to_clear_marks = 检查无误后，发送 `/marks clear`，后面跟路径、任务编号或 `all`。
marks_cleared = 已清除。当前对话可能仍含有外部内容，发送 /new 可以重新开始。
no_such_mark = 它没有标记。发送 /marks 查看列表。
