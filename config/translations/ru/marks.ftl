### Model-translated from the English.

changed_while_exposed = Файл { $file } изменён мной в разговоре, где есть посторонний текст. Отменить: `pinchbot workspace undo { $revision }`.
diff_is_cut = **Это только часть.** Целиком покажет `pinchbot workspace log { $revision }`.
added_job_while_exposed = Задание { $id } добавлено мной в разговоре, где есть посторонний текст. Отменить: `pinchbot cron remove { $id }`.
changed_job_while_exposed = Задание { $id } изменено мной в разговоре, где есть посторонний текст. Чтобы отменить, верните прежние значения через `pinchbot cron`.
nothing_is_marked = Ничего не помечено.
marks_heading = Это написано мной после чтения постороннего текста, поэтому я читаю это с осторожностью:
marked_job = задание { $id }
marked_changes = изменения { $numbers }
marked_workspace = вся рабочая папка, пока не завершится команда
more_marks = и ещё { $count }
how_to_clear_marks = Просмотрите их, затем отправьте `/marks clear` с путём, номером задания или `all`.
marks_cleared = Пометка снята. В этом разговоре ещё может быть посторонний текст, а /new начнёт без него.
no_such_mark = На этом нет пометки. Помеченное покажет /marks.
