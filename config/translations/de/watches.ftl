### Model-translated from the English.

watch_changed = Auftrag { $id } ({ $subject }) hat eine Änderung gefunden:
watch_is_empty = Auftrag { $id } ({ $subject }) findet jetzt nichts mehr.
watch_fails = Die Prüfung von Auftrag { $id } ({ $subject }) schlägt fehl. Ich versuche es weiter und melde mich, wenn sie wieder gelingt.
watch_works_again = Auftrag { $id } funktioniert wieder.
watch_is_offline = Auftrag { $id } ({ $subject }) läuft jetzt ohne Netzwerk, weil { $file } nach fremdem Text geändert wurde. Falls er das Netzwerk braucht, sieh dir das an und sende `/marks clear` mit dem Pfad.
ask_to_watch = Diesen Befehl beobachten? Er läuft bei jeder Prüfung in der Sandbox, ohne erneute Nachfrage.
ask_to_watch_for = Diesen Befehl für { $room } beobachten? Er läuft bei jeder Prüfung in der Sandbox dieses Raums, ohne erneute Nachfrage.
ask_to_set_job_in = Diesen Auftrag in { $chat } anlegen? Alle dort können ihn lesen, und er bekommt keine deiner privaten Dateien.
