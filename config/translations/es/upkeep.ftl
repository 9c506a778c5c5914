### Model-translated from the English.

memory_shortened = MEMORY.md estaba casi lleno, así que lo acorté de { $before } a { $after } caracteres. Lo que quité o reformulé está en { $archive }, donde aún puedo encontrarlo. El botón o `pinchbot workspace undo { $revision }` lo deshace.
upkeep_failed = MEMORY.md está casi lleno y no pude acortarlo, así que sigue igual. No volveré a intentarlo en { $days } días. Puedes editarlo o decirme qué quitar.
undo_button = Deshacer
change_undone = Deshice ese cambio.
change_not_undone = No pude deshacerlo, probablemente porque esas líneas han cambiado desde entonces. `pinchbot workspace log { $revision }` muestra cómo eran.
change_expired = Ese cambio ya no está guardado, así que no puedo deshacerlo.
