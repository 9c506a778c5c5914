### Model-translated from the English.

could_not_read = No pude leer { $what }: { $why }.
could_not_attach = No pude adjuntar { $what }: { $why }.
cannot_see = Mi modelo no puede ver imágenes, o rechazó esta.
canvas_full = El lienzo ya tiene sus { $pages } páginas, así que no puedo dibujar más. Quita algunas en la página Canvas de la consola.
not_delivered = No pude enviar { $what }: { $why }.

could_not_read_that = No pude leer eso: { $why }.

unread_too_large = supera el límite de { $megabytes } MB
unread_not_downloaded = la descarga falló
unread_unknown_kind = no es un tipo de archivo que pueda leer
unread_video = no puedo ver vídeos
unread_no_transcriber = no tengo nada configurado para entender la voz
unread_not_transcribed = no distinguí ninguna palabra
unread_damaged = está dañado
unread_too_many_pixels = tiene demasiados píxeles
unread_too_large_unpacked = es demasiado grande una vez descomprimido
unread_locked = está protegido con contraseña
unread_no_text = no contiene texto, y puede ser un escaneo
unread_unextractable = no se pudo extraer su texto
unread_too_slow = la lectura tardó demasiado
unread_unavailable = no se pudo abrir
