### Model-translated from the English.

memory_shortened = MEMORY.md war fast voll, deshalb habe ich die Datei von { $before } auf { $after } Zeichen gekürzt. Was ich entfernt oder umformuliert habe, steht in { $archive }, wo ich es weiterhin finde. Die Schaltfläche oder `pinchbot workspace undo { $revision }` macht das rückgängig.
upkeep_failed = MEMORY.md ist fast voll, und ich konnte die Datei nicht kürzen, sie ist also unverändert. Ich versuche es erst in { $days } Tagen wieder. Du kannst sie bearbeiten oder mir sagen, was weg soll.
undo_button = Rückgängig
change_undone = Ich habe die Änderung rückgängig gemacht.
change_not_undone = Ich konnte das nicht rückgängig machen, vermutlich weil sich diese Zeilen seitdem geändert haben. `pinchbot workspace log { $revision }` zeigt, wie sie waren.
change_expired = Diese Änderung ist nicht mehr gespeichert, deshalb kann ich sie nicht rückgängig machen.
