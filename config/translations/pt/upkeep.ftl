### Model-translated from the English.

memory_shortened = O MEMORY.md estava quase cheio, então o encurtei de { $before } para { $after } caracteres. O que tirei ou reescrevi está em { $archive }, onde ainda consigo encontrar. O botão ou `pinchbot workspace undo { $revision }` desfaz isso.
upkeep_failed = O MEMORY.md está quase cheio e não consegui encurtá-lo, então continua igual. Só vou tentar de novo em { $days } dias. Você pode editá-lo ou me dizer o que tirar.
undo_button = Desfazer
change_undone = Desfiz essa alteração.
change_not_undone = Não consegui desfazer, provavelmente porque essas linhas mudaram desde então. `pinchbot workspace log { $revision }` mostra como eram.
change_expired = Essa alteração não está mais guardada, então não posso desfazê-la.
