### Model-translated from the English.

changed_while_exposed = Alterei { $file } em uma conversa que contém texto de desconhecidos. `pinchbot workspace undo { $revision }` desfaz isso.
diff_is_cut = **Isto é só uma parte.** `pinchbot workspace log { $revision }` mostra tudo.
added_job_while_exposed = Adicionei a tarefa { $id } em uma conversa que contém texto de desconhecidos. `pinchbot cron remove { $id }` desfaz isso.
changed_job_while_exposed = Alterei a tarefa { $id } em uma conversa que contém texto de desconhecidos. Para desfazer, deixe-a como estava com `pinchbot cron`.
nothing_is_marked = Nada está marcado.
marks_heading = Escrevi isto depois de ler texto de desconhecidos, então tomo cuidado sempre que o leio:
marked_job = tarefa { $id }
marked_changes = alterações { $numbers }
marked_workspace = todo o espaço de trabalho, até um comando terminar
more_marks = e mais { $count }
how_to_clear_marks = Confira e depois envie `/marks clear` com um caminho, o número de uma tarefa ou `all`.
marks_cleared = Marca removida. Esta conversa ainda pode conter texto de desconhecidos, e /new começa sem ele.
no_such_mark = Isso não tem marca. /marks lista o que tem.
