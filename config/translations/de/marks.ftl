### Model-translated from the English.

changed_while_exposed = Ich habe { $file } geändert, in einem Gespräch mit fremdem Text. `pinchbot workspace undo { $revision }` macht das rückgängig.
diff_is_cut = **Das ist nur ein Teil.** `pinchbot workspace log { $revision }` zeigt alles.
added_job_while_exposed = Ich habe Auftrag { $id } angelegt, in einem Gespräch mit fremdem Text. `pinchbot cron remove { $id }` macht das rückgängig.
changed_job_while_exposed = Ich habe Auftrag { $id } geändert, in einem Gespräch mit fremdem Text. Um das rückgängig zu machen, stelle ihn mit `pinchbot cron` wieder wie vorher ein.
nothing_is_marked = Nichts ist markiert.
marks_heading = Das habe ich nach dem Lesen fremden Textes geschrieben, deshalb bleibe ich vorsichtig, wenn ich es lese:
marked_job = Auftrag { $id }
marked_changes = Änderungen { $numbers }
marked_workspace = der ganze Arbeitsbereich, bis ein Befehl beendet ist
more_marks = und { $count } weitere
how_to_clear_marks = Sieh sie durch und sende dann `/marks clear` mit einem Pfad, der Nummer eines Auftrags oder `all`.
marks_cleared = Markierung entfernt. Dieses Gespräch kann noch fremden Text enthalten, und /new beginnt ohne ihn.
no_such_mark = Das ist nicht markiert. /marks listet auf, was markiert ist.
