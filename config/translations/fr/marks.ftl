### Model-translated from the English.

changed_while_exposed = J’ai modifié { $file }, dans une conversation qui contient du texte d’inconnus. `pinchbot workspace undo { $revision }` annule cela.
diff_is_cut = **Ce n’est qu’une partie.** `pinchbot workspace log { $revision }` affiche le tout.
added_job_while_exposed = J’ai ajouté la tâche { $id }, dans une conversation qui contient du texte d’inconnus. `pinchbot cron remove { $id }` annule cela.
changed_job_while_exposed = J’ai modifié la tâche { $id }, dans une conversation qui contient du texte d’inconnus. Pour annuler, remettez-la comme avant avec `pinchbot cron`.
nothing_is_marked = Rien n’est marqué.
marks_heading = J’ai écrit ceci après avoir lu du texte d’inconnus, je reste donc sur mes gardes quand je le relis :
marked_job = tâche { $id }
marked_changes = modifications { $numbers }
marked_workspace = tout l’espace de travail, jusqu’à la fin d’une commande
more_marks = et { $count } de plus
how_to_clear_marks = Relisez-les, puis envoyez `/marks clear` avec un chemin, un numéro de tâche ou `all`.
marks_cleared = Marque retirée. Cette conversation peut encore contenir du texte d’inconnus, et /new repart sans lui.
no_such_mark = Cela n’est pas marqué. /marks liste ce qui l’est.
