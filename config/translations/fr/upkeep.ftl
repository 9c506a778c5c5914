### Model-translated from the English.

memory_shortened = MEMORY.md était presque plein, je l’ai donc raccourci de { $before } à { $after } caractères. Ce que j’ai retiré ou reformulé est dans { $archive }, où je peux encore le retrouver. Le bouton ou `pinchbot workspace undo { $revision }` annule cela.
upkeep_failed = MEMORY.md est presque plein et je n’ai pas pu le raccourcir, il est donc inchangé. Je ne réessaierai pas avant { $days } jours. Tu peux le modifier ou me dire quoi retirer.
undo_button = Annuler
change_undone = J’ai annulé cette modification.
change_not_undone = Je n’ai pas pu annuler cela, sans doute parce que ces lignes ont changé depuis. `pinchbot workspace log { $revision }` montre ce qu’elles étaient.
change_expired = Cette modification n’est plus enregistrée, je ne peux donc pas l’annuler.
